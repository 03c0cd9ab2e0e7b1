package discover

import (
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// remainder returns what the losses have left of the subnet, or nil if a directed route cannot reach all of it.
func (l *lossSearch) remainder() *Subnet {
	g, indexes := l.Graph.Select(l.order)
	left := &Subnet{Graph: g, Nodes: make([]Node, len(l.order)), Self: topology.End{Port: l.Self.Port}}
	for index, was := range l.order {
		left.Nodes[index] = l.Nodes[was]
		for _, port := range l.down[was] {
			g.Disconnect(topology.End{Node: index, Port: port})
		}
	}
	for index, was := range l.order {
		if !g.Nodes[index].IsSwitch() || l.down[was] != nil {
			left.forgetLostPorts(index, &l.Graph.Nodes[was])
		}
	}
	if !left.findPaths() {
		return nil
	}
	// moves gives an end its new index, and reports whether the node is left.
	moves := func(e *topology.End) bool {
		e.Node = indexes[e.Node]
		return e.Node >= 0
	}
	left.Silent = filter(l.Silent, moves)
	left.Unread = filter(l.Unread, func(u *Unread) bool { return moves(&u.End) })
	left.Barred = filter(l.Barred, func(b *Barred) bool { return moves(&b.From) })
	left.Duplicates = filter(l.Duplicates, func(d *Duplicate) bool { return moves(&d.First) && moves(&d.Second) })
	return left
}

// filter returns copies of the items for which keep, which may change them, is true.
func filter[T any](items []T, keep func(*T) bool) (kept []T) {
	for _, item := range items {
		if keep(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// forgetLostPorts leaves the ports that a node had cabled, and has no longer, as a Scan would.
func (s *Subnet) forgetLostPorts(index int, was *topology.Node) {
	described, node := &s.Graph.Nodes[index], &s.Nodes[index]
	for port := range was.Links() {
		if described.Ports[port].Linked() {
			continue
		}
		node.Ports = slices.Clone(node.Ports)
		node.Ports[port].State = mad.Down
		if !described.IsSwitch() {
			described.Ports[port], node.Ports[port] = topology.Port{}, mad.PortInfo{}
		}
	}
}

// findPaths gives each end port the first of its shortest directed routes. The nodes must be in the order of discovery.
func (s *Subnet) findPaths() (allReached bool) {
	g, count := s.Graph, 0
	for index := range s.Nodes {
		count += len(s.Nodes[index].paths)
	}
	paths := make([]mad.Path, count)
	for index := range s.Nodes {
		size := len(s.Nodes[index].paths)
		s.Nodes[index].paths, paths = paths[:size:size], paths[size:]
	}
	s.Nodes[s.Self.Node].paths[s.Self.Port] = mad.Path{}
	hops := make(mad.Path, 0, 8*len(s.Nodes))
	for index := range g.Nodes {
		node := &g.Nodes[index]
		for port, peer := range node.Links() {
			if !node.IsSwitch() && (topology.End{Node: index, Port: port}) != s.Self {
				continue
			}
			here, there := s.Nodes[index].paths[node.EndPort(port)], &s.Nodes[peer.Node].paths[g.Nodes[peer.Node].EndPort(peer.Port)]
			if *there != nil {
				continue
			}
			if len(here) == mad.MaxHops {
				return false
			}
			first := len(hops)
			hops = append(append(hops, here...), port)
			*there = slices.Clip(hops[first:])
		}
	}
	return true
}
