package hardware

import "isrsh/internal/ib/mad"

// maxLIDHops ends the life of a packet in a forwarding loop.
const maxLIDHops = 255

// cross returns the port at the far end of p's link if the packet may pass:
// an SMP needs only a trained link, all else an Active sender.
func (p *port) cross(packet *mad.Packet) *port {
	if p.peer == nil || p.info.State == mad.Down {
		return nil
	}
	if !packet.Class().IsSMP() && (p.info.State != mad.Active || p.peer.info.State < mad.Armed) {
		return nil
	}
	return p.peer
}

// forward carries a packet from an end port to its DLID by the switches'
// tables. It returns the port by which it enters its last node, or nil.
func (f *Network) forward(from *port, packet *mad.Packet) *port {
	at := from
	if from.node.kind != mad.Switch && !from.hasLID(packet.DLID) {
		at = from.cross(packet)
	}
	for hops := 0; at != nil && hops < maxLIDHops; hops++ {
		out := at.node.lookup(packet.DLID)
		// From a link, even a switch's own port is reached only by its table.
		if at.endPort().hasLID(packet.DLID) && (at == at.endPort() || out == at.endPort()) {
			return at
		}
		if out == nil {
			return nil
		}
		at = out.cross(packet)
	}
	return nil
}

// lookup returns the port by which the node sends packets for a LID, if any.
func (n *node) lookup(lid uint16) *port {
	if lid > n.switchInfo.LinearTop || int(lid) >= len(n.linear) {
		return nil
	}
	if out := int(n.linear[lid]); out < len(n.ports) {
		return &n.ports[out]
	}
	return nil
}

// walk follows a directed route from a port, and notes in arrivals, if that is
// not nil, the port by which it enters each node.
func walk(from *port, packet *mad.Packet, path, arrivals mad.Path) *port {
	at := from
	for hop, out := range path {
		// An adapter forwards nothing, and sends only from the port in use.
		if at.node.kind != mad.Switch && (hop > 0 || out != from.number) || int(out) >= len(at.node.ports) {
			return nil
		}
		if at = at.node.ports[out].cross(packet); at == nil {
			return nil
		}
		if arrivals != nil {
			arrivals[hop] = at.number
		}
	}
	return at
}

// travel carries a request to its last node, and returns the port it enters by.
func (f *Network) travel(from *port, packet *mad.Packet) *port {
	if packet.Class() != mad.ClassDirected {
		return f.forward(from, packet)
	}
	at := from
	if packet.HopCount() > mad.MaxHops {
		return nil
	}
	if packet.DrSLID() != mad.PermissiveLID {
		if at = f.forward(at, packet); at == nil {
			return nil
		}
	}
	if at = walk(at, packet, packet.InitialPath(), packet.ReturnPath()); at == nil || packet.DrDLID() == mad.PermissiveLID {
		return at
	}
	lastLeg := *packet
	lastLeg.DLID = packet.DrDLID()
	return f.forward(at, &lastLeg)
}

// returns reports whether a response gets from one end port back to another.
// The directed part of a route retraces the request's steps, which were just taken.
func (f *Network) returns(from, to *port, packet *mad.Packet) bool {
	if packet.Class() == mad.ClassDirected {
		if packet.DrSLID() == mad.PermissiveLID {
			return true
		}
		leg := *packet
		leg.DLID = packet.SLID
		if from = f.forward(to, &leg); from == nil {
			return false
		}
		leg.DLID = packet.DrSLID()
		from, packet = from.endPort(), &leg
	}
	at := f.forward(from, packet)
	return at != nil && at.endPort() == to
}
