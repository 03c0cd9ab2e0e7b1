package topodiff

import (
	"path"
	"slices"
	"strings"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// unit is what comes and goes as one: a whole system, a board of a chassis, or else a node.
type unit struct {
	system mad.GUID
	board  chassis.Place
	path   string
	node   int
}

func (s side) unit(node int) unit {
	if place, placed := s.Layout.Place(node); placed {
		place.Chip = 0
		return unit{board: place}
	}
	// IBDM calls a chip SYSTEM/BOARD/CHIP.
	if n := &s.Graph.Nodes[node]; len(s.panels) > 0 && strings.Count(n.Description, "/") > 1 {
		return unit{system: n.SystemGUID, path: path.Dir(n.Description)}
	}
	return unit{node: node}
}

// unpaired groups the nodes that the other side lacks. A unit with a cable to a
// paired node is a group, and takes with it whatever lies only behind it.
func (s side) unpaired(cable func(topology.End) Cable) (groups []Side) {
	groupOf, byUnit := slices.Repeat([]int{none}, len(s.partner)), map[unit]int{}
	present := map[mad.GUID]bool{0: true}
	for node, partner := range s.partner {
		if partner != none {
			present[s.Graph.Nodes[node].SystemGUID] = true
		}
	}
	var queue []int
	lead := func(node int) *Side {
		u := unit{system: s.Graph.Nodes[node].SystemGUID}
		if present[u.system] {
			u = s.unit(node)
		}
		group, known := byUnit[u]
		if !known {
			group, byUnit[u], groups = len(groups), len(groups), append(groups, Side{})
		}
		if groupOf[node] == none {
			groupOf[node], queue = group, append(queue, node)
			groups[group].Nodes = append(groups[group].Nodes, s.node(node))
		}
		return &groups[group]
	}
	spread := func() {
		for ; len(queue) > 0; queue = queue[1:] {
			for _, far := range s.Graph.Nodes[queue[0]].Links() {
				if group := groupOf[queue[0]]; s.partner[far.Node] == none && groupOf[far.Node] == none {
					groupOf[far.Node], queue = group, append(queue, far.Node)
					groups[group].Behind = append(groups[group].Behind, s.node(far.Node))
				}
			}
		}
	}
	for node, partner := range s.partner {
		for port, far := range s.Graph.Nodes[node].Links() {
			if partner == none && s.partner[far.Node] != none {
				group := lead(node)
				group.Cables = append(group.Cables, cable(topology.End{Node: node, Port: port}))
			}
		}
	}
	spread()
	// What is left are islands, each named for a switch if it has one.
	for _, switches := range []bool{true, false} {
		for node, partner := range s.partner {
			if n := &s.Graph.Nodes[node]; partner == none && groupOf[node] == none && n.IsSwitch() == switches && !builtIn(n) {
				lead(node)
				spread()
			}
		}
	}
	return groups
}

func (c *comparison) sameName(p, f int) bool {
	planned, found := &c.plan.Nodes[p], &c.found.Nodes[f]
	return slices.Equal(fullName(planned), c.options.givenName(found)) ||
		slices.Equal(fullName(planned), fullName(found)) || slices.Equal(shortName(planned), shortName(found))
}

func (c *comparison) sameGUID(p, f int) bool {
	planned, found := &c.plan.Nodes[p], &c.found.Nodes[f]
	own := append(portGUIDs(found), found.GUID)
	return slices.ContainsFunc(append(portGUIDs(planned), planned.GUID), func(guid mad.GUID) bool { return slices.Contains(own, guid) })
}

// compareNodes finds the replaced ones. Names speak only where GUIDs are
// lacking, and only if most hosts, or most switches, bear those of the plan.
func (c *comparison) compareNodes() {
	namesakes := map[bool]int{}
	for p, f := range c.toFound {
		if !builtIn(&c.plan.Nodes[p]) {
			c.PlannedNodes++
		}
		if f == none {
			continue
		}
		c.MatchedNodes++
		if isSwitch := c.plan.Nodes[p].IsSwitch(); c.sameName(p, f) {
			namesakes[isSwitch]++
		} else {
			namesakes[isSwitch]--
		}
	}
	byUnit := map[unit]int{}
	for p, f := range c.toFound {
		if f == none {
			continue
		}
		planned := &c.plan.Nodes[p]
		same := namesakes[planned.IsSwitch()] <= 0 || c.sameName(p, f)
		if !topofile.Invented(planned.GUID) && !topofile.Invented(c.found.Nodes[f].GUID) {
			same = c.sameGUID(p, f)
		} else if _, placed := c.seen.Layout.Place(f); placed || strings.HasSuffix(c.seen.Name(f), c.found.Nodes[f].GUID.String()) {
			same = true // the description of a board, or one that several nodes share, is no name
		}
		if same {
			continue
		}
		index, known := byUnit[c.planned.unit(p)]
		if !known {
			index, byUnit[c.planned.unit(p)] = len(c.Differences), len(c.Differences)
			c.Differences = append(c.Differences, Difference{Kind: ReplacedNode})
		}
		finding := &c.Differences[index]
		finding.Planned.Nodes, finding.Found.Nodes = append(finding.Planned.Nodes, c.planned.node(p)), append(finding.Found.Nodes, c.seen.node(f))
		for port := range planned.Links() {
			if !planned.IsSwitch() {
				finding.Planned.Cables = append(finding.Planned.Cables, c.plannedCable(topology.End{Node: p, Port: port}))
			}
		}
	}
}
