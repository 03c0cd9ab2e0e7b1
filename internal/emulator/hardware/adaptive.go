package hardware

import (
	"math/bits"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/traffic"
)

// adaptive is a switch's tables for adaptive routing.
type adaptive struct {
	slMask uint16
	groups [128]mad.PortGroups
	byLID  []byte
}

func (f *Network) manageAdaptive(n *node, packet *mad.Packet) mad.Status {
	if !chassis.CanAdapt(&f.wiring.Nodes[n.index]) {
		return mad.StatusBadAttribute
	}
	a, block, set := n.adaptive, int(packet.Modifier()), packet.Method() == mad.Set
	if a == nil {
		if a = (&adaptive{}); set {
			n.adaptive = a
		}
	}
	switch data := packet.Data()[:mad.LinearBlockSize]; {
	case packet.Attr() == mad.AttrAdaptiveInfo:
		var info mad.AdaptiveInfo
		if packet.Load(&info); set && info.Signature != mad.AdaptiveSignature {
			return mad.StatusBadValue
		} else if set {
			a.slMask = info.SLMask
		}
		clear(data)
		packet.Store(&mad.AdaptiveInfo{Signature: mad.AdaptiveSignature, SLMask: a.slMask})
	case packet.Attr() == mad.AttrAdaptiveGroups && block < len(a.groups):
		if set {
			packet.Load(&a.groups[block])
		}
		packet.Store(&a.groups[block])
	case packet.Attr() == mad.AttrAdaptiveTable && block < linearCap/len(data):
		if set {
			a.byLID = append(a.byLID, make([]byte, max((block+1)*len(data)-len(a.byLID), 0))...)
			copy(a.byLID[block*len(data):], data)
		}
		clear(data)
		copy(data, a.byLID[min(block*len(data), len(a.byLID)):])
	default:
		return mad.StatusBadValue
	}
	return 0
}

// choices appends the Active ports among which a switch may choose.
func (n *node) choices(lid uint16, sl uint8, list []*port) []*port {
	a := n.adaptive
	if a == nil || a.slMask>>sl&1 == 0 || int(lid) >= len(a.byLID) || a.byLID[lid] == 0 {
		return list
	}
	group := a.byLID[lid] - 1
	for i, word := range a.groups[group/2][group%2] {
		for ; word != 0; word &= word - 1 {
			if number := 64*i + bits.TrailingZeros64(word); number > 0 && number < len(n.ports) && n.ports[number].info.State == mad.Active {
				list = append(list, &n.ports[number])
			}
		}
	}
	return list
}

// warningReach is over how many links a switch's warning spreads that it has lost its way to a destination.
const warningReach = 3

// steer returns the port by which a switch sends a packet: of those that it may choose, the one with the fewest
// strands, or else that of its forwarding table. It reports whether it had a choice.
func (n *node) steer(lid uint16, sl uint8, reach int) (out *port, chose bool) {
	var room [32]*port
	for choices := n.choices(lid, sl, room[:0]); len(choices) > 0; {
		best := slices.MinFunc(choices, func(a, b *port) int { return int(a.strands - b.strands) })
		if reach == 0 || best.peer.leadsOn(lid, sl, reach-1) {
			return best, true
		}
		choices = slices.DeleteFunc(choices, func(p *port) bool { return p == best })
	}
	return n.lookup(lid), false
}

func (p *port) leadsOn(lid uint16, sl uint8, reach int) bool {
	if p.node.kind != mad.Switch {
		return p.hasLID(lid)
	}
	out, chose := p.node.steer(lid, sl, reach)
	return chose || out != nil && out.number > 0 && out.info.State == mad.Active && (reach == 0 || out.peer.leadsOn(lid, sl, reach-1))
}

// spread is carry for a running flow. Where switches have a choice it goes in strands, each by the ways that are least busy.
func (f *Network) spread(flow *Flow) journey {
	whole := f.carry(flow)
	if !whole.adapts || whole.loss != "" {
		whole.occupy(traffic.AllStrands)
		return whole
	}
	var legs []leg
	for strand, j := 0, whole; strand < traffic.AllStrands; strand++ {
		if strand > 0 {
			j = f.carry(flow)
		}
		if j.occupy(1); j.loss != "" {
			return j // a connection does not survive the loss of every eighth packet
		}
		for _, l := range j.legs {
			at := slices.IndexFunc(legs, func(known leg) bool { return known.out == l.out })
			if at < 0 {
				at, legs = len(legs), append(legs, l)
			}
			legs[at].strands++
		}
		whole.mtu = min(whole.mtu, j.mtu)
	}
	whole.legs = legs
	return whole
}

func (j *journey) occupy(strands int32) {
	for _, l := range j.legs {
		l.out.strands += strands
	}
}
