// Package congestion works out where the flows of a traffic pattern meet under
// given forwarding tables, and what each gets. It models the steady state on one lane.
package congestion

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// Port is a port's number within a Network. It stands for an end of a flow, and for the link that leaves the port.
type Port int32

// Nobody is a place in a host order that neither sends nor receives.
const Nobody Port = -1

// Network is a routed fabric, laid out for following millions of flows.
type Network struct {
	names *naming.Directory
	nodes []node
	links []link
	ends  []topology.End
	lids  []uint16
	mbps  []float64
}

type node struct {
	table []byte
	first Port // its port 0
	ports int32
}

type link struct {
	// onto is the switch at the far end, or -1.
	onto int32
	// peer is Nobody without a cable. A switch's port 0 is its own peer.
	peer Port
}

// New lays out the directory's graph with its tables.
func New(names *naming.Directory, tables routing.Tables) *Network {
	g := names.Graph
	n := &Network{names: names, nodes: make([]node, len(g.Nodes))}
	total := 0
	for i := range g.Nodes {
		n.nodes[i] = node{tables[i], Port(total), int32(g.Nodes[i].PortCount())}
		total += len(g.Nodes[i].Ports)
	}
	n.links, n.ends, n.lids, n.mbps = make([]link, total), make([]topology.End, total), make([]uint16, total), make([]float64, total)
	for i := range g.Nodes {
		for number := range g.Nodes[i].Ports {
			end := topology.End{Node: i, Port: uint8(number)}
			at, port := n.portAt(end), g.Port(end)
			n.links[at], n.ends[at], n.lids[at], n.mbps[at] = link{-1, Nobody}, end, port.LID, float64(max(port.DataMbps(), 1))
			if peer, linked := port.Peer(); number == 0 {
				n.links[at].peer = at
			} else if linked {
				if n.links[at].peer = n.portAt(peer); g.Nodes[peer.Node].IsSwitch() {
					n.links[at].onto = int32(peer.Node)
				}
			}
		}
	}
	return n
}

func (n *Network) portAt(end topology.End) Port { return n.nodes[end.Node].first + Port(end.Port) }

// Hosts lists the hosts' ports in the order of their names.
func (n *Network) Hosts() (order []Port) {
	for _, end := range n.names.HostsByName() {
		order = append(order, n.portAt(end))
	}
	return order
}

// Name returns what a schedule or an order file calls an end of a flow.
func (n *Network) Name(p Port) string {
	end := n.ends[p]
	if end.Port != n.names.Graph.Nodes[end.Node].FirstPort() {
		return fmt.Sprintf("%s/P%d", n.names.Handle(end.Node), end.Port)
	}
	return n.names.Handle(end.Node)
}

// Link returns words for both ends of the link that leaves a port.
func (n *Network) Link(p Port) string { return n.names.Formal().Link(n.ends[p]) }

// Route lists the links that the tables give a flow, as far as it gets.
func (n *Network) Route(f Flow) []Port {
	path, _ := n.follow(f, nil)
	return path
}

// follow appends a flow's links to an empty path. If the flow is lost, the fault has a kind.
func (n *Network) follow(f Flow, path []Port) ([]Port, Fault) {
	lid, at := int(n.lids[f.To]), n.links[f.From].onto
	switch {
	case at >= 0:
		path = append(path, f.From)
	case n.links[f.From].peer == f.From:
		at = int32(n.ends[f.From].Node)
	case n.links[f.From].peer == f.To:
		return append(path, f.From), Fault{}
	default:
		return path, Fault{noSwitch, int32(n.ends[f.From].Node), f.To}
	}
	if lid == 0 {
		return path, Fault{noLID, -1, f.To}
	}
	// A mark that moves up at each power of two finds a loop within a few rounds of it.
	for mark := int32(-1); ; {
		s := &n.nodes[at]
		if lid >= len(s.table) || int32(s.table[lid]) > s.ports {
			return path, Fault{noWay, at, f.To}
		}
		out := s.first + Port(s.table[lid])
		l := n.links[out]
		switch {
		case l.onto >= 0:
		case l.peer != f.To:
			return path, Fault{noWay, at, f.To}
		case out == f.To:
			return path, Fault{}
		default:
			return append(path, out), Fault{}
		}
		if path, at = append(path, out), l.onto; at == mark {
			return path, Fault{loops, slices.Min(n.circle(at, lid)), f.To}
		}
		if len(path)&(len(path)-1) == 0 {
			mark = at
		}
	}
}

// circle lists the switches of the forwarding loop that start is on.
func (n *Network) circle(start int32, lid int) (switches []int32) {
	for at := start; at != start || switches == nil; at = n.links[n.nodes[at].first+Port(n.nodes[at].table[lid])].onto {
		switches = append(switches, at)
	}
	return switches
}

func (n *Network) entry(at int32, lid int) uint8 {
	if lid >= len(n.nodes[at].table) {
		return mad.NoRoute
	}
	return n.nodes[at].table[lid]
}
