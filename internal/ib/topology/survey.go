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
	part, indexes := WithRoomFor(len(g.Nodes)), make([]int, len(g.Nodes))
	for index, node := range g.Nodes {
		if kept[index] {
			indexes[index] = part.Add(node, node.PortCount())
			for number, port := range node.Ports {
				port.peerNode, port.peerPort = 0, 0
				part.Nodes[indexes[index]].Ports[number] = port
			}
		}
	}
	for a, b := range g.Cables() {
		if kept[a.Node] && kept[b.Node] {
			part.Connect(End{indexes[a.Node], a.Port}, End{indexes[b.Node], b.Port}, g.Port(a).Width, g.Port(a).Speed)
		}
	}
	return part
}
