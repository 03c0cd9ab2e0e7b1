package job

import (
	"context"
	"errors"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/check"
	"isrsh/internal/text/spelling"
)

// countedIn reads the ports from the history. It has none if that is nil.
func (q *inquiry) countedIn(in *history.Counted) Counters {
	return func(ctx context.Context, ports []topology.End) (map[topology.End]*Counted, error) {
		counted := make(map[topology.End]*Counted, len(ports))
		var waiting []topology.End
		for _, end := range ports {
			p := q.portIn(in, end)
			if p == nil || p.Unread && p.Counts == (history.Counts{}) {
				continue
			}
			counted[end] = &Counted{Counters: survey.Counters{Held: p.Counts, Rise: p.Counts, Saturated: p.Saturated}, Span: time.Duration(in.Seconds * float64(time.Second))}
			if p.Counts[mad.XmitWait] > 0 {
				waiting = append(waiting, end)
			} else if p.Saturated.Has(mad.XmitWait) {
				counted[end].Held[mad.XmitWait] = uint64(mad.XmitWait.Max()) // it may have waited all the time
			}
		}
		return counted, q.recallTicks(ctx, waiting, counted)
	}
}

func (q *inquiry) portIn(in *history.Counted, end topology.End) *history.Port {
	if in == nil {
		return nil
	}
	return in.Port(q.Graph.Nodes[end.Node].GUID, end.Port)
}

// recallTicks asks the ports that are still there how long their tick is, which the history does not keep.
func (q *inquiry) recallTicks(ctx context.Context, ports []topology.End, counted map[topology.End]*Counted) error {
	p := q.then
	if p.ticks == nil {
		p.ticks = map[survey.Port]mad.Tick{}
	}
	var unasked []topology.End
	for _, end := range ports {
		today, present := p.today.SamePort(q.Fabric, end)
		if _, known := p.ticks[survey.At(q.Graph, end)]; !known && present && p.today.Graph.EndPort(today).LID != 0 {
			unasked = append(unasked, today)
		}
	}
	err := askTicks(ctx, q.Sources.Client, p.today, unasked, func(end topology.End, tick mad.Tick) { p.ticks[survey.At(p.today.Graph, end)] = tick })
	for _, end := range ports {
		if tick, known := p.ticks[survey.At(q.Graph, end)]; known {
			counted[end].TickBytes = tick.Bytes(q.Graph.Port(end).Width)
		}
	}
	return err
}

// markWithoutWait asks today's ports whether they have PortXmitWait at all, for the history has a zero either way.
func (q *inquiry) markWithoutWait(ctx context.Context) error {
	var then, today []topology.End
	for _, out := range q.crossed {
		if end, present := q.then.today.SamePort(q.Fabric, out); present && q.counted[out] != nil && q.counted[out].Held[mad.XmitWait] == 0 {
			then, today = append(then, out), append(today, end)
		}
	}
	readings := counters.Of(q.then.today, today)
	err := counters.AskAgents(ctx, q.Sources.Client, readings)
	for i, out := range then {
		q.counted[out].NoWait = readings[i].Err == nil && held(&readings[i]).NoWait
	}
	return err
}

// checkErrorsThen goes by the whole span. It includes the links that other routes than those followed could have taken.
func (q *inquiry) checkErrorsThen() {
	in, inPart := q.then.counted, 0
	if in == nil {
		return
	}
	countersAt := func(end topology.End) (c survey.Counters) {
		if p := q.portIn(in, end); p != nil {
			c.Held, c.Saturated = p.Counts, p.Saturated
		}
		return c
	}
	for a, b := range q.Graph.Cables() {
		crossed := q.isCrossed(a) || q.isCrossed(b)
		if !crossed && !q.mayCross(a) {
			continue
		}
		for _, end := range [2]topology.End{a, b} {
			if p := q.portIn(in, end); crossed && p != nil && p.Unread && q.counted[end] != nil {
				inPart++
			}
		}
		if !q.Graph.Nodes[b.Node].IsSwitch() {
			a, b = b, a
		}
		near, far := countersAt(a), countersAt(b)
		q.checkDowns(a, max(near.Held[mad.LinkDowned], far.Held[mad.LinkDowned]), crossed)
		found, erring, often := check.SpanErrors(q.Sources, a, near, far, time.Duration(in.Seconds*float64(time.Second)))
		if !erring {
			continue
		}
		f := q.find(found, atRisk)
		if crossed {
			q.Links.Erring++
			if f.pace, f.drop, f.gain = standingPace, q.hostsAt(a), lostPackets; often {
				f.pace = risingPace
			}
		}
	}
	if inPart > 0 {
		q.skip("errors and waiting", spelling.Count(inPart, "port")+" could not be read at the first or the last poll")
	}
}

// checkWorstTime judges waiting and others' traffic in the worst part of the period, since a mean over hours hides minutes.
func (q *inquiry) checkWorstTime(ctx context.Context) error {
	worst, err := q.worstTime()
	if err != nil {
		return err
	}
	q.Counters = q.countedIn(worst)
	if q.counted, err = q.Counters(ctx, q.countedPorts(func(node int) bool { return q.passed[node] })); err != nil {
		return err
	}
	first := len(q.faults)
	for _, step := range []func(context.Context) error{q.markWithoutWait, q.checkWaiting, q.checkIntruders} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if worst != nil {
		q.Waiting.During = history.Span{From: worst.Span.From.In(q.then.zone), To: worst.Span.To.In(q.then.zone)}
		q.Waiting.when = q.then.during(worst.Span)
		q.date(first, worst.Span)
	}
	return nil
}

// worstTime cuts the period in parts, and the worst of those again while it stands out. It is nil if there were no polls.
func (q *inquiry) worstTime() (*history.Counted, error) {
	const parts, rounds, standsOut = 8, 3, 1.5
	worst, err := q.Sources.PM.Counted(q.then.Span)
	if errors.Is(err, history.ErrNoPolls) {
		return nil, nil
	}
	for round := 0; round < rounds && err == nil; round++ {
		whole, step := worst, length(worst.Span)/parts
		most, waits := q.pressure(whole, true), true
		if most == 0 {
			most, waits = q.pressure(whole, false), false
		}
		least := standsOut * most
		for from := whole.Span.From; most > 0 && step > 0 && from.Before(whole.Span.To); {
			to := from.Add(min(step, whole.Span.To.Sub(from)))
			part, err := q.Sources.PM.Counted(history.Span{From: from, To: to})
			if err != nil {
				return nil, err
			}
			if pressure := q.pressure(part, waits); pressure > max(most, least) {
				worst, most = part, pressure
			}
			from = from.Add(max(step, part.Span.To.Sub(from)))
		}
		if worst == whole {
			break
		}
	}
	return worst, err
}

// pressure is the most that one of the job's links waited in a second, or else carried beyond what its busiest host sent.
func (q *inquiry) pressure(in *history.Counted, waits bool) float64 {
	var most, own uint64
	for _, out := range q.crossed {
		switch p := q.portIn(in, out); {
		case p == nil:
		case waits:
			most = max(most, p.Counts[mad.XmitWait])
		case q.hostOf[out.Node] != nil:
			own = max(own, p.Counts[mad.XmitData])
		default:
			most = max(most, p.Counts[mad.XmitData])
		}
	}
	return float64(most-min(own, most)) / max(in.Seconds, 1)
}
