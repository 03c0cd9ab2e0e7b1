package topodiff

import "isrsh/internal/ib/topology"

// compareCables looks at the cables between paired nodes; the others belong to a missing or extra node.
func (c *comparison) compareCables() {
	// Both are keyed by the plan's ports, from either end.
	absent, unplanned := map[topology.End]topology.End{}, map[topology.End]topology.End{}
	var starts []topology.End
	for a, b := range c.plan.Cables() {
		c.PlannedCables++
		switch {
		case c.toFound[a.Node] == none || c.toFound[b.Node] == none:
		case !c.laid(a, b):
			absent[a], absent[b], starts = b, a, append(starts, a)
		default:
			c.MatchedCables++
			if want, got := c.plan.Port(a), c.found.Port(c.image(a)); got.Width.Lanes() < want.Width.Lanes() || got.Speed < want.Speed {
				c.Differences = append(c.Differences, Difference{Kind: DegradedCable, Planned: Side{Cables: []Cable{c.plannedCable(a)}}, Found: Side{Cables: []Cable{c.foundCable(c.image(a))}}})
			}
		}
	}
	for a, b := range c.found.Cables() {
		a, b = c.origin(a), c.origin(b)
		if far, linked := peer(c.plan, a); a.Node != none && b.Node != none && (!linked || far != b) {
			unplanned[a], unplanned[b], starts = b, a, append(starts, a)
		}
	}
	for _, start := range starts {
		if f := c.follow(start, absent, unplanned); f.Kind != "" {
			c.Differences = append(c.Differences, f)
		}
	}
}

// follow takes out the absent and unplanned cables that hang together by their
// ports. A port has at most one of each, so they form a ring, which is a swap, or a chain.
func (c *comparison) follow(start topology.End, absent, unplanned map[topology.End]topology.End) (f Difference) {
	ports := map[topology.End]bool{}
	for queue := []topology.End{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		ports[at] = true
		if far, there := absent[at]; there {
			f.Planned.Cables, queue = append(f.Planned.Cables, c.plannedCable(at)), append(queue, far)
			delete(absent, at)
			delete(absent, far)
		}
		if far, there := unplanned[at]; there {
			f.Found.Cables, queue = append(f.Found.Cables, c.foundCable(c.image(at))), append(queue, far)
			delete(unplanned, at)
			delete(unplanned, far)
		}
	}
	switch planned, found := len(f.Planned.Cables), len(f.Found.Cables); {
	case planned+found == 0:
	case found == 0:
		f.Kind = MissingCable
	case planned == 0:
		f.Kind = ExtraCable
	case planned+found == len(ports):
		f.Kind = SwappedCables
	default:
		f.Kind = MovedCable
	}
	return f
}
