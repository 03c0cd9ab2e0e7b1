package shape

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// absence is the ports on which a block's lower switches all lack uplinks.
type absence struct {
	ports []uint8
	// doubtful tells that it may as well be meant.
	doubtful bool
}

// checkAbsent reports upper switches that a block lacks altogether, and counts them. All its lower switches
// are then alike, so the evidence is other blocks, the ports that were left free, or the numbers in the names.
func (m *mesh) checkAbsent(b *block, n norm, tier []norm, dragonfly bool) int {
	if !n.even || len(b.lower) < 2 || slices.ContainsFunc(b.lower, func(l int) bool { return len(m.vertices[l].chips) > 1 }) {
		return 0
	}
	used, free := m.habitualPorts(b, n)
	if len(used) == 0 {
		return 0
	}
	e := m.evidenceOf(b, n, used, free)
	lacking, doubtful := m.lackingUplinks(b, n, tier, dragonfly), false
	if traced, sure := m.traced(e, n, tier); traced <= len(e.free) && (lacking == 0 || sure && traced > lacking) {
		lacking, doubtful = traced, !sure
	}
	if lacking == 0 || len(e.free) < lacking {
		return 0
	}
	a := absence{e.holes, doubtful}
	if len(a.ports) != lacking {
		a.ports = m.nearest(e, tier, lacking)
	}
	m.reportAbsent(b, n, a)
	return max(lacking/n.bundle, 1)
}

func (m *mesh) reportAbsent(b *block, n norm, a absence) {
	ports, lacking, chip := a.ports, len(a.ports), m.vertices[b.lower[0]].chips[0]
	switch {
	case slices.ContainsFunc(ports, func(port uint8) bool { return m.isSilent(topology.End{Node: chip, Port: port}) }):
	case m.inside:
		m.reportAbsentBoard(b, n, ports)
	default:
		level := m.vertices[b.lower[0]].level
		what, cure := []string{"a spine", "a core switch"}[min(level, 1)], "the switch that belongs"
		if lacking >= 2*n.bundle {
			what, cure = fmt.Sprintf("%d %s", lacking/n.bundle, m.plural(level+1)), "the switches that belong"
		}
		lower := only(b.lower, func(l int) bool {
			return slices.ContainsFunc(m.emptyPorts(m.vertices[l].chips[0]), func(e topology.End) bool { return slices.Contains(ports, e.Port) })
		})
		found := m.atAll(lower, "%s seem to lack %s: each has %s in place of %d, and nothing on %s",
			spelling.Abridged(each(lower, m.name)), what, spelling.Count(n.total, "uplink"), n.total+lacking, portList(ports))
		m.reportOrNote(found, a.doubtful, 10*lacking*len(lower), fmt.Sprintf("power on or install %s on %s of these %d %s", cure, portList(ports), len(lower), m.plural(level)))
	}
}

// habitualPorts returns the ports on which most lower switches have an uplink, and those that nearly all have free.
func (m *mesh) habitualPorts(b *block, n norm) (used, free []uint8) {
	var up, empty [topology.MaxPorts + 2]int
	// A switch that serves other hosts, and is cabled in a way of its own, says nothing of the habit.
	ordinary := only(b.lower, func(l int) bool {
		return m.inside || m.vertices[l].family == n.family || len(m.toward(l, 1)) >= len(n.upper)
	})
	for _, l := range ordinary {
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
		if 10*empty[port] >= 9*len(ordinary) && up[port] == 0 {
			free = append(free, uint8(port))
		} else if up[port] > 0 && 2*up[port] >= len(ordinary)-empty[port] {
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
	like := m.likeBlocks(n, tier)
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
	if len(tier) == 1 && !dragonfly && n.load > n.total && fullest == n.total+n.bundle && len(n.upper) >= 2 && (n.load == half || m.hasSeveralAdaptersEach()) {
		return n.bundle
	}
	return 0
}

func (m *mesh) likeBlocks(n norm, tier []norm) []norm {
	return only(tier, func(other norm) bool {
		return other.even && other.bundle == n.bundle && len(other.rows) > 1 && m.sameModel(other.representative, n.representative)
	})
}

// nearest picks so many free ports: those that other blocks use for uplinks, and then those nearest to the uplinks.
func (m *mesh) nearest(e evidence, tier []norm, count int) []uint8 {
	var elsewhere [topology.MaxPorts + 2]int
	for _, other := range tier {
		for _, l := range m.toward(other.representative, 1) {
			for _, end := range l.ends {
				elsewhere[end.Port]++
			}
		}
	}
	distance := func(port uint8) int {
		before, after := int(e.used[0])-int(port), int(port)-int(e.used[len(e.used)-1])
		away := max(before, after, 0)
		// The names tell at which end of the run the absent switches belong.
		if e.names.lacksFirst && after > 0 || !e.names.lacksFirst && before > 0 {
			away += count
		}
		return away - 2*topology.MaxPorts*elsewhere[port]
	}
	return slices.Sorted(slices.Values(slices.SortedStableFunc(slices.Values(e.free), func(a, b uint8) int { return distance(a) - distance(b) })[:count]))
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
