package bridge

import (
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const noNode = -1

// fabric reads the emulated nodes by SMPs that pass no link. Its hosts have one port each, and its cables stay where they are.
type fabric struct {
	network *hardware.Network
	wiring  *topology.Graph
	// probes and keys have an endpoint and the M_Key of each node.
	probes  []*hardware.Endpoint
	keys    []uint64
	answers chan mad.Packet
}

func newFabric(network *hardware.Network) (*fabric, error) {
	wiring := network.Wiring()
	f := &fabric{network: network, wiring: wiring, keys: make([]uint64, len(wiring.Nodes)), answers: make(chan mad.Packet, 1)}
	for _, node := range wiring.Nodes {
		probe, err := network.Attach(node.GUID)
		if err != nil {
			return nil, err
		}
		probe.Listen(func(p *mad.Packet) { f.answers <- *p })
		f.probes = append(f.probes, probe)
	}
	return f, nil
}

// ask returns zeros if the node does not answer.
func (f *fabric) ask(node int, method mad.Method, attr mad.Attr, modifier uint32, data []byte) []byte {
	var p mad.Packet
	p.SMP(mad.Route{}, method, attr, modifier)
	p.SetMKey(f.keys[node])
	copy(p.Data(), data)
	if f.probes[node].Send(&p) == nil {
		p = <-f.answers
	}
	return p.Data()
}

func (f *fabric) get(node int, attr mad.Attr, modifier uint32) []byte {
	return f.ask(node, mad.Get, attr, modifier, nil)
}

func (f *fabric) portInfo(at topology.End) (info mad.PortInfo) {
	mad.Decode(f.get(at.Node, mad.AttrPortInfo, uint32(at.Port)), &info)
	return info
}

// state returns what a driver knows of its port.
func (f *fabric) state(at topology.End) (state [mad.Size]byte) {
	copy(state[statePortInfo:], f.get(at.Node, mad.AttrPortInfo, uint32(at.Port)))
	copy(state[statePKeys:], f.get(at.Node, mad.AttrPKeyTable, 0))
	copy(state[stateNodeInfo:], f.get(at.Node, mad.AttrNodeInfo, 0))
	return state
}

func (f *fabric) hasLID(node int, lid uint16) bool {
	info := f.portInfo(topology.End{Node: node})
	return lid != 0 && info.LID>>info.LMC == lid>>info.LMC
}

// target returns the node that an SMP is meant for, or noNode.
func (f *fabric) target(from topology.End, p *mad.Packet) int {
	node := from.Node
	if p.Class() != mad.ClassDirected || p.DrSLID() != mad.PermissiveLID {
		for node = len(f.probes) - 1; node != noNode && !f.hasLID(node, p.DLID); {
			node--
		}
	}
	if p.Class() != mad.ClassDirected || node == noNode {
		return node
	}
	for _, port := range p.InitialPath() {
		ports := f.wiring.Nodes[node].Ports
		if int(port) >= len(ports) || !ports[port].Linked() {
			return noNode
		}
		peer, _ := ports[port].Peer()
		node = peer.Node
	}
	return node
}

// forward returns the host ports at which a packet arrives, going by the switches' tables and over Active links.
func (f *fabric) forward(from topology.End, dlid uint16) (hosts []topology.End) {
	multicast := dlid >= mad.FirstMulticastLID
	if !multicast && f.hasLID(from.Node, dlid) {
		return []topology.End{from}
	}
	entered := map[topology.End]bool{} // ends a loop
	for outs := []topology.End{from}; len(outs) > 0; outs = outs[1:] {
		in, linked := f.wiring.Port(outs[0]).Peer()
		if !linked || entered[in] || f.portInfo(outs[0]).State != mad.Active || f.portInfo(in).State < mad.Armed {
			continue
		}
		entered[in] = true
		switch isSwitch := f.wiring.Nodes[in.Node].IsSwitch(); {
		case isSwitch && multicast:
			outs = append(outs, f.multicastPorts(in, dlid)...)
		case isSwitch:
			outs = append(outs, f.linearPort(in.Node, dlid)...)
		case multicast || f.hasLID(in.Node, dlid):
			hosts = append(hosts, in)
		}
	}
	return hosts
}

func (f *fabric) switchInfo(node int) (info mad.SwitchInfo) {
	mad.Decode(f.get(node, mad.AttrSwitchInfo, 0), &info)
	return info
}

// linearPort returns the port by which a switch sends to a LID, if it has one.
func (f *fabric) linearPort(node int, dlid uint16) []topology.End {
	port := f.get(node, mad.AttrLinearTable, uint32(dlid/mad.LinearBlockSize))[dlid%mad.LinearBlockSize]
	if dlid > f.switchInfo(node).LinearTop || int(port) >= len(f.wiring.Nodes[node].Ports) {
		return nil
	}
	return []topology.End{{Node: node, Port: port}}
}

func (f *fabric) multicastPorts(in topology.End, mlid uint16) (outs []topology.End) {
	if top := f.switchInfo(in.Node).MulticastTop; top != 0 && mlid > top {
		return nil
	}
	const portsPerMask = 16
	entry := int(mlid - mad.FirstMulticastLID)
	var masks mad.MulticastBlock
	for port := range len(f.wiring.Nodes[in.Node].Ports) {
		if port%portsPerMask == 0 {
			mad.Decode(f.get(in.Node, mad.AttrMulticastTable, mad.MulticastModifier(entry/mad.MulticastBlockSize, port/portsPerMask)), &masks)
		}
		if port != int(in.Port) && masks[entry%mad.MulticastBlockSize]>>(port%portsPerMask)&1 != 0 {
			outs = append(outs, topology.End{Node: in.Node, Port: uint8(port)})
		}
	}
	return outs
}
