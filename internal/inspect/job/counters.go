package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/text/spelling"
)

// Counters returns what some ports counted in the time that is asked about. It leaves out those of which it knows nothing.
type Counters func(ctx context.Context, ports []topology.End) (map[topology.End]*Counted, error)

// Counted is the counters of one port.
type Counted struct {
	survey.Counters
	// Span is the time of Rise. It is zero if there was one reading alone.
	Span time.Duration
	// TickBytes is how much the link could send in a tick of PortXmitWait, or 0 if that is unknown.
	TickBytes int
	// NoWait tells that the port has no such counter.
	NoWait bool
}

// mbps turns the rise of a counter, in units of so many bytes, into a rate. The port may be nil.
func (c *Counted) mbps(counter mad.Counter, bytes int) float64 {
	if c == nil || c.Span == 0 {
		return 0
	}
	return float64(c.Rise[counter]) * float64(8*bytes) / 1e6 / c.Span.Seconds()
}

func (c *Counted) isClean() bool { return c == nil || slices.Max(c.Held[:mad.XmitData]) == 0 }

const wordBytes = 4

// Sample reads the counters now, and after a pause again. Ports that have counted nothing at all are idle, and need no second reading.
func Sample(client *mad.Client, f view.Fabric, pause func() error) Counters {
	return func(ctx context.Context, ports []topology.End) (map[topology.End]*Counted, error) {
		counted := make(map[topology.End]*Counted, len(ports))
		if f.CheckRouted() != nil {
			return counted, nil
		}
		ports, err := withoutIdleSwitches(ctx, client, f, ports, counted)
		if err != nil {
			return nil, err
		}
		first := wideReadings(f, ports)
		if err := counters.Read(ctx, client, first); err != nil {
			return nil, err
		}
		var busy []topology.End
		var before []*counters.Reading
		for i, end := range ports {
			if r := &first[i]; r.Err == nil {
				counted[end] = held(r)
				if counted[end].Held != [mad.CounterCount]uint64{} {
					busy, before = append(busy, end), append(before, r)
				}
			}
		}
		if busy == nil {
			return counted, nil
		}
		if err := pause(); err != nil {
			return nil, err
		}
		second := wideReadings(f, busy)
		if err := counters.Read(ctx, client, second); err != nil {
			return nil, err
		}
		var waiting []topology.End
		for i, end := range busy {
			if second[i].Err == nil {
				counted[end] = risen(counted[end], held(&second[i]), second[i].At.Sub(before[i].At))
			}
			if counted[end].Rise[mad.XmitWait] > 0 {
				waiting = append(waiting, end)
			}
		}
		return counted, askTicks(ctx, client, f, waiting, func(end topology.End, tick mad.Tick) {
			counted[end].TickBytes = tick.Bytes(f.Graph.Port(end).Width)
		})
	}
}

// withoutIdleSwitches asks each switch for its sums, which spares its ports if they are all zero. Those are entered in counted.
func withoutIdleSwitches(ctx context.Context, client *mad.Client, f view.Fabric, ports []topology.End, counted map[topology.End]*Counted) (left []topology.End, err error) {
	var switches []topology.End
	for i, end := range ports {
		if f.Graph.Nodes[end.Node].IsSwitch() && (i == 0 || ports[i-1].Node != end.Node) {
			switches = append(switches, topology.End{Node: end.Node, Port: mad.AllPorts})
		}
	}
	sums := wideReadings(f, switches)
	if err := counters.Read(ctx, client, sums); err != nil {
		return nil, err
	}
	idle := map[int]*Counted{}
	for i := range sums {
		if r := &sums[i]; r.Err == nil && r.Capabilities&mad.CapAllPortSelect != 0 && r.Values() == [mad.CounterCount]uint64{} {
			idle[switches[i].Node] = held(r)
		}
	}
	for _, end := range ports {
		if zeros := idle[end.Node]; zeros != nil {
			counted[end] = zeros
		} else {
			left = append(left, end)
		}
	}
	return left, nil
}

func wideReadings(f view.Fabric, ports []topology.End) []counters.Reading {
	readings := counters.Of(f, ports)
	for i := range readings {
		readings[i].WideOnly = true
	}
	return readings
}

func held(r *counters.Reading) *Counted {
	c := &Counted{Counters: survey.Counters{Held: r.Values()}, NoWait: r.Capabilities&mad.CapXmitWait == 0 && !r.HasAdditional()}
	for counter := range mad.Counter(mad.CounterCount) {
		if c.Held[counter] == uint64(counter.Max()) && !r.Wide().Has(counter) {
			c.Saturated |= 1 << counter
		}
	}
	return c
}

func risen(before, now *Counted, span time.Duration) *Counted {
	now.Span = max(span, time.Microsecond)
	for c, value := range now.Held {
		// A counter that fell was reset, since they stop rather than wrap.
		if now.Rise[c] = value; value >= before.Held[c] {
			now.Rise[c] -= before.Held[c]
		}
	}
	return now
}

func askTicks(ctx context.Context, client *mad.Client, f view.Fabric, ports []topology.End, take func(topology.End, mad.Tick)) error {
	return client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.Request(f.Graph.EndPort(ports[i]).LID, mad.ClassPerformance, mad.Get, mad.AttrPortSamplesControl, 0)
		request.Store(&mad.SamplesControl{Port: ports[i].Port})
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			var control mad.SamplesControl
			reply.Load(&control)
			take(ports[i], control.Tick)
		}
	})
}

// countedPorts lists the linked ports of the job's adapters and of some switches.
func (q *inquiry) countedPorts(ofSwitch func(node int) bool) (ports []topology.End) {
	for node := range q.Graph.Nodes {
		if q.hostOf[node] != nil || q.Graph.Nodes[node].IsSwitch() && ofSwitch(node) {
			for port := range q.Graph.Nodes[node].Links() {
				ports = append(ports, topology.End{Node: node, Port: port})
			}
		}
	}
	return ports
}

// readCounters reads the job's own ports, and all of the switches that it passes: a queue at any of them can hold it up.
func (q *inquiry) readCounters(ctx context.Context) (err error) {
	if q.counted == nil {
		q.counted, err = q.Counters(ctx, q.countedPorts(func(node int) bool { return q.passed[node] }))
	}
	if err != nil || len(q.crossed) == 0 {
		return err
	}
	unread := 0
	for _, out := range q.cables {
		for _, end := range [2]topology.End{out, q.peer(out)} {
			if !q.isCounted(end) {
				unread++
			}
		}
	}
	switch twin := q.Sources.Twin; {
	case twin != nil && twin.Counters == nil:
		q.skip("errors and waiting", "the source has no counters; only what the emulator adds can show")
	case unread > 0:
		q.skip("errors and waiting", fmt.Sprintf("the counters of %s are not to be had", spelling.Count(unread, "port")))
	}
	q.Links.Unread = unread
	return nil
}

// isCounted reports whether zeros in a port's counters are the real port's.
func (q *inquiry) isCounted(end topology.End) bool {
	if twin := q.Sources.Twin; twin != nil {
		if _, recorded := twin.Counters[survey.At(q.Graph, end)]; !recorded {
			return false
		}
	}
	return q.counted[end] != nil
}
