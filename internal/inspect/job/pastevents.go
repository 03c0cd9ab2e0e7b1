package job

import (
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// The paces of a loss: a host's stops the job, and traffic between switches stalls until it is rerouted.
const (
	hostLostPace = -0.5
	reroutedPace = 0.7
)

// outage is all losses of one link or switch within a span.
type outage struct {
	// Event is the first about it.
	event.Event
	// ends are a link's, and zero for a switch.
	ends [2]survey.Port
	// all runs from the first loss to the last return.
	all   history.Span
	times int
	total time.Duration
	// unseen tells that nobody watched some of it, and downAt is zero while it is up.
	unseen bool
	downAt time.Time
	// upAt is when it was last seen up, if nobody saw it go down.
	upAt time.Time
}

func (o *outage) isLink() bool { return o.ends[0].Node != 0 }

// outagesIn takes a return without a loss for the end of one that began before the span.
func outagesIn(events []event.Event, span history.Span) (outages []*outage) {
	byKey := map[string]*outage{}
	for _, e := range events {
		isDown := e.Kind == event.LinkDown || e.Kind == event.NodeDown && (e.Raises || e.CutOff != "")
		o := byKey[e.Key]
		if isUp := (e.Kind == event.LinkUp || e.Kind == event.NodeUp) && (o != nil || e.Clears != 0); !isDown && !isUp || len(e.Nodes) == 0 {
			continue
		}
		if o == nil {
			o = &outage{Event: e, all: history.Span{From: e.Time}}
			_, _ = fmt.Sscanf(e.Key, event.LinkKey, &o.ends[0].Node, &o.ends[0].Number, &o.ends[1].Node, &o.ends[1].Number)
			if o.ends[1].Node == 0 {
				o.ends[0].Node = 0
			}
			if !isDown {
				o.all.From, o.downAt, o.times = span.From, span.From, 1
			}
			byKey[e.Key], outages = o, append(outages, o)
		}
		o.unseen = o.unseen || !e.Since.IsZero()
		switch {
		case isDown && o.downAt.IsZero():
			o.downAt, o.upAt, o.times = e.Time, e.Since, o.times+1
		case !isDown && !o.downAt.IsZero():
			o.total, o.all.To, o.downAt = o.total+e.Time.Sub(o.downAt), e.Time, time.Time{}
		}
	}
	for _, o := range outages {
		if !o.downAt.IsZero() {
			o.total, o.all.To = o.total+span.To.Sub(o.downAt), span.To
		}
	}
	return outages
}

func (p *past) describe(o *outage) string {
	text := "was down " + p.during(o.all)
	switch {
	case o.times > 1 && o.total < time.Second:
		text = fmt.Sprintf("went down briefly %d times %s", o.times, p.during(o.all))
	case o.times > 1:
		text = fmt.Sprintf("went down %d times %s, for %v in all", o.times, p.during(o.all), o.total.Round(time.Second))
	case !o.downAt.IsZero() && !o.upAt.IsZero():
		return fmt.Sprintf("went down unseen between %s and %s, and stayed so", p.when(o.upAt), p.when(o.downAt))
	case !o.downAt.IsZero():
		text = "went down at " + p.when(o.downAt) + " and stayed so"
	}
	if o.unseen {
		text += ", as far as could be seen afterwards"
	}
	return text
}

// checkOutages takes those on the job's way. One that begins as the period ends took a link that the job had until then.
func (q *inquiry) checkOutages() {
	const lag = time.Second // between an event and the record of the fabric
	for _, o := range q.then.outages {
		if o.all.From.After(q.then.To.Add(lag)) || o.all.To.Before(q.then.From) {
			continue
		}
		found := health.LinkDown.At(health.Place{Subject: o.Subject, Nodes: o.Nodes}, "the link from %s %s", o.Source, q.then.describe(o)).MendedBy(checkTheCable)
		crossed := false
		if end, present := o.ends[0].In(q.Graph); o.isLink() && present && q.Graph.Port(end).Linked() {
			crossed = q.isCrossed(end) || q.isCrossed(q.peer(end))
			found.Cause = fmt.Sprintf("the link from %s %s", q.Link(end), q.then.describe(o))
			if !crossed && !q.mayCross(end) {
				continue
			}
		} else if !o.isLink() {
			found = health.SwitchLost.At(found.Place, "switch %s %s", o.Source, q.then.describe(o)).MendedBy("see to its power and its cables").Rated(event.Warning)
			node, present := q.Graph.Find(o.Nodes[0])
			if crossed = present && q.passed[node]; !crossed && (present || len(o.Nodes) > 1 || q.Links.BetweenSwitches == 0) {
				continue
			}
		} else if q.hostsOf(found) == nil && !q.missesLink(o) {
			continue
		}
		q.findLoss(found, crossed)
	}
}

const checkTheCable = "unless that was meant, reseat or replace that cable, and see whether a node at its ends restarted"

// missesLink reports a lost link between switches that the job could have used.
func (q *inquiry) missesLink(o *outage) bool {
	nodes := q.nodesOf(health.Finding{Place: health.Place{Nodes: o.Nodes}})
	return len(nodes) == 2 && q.Graph.Nodes[nodes[0]].IsSwitch() && q.Graph.Nodes[nodes[1]].IsSwitch() && slices.ContainsFunc(nodes, q.missesUplinks)
}

func (q *inquiry) findLoss(found health.Finding, crossed bool) {
	f := q.find(found, atRisk)
	for _, h := range q.hostsOf(found) {
		f.pace, f.Code.Severity, f.drop = hostLostPace, event.Critical, append(f.drop, h.name)
	}
	if f.drop == nil && crossed {
		f.pace, f.gain = reroutedPace, lostPackets
	}
}

// checkDowns takes what a link's LinkDownedCounter tells, unless events do: a link can be back before any sweep misses it.
func (q *inquiry) checkDowns(end topology.End, times uint64, crossed bool) {
	port := survey.At(q.Graph, end)
	if times == 0 || slices.ContainsFunc(q.then.outagesAround, func(o *outage) bool {
		return slices.Contains(o.ends[:], port) || !o.isLink() && (o.Nodes[0] == port.Node || o.Nodes[0] == q.Graph.Nodes[q.peer(end).Node].GUID)
	}) {
		return
	}
	found := health.LinkDown.At(health.AtLink(q.Directory, end), "the link from %s went down %s %s, by its LinkDownedCounter",
		q.Link(end), spelling.Count(int64(times), "time"), q.then.during(q.then.counted.Span))
	f := q.find(found.MendedBy(checkTheCable), atRisk)
	if crossed {
		// A link goes down once to fall to another rate and once to return, and then the rate is what matters.
		if f.pace, f.drop, f.gain = standingPace, q.hostsAt(end), lostPackets; times > 2 {
			f.pace = reroutedPace
		}
	}
}

// linkAlarms are the codes of the alarms that a job may have met. Those of errors and flapping are left to the counters.
var linkAlarms = map[event.Kind]health.Code{
	event.DegradedLink: health.LinkSlow, event.NarrowLink: health.LinkSlow, event.BadPort: health.LinkBad, event.SilentNode: health.LinkSilent,
}

// findingsThen lists what the background check found in the period, and the alarms that were raised for links.
func (q *inquiry) findingsThen() (findings []health.Finding) {
	p := q.then
	for _, e := range p.events {
		code, isOfLink := linkAlarms[e.Kind]
		if !isOfLink || !e.Raises || e.Time.Before(p.From) || e.Time.After(p.To) {
			continue
		}
		found := code.At(health.Place{Subject: e.Subject, Nodes: e.Nodes}, "at %s: %s", p.when(e.Time), e.Message).MendedBy("reseat and clean that cable, or else replace it")
		if end, atPort := q.portOf(found); atPort {
			found.Place = health.AtLink(q.Directory, end)
		}
		findings = append(findings, found)
	}
	for _, e := range p.episodes {
		if e.Span.To.IsZero() || e.Span.To.After(p.span.To) {
			e.Span.To = p.span.To
		}
		// The counters tell which errors came in the span, and the events when a link or a switch went.
		isTold := isAmong(e.Finding, health.PortErrors) || isAmong(e.Finding, health.LinkDown, health.SwitchLost) &&
			slices.ContainsFunc(p.outages, func(o *outage) bool { return o.Key == e.Key })
		if !isTold && !e.Span.From.After(p.To) && !e.Span.To.Before(p.From) {
			e.Cause = p.during(e.Span) + ": " + e.Cause
			findings = append(findings, e.Finding)
		}
	}
	return findings
}
