package hardware

import (
	"encoding/binary"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// ipoib is a host's IPoIB interface, as far as multicast goes. Like Linux's it joins only upon an event of its own
// port: the link comes up, the LID or the P_Key at index 0 changes, or a manager sets ClientReregister.
// It never learns by itself that a manager has dropped it.
type ipoib struct {
	pkey uint16
	// joined has the manager's answers, in the order of groupsOf. The first gives the interface its carrier.
	joined []mad.MemberRecord
	// tid is that of the join under way, or 0.
	tid     uint32
	backoff time.Duration
	timer   *time.Timer
	refusal mad.Status
}

const (
	// ipoibID stands for all interfaces at the top of a transaction id.
	ipoibID = 0xffff
	// Linux waits a second for an answer, and after a failure twice as long each time.
	joinTimeout, maxJoinBackoff = time.Second, 16 * time.Second
)

// groupsOf returns the broadcast group (RFC 4391), and those of all IPv4 hosts, all IPv6 nodes and the solicited node.
func groupsOf(pkey uint16, guid mad.GUID) [4]mad.GID {
	const ipv4, ipv6 = 0x401b, 0x601b
	gid := func(signature uint16, id uint64) (g mad.GID) {
		binary.BigEndian.PutUint64(g[:], 0xff12<<48|uint64(signature)<<32|uint64(pkey|mad.FullMember)<<16)
		binary.BigEndian.PutUint64(g[8:], id)
		return g
	}
	return [4]mad.GID{gid(ipv4, 0xffffffff), gid(ipv4, 1), gid(ipv6, 1), gid(ipv6, 0x1ff000000|uint64(guid)&0xffffff)}
}

// SetIPoIB turns the IPoIB interfaces of a host's ports on or off.
func (f *Network) SetIPoIB(index int, on bool) {
	_ = f.operate(func() error {
		for number := 1; number < len(f.nodes[index].ports); number++ {
			switch p := &f.nodes[index].ports[number]; {
			case on && p.ipoib == nil:
				p.ipoib = &ipoib{}
				f.interfaces++
				f.rejoin(p)
			case !on && p.ipoib != nil:
				f.leaveGroups(p)
				f.stopJoining(p.ipoib)
				p.ipoib = nil
				f.interfaces--
			}
		}
		return nil
	})
}

func (p *port) firstPKey() uint16 {
	if keys := p.readTables().pkeys; len(keys) > 0 {
		return keys[0]
	}
	return 0
}

func (f *Network) notePKeys(p *port) {
	if p.ipoib != nil && p.ipoib.pkey != p.firstPKey() {
		f.leaveGroups(p)
		f.rejoin(p)
	}
}

func (f *Network) stopJoining(i *ipoib) {
	if i.tid != 0 {
		i.tid = 0
		f.joining--
	}
	if i.timer != nil {
		i.timer.Stop()
		i.timer = nil
	}
}

// rejoin is an event of the port: the interface forgets its groups, and joins them again if it can.
func (f *Network) rejoin(p *port) {
	if i := p.ipoib; i != nil {
		f.stopJoining(i)
		*i = ipoib{pkey: p.firstPKey()}
		f.joinNext(p)
	}
}

func (f *Network) joinNext(p *port) {
	i := p.ipoib
	groups := groupsOf(i.pkey, f.wiring.Port(p.end()).GUID)
	if len(i.joined) == len(groups) || p.info.State != mad.Active || i.pkey&^mad.FullMember == 0 || f.closed {
		return
	}
	record, named := mad.MemberRecord{PKey: i.pkey | mad.FullMember}, mad.MemberByPKey
	if len(i.joined) > 0 {
		// The others take after the broadcast group, and are made if need be.
		record = i.joined[0]
		record.MLID = 0
		named |= mad.MemberByQKey | mad.MemberByTClass | mad.MemberBySL | mad.MemberByFlowLabel | mad.MemberByHopLimit |
			mad.MemberByMTU | mad.MemberByMTU>>1 | mad.MemberByRate | mad.MemberByRate>>1
	}
	record.MGID = groups[len(i.joined)]
	i.tid = f.askManager(p, mad.Set, record, named)
	f.joining++
	f.after(p, joinTimeout, func() { f.joinFailed(p, 0) })
}

// after runs do under the lock, unless the interface has moved on by then.
func (f *Network) after(p *port, delay time.Duration, do func()) {
	i := p.ipoib
	var timer *time.Timer
	timer = time.AfterFunc(delay, func() {
		_ = f.operate(func() error {
			if i.timer == timer {
				do()
			}
			return nil
		})
	})
	i.timer = timer
}

func (f *Network) joinFailed(p *port, refusal mad.Status) {
	i := p.ipoib
	f.stopJoining(i)
	i.refusal, i.backoff = refusal, min(max(2*i.backoff, time.Second), maxJoinBackoff)
	f.after(p, i.backoff, func() { f.joinNext(p) })
}

func (f *Network) leaveGroups(p *port) {
	for _, record := range p.ipoib.joined {
		f.askManager(p, mad.Delete, record, 0)
	}
}

// askManager sends a join or a leave, and returns its transaction id.
func (f *Network) askManager(p *port, method mad.Method, record mad.MemberRecord, named mad.Components) uint32 {
	f.lastJoin = max(f.lastJoin+1, 1)
	record.PortGID, record.JoinState = mad.NewGID(p.info.Prefix, f.wiring.Port(p.end()).GUID), mad.JoinFull
	packet := newPacket()
	packet.SARequest(p.info.SMLID, method, &record, named|mad.MemberByMGID|mad.MemberByPortGID|mad.MemberByJoinState)
	packet.SLID = p.info.LID
	packet.SetTID(ipoibID<<endpointShift | uint64(f.lastJoin))
	if at := f.forward(p, packet); at != nil && at.endPort().manager != nil && !at.node.mute && !f.loses(p, at) {
		f.post(at.endPort().manager, packet, 0)
	}
	return f.lastJoin
}

func (f *Network) answerJoin(from *port, packet *mad.Packet) {
	p := f.forward(from, packet)
	if p == nil || p.ipoib == nil || p.ipoib.tid != uint32(packet.TID()) || f.loses(from, p) {
		return
	}
	if packet.Status() != 0 {
		f.joinFailed(p, packet.Status())
		return
	}
	var record mad.MemberRecord
	packet.Load(&record)
	i := p.ipoib
	f.stopJoining(i)
	i.joined, i.backoff, i.refusal = append(i.joined, record), 0, 0
	f.joinNext(p)
}

// Joining counts the interfaces that wait for the answer to a join, and all that are on.
func (f *Network) Joining() (joining, all int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.joining, f.interfaces
}

// Interface is the state of a port's IPoIB.
type Interface struct {
	topology.End
	PKey uint16
	// Joined counts the groups that the host believes it is in, of Wanted. With the first it has a carrier.
	Joined, Wanted int
	// Delivered tells that the switch at its cable sends it the broadcast group.
	Delivered bool
	// Refusal is the status of the last join, if that was refused.
	Refusal mad.Status
}

// Interfaces lists those that are on.
func (f *Network) Interfaces() (list []Interface) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.nodes {
		for number := range n.ports {
			if p := &n.ports[number]; p.ipoib != nil {
				joined := p.ipoib.joined
				list = append(list, Interface{p.end(), p.ipoib.pkey, len(joined), len(groupsOf(0, 0)), len(joined) > 0 && p.peer.floods(joined[0].MLID), p.ipoib.refusal})
			}
		}
	}
	return list
}

// floods reports whether a multicast LID leaves by a port. An adapter has no table to keep it back.
func (p *port) floods(mlid uint16) bool {
	entry := int(mlid - mad.FirstMulticastLID)
	masks := p.node.multicast[mad.MulticastModifier(entry/mad.MulticastBlockSize, int(p.number/16))]
	return p.node.kind != mad.Switch || masks[entry%mad.MulticastBlockSize]&(1<<(p.number%16)) != 0
}
