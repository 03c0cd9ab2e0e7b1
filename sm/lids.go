package sm

import (
	"context"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/lids"
)

// address gives a subnet's ports their LIDs under a configuration, and returns those left without.
func (m *Manager) address(subnet *discover.Subnet, c config.Config) []topology.End {
	lmc := settings.LMC.Get(c)
	var own map[mad.GUID]uint8
	if m.ownLMCs != nil {
		own = m.ownLMCs(lmc)
	}
	forced := map[mad.GUID]uint16{}
	for port, r := range settings.ReservedLIDs.All(c) {
		if r.Force {
			forced[port] = r.LID
		}
	}
	return lids.Assign(subnet, lmc, own, m.LIDs(c), forced)
}

// assignLIDs writes into the graph the LIDs that its ports are to have.
func (s *sweep) assignLIDs(context.Context) error {
	left := s.address(s.subnet, s.config)
	if len(left) > 0 {
		s.complain(health.LIDsExhausted, s.atSeveral(left[0].Node), "the subnet has run out of LIDs: %d ports get none, such as %s; lower the LMC",
			len(left), s.names().Port(left[0]))
	}
	return nil
}

// LIDs returns the first LID that each port has had or has reserved under a configuration, absent ones too. The caller must not change the map.
func (m *Manager) LIDs(c config.Config) map[mad.GUID]uint16 {
	known := m.memory.recall()
	if config.Same(c, config.Config{}, settings.ReservedLIDs.Decl) {
		return known
	}
	all, isReserved := map[mad.GUID]uint16{}, map[uint16]bool{}
	for port, r := range settings.ReservedLIDs.All(c) {
		all[port], isReserved[r.LID] = r.LID, true
	}
	for port, lid := range known {
		if all[port] == 0 && !isReserved[lid] {
			all[port] = lid
		}
	}
	return all
}

// renumbers reports whether new reservations have given a port of an addressed subnet another LID than it has.
func renumbers(subnet *discover.Subnet, before, after config.Config) bool {
	if config.Same(before, after, settings.ReservedLIDs.Decl) {
		return false
	}
	for end, port := range subnet.Graph.EndPorts() {
		if has := subnet.Info(end).LID; has != 0 && has != port.LID {
			return true
		}
	}
	return false
}
