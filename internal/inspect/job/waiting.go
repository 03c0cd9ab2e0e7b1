package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// Waiting is what PortXmitWait says of the ports that the job's traffic leaves by.
type Waiting struct {
	// Modelled tells that the rates are those of the emulator's flows.
	Modelled bool `json:"modelled"`
	// Now counts the ports whose counter rises, and Earlier those that have only a total.
	Now     int `json:"ports_waiting"`
	Earlier int `json:"ports_with_only_a_total"`
	// Ports has the worst of both.
	Ports []Wait `json:"worst_ports"`
	// During is the part of a past span in which they waited most, and when has it in words.
	During history.Span `json:"during,omitzero"`

	when string
	// unknown tells that some ports have no such counter.
	unknown bool
}

// Wait is one port's PortXmitWait.
type Wait struct {
	Port      string `json:"port"`
	Total     uint64 `json:"total_ticks"`
	Saturated bool   `json:"saturated"`
	// PerSecond is 0 if the counter does not rise, or cannot be seen to.
	PerSecond float64 `json:"ticks_per_second"`
	// Part is that of the time, if the length of a tick is known.
	Part float64 `json:"part_of_time,omitempty"`
}

const (
	maxWaits = 10
	// Every busy fabric waits a little. A port is held up from heldUp of its time on, and a link is full from full of its rate on.
	heldUp = 0.1
	full   = 0.9
)

func (q *inquiry) waitPart(e topology.End) float64 {
	c := q.counted[e]
	if c == nil {
		return 0
	}
	return min(c.mbps(mad.XmitWait, c.TickBytes)/q.mbps(e), 1)
}

func (q *inquiry) sentMbps(e topology.End) float64 { return q.counted[e].mbps(mad.XmitData, wordBytes) }

func (q *inquiry) checkWaiting(ctx context.Context) error {
	w := &q.Waiting
	w.Modelled = q.Path.Switch.Emulates
	ports, without, stopped, unscaled := []topology.End{}, 0, 0, 0
	for _, out := range q.crossed {
		switch c := q.counted[out]; {
		case c == nil:
		case c.NoWait:
			without++
		case c.Held[mad.XmitWait] > 0:
			if ports = append(ports, out); c.Rise[mad.XmitWait] > 0 {
				w.Now++
			}
			if c.Saturated.Has(mad.XmitWait) {
				stopped++
			} else if c.Rise[mad.XmitWait] > 0 && c.TickBytes == 0 {
				unscaled++
			}
		}
	}
	for reason, count := range map[string]int{
		"%s without PortXmitWait": without, "PortXmitWait is saturated on %s; utilities zero-counters traffic clears it": stopped,
		"the length of a tick is unknown for %s": unscaled,
	} {
		if count > 0 {
			q.skip("waiting", fmt.Sprintf(reason, spelling.Count(count, "port")))
		}
	}
	w.Earlier, w.Ports, w.unknown = len(ports)-w.Now, []Wait{}, without > 0
	slices.SortStableFunc(ports, func(a, b topology.End) int {
		near, far := q.counted[a], q.counted[b]
		return cmp.Or(cmp.Compare(q.waitPart(b), q.waitPart(a)), cmp.Compare(far.Rise[mad.XmitWait], near.Rise[mad.XmitWait]), cmp.Compare(far.Held[mad.XmitWait], near.Held[mad.XmitWait]))
	})
	for _, out := range ports[:min(len(ports), maxWaits)] {
		c := q.counted[out]
		wait := Wait{Port: q.Port(out), Total: c.Held[mad.XmitWait], Saturated: c.Saturated.Has(mad.XmitWait), Part: math.Round(100*q.waitPart(out)) / 100}
		if c.Span > 0 {
			wait.PerSecond = math.Round(float64(c.Rise[mad.XmitWait]) / c.Span.Seconds())
		}
		w.Ports = append(w.Ports, wait)
	}
	return q.findQueues(ctx, ports)
}
