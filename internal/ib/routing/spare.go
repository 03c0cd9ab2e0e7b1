package routing

import (
	"slices"

	"isrsh/internal/ib/topology"
)

// parts is a set of switches in connected groups, by node.
type parts []int

func (p parts) find(node int) int {
	for ; p[node] != node; node = p[node] {
		p[node] = p[p[node]]
	}
	return node
}

// join reports whether the two were apart.
func (p parts) join(a, b int) bool {
	a, b = p.find(a), p.find(b)
	p[a] = b
	return a != b
}

// bridges returns the parts into which a fabric falls without some links, and the fewest of those links,
// the last ones by preference, that join the parts again. A link that is listed twice has its first place.
func bridges(g *topology.Graph, links []topology.End) (apart parts, kept []topology.End) {
	listed := make(map[topology.End]bool, 2*len(links))
	var cables []topology.End
	for _, end := range links {
		if peer, between := g.SwitchPeer(end); between && !listed[end] {
			listed[end], listed[peer], cables = true, true, append(cables, end)
		}
	}
	apart = make(parts, len(g.Nodes))
	for node := range apart {
		apart[node] = node
	}
	for a, b := range g.Cables() {
		if g.Nodes[a.Node].IsSwitch() && g.Nodes[b.Node].IsSwitch() && !listed[a] {
			apart.join(a.Node, b.Node)
		}
	}
	joined := slices.Clone(apart)
	for _, end := range slices.Backward(cables) {
		if peer, _ := g.Port(end).Peer(); joined.join(end.Node, peer.Node) {
			kept = append(kept, end)
		}
	}
	return apart, kept
}

// Avoidable returns those of the links, the first first, that the fabric can do without and stay in one piece.
func Avoidable(g *topology.Graph, links []topology.End) []topology.End {
	if len(links) == 0 {
		return nil
	}
	_, kept := bridges(g, links)
	return slices.DeleteFunc(slices.Clone(links), func(end topology.End) bool {
		peer, linked := g.Port(end).Peer()
		return slices.Contains(kept, end) || linked && slices.Contains(kept, peer)
	})
}

// Needed returns those of the links that are not Avoidable and have hosts on both sides.
// Any other that is kept leads only to switches, and so carries only their management.
func Needed(g *topology.Graph, links []topology.End) []topology.End {
	if len(links) == 0 {
		return nil
	}
	apart, kept := bridges(g, links)
	// ties counts the hosts and the kept links of each part.
	ties := make([]int, len(g.Nodes))
	sides := func(end topology.End) (near, far *int) {
		peer, _ := g.Port(end).Peer()
		return &ties[apart.find(end.Node)], &ties[apart.find(peer.Node)]
	}
	for end, port := range g.EndPorts() {
		if peer, linked := port.Peer(); linked && g.Nodes[end.Node].IsHost() {
			ties[apart.find(peer.Node)]++
		}
	}
	for _, end := range kept {
		near, far := sides(end)
		*near, *far = *near+1, *far+1
	}
	for before := 0; before != len(kept); {
		before = len(kept)
		kept = slices.DeleteFunc(kept, func(end topology.End) bool {
			near, far := sides(end)
			if *near > 1 && *far > 1 {
				return false
			}
			*near, *far = *near-1, *far-1
			return true
		})
	}
	return kept
}
