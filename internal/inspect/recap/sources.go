package recap

import (
	"errors"
	"sync"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
)

// Sources are the parts of a switch that a report is made from.
type Sources struct {
	History *history.History
	Events  *event.Log
	PM      *pm.Manager
	// Fabric is as it is now, or has no Subnet if it cannot be seen.
	Fabric view.Fabric
	Now    time.Time
	// Faults say why the fabric or its counters could not be read just now.
	Faults []error
	// Checking tells that the background check runs.
	Checking bool
}

// known is what the sources hold of a span.
type known struct {
	// span has an end, even if it is open.
	span   history.Span
	isOpen bool
	// polled is the time of the latest poll.
	now, polled time.Time
	// events go on until now, since a later one tells of an alarm that stood all through the span.
	events   []event.Event
	alarms   []event.Alarm
	counted  *history.Counted
	findings []history.Episode
	fabric   view.Fabric
	atlas    *atlas

	cutNote      string
	gaps, pauses []history.Span
	faults       []error
	checking     bool
}

// holds reports whether the time from one moment to another reaches into the span, whose last second is whole.
func (k *known) holds(from, to time.Time) bool {
	return !to.Before(k.span.From.Truncate(time.Millisecond)) && (k.isOpen || !from.Truncate(time.Second).After(k.span.To))
}

func read(s Sources, asked history.Span) *known {
	span, note := s.History.Cut(asked)
	k := &known{span: span, isOpen: span.To.IsZero(), now: s.Now, fabric: s.Fabric, cutNote: note, checking: s.Checking}
	if k.isOpen {
		k.span.To = s.Now
	}
	var faults [6]error
	var reading sync.WaitGroup
	reading.Go(func() { k.atlas, faults[0] = readAtlas(s, span.To) })
	start := span.From
	if k.counted, faults[1] = s.PM.Counted(span); k.counted != nil {
		start, faults[1] = earlier(start, k.counted.Span.From), dropEarlierDowns(k.counted, s.PM)
	} else if errors.Is(faults[1], history.ErrNoPolls) {
		faults[1] = nil
	}
	k.polled = earlier(s.PM.Snapshot().Time, s.Now)
	standing := s.Events.Checkpoint()
	k.alarms = standing.Alarms
	for i := range k.alarms {
		s.History.Redate(&k.alarms[i].Event)
	}
	k.events, faults[2] = s.History.Events(history.Span{From: start.Add(-sweepLag)})
	for len(k.events) > 0 && k.events[len(k.events)-1].Sequence > standing.Sequence {
		k.events = k.events[:len(k.events)-1]
	}
	k.findings, faults[3] = s.History.Findings(span)
	k.redateFindings()
	k.gaps, faults[4] = s.History.Gaps(span)
	k.pauses, faults[5] = s.History.Pauses(k.span)
	reading.Wait()
	k.faults = append(faults[:], s.Faults...)
	return k
}

// maxRecounted bounds the ports whose polls are read one by one. The others are left to their far ends and the blind spot.
const maxRecounted = 64

// dropEarlierDowns is for the ports that were away at the first poll, and have booked their earlier flaps when they came back.
func dropEarlierDowns(counted *history.Counted, counters *pm.Manager) (err error) {
	recounted := 0
	for i := range counted.Ports {
		p := &counted.Ports[i]
		if !p.Late {
			continue
		}
		var samples []history.Sample
		if p.Counts[mad.LinkDowned] > 1 && recounted < maxRecounted && err == nil { // one is that by which it left
			samples, err = counters.Samples(p.Node, p.Number, counted.Span)
			recounted++
		}
		p.Counts[mad.LinkDowned] = 0
		for _, sample := range samples {
			p.Counts[mad.LinkDowned] += sample.Counts[mad.LinkDowned]
		}
	}
	return err
}

// redateFindings moves what a clock that was set back has left in the future to the moment of that change.
func (k *known) redateFindings() {
	moment := k.span.From
	for i := range k.events {
		if e := &k.events[i]; e.Kind == event.ClockSet {
			moment = e.Time
		}
	}
	for i := range k.findings {
		for _, t := range []*time.Time{&k.findings[i].Span.From, &k.findings[i].Span.To} {
			if t.After(k.now.Add(time.Second)) {
				*t = moment
			}
		}
	}
}

// readAtlas takes the fabric at the end of the span, the present one, and every node that the history has.
func readAtlas(s Sources, end time.Time) (*atlas, error) {
	var fabrics []*naming.Directory
	add := func(f history.Fabric, found bool, err error) error {
		if found {
			home, _ := f.Graph.Find(f.Self)
			names := naming.New(f.Graph, home, f.Names)
			if s.Fabric.Recorded != nil {
				names = names.WithLabels(s.Fabric.Recorded.Labels)
			}
			fabrics = append(fabrics, names)
		}
		return err
	}
	var err error
	if !end.IsZero() {
		err = add(s.History.FabricAt(end))
	}
	if s.Fabric.Subnet != nil {
		fabrics = append(fabrics, s.Fabric.Directory)
	}
	if err == nil {
		err = add(s.History.EveryNode())
	}
	return newAtlas(fabrics...), err
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
