package pm

import (
	"isrsh/internal/history"
	"isrsh/internal/ib/view"
)

// DailyErrors returns the ports' errors on each of the last days, up to the latest poll.
func (m *Manager) DailyErrors(days int) (history.Daily, error) {
	return m.options.History.DailyErrors(m.options.Now(), days, m.latest())
}

// SnapshotOf gives the ports of a fabric what they counted in a span as their totals, and the means as their rates.
// A port is Silent if it was not read at both ends of the span.
func SnapshotOf(counted *history.Counted, f view.Fabric) *Snapshot {
	ends := socketsInOrder(f)
	s := &Snapshot{Time: counted.Span.To, Fabric: f, Ports: make([]Port, len(ends))}
	for i, end := range ends {
		p := &s.Ports[i]
		p.Node, p.Number, p.Silent = f.Graph.Nodes[end.Node].GUID, end.Port, true
		if in := counted.Port(p.Node, p.Number); in != nil {
			p.Totals, p.Saturated, p.Short, p.Silent = in.Counts, in.Saturated, in.Saturated, in.Unread
			for c, count := range &in.Counts {
				p.Rates[c] = float64(count) / counted.Seconds
			}
		}
	}
	return s
}
