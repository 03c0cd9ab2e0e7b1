package topology

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"isrsh/internal/ib/mad"
)

// Census counts what a fabric holds.
type Census struct {
	Switches int `json:"switches"`
	Adapters int `json:"adapters"`
	Routers  int `json:"routers"`
	Links    int `json:"links"`
}

// Census counts the graph's nodes and cables.
func (g *Graph) Census() Census {
	var c Census
	for i := range g.Nodes {
		switch g.Nodes[i].Type {
		case mad.Switch:
			c.Switches++
		case mad.Router:
			c.Routers++
		default:
			c.Adapters++
		}
	}
	for range g.Cables() {
		c.Links++
	}
	return c
}

// Subnets groups the switches that can reach each other. Adapters do not
// forward, so one with a cable into each of two groups does not join them.
func (g *Graph) Subnets() [][]int {
	var subnets [][]int
	seen := make([]bool, len(g.Nodes))
	for first := range g.Nodes {
		if seen[first] || !g.Nodes[first].IsSwitch() {
			continue
		}
		seen[first] = true
		members := []int{first}
		for i := 0; i < len(members); i++ {
			for _, peer := range g.Nodes[members[i]].Links() {
				if !seen[peer.Node] && g.Nodes[peer.Node].IsSwitch() {
					seen[peer.Node] = true
					members = append(members, peer.Node)
				}
			}
		}
		subnets = append(subnets, members)
	}
	return subnets
}

// TopLID returns the highest LID in use.
func (g *Graph) TopLID() int {
	top := 0
	for _, port := range g.EndPorts() {
		if port.LID != 0 {
			top = max(top, int(port.LID)+port.LIDs()-1)
		}
	}
	return min(top, mad.MaxUnicastLID)
}

// LIDIndex finds the end port that answers to a LID.
type LIDIndex []End

// IndexLIDs indexes the graph's LIDs as they are now.
func (g *Graph) IndexLIDs() LIDIndex {
	index := slices.Repeat(LIDIndex{{Node: -1}}, g.TopLID()+1)
	for end, port := range g.EndPorts() {
		for lid := int(port.LID); port.LID != 0 && lid < min(int(port.LID)+port.LIDs(), len(index)); lid++ {
			index[lid] = end
		}
	}
	return index
}

// Owner returns the port that has a LID.
func (x LIDIndex) Owner(lid int) (End, bool) {
	if lid < 0 || lid >= len(x) || x[lid].Node < 0 {
		return End{}, false
	}
	return x[lid], true
}

// Fingerprint is equal for two graphs just if they have the same nodes and
// cables, in whatever order and with whatever LIDs.
func (g *Graph) Fingerprint() string {
	order := make([]*Node, len(g.Nodes))
	for i := range order {
		order[i] = &g.Nodes[i]
	}
	slices.SortFunc(order, func(a, b *Node) int { return cmp.Compare(a.GUID, b.GUID) })
	hash := sha256.New()
	var record []byte
	for _, node := range order {
		record = append(binary.BigEndian.AppendUint64(record[:0], uint64(node.GUID)), 0)
		for port, peer := range node.Links() {
			record = append(binary.BigEndian.AppendUint64(record, uint64(g.Nodes[peer.Node].GUID)), port, peer.Port)
		}
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// Subgraph returns a copy with only the kept nodes, and the cables among them.
func (g *Graph) Subgraph(kept []bool) *Graph {
	var nodes []int
	for index := range g.Nodes {
		if kept[index] {
			nodes = append(nodes, index)
		}
	}
	part, _ := g.Select(nodes)
	return part
}

// Select returns a copy with only the listed nodes, in that order, and the cables
// among them. It also returns the index that each of g's nodes has there, or -1.
func (g *Graph) Select(nodes []int) (part *Graph, indexes []int) {
	part, indexes = WithRoomFor(len(nodes)), slices.Repeat([]int{-1}, len(g.Nodes))
	count := 0
	for index, was := range nodes {
		indexes[was] = index
		count += len(g.Nodes[was].Ports)
	}
	ports := make([]Port, 0, count)
	for index, was := range nodes {
		node, first := g.Nodes[was], len(ports)
		ports = append(ports, node.Ports...)
		node.Ports = slices.Clip(ports[first:])
		for number := range node.Ports {
			switch port := &node.Ports[number]; {
			case !port.Linked():
			case indexes[port.peerNode] < 0:
				port.peerNode, port.peerPort = 0, 0
			default:
				port.peerNode = int32(indexes[port.peerNode])
			}
		}
		part.Nodes, part.byGUID[node.GUID] = append(part.Nodes, node), index
	}
	return part, indexes
}
