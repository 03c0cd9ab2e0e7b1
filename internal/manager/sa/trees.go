package sa

import (
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// tree is a multicast LID, and the ports of all the groups that have it.
type tree struct {
	groups int
	ports  map[mad.GUID]usage
}

// usage counts the memberships of one port and its aliases, and those of them that receive.
type usage struct{ members, receivers int32 }

func (u *usage) add(state mad.JoinState, n int32) {
	if state != 0 {
		u.members += n
	}
	if state&receiving != 0 {
		u.receivers += n
	}
}

// change replaces one membership of a port, and reports whether that concerns the switches.
func (t *tree) change(port mad.GUID, before, after mad.JoinState) bool {
	was := t.ports[port]
	now := was
	now.add(before, -1)
	now.add(after, 1)
	if now.members == 0 {
		delete(t.ports, port)
	} else {
		t.ports[port] = now
	}
	return (was.members == 0) != (now.members == 0) || (was.receivers == 0) != (now.receivers == 0)
}

// solicitedNodes names the IPv6 solicited-node groups of one scope and partition. Each
// address has such a group, and no switch has an MLID for each, so they share one.
type solicitedNodes struct {
	prefix [13]byte
	pkey   uint16
}

// solicitedNodesOf recognizes ff1S:601b:PKEY::1:ffXX:XXXX (RFC 4391).
func solicitedNodesOf(mgid mad.GID, pkey uint16) (solicitedNodes, bool) {
	prefix := [13]byte(mgid[:])
	return solicitedNodes{prefix, pkey}, prefix == [13]byte{0xff, 0x10 | mgid[1]&0xf, 0x60, 0x1b, mgid[4], mgid[5], 11: 0x01, 0xff}
}

// mlidFor returns the MLID that a new group shares, or had before, or the lowest free one, or 0 if there is no room.
func (s *Server) mlidFor(mgid mad.GID, pkey uint16) uint16 {
	if len(s.groups.byMGID) >= maxGroups {
		return 0
	}
	if key, shares := solicitedNodesOf(mgid, pkey); shares && s.groups.shared[key] != 0 {
		return s.groups.shared[key]
	}
	if had := int(s.view.MLIDs[mgid]) - mad.FirstMulticastLID; had >= 0 && had < s.view.mlidRoom && (had >= len(s.groups.trees) || s.groups.trees[had] == nil) {
		return s.view.MLIDs[mgid]
	}
	index := slices.Index(s.groups.trees, nil)
	if index < 0 {
		index = len(s.groups.trees)
	}
	if index >= s.view.mlidRoom {
		return 0
	}
	return uint16(mad.FirstMulticastLID + index)
}

func (gs *groups) treeOf(g *group) *tree { return gs.trees[g.MLID-mad.FirstMulticastLID] }

func (gs *groups) takeMLID(g *group) {
	index := int(g.MLID - mad.FirstMulticastLID)
	for index >= len(gs.trees) {
		gs.trees = append(gs.trees, nil)
	}
	if gs.trees[index] == nil {
		gs.trees[index] = &tree{ports: map[mad.GUID]usage{}}
		if key, shares := solicitedNodesOf(g.MGID, g.PKey); shares {
			gs.shared[key] = g.MLID
		}
	}
	gs.trees[index].groups++
}

// releaseMLID frees the MLID with the last group that has it.
func (gs *groups) releaseMLID(g *group) {
	t := gs.treeOf(g)
	t.groups--
	if t.groups > 0 {
		return
	}
	maps.DeleteFunc(gs.shared, func(_ solicitedNodes, mlid uint16) bool { return mlid == g.MLID })
	gs.trees[g.MLID-mad.FirstMulticastLID] = nil
	for n := len(gs.trees); n > 0 && gs.trees[n-1] == nil; n-- {
		gs.trees = gs.trees[:n-1]
	}
}

// PartitionMLIDs returns the MLID of each group that belongs to a partition.
func (s *Server) PartitionMLIDs() map[mad.GID]uint16 {
	s.mu.Lock()
	defer s.mu.Unlock()
	mlids := map[mad.GID]uint16{}
	for _, partition := range s.view.Partitions {
		for _, record := range partition.Groups {
			if g := s.groups.byMGID[record.MGID]; g != nil {
				mlids[g.MGID] = g.MLID
			}
		}
	}
	return mlids
}

// GroupsVersion changes whenever the result of Groups does.
func (s *Server) GroupsVersion() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.groups.version
}

// Groups returns each MLID in use with those of its ports that a graph has, which may be newer than the server's.
func (s *Server) Groups(g *topology.Graph) (list []routing.Group) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for index, t := range s.groups.trees {
		if t == nil || len(t.ports) == 0 {
			continue
		}
		members := make([]routing.Member, 0, len(t.ports))
		for guid, use := range t.ports {
			was := s.view.byGUID[guid]
			node, found := g.Find(s.view.graph.Nodes[was.Node].GUID)
			if found && int(was.Port) < len(g.Nodes[node].Ports) {
				members = append(members, routing.Member{Port: topology.End{Node: node, Port: was.Port}, SendOnly: use.receivers == 0})
			}
		}
		list = append(list, routing.Group{MLID: uint16(mad.FirstMulticastLID + index), Members: members})
	}
	return list
}
