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
	return lids.Assign(subnet, lmc, own, m.memory.recall())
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

// LIDs returns the first LID of each port that the manager remembers, absent ones too. The caller must not change the map.
func (m *Manager) LIDs() map[mad.GUID]uint16 { return m.memory.recall() }
