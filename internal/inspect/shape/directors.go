package shape

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/spelling"
)

// checkInside judges the midplane of a director.
func (f *fabric) checkInside(d *director) {
	m := newMesh(f, singly(d.chips), true)
	switch {
	case m.kind() == FatTree:
		m.checkCables(false)
	case slices.ContainsFunc(m.vertices, func(s vertex) bool { return s.hosts > 0 }):
		m.reportLoops()
		f.skip("the links inside %s follow no pattern", d.name)
	}
}

// board names the part of a director that a chip is on.
func (m *mesh) board(v int) string {
	chip := m.vertices[v].chips[0]
	if place, placed := m.Layout.Place(chip); placed {
		return fmt.Sprintf("the board %s %d", place.Role, place.Slot)
	}
	if match := boardName.FindStringSubmatch(m.Graph.Nodes[chip].Description); match != nil {
		return "the board " + cmp.Or(match[2], match[3])
	}
	return "the board of " + m.name(v)
}

// reportBoards blames the fewest boards that account for the missing links of a midplane.
func (d *departures) reportBoards(gaps []*gap) {
	chassis := d.directorOf[d.vertices[0].chips[0]].name
	names := make([]string, len(d.vertices))
	for _, g := range gaps {
		for _, v := range []int{g.lower, g.upper} {
			if v != none && names[v] == "" {
				names[v] = d.board(v)
			}
		}
	}
	boards := func(g *gap) []string {
		if g.upper == none {
			return []string{names[g.lower]}
		}
		return []string{names[g.lower], names[g.upper]}
	}
	for len(gaps) > 0 {
		all := slices.Concat(each(gaps, boards)...)
		worst := slices.MaxFunc(groupBy(all, func(name string) string { return name }), func(a, b []string) int { return len(a) - len(b) })[0]
		on := func(g *gap) bool { return slices.Contains(boards(g), worst) }
		group := only(gaps, on)
		gaps = slices.DeleteFunc(gaps, on)
		others := slices.DeleteFunc(distinct(slices.Concat(each(group, boards)...)), func(name string) bool { return name == worst })
		place := d.placeOf(group[0].lower)
		place.Key += " " + worst
		place.Nodes = d.guids(distinct(only(slices.Concat(each(group, func(g *gap) []int { return []int{g.lower, g.upper} })...), func(v int) bool { return v != none })))
		links := distinct(each(group, func(g *gap) string {
			if g.upper == none {
				return d.name(g.lower)
			}
			return d.name(g.lower) + " to " + d.name(g.upper)
		}))
		found := health.UplinksMissing.At(place, "%s of %s lacks %s: %s", worst, chassis, spelling.Count(len(group), "midplane link"), spelling.Abridged(links))
		found.Parts = d.partsOf(group)
		if len(others) == 1 {
			worst += ", or else " + others[0]
		}
		d.report(found, d.weight(group), "reseat or replace %s; no cable is involved", worst)
	}
}

func (m *mesh) reportAbsentBoard(b *block, n norm, ports []uint8) {
	found := m.atAll(b.lower, "%s lacks a fabric board: each line chip has %d midplane links in place of %d, and nothing on %s",
		m.directorOf[m.vertices[0].chips[0]].name, n.total, n.total+len(ports), portList(ports))
	m.report(found, 10*len(ports)*len(b.lower), "fit, reseat or replace the fabric board that is absent or dark; no cable is involved")
}

// boardName matches a chip such as "MF0;core:SX6536/L01/U1", "core/spine2/U3" or "QLogic 12800 GUID=0x1 S201A": its chassis and its board.
var boardName = regexp.MustCompile(`(?i)^(.+?)(?:/((?:L|S|leaf|spine)\d+)/U\d+| ([LS]\d{3})[AB]?)$`)

// findDirectors joins neighbouring chips that have the same Voltaire midplane, system GUID or chassis name.
func (f *fabric) findDirectors() {
	const fewestChips = 3
	nodes, chassisNames := f.Graph.Nodes, map[int]string{}
	for _, chip := range f.switches {
		if match := boardName.FindStringSubmatch(nodes[chip].Description); match != nil {
			chassisNames[chip] = match[1]
		}
	}
	joined := newSets(len(nodes))
	for _, c := range f.Layout.Chassis {
		for _, chip := range c.Chips {
			joined.join(chip, c.Chips[0])
		}
	}
	for _, chip := range f.switches {
		system, name := nodes[chip].SystemGUID, chassisNames[chip]
		for _, peer := range nodes[chip].Links() {
			far := &nodes[peer.Node]
			if far.IsSwitch() && (system != 0 && system != ^mad.GUID(0) && system == far.SystemGUID || name != "" && name == chassisNames[peer.Node]) {
				joined.join(chip, peer.Node)
			}
		}
	}
	members := map[int][]int{}
	for _, chip := range f.switches {
		members[joined.find(chip)] = append(members[joined.find(chip)], chip)
	}
	for _, first := range f.switches {
		chips := members[joined.find(first)]
		if len(chips) < fewestChips || chips[0] != first {
			continue
		}
		d := &director{cmp.Or(chassisNames[first], "the chassis of "+f.Name(first)), chips}
		if match := boardName.FindStringSubmatch(f.Name(first)); match != nil {
			d.name = match[1]
		}
		if place, placed := f.Layout.Place(first); placed {
			d.name = fmt.Sprintf("%v chassis %d", place.Chassis.Model, place.Chassis.Number)
		}
		f.directors = append(f.directors, d)
		for _, chip := range chips {
			f.directorOf[chip] = d
		}
	}
}
