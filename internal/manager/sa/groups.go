package sa

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
)

// groups are the multicast groups of the subnet.
type groups struct {
	byMGID map[mad.GID]*group
	// trees starts at the first multicast LID and ends at the last in use. It has nil for a free one.
	trees []*tree
	// shared has the multicast LIDs of the solicited-node groups.
	shared      map[solicitedNodes]uint16
	memberships int
	// version counts the changes of the trees.
	version uint64
	// refused has the ports of which Refused has been told.
	refused map[mad.GUID]bool
}

type group struct {
	mad.MemberRecord
	// permanent marks a group of a partition, which needs no member.
	permanent bool
	// members are ports and aliases.
	members map[mad.GUID]membership
}

type membership struct {
	state mad.JoinState
	proxy bool
	// port is the member itself, or the port whose alias it is.
	port mad.GUID
}

const (
	founding  = mad.JoinFull | mad.JoinSendOnlyFull
	receiving = mad.JoinFull | mad.JoinNonMember
)

func newGroups() groups {
	return groups{byMGID: map[mad.GID]*group{}, shared: map[solicitedNodes]uint16{}, refused: map[mad.GUID]bool{}}
}

// addGroup takes a record with the MLID that mlidFor gave.
func (s *Server) addGroup(record mad.MemberRecord) *group {
	g := &group{MemberRecord: record, members: map[mad.GUID]membership{}}
	s.groups.byMGID[g.MGID] = g
	s.groups.takeMLID(g)
	s.reportGroup(mad.TrapGroupCreated, g)
	return g
}

// setMembership removes the member if the state is empty.
func (s *Server) setMembership(g *group, port mad.GUID, m membership) {
	before, known := g.members[port]
	if m.port = before.port; !known {
		m.port = s.view.portOf(port)
	}
	s.groups.memberships -= len(g.members)
	if g.members[port] = m; m.state == 0 {
		delete(g.members, port)
	}
	s.groups.memberships += len(g.members)
	if s.groups.treeOf(g).change(m.port, before.state, m.state) {
		s.groups.version++
		s.Regrouped()
	}
}

// sorted orders the groups by MLID, and then by MGID.
func (gs *groups) sorted() []*group {
	return slices.SortedFunc(maps.Values(gs.byMGID), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.MLID, b.MLID), bytes.Compare(a.MGID[:], b.MGID[:]))
	})
}

// dropIfAbandoned deletes a group that has lost its last full member.
func (s *Server) dropIfAbandoned(g *group) {
	if g.permanent {
		return
	}
	for _, m := range g.members {
		if m.state&founding != 0 {
			return
		}
	}
	for port := range g.members {
		s.setMembership(g, port, membership{})
	}
	delete(s.groups.byMGID, g.MGID)
	s.groups.releaseMLID(g)
	s.reportGroup(mad.TrapGroupDeleted, g)
}

// reviseGroups brings the groups in line with a new view: its ports, and its partitions' own groups.
// It returns the ports that it has put out of groups whose parameters changed.
func (s *Server) reviseGroups() (evicted []mad.GUID) {
	v := s.view
	gone := func(port mad.GUID) bool {
		_, present := v.byGUID[port]
		return !present
	}
	maps.DeleteFunc(s.groups.refused, func(port mad.GUID, _ bool) bool { return gone(port) })
	for _, g := range s.groups.byMGID {
		g.permanent = false
		for port, m := range g.members {
			if !v.keepsMember(m.port, g) || v.partitionOf(m.port, g.PKey) == nil {
				s.setMembership(g, port, membership{})
			}
		}
	}
	for _, record := range v.partitionGroups() {
		evicted = append(evicted, s.evictIfChanged(record)...)
		s.keepPermanent(record)
	}
	for _, g := range s.groups.byMGID {
		s.dropIfAbandoned(g)
	}
	return evicted
}

// partitionGroups lists them in the order in which they get MLIDs: those that had one, the default partition's, the rest.
func (v *view) partitionGroups() []mad.MemberRecord {
	const defaultPKey = 0xffff
	var known, ofDefault, others []mad.MemberRecord
	for _, partition := range v.Partitions {
		for _, record := range partition.Groups {
			switch {
			case v.MLIDs[record.MGID] != 0:
				known = append(known, record)
			case record.PKey|mad.FullMember == defaultPKey:
				ofDefault = append(ofDefault, record)
			default:
				others = append(others, record)
			}
		}
	}
	return slices.Concat(known, ofDefault, others)
}

func (s *Server) keepPermanent(record mad.MemberRecord) {
	record.Life = mad.Exact(s.view.packetLife())
	if g := s.groups.byMGID[record.MGID]; g != nil {
		record.MLID = g.MLID
		g.MemberRecord, g.permanent = record, true
	} else if record.MLID = s.mlidFor(record.MGID, record.PKey); record.MLID != 0 {
		s.addGroup(record).permanent = true
	}
}

func (g *group) recordOf(port mad.GID) *mad.MemberRecord {
	record, m := g.MemberRecord, g.members[port.GUID()]
	record.PortGID, record.JoinState, record.Proxy = port, m.state, m.proxy
	return &record
}

// listMembers gives a trusted requester a record for each member. Any other
// gets one for each group, which names no port unless it asks about its own.
func (s *Server) listMembers(_ context.Context, q *query) mad.Status {
	var asked mad.MemberRecord
	q.Load(&asked)
	wanted, byPort, byPKey := groupDemands(q.request, &asked), q.settle(mad.MemberByPortGID), q.settle(mad.MemberByPKey)
	if _, status := q.actsFor(asked.PortGID); byPort && status != 0 {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	candidates := []*group{s.groups.byMGID[asked.MGID]}
	if !q.named.Has(mad.MemberByMGID) {
		candidates = s.groups.sorted()
	}
	for _, g := range candidates {
		switch {
		case g == nil || !q.seesPartition(g.PKey) || !wanted.metBy(&g.MemberRecord) || byPKey && asked.PKey|mad.FullMember != g.PKey:
		case byPort:
			if record := g.recordOf(mad.NewGID(q.own().Prefix, asked.PortGID.GUID())); record.JoinState != 0 {
				q.offer(record)
			}
		case !q.trusted || len(g.members) == 0:
			q.offer(&g.MemberRecord)
		default:
			for _, member := range slices.Sorted(maps.Keys(g.members)) {
				q.offer(g.recordOf(mad.NewGID(q.own().Prefix, member)))
			}
		}
	}
	return 0
}
