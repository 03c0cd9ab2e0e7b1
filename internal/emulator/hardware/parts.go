package hardware

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// AddNode adds a node without cables, switched off. An adapter's ports have the GUIDs that follow its own.
func (f *Network) AddNode(described topology.Node, ports int, speed mad.Speed) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	index := f.wiring.Add(described, ports)
	for number := range ports + 1 {
		if (number == 0) == described.IsSwitch() {
			f.wiring.Nodes[index].Ports[number].GUID = described.GUID + mad.GUID(number)
		}
	}
	f.addNode(index)
	n := f.nodes[index]
	for number := range n.ports {
		n.ports[number].best = speed
	}
	n.off = true
	return index
}

// Exchange puts another chip in the place of one that is off. It has the identity of described, and the same cables.
func (f *Network) Exchange(index int, described topology.Node) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.edits.Add(1)
	n := &f.wiring.Nodes[index]
	for number := range n.Ports {
		if port := &n.Ports[number]; port.GUID != 0 {
			port.GUID += described.GUID - n.GUID
		}
	}
	n.SystemGUID, n.DeviceID, n.Description = described.SystemGUID, described.DeviceID, described.Description
	f.wiring.SetGUID(index, described.GUID)
}

// Load returns the share of a node's capacity, from 0 to 1, that the flows use.
func (f *Network) Load(index int) (share float64) {
	_ = f.operate(func() error {
		f.settleFlows()
		ports := f.nodes[index].ports[1:]
		for i := range ports {
			if p := &ports[i]; p.meter != nil && p.info.State > mad.Down {
				const bitsInWord = 32
				share += p.meter.traffic[mad.XmitData] * bitsInWord / 1e6 / float64(p.info.WidthActive.Lanes()*p.speed.DataMbps()*len(ports))
			}
		}
		return nil
	})
	return min(share, 1)
}

// MoveTo takes the endpoint to another node. No manager may be running on it.
func (e *Endpoint) MoveTo(index int) {
	f := e.fabric
	f.mu.Lock()
	defer f.mu.Unlock()
	e.port = f.port(topology.End{Node: index, Port: f.wiring.Nodes[index].FirstPort()})
}
