package sa

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// exit is all that a path needs to know of a port that it leaves by, kept small so that a fabric's fit in a cache.
type exit struct {
	mbps, peerNode int32
	// dropped has a bit for each SL that does not get across, and all of them unless the link is Active.
	dropped  uint16
	mtu      mad.MTU
	peerPort uint8
	toSwitch bool
}

func (e *exit) capacity() capacity { return capacity{e.mtu, int(e.mbps)} }

// findExits returns them by node and port.
func (v *view) findExits() [][]exit {
	exits := make([][]exit, len(v.graph.Nodes))
	for node := range exits {
		exits[node] = make([]exit, len(v.graph.Nodes[node].Ports))
		for number := range exits[node] {
			at := topology.End{Node: node, Port: uint8(number)}
			link := v.capacityOf(at)
			e := exit{mbps: int32(link.mbps), mtu: link.mtu, dropped: 0xffff}
			if peer, linked := v.graph.Port(at).Peer(); linked && v.Subnet.Info(at).State == mad.Active {
				e.peerNode, e.peerPort, e.toSwitch, e.dropped = int32(peer.Node), peer.Port, v.graph.Nodes[peer.Node].IsSwitch(), v.DroppedSLs[at]
			}
			exits[node][number] = e
		}
	}
	return exits
}

// follow takes the tables from an end port to a LID of another, and reports whether packets of an SL get there.
func (v *view) follow(from, to topology.End, lid uint16, sl uint8) (capacity, bool) {
	exits := v.exits()
	narrowest := exits[from.Node][from.Port].capacity().within(exits[to.Node][to.Port].capacity())
	if from == to {
		return narrowest, true
	}
	at, atSwitch := from, from.Port == 0
	for range mad.MaxHops + 1 {
		if atSwitch {
			at.Port = v.Tables.Port(at.Node, int(lid))
			if at.Port == 0 || int(at.Port) >= len(exits[at.Node]) {
				return narrowest, at == to
			}
		}
		e := &exits[at.Node][at.Port]
		if e.dropped>>sl&1 != 0 {
			break
		}
		narrowest = narrowest.within(e.capacity())
		at, atSwitch = topology.End{Node: int(e.peerNode), Port: e.peerPort}, e.toSwitch
		if !atSwitch {
			return narrowest, at == to
		}
	}
	return narrowest, false
}
