package shape

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// checkAbsent reports upper switches that a block lacks altogether. All its lower
// switches are then alike, so the evidence is other blocks, or the ports that were left free.
func (m *mesh) checkAbsent(b *block, n norm, tier []norm, dragonfly bool) bool {
	if !n.even || len(b.lower) < 2 || slices.ContainsFunc(b.lower, func(l int) bool { return len(m.vertices[l].chips) > 1 }) {
		return false
	}
	used, free := m.habitualPorts(b, n)
	if len(used) == 0 {
		return false
	}
	first, last := used[0], used[len(used)-1]
	ports := only(free, func(port uint8) bool { return port > first && port < last })
	// A hole in an otherwise unbroken run of uplinks.
	hole := len(ports) > 0 && int(ports[len(ports)-1]-ports[0]) == len(ports)-1 && int(last-first)+1 == len(used)+len(ports)
	lacking := m.lackingUplinks(b, n, tier, dragonfly)
	if lacking == 0 && hole && len(tier) == 1 && len(ports)%n.bundle == 0 && (len(ports) == n.bundle || m.inside) && len(n.upper) >= 2 {
		lacking = len(ports)
	}
	if lacking == 0 || len(free) < lacking {
		return false
	}
	if len(ports) != lacking {
		ports = m.nearest(free, used, tier, lacking)
	}
	m.reportAbsent(b, n, ports)
	return true
}

func (m *mesh) reportAbsent(b *block, n norm, ports []uint8) {
	lacking, chip := len(ports), m.vertices[b.lower[0]].chips[0]
	switch {
	case slices.ContainsFunc(ports, func(port uint8) bool { return m.isSilent(topology.End{Node: chip, Port: port}) }):
	case m.inside:
		m.reportAbsentBoard(b, n, ports)
	default:
		level := m.vertices[b.lower[0]].level
		what := []string{"a spine", "a core switch"}[min(level, 1)]
		if lacking >= 2*n.bundle {
			what = fmt.Sprintf("%d %s", lacking/n.bundle, m.plural(level+1))
		}
		found := m.atAll(b.lower, "%s seem to lack %s: each has %s in place of %d, and nothing on %s",
			spelling.Abridged(each(b.lower, m.name)), what, spelling.Count(n.total, "uplink"), n.total+lacking, portList(ports))
		m.report(found, 10*lacking*len(b.lower), "power on or install the switch that belongs on %s of these %d %s", portList(ports), len(b.lower), m.plural(level))
	}
}

// habitualPorts returns the ports on which most lower switches have an uplink, and those that nearly all have free.
func (m *mesh) habitualPorts(b *block, n norm) (used, free []uint8) {
	var up, empty [topology.MaxPorts + 2]int
	for _, l := range b.lower {
		for _, u := range n.upper {
			for _, end := range m.between(l, u) {
				up[end.Port]++
			}
		}
		for _, end := range m.emptyPorts(m.vertices[l].chips[0]) {
			empty[end.Port]++
		}
	}
	for port := range up {
		if 10*empty[port] >= 9*len(b.lower) && up[port] == 0 {
			free = append(free, uint8(port))
		} else if up[port] > 0 && 2*up[port] >= len(b.lower)-empty[port] {
			used = append(used, uint8(port))
		}
	}
	return used, free
}

// lackingUplinks returns how many uplinks each lower switch lacks, to judge by other blocks or by its own load.
func (m *mesh) lackingUplinks(b *block, n norm, tier []norm, dragonfly bool) int {
	half, level := sockets(m.chip(n.representative))/2, m.vertices[n.representative].level
	if m.inside {
		if level > 0 {
			return 0
		}
		// A line chip has half of its ports on the midplane.
		return max(half-n.total, 0)
	}
	like := only(tier, func(other norm) bool {
		return other.even && other.bundle == n.bundle && len(other.rows) > 1 && m.sameModel(other.representative, n.representative)
	})
	usual := median(each(like, func(other norm) int { return other.total }))
	load := median(each(like, func(other norm) int { return other.load }))
	lacking := usual - n.total
	// A pod with fewer hosts on each leaf may have been given fewer spines.
	overloaded := n.load*usual > load*n.total
	if lacking > 0 && (overloaded && (lacking == n.bundle || 3*lacking <= usual) || lacking == n.bundle && len(n.upper) >= 5 && n.load*usual != load*n.total) {
		return lacking
	}
	// One switch short of a non-blocking tree, where that is to be expected: on half of the ports, or under GPU hosts.
	fullest := slices.Max(each(b.lower, m.load))
	if len(tier) == 1 && !dragonfly && n.load == n.total+n.bundle && fullest == n.load && len(n.upper) >= 2 && (n.load == half || m.hasSeveralAdaptersEach()) {
		return n.bundle
	}
	return 0
}

// nearest picks so many free ports: those that other blocks use for uplinks, and then those nearest to the uplinks.
func (m *mesh) nearest(free, used []uint8, tier []norm, count int) []uint8 {
	var elsewhere [topology.MaxPorts + 2]int
	for _, other := range tier {
		for _, l := range m.toward(other.representative, 1) {
			for _, end := range l.ends {
				elsewhere[end.Port]++
			}
		}
	}
	distance := func(port uint8) int {
		return max(int(used[0])-int(port), int(port)-int(used[len(used)-1]), 0) - topology.MaxPorts*elsewhere[port]
	}
	return slices.Sorted(slices.Values(slices.SortedStableFunc(slices.Values(free), func(a, b uint8) int { return distance(a) - distance(b) })[:count]))
}

// checkUnconnected reports the switches of a level that have no uplink at all, although most of those beside them do.
func (m *mesh) checkUnconnected(level int) {
	if level == 0 {
		return
	}
	var cut []int
	for _, b := range m.tiers[level-1] {
		ends := only(b.upper, func(u int) bool { return m.vertices[u].above == nil })
		ragged := slices.ContainsFunc(b.upper, func(u int) bool { return len(m.toward(u, -1)) < 2 })
		if b.loose || ragged || 2*len(ends) >= len(b.upper) {
			continue
		}
		cut = append(cut, only(ends, func(u int) bool { return m.vertices[u].hosts == 0 && 2*len(m.toward(u, -1)) > len(b.lower) })...)
	}
	if cut == nil {
		return
	}
	found := m.atAll(cut, "no uplink leaves %s, unlike the other %s", spelling.Abridged(each(cut, m.name)), m.plural(level))
	remedy := "power on or cable the switches that belong above"
	if m.inside {
		found.Cause = "no midplane link leads up from " + spelling.Abridged(each(cut, m.name))
		remedy = "fit, reseat or replace the fabric board that serves these chips; no cable is involved"
	}
	m.report(found, 10*sum(each(cut, m.load)), "%s", remedy)
}
