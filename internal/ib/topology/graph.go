// Package topology is the graph of a fabric: nodes, their ports and the cables
// between them. Files, the emulator, discovery and routing all speak it.
package topology

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// Limits of one fabric.
const (
	MaxPorts = 254
	// MaxNodes leaves room above the 49,151 LIDs of a subnet for nodes that are off.
	MaxNodes = 1 << 16
	// MaxTotalPorts is three times what a full subnet's fat tree has.
	MaxTotalPorts = 1 << 20
)

// Graph is a fabric. Nodes are known by their index.
type Graph struct {
	Nodes  []Node
	byGUID map[mad.GUID]int
}

// Node is a switch chip, an adapter or a router.
type Node struct {
	Type             mad.NodeType
	GUID, SystemGUID mad.GUID
	VendorID         uint32
	DeviceID         uint16
	Revision         uint32
	Description      string
	EnhancedPort0    bool
	// Ports is indexed by port number. Port 0 is a switch's own; others have none.
	Ports []Port
}

// Port is one port of a node. GUID, LID and LMC belong to end ports alone:
// port 0 of a switch, and every port of any other node.
type Port struct {
	GUID  mad.GUID
	LID   uint16
	LMC   uint8
	Width mad.Width
	Speed mad.Speed

	peerPort uint8 // 0 without a cable
	peerNode int32
}

// End names a port: a node's index and a port number.
type End struct {
	Node int
	Port uint8
}

// Peer returns the far end of the port's cable, if it has one.
func (p *Port) Peer() (End, bool) { return End{int(p.peerNode), p.peerPort}, p.peerPort != 0 }

// Linked reports whether the port has a cable.
func (p *Port) Linked() bool { return p.peerPort != 0 }

// LIDs returns how many consecutive LIDs the port answers to.
func (p *Port) LIDs() int { return 1 << p.LMC }

// DataMbps returns what the port's link carries.
func (p *Port) DataMbps() int { return p.Width.Lanes() * p.Speed.DataMbps() }

// IsSwitch reports whether the node forwards packets.
func (n *Node) IsSwitch() bool { return n.Type == mad.Switch }

// IsHost reports whether the node sends and receives users' traffic. The
// aggregation nodes inside modern switches pose as adapters but do not.
func (n *Node) IsHost() bool {
	return !n.IsSwitch() && !strings.Contains(n.Description, "Aggregation Node")
}

// PortCount returns the number of ports that take a cable.
func (n *Node) PortCount() int { return len(n.Ports) - 1 }

// EndPort returns the number of the port that holds the addresses of the given one.
func (n *Node) EndPort(port uint8) uint8 {
	if n.IsSwitch() {
		return 0
	}
	return port
}

// FirstPort returns the end port by which the node is addressed when none is named.
func (n *Node) FirstPort() uint8 {
	if n.IsSwitch() {
		return 0
	}
	for port := range n.Links() {
		return port
	}
	return 1
}

// LID returns the LID of the node's first port.
func (n *Node) LID() uint16 { return n.Ports[n.FirstPort()].LID }

// Links yields each cabled port of the node and its far end.
func (n *Node) Links() iter.Seq2[uint8, End] {
	return func(yield func(uint8, End) bool) {
		for number := range n.Ports {
			if peer, linked := n.Ports[number].Peer(); linked && !yield(uint8(number), peer) {
				return
			}
		}
	}
}

// Recall fills in what only an earlier look at the node has shown: the GUIDs of ports that are down, and a telling description.
func (n *Node) Recall(earlier *Node, isTelling func(description string) bool) {
	if !isTelling(n.Description) && isTelling(earlier.Description) {
		n.Description = earlier.Description
	}
	for i := range min(len(n.Ports), len(earlier.Ports)) {
		if n.Ports[i].GUID == 0 {
			n.Ports[i].GUID = earlier.Ports[i].GUID
		}
	}
}

// WithRoomFor returns an empty graph that need not grow until it has so many nodes.
func WithRoomFor(nodes int) *Graph {
	return &Graph{Nodes: make([]Node, 0, nodes), byGUID: make(map[mad.GUID]int, nodes)}
}

