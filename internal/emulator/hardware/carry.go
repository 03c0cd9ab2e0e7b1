package hardware

import (
	"math"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Flow is data that one host sends to another.
type Flow struct {
	From, To topology.End
	SL       uint8
	// PKey is 0 for one that both have, and MTU 0 for the largest that the path takes.
	PKey uint16
	MTU  mad.MTU
	// Mbps is 0 for all that it can get.
	Mbps float64
}

// Loss is why a flow's packets do not arrive.
type Loss string

// The losses.
const (
	NoLID      Loss = "the port has no LID"
	NotActive  Loss = "the link is not Active"
	NoRoute    Loss = "there is no route"
	Looping    Loss = "the route runs in a loop"
	NoKey      Loss = "the sender does not have the P_Key"
	BadPKey    Loss = "P_Key violation"
	OnVL15     Loss = "the SL is mapped to VL15"
	InactiveVL Loss = "the SL's VL is not operational"
	Starved    Loss = "the SL's VL has no arbitration weight"
	Spoiled    Loss = "errors on a link spoil the packets"
	TooLarge   Loss = "the packets exceed the link's MTU"
)

// journey is how a flow's packets fare under the tables as they are.
type journey struct {
	// legs are the ports that they leave by.
	legs []leg
	key  uint16
	mtu  mad.MTU
	// adapts tells that a switch on the way had a choice.
	adapts bool
	// loss is empty if they arrive. Else it happens at a port, which counts it unless counter is negative.
	loss    Loss
	at      *port
	counter mad.Counter
}

type leg struct {
	out *port
	vl  uint8
	// strands is 0 if the whole flow takes it.
	strands uint8
	// depth counts the legs before it.
	depth uint8
}

const uncounted mad.Counter = -1

func (j journey) lost(loss Loss, at *port, counter mad.Counter) journey {
	j.loss, j.at, j.counter = loss, at, counter
	return j
}

// carry follows a flow hop by hop.
func (f *Network) carry(flow *Flow) journey {
	from, to := f.port(flow.From), f.port(flow.To)
	j := journey{key: mad.KeyIn(from.readTables().pkeys, flow.PKey), mtu: mad.MTU4096}
	if flow.PKey == 0 {
		j.key = mad.ChoosePKey(from.readTables().pkeys, to.readTables().pkeys)
	}
	switch {
	case from.info.State != mad.Active:
		return j.lost(NotActive, from, uncounted)
	case to.info.LID == 0:
		return j.lost(NoLID, to, uncounted)
	case j.key == 0:
		return j.lost(NoKey, from, uncounted)
	}
	for in, out := from, from; ; {
		if j = j.leave(flow, in, out); j.loss != "" {
			return j
		}
		in = out.peer
		next, chose := in.node.steer(to.info.LID, flow.SL, warningReach)
		switch out, j.adapts = next, j.adapts || chose; {
		case in == to && !mad.MayTalk(j.key, mad.KeyIn(to.readTables().pkeys, j.key)):
			return j.lost(BadPKey, in, mad.RcvConstraintErrors)
		case in == to:
			return j
		case in.info.EnforceInbound && mad.KeyIn(in.readTables().pkeys, j.key) < j.key:
			return j.lost(BadPKey, in, mad.RcvConstraintErrors)
		case out == nil || out.number == 0:
			return j.lost(NoRoute, in, mad.RcvSwitchRelayErrors)
		case slices.ContainsFunc(j.legs, func(l leg) bool { return l.out == out }):
			return j.lost(Looping, out, mad.XmitDiscards)
		}
	}
}

// leave takes a flow from one port of a node out by another; at its source they are the same.
func (j journey) leave(flow *Flow, in, out *port) journey {
	vl := out.slToVL(int(in.number))[flow.SL]
	if mad.DataVLs(out.info.OperationalVLs) == 1 && vl != managementVL {
		vl = 0
	}
	switch {
	case out.info.State != mad.Active || out.peer.info.State < mad.Armed:
		return j.lost(NotActive, out, mad.XmitDiscards)
	case out.info.EnforceOutbound && !mad.MayTalk(j.key, mad.KeyIn(out.readTables().pkeys, j.key)):
		return j.lost(BadPKey, out, mad.XmitConstraintErrors)
	case vl == managementVL:
		return j.lost(OnVL15, out, mad.XmitDiscards)
	case int(vl) >= mad.DataVLs(out.info.OperationalVLs):
		return j.lost(InactiveVL, out, mad.XmitDiscards)
	case !out.serves(vl):
		return j.lost(Starved, out, mad.XmitDiscards)
	case flow.MTU > out.info.NeighborMTU:
		return j.lost(TooLarge, out, mad.XmitDiscards)
	}
	if j.legs, j.mtu = append(j.legs, leg{out: out, vl: vl, depth: uint8(min(len(j.legs), math.MaxUint8))}), min(j.mtu, out.info.NeighborMTU); flow.MTU != 0 {
		j.mtu = flow.MTU
	}
	return j
}

// managementVL carries no data: what is mapped to it is dropped.
const managementVL = 15

// serves reports whether arbitration ever gives a lane a turn. A port with one lane does not arbitrate.
func (p *port) serves(vl uint8) bool {
	t, hasTurn := p.readTables(), func(w mad.Weight) bool { return w.VL == vl && w.Weight > 0 }
	return mad.DataVLs(p.info.OperationalVLs) == 1 || slices.ContainsFunc(t.low[:], hasTurn) || slices.ContainsFunc(t.high[:], hasTurn)
}

// reportViolation counts a wrong P_Key in the port's PortInfo, and sends the trap.
func (f *Network) reportViolation(flow *Flow, j *journey) {
	if info := &j.at.info; info.PKeyViolations < math.MaxUint16 {
		info.PKeyViolations++
	}
	violation := mad.PKeyViolation{SLID: f.port(flow.From).info.LID, DLID: f.port(flow.To).info.LID, PKey: j.key, Port: j.at.number}
	f.trap(j.at.endPort(), violation.Notice(j.at.node.kind, j.at.endPort().info.LID))
}
