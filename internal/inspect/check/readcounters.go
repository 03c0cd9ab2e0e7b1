package check

import (
	"context"
	"errors"
	"maps"
	"time"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pm"
)

// recently is the longest time between two polls over which errors count as rising.
const recently = 10 * time.Minute

// readCounters takes the first reading. Like ibqueryerrors, it passes over a switch whose sums are all zero.
func (r *reader) readCounters(ctx context.Context) error {
	e := r.e
	if e.known.Counters = maps.Clone(e.known.Counters); e.known.Counters == nil {
		e.known.Counters = map[survey.Port]survey.Counters{}
	}
	switch {
	case e.CheckRouted() != nil || !e.isConfigured():
		e.lackIf(!e.isTwin, unconfigured, errorCounts)
		return nil
	case r.Background:
		r.takePoll()
		return nil
	}
	var first, second []topology.End
	var unread []int
	for node := range e.Graph.Nodes {
		switch {
		case !r.reachable[node]:
			unread = append(unread, node)
		case e.Graph.Nodes[node].IsSwitch():
			first = append(first, topology.End{Node: node, Port: mad.AllPorts})
		default:
			first = e.Sockets(first, node)
		}
	}
	take := func(end topology.End, reading *counters.Reading) {
		switch values := reading.Values(); {
		case errors.Is(reading.Err, mad.ErrNoAnswer) && reading.Capabilities == 0, reading.Err != nil && end.Port != mad.AllPorts:
			unread = append(unread, end.Node)
		case end.Port != mad.AllPorts:
			r.note(end, values, saturatedIn(reading))
		case reading.Err != nil || reading.Capabilities&mad.CapAllPortSelect == 0 || hasErrors(&values):
			second = e.Sockets(second, end.Node)
		}
	}
	err := r.readErrors(ctx, first, take)
	if err == nil {
		err = r.readErrors(ctx, second, take)
	}
	if !e.isTwin {
		e.lackIf(len(distinct(unread)) == len(e.Graph.Nodes), "no node gives its counters", errorCounts)
	}
	if !e.isTwin && e.lacking[errorCounts] == "" {
		e.unread(errorCounts, "they cannot be read of", unread)
	}
	return err
}

func (r *reader) readErrors(ctx context.Context, ends []topology.End, take func(topology.End, *counters.Reading)) error {
	readings := make([]counters.Reading, len(ends))
	for i, end := range ends {
		readings[i] = counters.Reading{LID: r.e.Graph.EndPort(end).LID, Port: end.Port, WideOnly: true, ErrorsOnly: true}
	}
	if err := counters.Read(ctx, r.Client, readings); err != nil {
		return err
	}
	for i, end := range ends {
		take(end, &readings[i])
	}
	return nil
}

func hasErrors(values *[mad.CounterCount]uint64) bool {
	return [mad.XmitData]uint64(values[:mad.XmitData]) != [mad.XmitData]uint64{}
}

func saturatedIn(reading *counters.Reading) (saturated mad.CounterSet) {
	for c := mad.Counter(0); c.IsError() && !reading.HasAdditional(); c++ {
		if reading.Basic[c] == c.Max() {
			saturated |= 1 << c
		}
	}
	return saturated
}

// note enters a port's counters. A twin's count on from those of its source, which alone knows their rise.
func (r *reader) note(end topology.End, held [mad.CounterCount]uint64, saturated mad.CounterSet) {
	port := survey.At(r.e.Graph, end)
	if hasErrors(&held) {
		recorded := r.e.known.Counters[port]
		r.e.known.Counters[port] = survey.Counters{Held: held, Rise: recorded.Rise, Saturated: saturated | recorded.Saturated}
		r.erring = append(r.erring, end)
	}
}

// readRise reads again the ports that had errors. One that had none is judged as it was at the first reading.
func (r *reader) readRise(ctx context.Context) error {
	if r.Background {
		return nil
	}
	poll := r.latestPoll()
	return r.readErrors(ctx, r.erring, func(end topology.End, reading *counters.Reading) {
		if reading.Err != nil {
			return
		}
		port, now := survey.At(r.e.Graph, end), reading.Values()
		counted := r.e.known.Counters[port]
		for c := mad.Counter(0); c.IsError(); c++ {
			earlier := counted.Held[c]
			if polled := poll.Port(port.Node, port.Number); polled != nil && !polled.Silent {
				earlier = min(earlier, polled.Held(c)-min(polled.Rise(c, recently), polled.Held(c)))
			}
			// A counter that fell was cleared by somebody else.
			counted.Held[c], counted.Rise[c] = now[c], max(counted.Rise[c], now[c]-min(earlier, now[c]))
		}
		r.e.known.Counters[port] = counted
	})
}

// latestPoll has no ports unless the performance manager polls, and has done so since the start.
func (r *reader) latestPoll() *pm.Snapshot {
	if r.PM == nil || !r.PM.Enabled() || r.PM.Snapshot().Fabric.Subnet == nil {
		return &pm.Snapshot{}
	}
	return r.PM.Snapshot()
}

// takePoll trusts the performance manager, and sends nothing.
func (r *reader) takePoll() {
	e, poll := r.e, r.latestPoll()
	e.lackIf(len(poll.Ports) == 0 && !e.isTwin, "the performance manager has not polled; fabric check reads them", errorCounts)
	var unread []int
	for i := range poll.Ports {
		polled := &poll.Ports[i]
		port := survey.Port{Node: polled.Node, Number: polled.Number}
		counted := survey.Counters{Rise: e.known.Counters[port].Rise, Saturated: polled.Saturated}
		for c := mad.Counter(0); c.IsError(); c++ {
			counted.Held[c] = polled.Held(c)
			counted.Rise[c] = max(counted.Rise[c], polled.Rise(c, recently))
		}
		if end, present := port.In(e.Graph); present && polled.Silent && !e.isTwin {
			unread = append(unread, end.Node)
		} else if hasErrors(&counted.Held) {
			e.known.Counters[port] = counted
		}
	}
	e.unread(errorCounts, "they cannot be read of", unread)
}