// Add appends a node, whose GUID must be new, with that many bare ports, and returns its index.
func (g *Graph) Add(node Node, ports int) int {
	if g.byGUID == nil {
		g.byGUID = map[mad.GUID]int{}
	}
	node.Ports = make([]Port, ports+1)
	g.byGUID[node.GUID] = len(g.Nodes)
	g.Nodes = append(g.Nodes, node)
	return len(g.Nodes) - 1
}

// Find returns the index of the node with a node GUID.
func (g *Graph) Find(guid mad.GUID) (int, bool) {
	index, found := g.byGUID[guid]
	return index, found
}

// SetGUID gives a node another GUID, which must be new.
func (g *Graph) SetGUID(index int, guid mad.GUID) {
	delete(g.byGUID, g.Nodes[index].GUID)
	g.Nodes[index].GUID, g.byGUID[guid] = guid, index
}

// Port returns the port at an end.
func (g *Graph) Port(e End) *Port { return &g.Nodes[e.Node].Ports[e.Port] }

// EndPort returns the port that holds the addresses of e.
func (g *Graph) EndPort(e End) *Port {
	node := &g.Nodes[e.Node]
	return &node.Ports[node.EndPort(e.Port)]
}

// Connect lays a cable between two free ports.
func (g *Graph) Connect(a, b End, width mad.Width, speed mad.Speed) {
	for _, way := range [2][2]End{{a, b}, {b, a}} {
		port := g.Port(way[0])
		port.peerNode, port.peerPort = int32(way[1].Node), way[1].Port
		port.Width, port.Speed = width, speed
	}
}

// Disconnect removes the cable at a port, if it has one.
func (g *Graph) Disconnect(e End) {
	if peer, linked := g.Port(e).Peer(); linked {
		g.Port(e).peerNode, g.Port(e).peerPort = 0, 0
		g.Port(peer).peerNode, g.Port(peer).peerPort = 0, 0
	}
}

// Cables yields each cable once.
func (g *Graph) Cables() iter.Seq2[End, End] {
	return func(yield func(End, End) bool) {
		for index := range g.Nodes {
			for port, peer := range g.Nodes[index].Links() {
				first := index < peer.Node || index == peer.Node && port < peer.Port
				if first && !yield(End{index, port}, peer) {
					return
				}
			}
		}
	}
}

// EndPorts yields every port that takes a LID: port 0 of each switch, and the
// cabled ports of other nodes.
func (g *Graph) EndPorts() iter.Seq2[End, *Port] {
	return func(yield func(End, *Port) bool) {
		for index := range g.Nodes {
			node := &g.Nodes[index]
			for number := range node.Ports {
				port := &node.Ports[number]
				if node.IsSwitch() && number > 0 {
					break
				}
				if (node.IsSwitch() || port.Linked()) && !yield(End{index, uint8(number)}, port) {
					return
				}
			}
		}
	}
}

// Clone returns a copy that shares nothing with g.
func (g *Graph) Clone() *Graph {
	clone := &Graph{Nodes: slices.Clone(g.Nodes), byGUID: maps.Clone(g.byGUID)}
	for i := range clone.Nodes {
		clone.Nodes[i].Ports = slices.Clone(clone.Nodes[i].Ports)
	}
	return clone
}

// SwitchPeer returns the far end of a port's cable, if that is one between switches.
func (g *Graph) SwitchPeer(e End) (End, bool) {
	peer, linked := g.Port(e).Peer()
	return peer, linked && g.Nodes[e.Node].IsSwitch() && g.Nodes[peer.Node].IsSwitch()
}

// SwitchLinks returns the ports of some switches that lead to switches: first those among them, then those to others.
func (g *Graph) SwitchLinks(switches []int) []End {
	among := make(map[int]bool, len(switches))
	for _, node := range switches {
		among[node] = true
	}
	var inner, outer []End
	for _, node := range switches {
		for port, peer := range g.Nodes[node].Links() {
			if among[peer.Node] {
				inner = append(inner, End{node, port})
			} else if g.Nodes[peer.Node].IsSwitch() {
				outer = append(outer, End{node, port})
			}
		}
	}
	return append(inner, outer...)
}
