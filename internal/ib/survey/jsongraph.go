package survey

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

type storedGraph struct {
	Nodes []storedNode `json:"nodes"`
	// Cables are each a node's index and a port, the same of the far end, a width and a speed.
	Cables [][6]uint16 `json:"cables"`
}

type storedNode struct {
	Type          uint8           `json:"type"`
	GUID          mad.GUID        `json:"guid"`
	SystemGUID    mad.GUID        `json:"system_guid,omitzero"`
	VendorID      uint32          `json:"vendor,omitzero"`
	DeviceID      uint16          `json:"device,omitzero"`
	Revision      uint32          `json:"revision,omitzero"`
	Description   string          `json:"description"`
	EnhancedPort0 bool            `json:"enhanced,omitzero"`
	Ports         uint8           `json:"ports"`
	Addresses     []storedAddress `json:"addresses"`
}

type storedAddress struct {
	Port uint8    `json:"port"`
	GUID mad.GUID `json:"guid"`
	LID  uint16   `json:"lid,omitzero"`
	LMC  uint8    `json:"lmc,omitzero"`
}

func storeGraph(g *topology.Graph) *storedGraph {
	if g == nil {
		return nil
	}
	out := &storedGraph{}
	for _, n := range g.Nodes {
		node := storedNode{uint8(n.Type), n.GUID, n.SystemGUID, n.VendorID, n.DeviceID, n.Revision, n.Description, n.EnhancedPort0, uint8(n.PortCount()), nil}
		for number, port := range n.Ports {
			if port.GUID != 0 {
				node.Addresses = append(node.Addresses, storedAddress{uint8(number), port.GUID, port.LID, port.LMC})
			}
		}
		out.Nodes = append(out.Nodes, node)
	}
	for a, b := range g.Cables() {
		out.Cables = append(out.Cables, [6]uint16{uint16(a.Node), uint16(a.Port), uint16(b.Node), uint16(b.Port), uint16(g.Port(a).Width), uint16(g.Port(a).Speed)})
	}
	return out
}

func (in *storedGraph) restore() (*topology.Graph, error) {
	const maxLMC = 7
	g := topology.WithRoomFor(len(in.Nodes))
	for _, n := range in.Nodes {
		index := g.Add(topology.Node{
			Type: mad.NodeType(n.Type), GUID: n.GUID, SystemGUID: n.SystemGUID, VendorID: n.VendorID, DeviceID: n.DeviceID,
			Revision: n.Revision, Description: n.Description, EnhancedPort0: n.EnhancedPort0,
		}, max(int(n.Ports), 1))
		for _, a := range n.Addresses {
			if a.Port > n.Ports || a.LID > mad.MaxUnicastLID || a.LMC > maxLMC {
				return nil, errDamaged
			}
			g.Nodes[index].Ports[a.Port] = topology.Port{GUID: a.GUID, LID: a.LID, LMC: a.LMC}
		}
	}
	isSocket := func(node, port uint16) bool {
		return int(node) < len(g.Nodes) && port > 0 && int(port) <= g.Nodes[node].PortCount()
	}
	for _, c := range in.Cables {
		if !isSocket(c[0], c[1]) || !isSocket(c[2], c[3]) || c[5] > uint16(mad.XDR) {
			return nil, errDamaged
		}
		g.Connect(topology.End{Node: int(c[0]), Port: uint8(c[1])}, topology.End{Node: int(c[2]), Port: uint8(c[3])}, mad.Width(c[4]), mad.Speed(c[5]))
	}
	return g, nil
}
