package pm

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
)

// steadyTime is the least over which a mean rate of errors is taken.
const steadyTime = 5 * time.Second

// Look polls twice, with a pause, so that the rates are those of now. In a short pause two errors a second count
// as none or as five. So errors get their mean rate since an earlier poll, unless the pause shows that to be wrong.
func (m *Manager) Look(ctx context.Context, pause func() error) (*Snapshot, error) {
	first, err := m.Poll(ctx)
	if err == nil {
		err = pause()
	}
	if err != nil {
		return nil, err
	}
	second, err := m.Poll(ctx)
	if err != nil {
		return second, err
	}
	recent := sync.OnceValue(func() *history.Counted {
		counted, _ := m.Counted(history.Span{From: second.Time.Add(-steadyTime)}) // without it the pause must do
		return counted
	})
	steadied := second
	for i := range second.Ports {
		p := &second.Ports[i]
		if p.Silent || history.Errors(p.Totals[:]) == (history.Errors{}) {
			continue
		}
		for c, mean := range meanErrors(first.Port(p.Node, p.Number), recent) {
			if mean != p.Rates[c] && math.Abs(mean-p.Rates[c])*p.span.Seconds() < 1 {
				if steadied == second {
					steadied = new(*second)
					steadied.Ports = slices.Clone(second.Ports)
				}
				steadied.Ports[i].Rates[c] = mean
			}
		}
	}
	return steadied, nil
}

// meanErrors returns a port's rates of errors over its last two readings, or else over the recent history, or nil if both are too short.
func meanErrors(p *Port, recent func() *history.Counted) (rates []float64) {
	if p == nil {
		return nil
	}
	if p.span >= steadyTime {
		return p.Rates[:mad.XmitData]
	}
	if in := recent(); in != nil && in.Seconds >= steadyTime.Seconds() && in.Port(p.Node, p.Number) != nil {
		for _, count := range in.Port(p.Node, p.Number).Counts[:mad.XmitData] {
			rates = append(rates, float64(count)/in.Seconds)
		}
	}
	return rates
}
