package shape

import (
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/spelling"
)

// checkCables reports how a tree or a dragonfly+ departs from its pattern.
func (m *mesh) checkCables(dragonfly bool) {
	d := m.newDepartures()
	d.addStrays(m.loops, loopsBack)
	d.findSideways(dragonfly)
	incomplete := map[*block]bool{}
	for level, tier := range m.tiers {
		if dragonfly && level > 0 {
			beyond := only(m.switches, func(chip int) bool { return m.vertices[m.vertexOf[chip]].level > 1 })
			m.skip("no host shows to which group these belong: %s", spelling.Abridged(each(beyond, m.Name)))
			break
		}
		norms := each(tier, m.normOf)
		for i, b := range tier {
			absent := m.checkAbsent(b, norms[i], norms, dragonfly)
			d.compare(b, norms[i], absent)
			if incomplete[b] = absent > 0; absent == 0 && !m.inside {
				m.noteOversubscribed(b, norms[i], norms, dragonfly)
			}
		}
		m.checkUnconnected(level)
		if slices.ContainsFunc(tier, func(b *block) bool { return b.loose }) && !m.inside {
			m.skip("the %s form no pods, so their uplinks are only counted", m.plural(level))
		}
	}
	if dragonfly {
		d.checkGlobal(incomplete)
	}
	d.reportStrays()
	open := only(d.gaps, func(g *gap) bool { return !g.explained })
	if m.inside {
		d.reportBoards(open)
	} else {
		d.reportGaps(open)
	}
	if d.apart != nil {
		m.skip("the uplinks of %s have no like to compare with", spelling.Abridged(each(d.apart, m.name)))
	}
}

// reportGaps blames an upper switch that most of its block lacks cables to, and otherwise each lower switch.
func (d *departures) reportGaps(gaps []*gap) {
	for _, group := range groupBy(gaps, func(g *gap) int { return g.upper }) {
		upper, lower := group[0].upper, distinct(each(group, func(g *gap) int { return g.lower }))
		if upper == none || len(lower) < 3 || 2*len(lower) < len(d.vertices[upper].below.lower) {
			continue
		}
		place := d.placeOf(upper)
		place.Nodes = append(place.Nodes, d.guids(lower)...)
		found := health.UplinksMissing.At(place, "%s lacks %s, to %d of its %d %s", d.name(upper),
			cablesText(len(group)), len(lower), len(d.vertices[upper].below.lower), d.plural(d.vertices[upper].level-1))
		found.Parts = d.partsOf(group)
		d.report(found, d.weight(group), "check that switch, then connect %s", d.cablesFor(upper, group))
	}
	for _, group := range groupBy(only(gaps, func(g *gap) bool { return !g.explained }), func(g *gap) int { return g.lower }) {
		l := group[0].lower
		has := countCables(d.toward(l, 1))
		found := health.UplinksMissing.At(d.placeOf(l), "%s has %s where its like have %d", d.name(l), spelling.Count(has, "uplink"), d.due[l])
		if has >= d.due[l] {
			found = health.UplinksMissing.At(d.placeOf(l), "the %d uplinks of %s are spread unevenly", has, d.name(l))
		}
		d.report(found, d.weight(group), "connect or reseat %s", d.cablesFor(l, group))
	}
}

// weight is the load of each gap's switch, by the share of its uplinks that the gap is. It is in tenths, so that one cable counts.
func (d *departures) weight(gaps []*gap) int {
	return sum(each(gaps, func(g *gap) int { return max(10*d.load(g.lower)/max(d.due[g.lower], 1), 1) }))
}

// partsOf returns the switches at the ends of each gap.
func (m *mesh) partsOf(gaps []*gap) [][]mad.GUID {
	return each(gaps, func(g *gap) []mad.GUID {
		return m.guids(only([]int{g.lower, g.upper}, func(v int) bool { return v != none }))
	})
}

func (m *mesh) placeOf(v int) health.Place {
	place := health.AtNode(m.Directory, m.vertices[v].chips[0])
	place.Source, place.Nodes = m.name(v), m.guids([]int{v})
	return place
}

func (m *mesh) guids(vertices []int) (guids []mad.GUID) {
	for _, v := range vertices {
		for _, chip := range m.vertices[v].chips {
			guids = append(guids, m.Graph.Nodes[chip].GUID)
		}
	}
	return guids
}

// atAll returns a finding that each of some switches has.
func (m *mesh) atAll(vertices []int, format string, args ...any) health.Finding {
	place := m.placeOf(vertices[0])
	place.Nodes = m.guids(vertices)
	place.Key = "above " + slices.Min(place.Nodes).String()
	found := health.UplinksMissing.At(place, format, args...)
	found.Collective = true
	return found
}
