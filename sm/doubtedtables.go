package sm

import (
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// doubt remembers what the switches that have just failed a write of their multicast table may hold: the old entries and the new.
func (s *sweep) doubt(before map[mad.GUID]multicastTable, written []multicastBlock) {
	state := &s.term.multicast
	for _, block := range written {
		guid := s.guid(block.node)
		if _, known := state.installed[guid]; known {
			continue
		}
		masks := before[guid][block.modifier]
		for i := range masks {
			masks[i] |= block.masks[i]
		}
		before[guid][block.modifier], state.doubted[guid] = masks, before[guid]
	}
}

// safeMulticast returns the wanted tables. The trees go round each switch whose
// table is in doubt, unless all that it may send to other switches is part of them.
func (s *sweep) safeMulticast() map[int]multicastTable {
	state, cut := &s.term.multicast, map[int]bool{}
	for {
		wanted, cutBefore := s.wantedMulticast(), len(cut)
		for _, node := range s.subnet.Switches() {
			if _, known := state.installed[s.guid(node)]; !known && s.mayStray(node, wanted[node]) {
				cut[node] = true
			}
		}
		if len(cut) == cutBefore {
			return wanted
		}
		state.forest = s.forestWithout(cut)
	}
}

// mayStray reports whether a doubted switch may send over a link that the trees do not use, which could close a loop.
func (s *sweep) mayStray(node int, wanted multicastTable) bool {
	g := s.subnet.Graph
	table, remembered := s.term.multicast.doubted[s.guid(node)]
	for port := range g.Nodes[node].Links() {
		if peer, _ := g.Nodes[node].Ports[port].Peer(); !g.Nodes[peer.Node].IsSwitch() {
			continue
		}
		for modifier, masks := range table {
			if modifier&mad.MulticastModifier(0, 15) != mad.MulticastModifier(0, int(port/16)) {
				continue
			}
			for i, mask := range wanted[modifier] {
				if masks[i]&^mask&(1<<(port%16)) != 0 {
					return true
				}
			}
		}
	}
	return !remembered
}

func (s *sweep) forestWithout(cut map[int]bool) *routing.Forest {
	g, roots := undrained(s.subnet.Graph, s.routes.Request.Avoid).Clone(), rootsOf(s.routes)
	for node := range cut {
		roots = slices.DeleteFunc(roots, func(root mad.GUID) bool { return root == s.guid(node) })
		for port := range s.subnet.Graph.Nodes[node].Links() {
			end := topology.End{Node: node, Port: port}
			if peer, linked := g.Port(end).Peer(); linked && g.Nodes[peer.Node].IsSwitch() {
				g.Disconnect(end)
			}
		}
	}
	if len(roots) == 0 {
		// A tree rooted in a switch that is cut off would reach nobody.
		if i := slices.IndexFunc(s.subnet.Switches(), func(node int) bool { return !cut[node] }); i >= 0 {
			roots = []mad.GUID{s.guid(s.subnet.Switches()[i])}
		}
	}
	return routing.NewForest(g, roots)
}
