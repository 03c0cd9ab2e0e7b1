package sa

import (
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// The components that a join or a leave needs, and those that a new group needs besides (15.2.5.17).
const (
	joinComponents   = mad.MemberByPortGID | mad.MemberByJoinState
	createComponents = mad.MemberByQKey | mad.MemberByPKey | mad.MemberBySL | mad.MemberByFlowLabel | mad.MemberByTClass
)

func memberGIDs(r *request) (gids [2]mad.GID) {
	if r.named.Has(mad.MemberByPortGID) {
		var asked mad.MemberRecord
		r.Load(&asked)
		gids[0] = asked.PortGID
	}
	return gids
}

// member reads a join or a leave.
func (r *request) member() (asked mad.MemberRecord, port topology.End, status mad.Status) {
	if r.Load(&asked); !r.named.Has(mad.MemberByMGID) {
		asked.MGID = mad.GID{}
	}
	switch {
	case !r.named.Has(joinComponents):
		return asked, port, mad.StatusTooFewComponents
	case asked.JoinState == 0:
		return asked, port, mad.StatusInvalidRequest
	case asked.MGID != mad.GID{} && !asked.MGID.IsMulticast():
		return asked, port, mad.StatusInvalidGID
	}
	port, status = r.actsFor(asked.PortGID)
	return asked, port, status
}

func (s *Server) join(r *request) (mad.Record, mad.Status) {
	asked, port, status := r.member()
	if status != 0 {
		return nil, status
	}
	g, guid, wanted := s.groups.byMGID[asked.MGID], asked.PortGID.GUID(), groupDemands(r, &asked)
	switch {
	case s.groups.memberships >= maxMemberships && (g == nil || g.members[guid].state == 0):
		status = mad.StatusNoResources
	case g == nil:
		g, status = s.create(r, &asked, port, wanted)
	case r.partitionOf(r.guid(port), g.PKey) == nil || !wanted.metBy(&g.MemberRecord) || !r.agrees(&asked, g) || !s.carries(r, port, g):
		status = mad.StatusInvalidRequest
	}
	if status != 0 {
		return nil, status
	}
	s.setMembership(g, guid, membership{state: g.members[guid].state | asked.JoinState, proxy: port != r.from})
	return g.recordOf(asked.PortGID), 0
}

// agrees compares what a join names with the group as it is.
func (r *request) agrees(asked *mad.MemberRecord, g *group) bool {
	differs := func(component mad.Components, different bool) bool { return different && r.named.Has(component) }
	return !differs(mad.MemberByQKey, asked.QKey != g.QKey) && !differs(mad.MemberByPKey, asked.PKey|mad.FullMember != g.PKey) &&
		!differs(mad.MemberByMLID, asked.MLID != 0 && asked.MLID != g.MLID) && !differs(mad.MemberBySL, asked.SL != g.SL) &&
		!differs(mad.MemberByTClass, asked.TClass != g.TClass) && !differs(mad.MemberByFlowLabel, asked.FlowLabel != g.FlowLabel) &&
		!differs(mad.MemberByHopLimit, asked.HopLimit != g.HopLimit)
}

// carries reports whether a port's link is good enough for a group. If not it
// tells why, since the host learns no more than that its request is invalid.
func (s *Server) carries(r *request, port topology.End, g *group) bool {
	var reason string
	switch link, rate, mtu := r.capacityOf(port), g.Rate.Value.Mbps(), g.MTU.Value; {
	case link.mbps < rate:
		reason = fmt.Sprintf("its link runs at %g Gb/s, and group %v at %g Gb/s", float64(link.mbps)/1000, g.MGID, float64(rate)/1000)
	case link.mtu < mtu:
		reason = fmt.Sprintf("its link has an MTU of %d, and group %v of %d", link.mtu.Bytes(), g.MGID, mtu.Bytes())
	default:
		return true
	}
	if guid := r.guid(port); !s.groups.refused[guid] {
		s.groups.refused[guid] = true
		s.Refused(guid, reason)
	}
	return false
}

func (s *Server) create(r *request, asked *mad.MemberRecord, port topology.End, wanted demands) (*group, mad.Status) {
	partition, mlid := r.partitionOf(r.guid(port), asked.PKey), s.mlidFor(asked.MGID, asked.PKey|mad.FullMember)
	switch {
	case asked.JoinState&founding == 0:
		return nil, mad.StatusInvalidRequest
	case !r.named.Has(createComponents):
		return nil, mad.StatusTooFewComponents
	case partition == nil:
		return nil, mad.StatusInvalidRequest
	case mlid == 0:
		return nil, mad.StatusNoResources
	}
	// The partition's terms come first: the founder's own link may be better than those of later members.
	link := r.capacityOf(port)
	t, met := wanted.within(link.within(capacity{partition.MTU, partition.Rate.Mbps()}), r.packetLife())
	if !met {
		if t, met = wanted.within(link, r.packetLife()); !met {
			return nil, mad.StatusInvalidRequest
		}
	}
	record := mad.MemberRecord{
		MGID: asked.MGID, QKey: asked.QKey, MLID: mlid, MTU: t.mtu, TClass: asked.TClass, PKey: partition.PKey,
		Rate: t.rate, Life: t.life, SL: asked.SL, FlowLabel: asked.FlowLabel,
	}
	if r.named.Has(mad.MemberByHopLimit) {
		record.HopLimit = asked.HopLimit
	}
	if !record.MGID.IsMulticast() {
		record.MGID = s.newMGID(partition, mlid)
	}
	record.Scope = record.MGID[1] & 0xf
	return s.addGroup(record), 0
}

// newMGID names a group whose founder left that to the server.
func (s *Server) newMGID(partition *Partition, mlid uint16) mad.GID {
	const assignedSignature = 0xa01b
	for id := uint32(mlid); ; id += 1 << 16 {
		if gid := partition.groupGID(linkLocalScope, assignedSignature, id); s.groups.byMGID[gid] == nil {
			return gid
		}
	}
}

// leave answers with the ways in which the port still belongs.
func (s *Server) leave(r *request) (mad.Record, mad.Status) {
	asked, _, status := r.member()
	g, guid := s.groups.byMGID[asked.MGID], asked.PortGID.GUID()
	switch {
	case status != 0:
		return nil, status
	case !r.named.Has(mad.MemberByMGID):
		return nil, mad.StatusTooFewComponents
	case g == nil || g.members[guid].state&asked.JoinState == 0:
		return nil, mad.StatusInvalidRequest
	}
	m := g.members[guid]
	m.state &^= asked.JoinState
	s.setMembership(g, guid, m)
	record := g.recordOf(asked.PortGID)
	s.dropIfAbandoned(g)
	return record, 0
}
