package shape

import (
	"slices"

	"isrsh/internal/ib/topology"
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

// compare finds the gaps and strays of a block's lower switches. The block lacks so many upper ones altogether.
func (d *departures) compare(b *block, n norm, absent int) {
	sized := d.sizedToLoad(b, n)
	for i, l := range b.lower {
		row := n.rows[i]
		foreign := only(d.toward(l, 1), func(up link) bool { return d.vertices[up.to].below != b })
		want, judged := d.wanted(l, row, len(foreign), absent, n)
		if !judged {
			d.apart = append(d.apart, l)
		}
		if !judged || sized[l] {
			continue
		}
		for _, up := range foreign {
			d.addStrays(up.ends, []string{wrongPod, wrongPlane}[min(d.vertices[l].level, 1)])
		}
		switch {
		case !n.even:
			d.compareTotal(b, i, n)
		case sum(row) < sum(want) || slices.Max(row)-slices.Min(row) > 1:
			d.compareRow(l, row, want, n.upper)
		}
	}
}

// wanted returns how many cables a switch should have to each upper one. One that serves other or fewer
// hosts than most may have an even spread of its own, or be cabled so differently that it cannot be judged.
func (m *mesh) wanted(l int, row []int, foreign, absent int, n norm) (want []int, judged bool) {
	load, total, reached := m.load(l), sum(row), len(only(row, func(cables int) bool { return cables > 0 }))
	unlike := !m.inside && (m.vertices[l].family != n.family || !m.sameModel(l, n.representative))
	light := !m.inside && (load == 0 || load < n.load && load*n.total <= n.load*total)
	special := unlike || light
	own, times := commonest(row)
	switch {
	case unlike && (foreign >= 2 || n.isBundledThicker(row)):
		return nil, false
	case !n.even:
		return nil, !special || 2*total > n.total
	case 2*reached <= len(row)+absent && reached < len(row) && (unlike || light && len(row) > 2):
		return nil, false
	case 2*times > len(row) && (own > n.bundle && len(row) > 2 || own > 0 && own < n.bundle && special):
		return slices.Repeat([]int{own}, len(row)), true
	default:
		return n.usual, true
	}
}

// isBundledThicker reports a switch that has all the cables that others have, in thicker bundles to fewer switches.
func (n norm) isBundledThicker(row []int) bool {
	own, _ := commonest(row)
	return n.even && own > n.bundle && sum(row) >= n.total && 3*len(only(row, func(cables int) bool { return cables > 0 })) <= 2*len(row)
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

// compareTotal judges a switch in a block that has no usual spread. If the totals differ too, the best-cabled switch is the norm.
func (d *departures) compareTotal(b *block, i int, n norm) {
	l, row, due := b.lower[i], slices.Clone(n.rows[i]), n.total
	if !n.agreed {
		if b.loose {
			d.apart = append(d.apart, l)
			return
		}
		due = 0
		for j, other := range b.lower {
			if d.vertices[other].family == d.vertices[l].family && d.load(other) <= d.load(l) && d.sameModel(l, other) {
				due = max(due, sum(n.rows[j]))
			}
		}
	}
	d.due[l] = due
	for range due - sum(row) {
		g := &gap{lower: l, upper: none}
		if !b.loose {
			least := slices.Index(row, slices.Min(row))
			g.upper = n.upper[least]
			row[least]++
		}
		d.gaps = append(d.gaps, g)
	}
}

func (d *departures) addStrays(ends []topology.End, how string) {
	for _, end := range ends {
		d.strays = append(d.strays, &stray{end: end, how: how})
	}
}
