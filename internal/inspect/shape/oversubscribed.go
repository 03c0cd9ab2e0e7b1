package shape

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// noteOversubscribed keeps the switches of a block that would take in more than they pass up even with the usual
// uplinks, and that have ports for more. That is all that shows when the last switches above them are off.
func (m *mesh) noteOversubscribed(b *block, n norm, tier []norm, dragonfly bool) {
	// Groups that are all alike have lost nothing, or the cables between them would show it.
	if dragonfly && !slices.ContainsFunc(tier, func(other norm) bool { return other.total > n.total }) {
		return
	}
	usual := n.total
	if !n.even && !n.agreed {
		usual = slices.Max(each(n.rows, sum))
	}
	over := only(b.lower, func(l int) bool {
		s, up := &m.vertices[l], m.endsToward(l, 1)
		if len(s.chips) > 1 || len(up) == 0 {
			return false
		}
		due, fastest := max(len(up), usual), slices.Max(each(up, func(e topology.End) int { return m.Graph.Port(e).DataMbps() }))
		return s.hostMbps+int(m.mbps(m.endsToward(l, -1))) > due*fastest && len(m.emptyPorts(s.chips[0])) >= due-len(up)+max(n.bundle, 1)
	})
	// One switch with a host too many is no sign of that.
	if len(over) >= 2 && 4*len(over) >= len(b.lower) {
		m.oversubscribed = append(m.oversubscribed, over...)
	}
}

func (m *mesh) endsToward(v, step int) []topology.End {
	return slices.Concat(each(m.toward(v, step), func(l link) []topology.End { return l.ends })...)
}

// reportOversubscribed makes one note for each level. It leaves out the switches whose slow uplinks explain it.
func (m *mesh) reportOversubscribed() {
	over := only(m.oversubscribed, func(v int) bool {
		up := m.endsToward(v, 1)
		return m.load(v) > len(up) || !slices.ContainsFunc(up, func(e topology.End) bool { return m.slow[e].Mbps() > 0 })
	})
	for _, row := range groupBy(over, func(v int) int { return m.vertices[v].level }) {
		level := m.vertices[row[0]].level
		// Pods of unequal size overload some spines by design.
		if level > 0 && 4*len(row) <= 3*len(only(m.vertices, func(s vertex) bool { return s.level == level })) {
			continue
		}
		found := m.atAll(row, "%d %s have more bandwidth down than up, and free ports: %s", len(row), m.plural(level), spelling.Abridged(each(row, m.name)))
		found.Key = fmt.Sprint("level ", level)
		m.reportOrNote(found, true, len(row), "power on or install the "+m.plural(level+1)+" that belong on those ports")
	}
}
