package sa

import (
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// groups are the multicast groups of the subnet.
type groups struct {
	byMGID map[mad.GID]*group
	// byMLID starts at the first multicast LID and ends at the last in use. It has nil for a free one.
	byMLID      []*group
	memberships int
	// version counts the changes of members.
	version uint64
	// refused has the ports of which Refused has been told.
	refused map[mad.GUID]bool
}

type group struct {
	mad.MemberRecord
	// permanent marks a group of a partition, which needs no member.
	permanent bool
	members   map[mad.GUID]membership
}

type membership struct {
	state mad.JoinState
	proxy bool
}

const (
	founding  = mad.JoinFull | mad.JoinSendOnlyFull
	receiving = mad.JoinFull | mad.JoinNonMember
)

func newGroups() groups { return groups{byMGID: map[mad.GID]*group{}, refused: map[mad.GUID]bool{}} }

// GroupsVersion changes whenever the result of Groups does.
func (s *Server) GroupsVersion() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.groups.version
}

// Groups returns the groups with those members that a graph has, which may be newer than the server's.
func (s *Server) Groups(g *topology.Graph) (list []routing.Group) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, group := range s.groups.byMLID {
		if group == nil || len(group.members) == 0 {
			continue
		}
		members := make([]routing.Member, 0, len(group.members))
		for guid, m := range group.members {
			was := s.view.byGUID[guid]
			node, found := g.Find(s.view.graph.Nodes[was.Node].GUID)
			if found && int(was.Port) < len(g.Nodes[node].Ports) {
				members = append(members, routing.Member{Port: topology.End{Node: node, Port: was.Port}, SendOnly: m.state&receiving == 0})
			}
		}
		list = append(list, routing.Group{MLID: group.MLID, Members: members})
	}
	return list
}

// freeMLID returns the lowest, or 0 if the switches have room for no more.
func (s *Server) freeMLID() uint16 {
	index := slices.Index(s.groups.byMLID, nil)
	if index < 0 {
		index = len(s.groups.byMLID)
	}
	if index >= s.view.groupRoom {
		return 0
	}
	return uint16(mad.FirstMulticastLID + index)
}

// addGroup takes a record with the MLID that freeMLID gave.
func (s *Server) addGroup(record mad.MemberRecord) *group {
	g, index := &group{MemberRecord: record, members: map[mad.GUID]membership{}}, int(record.MLID-mad.FirstMulticastLID)
	if index == len(s.groups.byMLID) {
		s.groups.byMLID = append(s.groups.byMLID, nil)
	}
	s.groups.byMLID[index], s.groups.byMGID[g.MGID] = g, g
	s.reportGroup(mad.TrapGroupCreated, g)
	return g
}

// setMembership removes the member if the state is empty.
func (s *Server) setMembership(g *group, port mad.GUID, m membership) {
	changed := g.members[port].state != m.state
	s.groups.memberships -= len(g.members)
	if g.members[port] = m; m.state == 0 {
		delete(g.members, port)
	}
	if s.groups.memberships += len(g.members); changed {
		s.groups.version++
		s.Regrouped()
	}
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
	s.groups.byMLID[g.MLID-mad.FirstMulticastLID] = nil
	for n := len(s.groups.byMLID); n > 0 && s.groups.byMLID[n-1] == nil; n-- {
		s.groups.byMLID = s.groups.byMLID[:n-1]
	}
	s.reportGroup(mad.TrapGroupDeleted, g)
}

// reviseGroups brings the groups in line with a new view: its ports, and its partitions' own groups.
func (s *Server) reviseGroups() {
	v := s.view
	gone := func(port mad.GUID) bool {
		_, present := v.byGUID[port]
		return !present
	}
	maps.DeleteFunc(s.groups.refused, func(port mad.GUID, _ bool) bool { return gone(port) })
	for _, g := range s.groups.byMGID {
		g.permanent = false
		for port := range g.members {
			if gone(port) || v.partitionOf(port, g.PKey) == nil {
				s.setMembership(g, port, membership{})
			}
		}
	}
	for _, partition := range v.Partitions {
		for _, record := range partition.Groups {
			s.keepPermanent(record)
		}
	}
	for _, g := range slices.Clone(s.groups.byMLID) {
		if g != nil {
			s.dropIfAbandoned(g)
		}
	}
}

func (s *Server) keepPermanent(record mad.MemberRecord) {
	record.Life = mad.Exact(s.view.packetLife())
	if g := s.groups.byMGID[record.MGID]; g != nil {
		record.MLID = g.MLID
		g.MemberRecord, g.permanent = record, true
	} else if record.MLID = s.freeMLID(); record.MLID != 0 {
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
	port, status := q.actsFor(asked.PortGID)
	if byPort && status != 0 {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	candidates := s.groups.byMLID
	if q.named.Has(mad.MemberByMGID) {
		candidates = []*group{s.groups.byMGID[asked.MGID]}
	}
	for _, g := range candidates {
		switch {
		case g == nil || !q.seesPartition(g.PKey) || !wanted.metBy(&g.MemberRecord) || byPKey && asked.PKey|mad.FullMember != g.PKey:
		case byPort:
			if record := g.recordOf(q.gid(port)); record.JoinState != 0 {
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
