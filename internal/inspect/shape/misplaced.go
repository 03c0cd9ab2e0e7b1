package shape

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// reportLoops needs no pattern.
func (m *mesh) reportLoops() {
	d := m.newDepartures()
	d.addStrays(m.loops, loopsBack)
	d.reportStrays()
}

// reportStrays explains each stray cable by the gaps that it leaves: as one of a swapped pair, as moved, or as needless.
func (d *departures) reportStrays() {
	gapsAt, straysAt := map[int][]*gap{}, map[int][]*stray{}
	for _, g := range d.gaps {
		gapsAt[g.lower], gapsAt[g.upper] = append(gapsAt[g.lower], g), append(gapsAt[g.upper], g)
	}
	for _, s := range d.strays {
		for _, end := range d.endsOf(s) {
			straysAt[d.at(end)] = append(straysAt[d.at(end)], s)
		}
	}
	// What is surely wrong has the first pick of the gaps.
	slices.SortStableFunc(d.strays, func(a, b *stray) int { return min(len(b.how), 1) - min(len(a.how), 1) })
	for _, s := range d.strays {
		if !s.explained {
			d.trySwap(s, gapsAt, straysAt)
		}
	}
	for _, s := range d.strays {
		if !s.explained {
			d.tryMove(s, gapsAt)
		}
	}
	d.reportNeedless(only(d.strays, func(s *stray) bool { return !s.explained && s.how != "" }))
}

// reportNeedless reports the stray cables that leave no gap. Many of them between blocks are rather a design that is not known here.
func (d *departures) reportNeedless(strays []*stray) {
	const most = 4
	crosses := func(s *stray) bool { return s.how == wrongPod || s.how == wrongPlane }
	if crossing := only(strays, crosses); len(crossing) > most {
		d.skip("%d further cables between pods or planes, such as %s, are taken to be meant", len(crossing), d.Link(crossing[0].end))
		strays = slices.DeleteFunc(strays, crosses)
	}
	for _, s := range strays {
		if s.how == loopsBack || !d.isGuessed(d.at(s.end)) && !d.isGuessed(d.at(d.peer(s.end))) {
			d.report(d.misplaced(s), d.load(d.at(s.end)), "remove that cable: the pattern has no place for it")
		}
	}
}

func (d *departures) misplaced(s *stray) health.Finding {
	return health.LinkMisplaced.At(health.AtLink(d.Directory, s.end), "the cable from %s %s", d.Link(s.end), s.how)
}

func (d *departures) at(e topology.End) int { return d.vertexOf[e.Node] }

func (d *departures) endsOf(s *stray) [2]topology.End { return [2]topology.End{s.end, d.peer(s.end)} }

// across returns the other end of a gap.
func (g *gap) across(v int) int { return g.lower + g.upper - v }

// trySwap looks for a second stray cable such that exchanging two plugs fills two gaps.
func (d *departures) trySwap(s *stray, gapsAt map[int][]*gap, straysAt map[int][]*stray) {
	near, far := s.end, d.peer(s.end)
	for _, first := range gapsAt[d.at(near)] {
		target := first.across(d.at(near))
		for _, other := range straysAt[target] {
			if first.explained || other.explained || other == s {
				continue
			}
			plug, rest := other.end, d.peer(other.end)
			if d.at(plug) != target {
				plug, rest = rest, plug
			}
			second := slices.IndexFunc(gapsAt[d.at(far)], func(g *gap) bool {
				return g != first && !g.explained && g.across(d.at(far)) == d.at(rest)
			})
			if second < 0 {
				continue
			}
			s.explained, other.explained, first.explained, gapsAt[d.at(far)][second].explained = true, true, true, true
			place := health.AtLink(d.Directory, near)
			place.Nodes = distinct(append(place.Nodes, health.AtLink(d.Directory, plug).Nodes...))
			found := health.LinkMisplaced.At(place, "two cables are swapped: %s, and %s", d.Link(near), d.Link(other.end))
			if d.at(near) == d.at(rest) || d.habit(d.at(far), far.Port, d.at(rest)) == 0 && d.habit(d.at(near), near.Port, target) == 0 {
				far, plug = near, rest
			}
			d.report(found, 2*d.load(d.at(s.end)), "swap the plugs in %s and %s", d.Port(far), d.Port(plug))
			return
		}
	}
}

// fit is a gap that a stray cable would fill if one of its ends stayed.
type fit struct {
	gap   *gap
	stays topology.End
	score int
}

func (d *departures) bestFit(stays topology.End, gapsAt map[int][]*gap) (best fit) {
	v := d.at(stays)
	for _, g := range gapsAt[v] {
		score := 1
		if g.lower == v {
			score++
		}
		if to := g.across(v); to != none {
			score += 2 * d.habit(v, stays.Port, to)
		}
		if !g.explained && score > best.score {
			best = fit{g, stays, score}
		}
	}
	return best
}

// tryMove reports a stray cable if a gap tells where it belongs.
func (d *departures) tryMove(s *stray, gapsAt map[int][]*gap) {
	const habitual = 3
	found, impact := d.misplaced(s), d.load(d.at(s.end))
	fits := each([]topology.End{s.end, d.peer(s.end)}, func(e topology.End) fit { return d.bestFit(e, gapsAt) })
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(b.score, a.score) })
	best := fits[0]
	if best.gap == nil {
		return
	}
	s.explained, best.gap.explained = true, true
	if second := d.bestFit(d.peer(best.stays), gapsAt); s.how != "" && second.score >= habitual {
		second.gap.explained = true
		d.report(found, 2*impact, "replace it with two cables: %s to %s, and %s to %s", d.Port(best.stays), d.goal(best), d.Port(second.stays), d.goal(second))
		return
	}
	if s.how == "" {
		lower, upper := best.gap.lower, best.gap.upper
		found = health.UplinksMissing.At(found.Place, "uplinks are spread unevenly: %s has %s to %s, while the cable from %s is one too many",
			d.name(lower), cablesText(len(d.between(lower, upper))), d.name(upper), d.Link(s.end))
	}
	d.report(found, impact, "move the plug in %s to %s", d.Port(d.peer(best.stays)), d.goal(best))
}

// goal words where the other end of a cable belongs.
func (d *departures) goal(f fit) string {
	v := d.at(f.stays)
	if to := f.gap.across(v); to != none {
		return d.portFor(to, v)
	}
	return "a free port of one of the " + d.plural(d.vertices[v].level+1)
}

func cablesText(count int) string {
	switch count {
	case 0:
		return "no cable"
	case 1:
		return "1 cable"
	default:
		return fmt.Sprintf("%d cables", count)
	}
}
