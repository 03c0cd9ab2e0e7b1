package view

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Port identifies a port in JSON.
type Port struct {
	Node  string       `json:"node"`
	Type  mad.NodeType `json:"type"`
	GUID  mad.GUID     `json:"guid"`
	LID   uint16       `json:"lid"`
	Port  uint8        `json:"port"`
	Panel string       `json:"panel,omitempty"`
	// Short is what a text calls the node.
	Short string `json:"-"`
}

// Identify describes a port for JSON.
func Identify(names *naming.Directory, e topology.End) Port {
	node := &names.Graph.Nodes[e.Node]
	return Port{names.Formal().Name(e.Node), node.Type, node.GUID, names.Graph.EndPort(e).LID, e.Port, names.Panel(e), names.Name(e.Node)}
}

// PortStatus is a port's link for JSON.
type PortStatus struct {
	Port
	State mad.PortState `json:"state"`
	Phys  mad.PhysState `json:"physical_state"`
	Width mad.Width     `json:"width,omitempty"`
	Speed mad.Speed     `json:"speed,omitempty"`
	Peer  *Port         `json:"peer,omitempty"`
}

// Status returns a port's link as it was found.
func (f Fabric) Status(e topology.End) PortStatus {
	info, port := f.Subnet.Info(e), f.Graph.Port(e)
	status := PortStatus{Port: Identify(f.Directory, e), State: info.State, Phys: info.Phys}
	if info.State > mad.Down {
		status.Width, status.Speed = port.Width, port.Speed
	}
	if peer, linked := port.Peer(); linked {
		status.Peer = new(Identify(f.Directory, peer))
	}
	return status
}

// Sockets lists a node's ports that take a cable and lie in the subnet.
func (f Fabric) Sockets(ends []topology.End, node int) []topology.End {
	for number := 1; number <= f.Graph.Nodes[node].PortCount(); number++ {
		if end := (topology.End{Node: node, Port: uint8(number)}); f.Subnet.Info(end).State != 0 || f.Subnet.IsUnread(end, mad.AttrPortInfo) {
			ends = append(ends, end)
		}
	}
	return ends
}
