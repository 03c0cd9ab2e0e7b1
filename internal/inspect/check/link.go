package check

import (
	"isrsh/internal/event/health"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// LinkErrors judges the counters of a port and of its peer as Run would.
func LinkErrors(s Sources, end topology.End, near, far survey.Counters) (health.Finding, bool) {
	peer, linked := s.Fabric.Graph.Port(end).Peer()
	if !linked || !hasErrors(&near.Held) && !hasErrors(&far.Held) {
		return health.Finding{}, false
	}
	e := &evidence{Fabric: s.Fabric, config: s.Config}
	return e.diagnose(linkCounts{[]topology.End{end, peer}, []survey.Counters{near, far}})
}

// Cabling returns the findings of a shape with the cures that Run would give them.
func Cabling(s Sources, findings []health.Finding) []health.Finding {
	e := &evidence{Fabric: s.Fabric, isTwin: s.Twin != nil}
	if e.isTwin {
		e.known = *s.Twin
	}
	return withRates(e, findings)
}
