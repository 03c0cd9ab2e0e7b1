package shape

import (
	"slices"

	"isrsh/internal/ib/topology"
)

// compareRails holds each adapter of a family to the others, since a rail that is slow throughout is its own norm.
func (f *fabric) compareRails(likes []like) {
	best := map[int]like{}
	for _, l := range likes {
		if l.adapter != "" && l.usual.mbps() > best[l.near].usual.mbps() {
			best[l.near] = l
		}
	}
	for i, l := range likes {
		fastest := best[l.near]
		if l.adapter == "" || l.usual.mbps() >= fastest.usual.mbps() {
			continue
		}
		most := func(ends []topology.End, test func(topology.End) bool) bool {
			return 2*len(only(ends, test)) > len(ends)
		}
		// Adapters that share their leaves with other hosts, where the faster ones do not, may be those for storage.
		forStorage := most(l.ends, f.sharesLeaf) && !most(fastest.ends, f.sharesLeaf)
		likes[i].beside = fastest.usual
		likes[i].isRail = f.Graph.Nodes[l.ends[0].Node].DeviceID != 0 && most(l.ends, f.hasFasterSibling) && !forStorage
	}
}

// hasFasterSibling reports whether the host has another adapter of the same device that runs faster.
func (f *fabric) hasFasterSibling(end topology.End) bool {
	return slices.ContainsFunc(f.Adapters(end.Node), func(node int) bool {
		for port := range f.Graph.Nodes[node].Links() {
			if f.familyOf[node] == f.familyOf[end.Node] && f.rateAt(topology.End{Node: node, Port: port}).mbps() > f.rateAt(end).mbps() {
				return true
			}
		}
		return false
	})
}

// sharesLeaf reports whether an adapter's switch has named hosts of another family.
func (f *fabric) sharesLeaf(end topology.End) bool {
	for _, peer := range f.Graph.Nodes[f.peer(end).Node].Links() {
		if f.named[peer.Node] && f.familyOf[peer.Node] != f.familyOf[end.Node] {
			return true
		}
	}
	return false
}
