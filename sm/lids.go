package sm

import (
	"context"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/manager/lids"
)

// assignLIDs writes into the graph the LIDs that its ports are to have.
func (s *sweep) assignLIDs(context.Context) error {
	left := lids.Assign(s.subnet, settings.LMC.Get(s.config), s.memory.recall())
	if len(left) > 0 {
		s.complain(health.LIDsExhausted, s.atSeveral(left[0].Node), "the subnet has run out of LIDs: %d ports get none, such as %s; lower the LMC",
			len(left), s.names().Port(left[0]))
	}
	return nil
}
