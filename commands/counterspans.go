package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pm"
)

// counted is the counters that a command shows: the totals of now, or what a span added to them.
type counted struct {
	*pm.Snapshot
	// span is nil for the totals.
	span *countedSpan
}

// countedSpan runs from one poll to another.
type countedSpan struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Seconds is by the host's clock.
	Seconds float64 `json:"seconds"`

	asked history.Span
	words string
}

func (c call) hasSpan() bool { return c.Has(sinceArg.Name) || c.Has(untilArg.Name) }

// historySpan returns the part of the command's span that the history holds. If that runs to now, the counters are polled first.
func (c call) historySpan() (history.Span, error) {
	asked, err := c.span()
	if err != nil {
		return history.Span{}, err
	}
	if asked.From.After(c.Device.Clock.Now()) {
		return history.Span{}, fmt.Errorf("%s is yet to come; the switch's clock says %s", c.when(asked.From), c.when(c.Device.Clock.Now()))
	}
	if asked.To.IsZero() || asked.To.After(c.Device.PM.Snapshot().Time) {
		if _, err := c.poll(); err != nil {
			c.Warnf("the counters cannot be read now: %v", err)
		}
	}
	cut, note := c.Device.History.Cut(history.Span(asked))
	switch {
	case note != "" && !asked.To.IsZero() && asked.To.Before(cut.From):
		return cut, errors.New(note)
	case note != "" && c.Has(sinceArg.Name):
		c.Warnf("%s", note)
	}
	return cut, nil
}

// counters returns those of the command's span, or if it has none, what look returns.
func (c call) counters(look func() (*pm.Snapshot, error)) (counted, error) {
	if !c.hasSpan() {
		s, err := look()
		return counted{Snapshot: s}, err
	}
	asked, err := c.historySpan()
	if err != nil {
		return counted{}, err
	}
	in, err := c.Device.PM.Counted(asked)
	if errors.Is(err, history.ErrNoPolls) {
		return counted{}, fmt.Errorf("%w; pm show tells whether and how often they are polled", err)
	} else if err != nil {
		return counted{}, err
	}
	f, err := c.Device.ViewDuring(c.Context(), in.Span)
	if err != nil {
		return counted{}, err
	}
	unknown := 0
	for i := range in.Ports {
		if _, known := f.Graph.Find(in.Ports[i].Node); !known && in.Ports[i].Counts != (history.Counts{}) {
			unknown++
		}
	}
	if unknown > 0 {
		c.Warnf("%s counted something, of nodes that the history does not have; they are left out", count(unknown, "port"))
	}
	zone := c.Device.Clock.Zone()
	in.Span.To = in.Span.To.In(zone)
	span := &countedSpan{From: in.Span.From.In(zone), To: in.Span.To, Seconds: in.Seconds, asked: asked,
		words: fmt.Sprintf("from %s to %s", c.when(in.Span.From), c.when(in.Span.To))}
	return counted{pm.SnapshotOf(in, f), span}, nil
}

// narrowedCounters is counters, with the nodes that NODES names.
func (c call) narrowedCounters(look func() (*pm.Snapshot, error)) (s counted, only narrowing, err error) {
	if s, err = c.counters(look); err != nil {
		return s, only, err
	}
	if only, err = c.narrow(s.Fabric.Directory, c.text("NODES")); err == nil {
		c.warnOfGaps(s, func(end topology.End) bool { return only.has(end.Node) })
	}
	only.absent = s.span.explain(only.absent)
	return s, only, s.span.explain(err)
}

// explain says of a name that is unknown when it was looked for.
func (s *countedSpan) explain(err error) error {
	if s == nil || err == nil {
		return err
	}
	return fmt.Errorf("in the fabric as it was %s: %w", s.words, err)
}

func (s *countedSpan) writeHeading(w io.Writer) {
	if s == nil {
		return
	}
	took := time.Duration(s.Seconds * float64(time.Second))
	length := took.Round(min(max(took/100, time.Millisecond), time.Second)).Truncate(time.Millisecond).String()
	if (s.To.Sub(s.From) - took).Abs() > time.Minute {
		length += ", for the clock was set"
	}
	fmt.Fprintf(w, "Counted %s (%s); rates are means.\n", s.words, length)
}

