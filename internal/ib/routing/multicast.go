package routing

import (
	"cmp"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Group is a multicast LID and the ports that use it.
type Group struct {
	MLID    uint16
	Members []Member
}

// Member is a port in a multicast group.
type Member struct {
	Port     topology.End
	SendOnly bool
}

// Forest makes the multicast trees of one fabric. A group's tree is a part of
// a spanning tree that depends on the fabric and the MLID alone. So it has no
// loop, and a join or a leave changes only the member's own branch.
type Forest struct {
	*network
	roots []int32
	// upward has, for each root used so far, each switch's channel towards it.
	upward map[int32][]int32
}

// NewForest spreads the groups over the given switches, which should be those
// at which unicast routes turn down. Without any, it takes the one furthest from the hosts.
func NewForest(g *topology.Graph, roots []mad.GUID) *Forest {
	f := &Forest{network: newNetwork(g, nil), upward: map[int32][]int32{}}
	for _, guid := range roots {
		if node, found := g.Find(guid); found && f.switchOf[node] != none {
			f.roots = append(f.roots, f.switchOf[node])
		}
	}
	if slices.Sort(f.roots); f.roots == nil && f.size() > 0 {
		distance := f.distances(f.bearers...)
		f.roots = []int32{int32(slices.Index(distance, slices.Max(distance)))}
	}
	return f
}

// Tree returns the switch ports out of which a group's packets must go.
func (f *Forest) Tree(group Group) []topology.End {
	if f.roots == nil {
		return nil
	}
	upward := f.spanningTree(f.roots[int(group.MLID)%len(f.roots)])
	var ports []topology.End
	// below counts the members at or under each switch.
	below, members := map[int32]int{}, 0
	for _, member := range group.Members {
		s, port := f.attachment(member.Port)
		if s == none {
			continue
		}
		if members++; !member.SendOnly {
			ports = append(ports, port)
		}
		for below[s]++; upward[s] != none; below[s]++ {
			s = f.channels[upward[s]].to
		}
	}
	for s, count := range below {
		// A link with all members on one side carries nothing.
		if c := upward[s]; c != none && count < members {
			ports = append(ports, f.end(c), f.end(f.channels[c].reverse))
		}
	}
	slices.SortFunc(ports, func(a, b topology.End) int { return cmp.Or(a.Node-b.Node, int(a.Port)-int(b.Port)) })
	return ports
}

// spanningTree takes shortest paths, and of those the one whose slowest link is fastest.
func (f *Forest) spanningTree(root int32) []int32 {
	if upward, made := f.upward[root]; made {
		return upward
	}
	distance := f.distances(root)
	upward, mbps := slices.Repeat([]int32{none}, f.size()), make([]int32, f.size())
	for _, s := range sortedSwitches(f.network, func(a, b int32) int { return cmp.Compare(distance[a], distance[b]) }) {
		for i, c := range f.out(s) {
			through := c.mbps
			if c.to != root {
				through = min(through, mbps[c.to])
			}
			if distance[c.to] == distance[s]-1 && through > mbps[s] {
				upward[s], mbps[s] = f.first[s]+int32(i), through
			}
		}
	}
	f.upward[root] = upward
	return upward
}

// attachment returns the switch of an end port, or none, and its port that leads there.
func (n *network) attachment(e topology.End) (int32, topology.End) {
	if n.switchOf[e.Node] != none {
		return n.switchOf[e.Node], topology.End{Node: e.Node}
	}
	if peer, linked := n.graph.Port(e).Peer(); linked {
		return n.switchOf[peer.Node], peer
	}
	return none, e
}
