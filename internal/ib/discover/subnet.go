// Package discover learns a fabric through management datagrams alone. The
// subnet manager and the diagnostic utilities share it.
package discover

import (
	"cmp"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Subnet is a fabric as one scan found it. Nodes are in the order of discovery.
type Subnet struct {
	Graph *topology.Graph
	Nodes []Node // parallel to Graph.Nodes
	// Self is the end port from which the scan was made.
	Self topology.End
	// Peers are the ports of the managers that are paired with the one at Self. No scan finds them; its caller knows them.
	Peers []mad.GUID
	// Silent lists the ports whose link is up while the far end answers nothing.
	Silent []topology.End
	// Duplicates lists second appearances of a GUID, which are left out of the graph.
	Duplicates []Duplicate
	// Unread lists what nodes in the graph refused to tell, or left unanswered.
	Unread []Unread
	// Barred lists the links to switches that a manager's scan left out.
	Barred []Barred
}

// Unread is an attribute that a node did not give. What the subnet holds in its place is from
// the scan before, or for a switch's port from the far end of its link. It must not be written back.
type Unread struct {
	topology.End
	Attr mad.Attr
	Err  error
}

// Barred is a link to a switch that the manager cannot manage.
type Barred struct {
	GUID        mad.GUID
	Description string
	// From is the port whose cable leads to it.
	From topology.End
	// Locked tells that its M_Key is unknown. Otherwise Options.Barred names it.
	Locked bool
}

// IsUnread reports whether an attribute of a port could not be read.
func (s *Subnet) IsUnread(e topology.End, attr mad.Attr) bool {
	return slices.ContainsFunc(s.Unread, func(u Unread) bool { return u.End == e && u.Attr == attr })
}

// Node is what a node said beyond what the graph holds.
type Node struct {
	PartitionCap uint16
	Switch       mad.SwitchInfo
	// Ports has a zero State for an adapter's ports that lie outside the subnet.
	Ports []mad.PortInfo
	// paths is indexed by end port.
	paths []mad.Path
	// admitted is the M_Key with which the node last answered.
	admitted uint64
}

// Duplicate is a GUID that answered at two places.
type Duplicate struct {
	GUID mad.GUID
	// First and Second are the ports whose cables lead to the two nodes.
	First, Second topology.End
}

// Info returns a port's PortInfo.
func (s *Subnet) Info(e topology.End) *mad.PortInfo { return &s.Nodes[e.Node].Ports[e.Port] }

// EndInfo returns the PortInfo that holds the addresses of a port.
func (s *Subnet) EndInfo(e topology.End) *mad.PortInfo {
	return &s.Nodes[e.Node].Ports[s.Graph.Nodes[e.Node].EndPort(e.Port)]
}

// Route returns the directed route by which a port is managed.
func (s *Subnet) Route(e topology.End) mad.Route {
	node, own := &s.Nodes[e.Node], s.Graph.Nodes[e.Node].EndPort(e.Port)
	return mad.Route{Path: node.paths[own], MKey: cmp.Or(node.Ports[own].MKey, node.admitted)}
}

// HidesMKey reports whether a port may have an M_Key that it did not show, as one of protection level 1 does to a stranger.
func (s *Subnet) HidesMKey(e topology.End) bool {
	info := s.EndInfo(e)
	return info.MKey == 0 && info.ProtectBits == 1
}

// NodeRoute returns a directed route to a node.
func (s *Subnet) NodeRoute(node int) mad.Route {
	if node == s.Self.Node {
		return s.Route(s.Self)
	}
	return s.Route(topology.End{Node: node, Port: s.Graph.Nodes[node].FirstPort()})
}

// PortModifier returns the modifier that addresses a port's PortInfo, extended speeds included.
func (s *Subnet) PortModifier(e topology.End) uint32 {
	if s.EndInfo(e).Capabilities&mad.CapExtendedSpeeds != 0 {
		return uint32(e.Port) | mad.ExtendedSpeeds
	}
	return uint32(e.Port)
}

// Switches returns the indexes of all switches.
func (s *Subnet) Switches() []int {
	var switches []int
	for index := range s.Graph.Nodes {
		if s.Graph.Nodes[index].IsSwitch() {
			switches = append(switches, index)
		}
	}
	return switches
}