// warnOfGaps tells of the ports that may have counted more in a span than is shown.
func (c call) warnOfGaps(s counted, shown func(topology.End) bool) {
	if s.span == nil {
		return
	}
	var unread, saturated []topology.End
	for end, p := range s.All() {
		if p.Silent && shown(end) {
			unread = append(unread, end)
		}
		if p.Saturated != 0 && shown(end) {
			saturated = append(saturated, end)
		}
	}
	if unread != nil {
		c.Warnf("%s could not be read at the start or the end of the span, so the counts may be of another time and the mean rates too low; such as %s", count(len(unread), "port"), s.Fabric.Port(unread[0]))
	}
	if saturated != nil {
		c.Warnf("%s had a saturated counter, which counts no more; such as %s", count(len(saturated), "port"), s.Fabric.Port(saturated[0]))
	}
}

// step is a part of one port's course through a span.
type step struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Seconds float64   `json:"seconds"`
	// Counters leaves out those that counted nothing.
	Counters  map[string]uint64 `json:"counters"`
	Saturated []string          `json:"saturated,omitempty"`
}

func (c call) courseOf(p *pm.Port, span *countedSpan) ([]step, error) {
	samples, err := c.Device.PM.Samples(p.Node, p.Number, span.asked)
	// The history gives no sample for the last few seconds, but the rows must add up.
	if last := len(samples) - 1; last >= 0 && samples[last].Span.To.Before(span.To) && !p.Silent {
		rest := history.Sample{Span: history.Span{From: samples[last].Span.To, To: span.To}, Seconds: span.Seconds, Counts: p.Totals, Saturated: p.Saturated}
		for _, s := range samples {
			rest.Seconds -= s.Seconds
			for counter, n := range s.Counts {
				rest.Counts[counter] -= min(n, rest.Counts[counter])
			}
		}
		rest.Seconds = max(rest.Seconds, time.Millisecond.Seconds())
		if rest.Counts != (history.Counts{}) {
			samples = append(samples, rest)
		}
	}
	steps, zone := make([]step, len(samples)), c.Device.Clock.Zone()
	for i, s := range samples {
		steps[i] = step{From: s.Span.From.In(zone), To: s.Span.To.In(zone), Seconds: s.Seconds, Counters: map[string]uint64{}}
		for counter := range mad.Counter(mad.CounterCount) {
			if s.Counts[counter] > 0 {
				steps[i].Counters[counter.String()] = s.Counts[counter]
			}
			if s.Saturated.Has(counter) {
				steps[i].Saturated = append(steps[i].Saturated, counter.String())
			}
		}
	}
	return steps, err
}

// coarsened joins steps to rows of about equal time, of which there are few enough for a screen.
func coarsened(steps []step) (rows []step) {
	const maxRows = 24
	if len(steps) <= maxRows {
		return steps
	}
	start := steps[0].From
	width := steps[len(steps)-1].To.Sub(start).Seconds() / maxRows
	rowOf := func(s step) float64 { return math.Ceil(s.To.Sub(start).Seconds() / width) }
	for i, s := range steps {
		if i == 0 || min(rowOf(s), maxRows) > rowOf(steps[i-1]) {
			rows = append(rows, step{From: s.From, Counters: map[string]uint64{}})
		}
		row := &rows[len(rows)-1]
		row.To, row.Seconds, row.Saturated = s.To, row.Seconds+s.Seconds, append(row.Saturated, s.Saturated...)
		for name, n := range s.Counters {
			row.Counters[name] += n
		}
	}
	return rows
}

func writeCourse(w io.Writer, steps []step) {
	if len(steps) < 2 {
		return
	}
	fmt.Fprintln(w)
	table(coarsened(steps), "From\tTo\tOut\tIn\tWaits a second\tErrors", "", func(s step) []any {
		rate := func(c mad.Counter) float64 { return float64(s.Counters[c.String()]) / s.Seconds }
		var faults []string
		for c := mad.Counter(0); c.IsError(); c++ {
			if n := s.Counters[c.String()]; slices.Contains(s.Saturated, c.String()) {
				faults = append(faults, fmt.Sprintf("%v=%d (saturated)", c, n))
			} else if n > 0 {
				faults = append(faults, fmt.Sprintf("%v=%d", c, n))
			}
		}
		return []any{s.From.Format(timeLayout), s.To.Format(timeLayout), dataRateText(rate(mad.XmitData)), dataRateText(rate(mad.RcvData)),
			fmt.Sprintf("%.0f", rate(mad.XmitWait)), cmp.Or(strings.Join(faults, ", "), "-")}
	}).WriteText(w)
}
