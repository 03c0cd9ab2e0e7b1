package sm

import (
	"context"
	"maps"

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
	return lids.Assign(subnet, lmc, own, m.knownLIDs(c))
}

// knownLIDs passes over a remembered LID that is now reserved for another port.
func (m *Manager) knownLIDs(c config.Config) lids.Known {
	known := lids.Known{Forced: map[mad.GUID]uint16{}, Reserved: map[mad.GUID]uint16{}, Remembered: m.memory.recall()}
	holders := map[uint16]mad.GUID{}
	for port, r := range settings.ReservedLIDs.All(c) {
		known.Reserved[port], holders[r.LID] = r.LID, port
		if r.Force {
			known.Forced[port] = r.LID
		}
	}
	if len(holders) > 0 {
		known.Remembered = maps.Clone(known.Remembered)
		maps.DeleteFunc(known.Remembered, func(port mad.GUID, lid uint16) bool { return holders[lid] != 0 && holders[lid] != port })
	}
	return known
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

// LIDs returns the first LID that each port, present or not, has reserved under a configuration, or else has had.
func (m *Manager) LIDs(c config.Config) map[mad.GUID]uint16 {
	known, all := m.knownLIDs(c), map[mad.GUID]uint16{}
	maps.Copy(all, known.Remembered)
	maps.Copy(all, known.Reserved)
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
