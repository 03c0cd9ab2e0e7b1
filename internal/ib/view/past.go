package view

import (
	"maps"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Past returns the view of an earlier graph of this fabric, seen from the node self, with the names that users had given
// then and those of now. A port with a cable counts as Active. What it supports is known only if it is still there.
// Such a view has no directed routes. F may be the zero value.
func (f Fabric) Past(g *topology.Graph, self mad.GUID, namesThen, namesNow map[mad.GUID]string) Fabric {
	subnet := &discover.Subnet{Graph: g, Nodes: make([]discover.Node, len(g.Nodes))}
	for index := range g.Nodes {
		node := &g.Nodes[index]
		ports, today := make([]mad.PortInfo, len(node.Ports)), f.portsOf(node.GUID)
		for number := range ports {
			info, port := &ports[number], &node.Ports[number]
			if number < len(today) {
				*info = abilities(&today[number])
			}
			switch info.LID, info.LMC = port.LID, port.LMC; {
			case port.Linked() || node.IsSwitch() && number == 0:
				info.State, info.Phys = mad.Active, mad.LinkUp
			case node.IsSwitch():
				info.State, info.Phys = mad.Down, mad.Polling
			}
		}
		subnet.Nodes[index].Ports = ports
	}
	own, _ := g.Find(self)
	subnet.Self = topology.End{Node: own, Port: g.Nodes[own].FirstPort()}
	subnet.Info(subnet.Self).SMLID = subnet.Info(subnet.Self).LID // any but 0 says that it was routed

	names := map[mad.GUID]string{}
	maps.Copy(names, namesThen)
	maps.Copy(names, namesNow)
	past := Of(subnet, names)
	if past.Recorded = f.Recorded; f.Recorded != nil {
		past.Directory = past.WithLabels(f.Recorded.Labels)
	}
	return past
}

func (f Fabric) portsOf(guid mad.GUID) []mad.PortInfo {
	if f.Subnet == nil {
		return nil
	}
	if node, present := f.Graph.Find(guid); present {
		return f.Subnet.Nodes[node].Ports
	}
	return nil
}

// abilities keeps of a port what no setting or fault changes.
func abilities(p *mad.PortInfo) mad.PortInfo {
	return mad.PortInfo{
		Capabilities: p.Capabilities, Capabilities2: p.Capabilities2, MTUCap: p.MTUCap,
		WidthSupported: p.WidthSupported, SpeedSupported: p.SpeedSupported, ExtSupported: p.ExtSupported, Ext2Supported: p.Ext2Supported,
		WidthEnabled: p.WidthSupported, SpeedEnabled: p.SpeedSupported, ExtEnabled: p.ExtSupported, Ext2Enabled: p.Ext2Supported,
	}
}

// SamePort returns a port of another view of the fabric as this one has it.
func (f Fabric) SamePort(other Fabric, e topology.End) (topology.End, bool) {
	return survey.At(other.Graph, e).In(f.Graph)
}
