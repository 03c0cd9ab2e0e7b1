package routing

import (
	"math/bits"
)

// PortSet has a bit for each port of a switch.
type PortSet [4]uint64

// Has reports whether a port is in the set.
func (s *PortSet) Has(port uint8) bool { return s[port/64]>>(port%64)&1 != 0 }

// Ports appends the set's ports to a list.
func (s *PortSet) Ports(list []uint8) []uint8 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			list = append(list, uint8(64*i+bits.TrailingZeros64(word)))
		}
	}
	return list
}

// maxGroups is how many groups one switch holds. Destinations that would need more keep their one route.
const maxGroups = 255

// SwitchGroups is one switch's choice of ports under adaptive routing.
type SwitchGroups struct {
	// ByLID has 1 for the first of Sets, and 0 where the forwarding table decides.
	ByLID []byte
	Sets  []PortSet
}

// Ports appends to a list the ports among which a packet for a LID may choose; none if there is no choice.
func (g *SwitchGroups) Ports(lid int, list []uint8) []uint8 {
	if lid >= len(g.ByLID) || g.ByLID[lid] == 0 || int(g.ByLID[lid]) > len(g.Sets) {
		return list
	}
	return g.Sets[g.ByLID[lid]-1].Ports(list)
}

// Groups returns, by node, all the first hops of the shortest routes to each host that keep to the plan's Order. So no
// mix of them with each other or with the tables makes a credit loop. It is nil for tables that no engine made.
func (p *Plan) Groups() []SwitchGroups {
	n := p.net
	rank := n.recallRanking(p.rank)
	if rank == nil {
		return nil
	}
	groups, numbers := make([]SwitchGroups, len(p.Graph.Nodes)), make([]map[PortSet]byte, n.size())
	for s, node := range n.nodes {
		groups[node].ByLID, numbers[s] = make([]byte, n.topLID+1), map[PortSet]byte{}
	}
	f := newFunnel(n, rank)
	var ways []int32
	for _, to := range n.bearers {
		f.aim(to)
		for _, s := range f.order[1:f.legal] {
			if ways = f.ways(s, ways[:0]); len(ways) < 2 {
				continue
			}
			var set PortSet
			for _, c := range ways {
				port := n.channels[c].port
				set[port/64] |= 1 << (port % 64)
			}
			own := &groups[n.nodes[s]]
			if numbers[s][set] == 0 && len(own.Sets) < maxGroups {
				own.Sets = append(own.Sets, set)
				numbers[s][set] = byte(len(own.Sets))
			}
			number := numbers[s][set]
			for _, t := range n.targets[to] {
				for lid := t.lid; t.host && lid < t.lid+t.lids; lid++ {
					own.ByLID[lid] = number
				}
			}
		}
	}
	return groups
}
