package sm

import (
	"context"
	"errors"
)

// maxReporters bounds the look for losses: after more traps than this it would take about as long as a scan.
const maxReporters = 128

// routeRoundLosses writes new tables as soon as it is sure that links or switches have only gone, since packets are being
// lost meanwhile. It concludes nothing: the rest of the sweep reads the switches concerned in full, and goes on from these routes.
func (s *sweep) routeRoundLosses(ctx context.Context) error {
	if len(s.reporters) == 0 || len(s.reporters) > maxReporters || s.depth > Light || !s.followsOrders() {
		return nil
	}
	left, changed, err := s.term.subnet.FindLosses(ctx, s.client, s.reporters)
	if left == nil {
		return err
	}
	early := s.newSweep(s.depth, left)
	early.began = s.began
	switch err := early.runPhases(ctx, early.meetRivals, early.readTables, early.route, early.writeTables,
		early.writeAdaptive, early.readMulticast, early.writeMulticast, early.configureSwitches); {
	case errors.Is(err, errOutranked):
		return nil // the sweep meets that master too
	case err != nil:
		return err
	}
	early.barUnwritable()
	for guid := range early.failed {
		s.term.suspect(guid)
	}
	for _, guid := range changed {
		s.term.suspect(guid)
	}
	s.term.routes = early.routes
	s.previous, s.detour = left, early.rerouted
	return nil
}
