package sa

import (
	"encoding/binary"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
)

// maxDeparted bounds what is remembered of ports that never come back.
const maxDeparted = 1 << 16

// noteDepartures remembers the members of the partitions' own groups that a new view does not keep. It comes before they are dropped.
func (s *Server) noteDepartures() {
	for _, g := range s.groups.byMGID {
		if !g.permanent {
			continue
		}
		for port, m := range g.members {
			// An alias is not expected back: its function may have moved or ended.
			if port == m.port && !s.view.keepsMember(port, g) && len(s.departed) < maxDeparted {
				s.departed[port] = true
			}
		}
	}
}

// keepsMember reports whether a port is still there with a link that can carry a group. One that trained slower has lost its groups.
func (v *view) keepsMember(port mad.GUID, g *group) bool {
	end, present := v.byGUID[port]
	return present && v.capacityOf(end).mbps >= g.Rate.Value.Mbps()
}

// Unjoined returns the ports that were dropped from their partitions' groups when they left, are back, and have joined none since.
func (s *Server) Unjoined() (ports []mad.GUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.departed) == 0 {
		return nil
	}
	permanent := slices.DeleteFunc(slices.Collect(maps.Values(s.groups.byMGID)), func(g *group) bool { return !g.permanent })
	for port := range s.departed {
		if _, present := s.view.byGUID[port]; !present {
			continue
		}
		joined := slices.ContainsFunc(permanent, func(g *group) bool { return g.members[port].state != 0 })
		if joined || !slices.ContainsFunc(permanent, func(g *group) bool { return s.view.partitionOf(port, g.PKey) != nil }) {
			delete(s.departed, port)
		} else {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return ports
}

// Excuse stops expecting those of Unjoined back, as for hosts that no longer run IPoIB.
func (s *Server) Excuse() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.departed, func(port mad.GUID, _ bool) bool {
		_, present := s.view.byGUID[port]
		return present
	})
}

// evictIfChanged empties a partition's group whose parameters change, since a host learns those only when it joins.
// The other IP groups of a partition take after its broadcast group, and go with it.
func (s *Server) evictIfChanged(now mad.MemberRecord) (evicted []mad.GUID) {
	changed := s.groups.byMGID[now.MGID]
	if changed == nil || changed.QKey == now.QKey && changed.MTU == now.MTU && changed.Rate == now.Rate &&
		changed.SL == now.SL && changed.TClass == now.TClass && changed.FlowLabel == now.FlowLabel {
		return nil
	}
	for _, g := range s.groups.byMGID {
		if g != changed && (g.PKey != now.PKey || !isIPGroup(g.MGID) || !isIPGroup(now.MGID)) {
			continue
		}
		for port, m := range g.members {
			if g == changed && port == m.port {
				s.departed[port] = true
			}
			evicted = append(evicted, m.port)
			s.setMembership(g, port, membership{})
		}
	}
	return evicted
}

func isIPGroup(mgid mad.GID) bool {
	const ipv4, ipv6 = 0x401b, 0x601b
	signature := binary.BigEndian.Uint16(mgid[2:])
	return signature == ipv4 || signature == ipv6
}
