package shape

import (
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// gap is a cable that the pattern has and the fabric lacks. Its upper end is none if the pattern does not tell.
type gap struct {
	lower, upper int
	// explained tells that a misplaced cable belongs here.
	explained bool
}

// stray is a cable that the pattern has no place for.
type stray struct {
	end topology.End
	// how goes on from the cable's name. It is empty for a surplus cable within a block, which is no fault by itself.
	how       string
	explained bool
}

// The ways in which a cable strays that are told apart.
const (
	loopsBack  = "loops back into the same switch"
	wrongPod   = "leads into the wrong pod"
	wrongPlane = "leads into the wrong plane"
)

// departures is how a mesh differs from its pattern.
type departures struct {
	*mesh
	gaps   []*gap
	strays []*stray
	// due has how many uplinks a switch should have.
	due map[int]int
	// apart has the switches that are cabled in a way of their own.
	apart []int
	// promised has the free ports that a remedy has already given away.
	promised map[topology.End]bool
}

func (m *mesh) newDepartures() *departures {
	return &departures{mesh: m, due: map[int]int{}, promised: map[topology.End]bool{}}
}

// compare finds the gaps and strays of a block's lower switches.
func (d *departures) compare(b *block, n norm) {
	sized := d.sizedToLoad(b, n)
	for i, l := range b.lower {
		row, want, load := n.rows[i], n.usual, d.load(l)
		total, reached := sum(row), len(only(row, func(cables int) bool { return cables > 0 }))
		foreign := only(d.toward(l, 1), func(up link) bool { return d.vertices[up.to].below != b })
		unlike := !d.inside && (d.vertices[l].family != n.family || !d.sameModel(l, n.representative))
		light := !d.inside && (load == 0 || load < n.load && load*n.total <= n.load*total)
		own, times := commonest(row)
		switch {
		case unlike && len(foreign) >= 2 || (unlike || light) && 2*total <= n.total && !n.even,
			n.even && (unlike || light) && 2*reached <= len(row) && (unlike || len(row) > 2):
			d.apart = append(d.apart, l)
			continue
		case sized[l]:
			continue
		case n.even && 2*times > len(row) && (own > n.bundle && len(row) > 2 || own > 0 && own < n.bundle && (unlike || light)):
			want = slices.Repeat([]int{own}, len(row))
		}
		for _, up := range foreign {
			d.addStrays(up.ends, []string{wrongPod, wrongPlane}[min(d.vertices[l].level, 1)])
		}
		switch {
		case !n.even:
			d.compareTotal(l, total, n)
		case total < sum(want) || slices.Max(row)-slices.Min(row) > 1:
			d.compareRow(l, row, want, n.upper)
		}
	}
}

// sizedToLoad returns the switches that were evidently given fewer uplinks for having fewer
// hosts: several have the usual ratio exactly, and none with as many hosts has more uplinks.
func (d *departures) sizedToLoad(b *block, n norm) map[int]bool {
	byLoad, sized := map[int][]int{}, map[int]bool{}
	for i, l := range b.lower {
		if load := d.load(l); load < n.load && !d.inside {
			byLoad[load] = append(byLoad[load], i)
		}
	}
	for load, group := range byLoad {
		fitted := only(group, func(i int) bool { return sum(n.rows[i])*n.load == load*n.total })
		for _, i := range fitted {
			sized[b.lower[i]] = len(fitted) >= 2 && len(fitted) == len(group)
		}
	}
	return sized
}

func (d *departures) compareRow(l int, row, want, upper []int) {
	d.due[l] = sum(want)
	for i, u := range upper {
		for range want[i] - row[i] - d.silentToward(l, u) {
			d.gaps = append(d.gaps, &gap{lower: l, upper: u})
		}
		if surplus := row[i] - want[i]; surplus > 0 {
			ends := slices.Clone(d.between(l, u))
			slices.SortStableFunc(ends, func(a, b topology.End) int { return d.habit(l, b.Port, u) - d.habit(l, a.Port, u) })
			d.addStrays(ends[len(ends)-surplus:], "")
		}
	}
}

// compareTotal judges a switch whose like have the same number of uplinks, but to different switches.
func (d *departures) compareTotal(l, total int, n norm) {
	if agreeing := only(n.rows, func(row []int) bool { return sum(row) == n.total }); 3*len(agreeing) < 2*len(n.rows) {
		return
	}
	d.due[l] = n.total
	for range n.total - total {
		d.gaps = append(d.gaps, &gap{lower: l, upper: none})
	}
}

func (d *departures) addStrays(ends []topology.End, how string) {
	for _, end := range ends {
		d.strays = append(d.strays, &stray{end: end, how: how})
	}
}

// findSideways adds the cables that join no neighbouring levels. Those that alone hold two parts together are meant.
func (d *departures) findSideways(dragonfly bool) {
	parts := newSets(len(d.vertices))
	for v, s := range d.vertices {
		for _, l := range s.links {
			if d.vertices[l.to].level != s.level || dragonfly && d.isGlobal(v, l.to) {
				parts.join(v, l.to)
			}
		}
	}
	var bridges []string
	for v, s := range d.vertices {
		for _, l := range s.links {
			step := d.vertices[l.to].level - s.level
			switch {
			case dragonfly && max(s.level, d.vertices[l.to].level) > 1:
			case step > 1:
				d.addStrays(l.ends, "skips a level")
			case step != 0 || l.to < v || dragonfly && d.isGlobal(v, l.to):
			case parts.find(v) != parts.find(l.to):
				bridges = append(bridges, d.name(v)+" to "+d.name(l.to))
			case d.inside:
				d.addStrays(l.ends, "leads back into the same chassis")
			default:
				d.addStrays(l.ends, "joins two "+d.plural(s.level))
			}
		}
	}
	if bridges != nil {
		d.skip("cables that alone join two parts follow no pattern: %s", spelling.Abridged(bridges))
	}
}

// plural names the switches of a level.
func (m *mesh) plural(level int) string {
	return []string{"leaves", "spines", "core switches"}[min(level, 2)]
}
