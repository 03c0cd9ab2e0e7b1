package shape

import (
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// groupPair is two groups of a dragonfly+, and the cables between them by their ends in the first.
type groupPair struct {
	a, b *block
	ends []topology.End
}

func (m *mesh) groupPairs() (pairs []groupPair) {
	for i, a := range m.tiers[0] {
		ends := map[*block][]topology.End{}
		for _, v := range a.upper {
			for _, l := range m.toward(v, 0) {
				ends[m.vertices[l.to].below] = append(ends[m.vertices[l.to].below], l.ends...)
			}
		}
		for _, b := range m.tiers[0][i+1:] {
			pairs = append(pairs, groupPair{a, b, ends[b]})
		}
	}
	return pairs
}

// checkGlobal compares the cables between each two groups with those between other groups of their sizes.
// A group that lacks a spine lacks its global cables for that reason.
func (d *departures) checkGlobal(incomplete map[*block]bool) {
	pairs := only(d.groupPairs(), func(p groupPair) bool { return !incomplete[p.a] && !incomplete[p.b] })
	sizes := func(p groupPair) [2]int {
		return [2]int{min(len(p.a.upper), len(p.b.upper)), max(len(p.a.upper), len(p.b.upper))}
	}
	for _, like := range groupBy(pairs, sizes) {
		usual, times := commonest(each(like, func(p groupPair) int { return len(p.ends) }))
		if 3*times < 2*len(like) {
			continue
		}
		surplus := only(like, func(p groupPair) bool { return len(p.ends) > usual })
		for _, p := range like {
			if len(p.ends) < usual {
				surplus = d.reportGlobal(p, usual, surplus)
			}
		}
	}
}

// reportGlobal returns the pairs with a cable too many that it has not used as an explanation.
func (d *departures) reportGlobal(p groupPair, usual int, surplus []groupPair) []groupPair {
	from, to := d.idlest(p.a, p.b), d.idlest(p.b, p.a)
	lack := "the groups of " + d.name(from) + " and " + d.name(to) + " have " + cablesText(len(p.ends)) + " between them"
	in := func(other groupPair, b *block) bool { return other.a == b || other.b == b }
	i := slices.IndexFunc(surplus, func(other groupPair) bool { return in(other, p.a) || in(other, p.b) })
	if i < 0 {
		place := d.placeOf(from)
		place.Key, place.Nodes = d.placeOf(p.a.lower[0]).Key+" "+d.placeOf(p.b.lower[0]).Key, d.guids([]int{from, to})
		d.report(health.UplinksMissing.At(place, "%s, where other groups have %d", lack, usual), 10*(usual-len(p.ends))*len(p.a.lower),
			"connect or reseat %s to %s", d.portFor(from, to), d.portFor(to, from))
		return surplus
	}
	// The end that is astray is in the third group, most likely on its busiest spine.
	ends := surplus[i].ends
	if surplus[i].a == p.a || surplus[i].a == p.b {
		ends = each(ends, d.peer)
	}
	wrong := slices.MaxFunc(ends, func(a, b topology.End) int { return d.vertices[d.at(a)].cables - d.vertices[d.at(b)].cables })
	if in(surplus[i], p.b) {
		from, to = to, from
	}
	found := health.LinkMisplaced.At(health.AtLink(d.Directory, wrong), "the cable from %s leads into the wrong group: %s", d.Link(d.peer(wrong)), lack)
	d.report(found, 10*len(p.a.lower), "move the plug in %s to %s", d.Port(wrong), d.portFor(to, from))
	return slices.Delete(surplus, i, i+1)
}

// idlest returns the spine of a group that has the fewest cables to another group, and then to all.
func (m *mesh) idlest(b, other *block) int {
	weight := func(v int) (total int) {
		for _, l := range m.toward(v, 0) {
			total += len(l.ends)
			if m.vertices[l.to].below == other {
				total += topology.MaxPorts * len(l.ends)
			}
		}
		return total
	}
	return slices.MinFunc(b.upper, func(u, v int) int { return weight(u) - weight(v) })
}
