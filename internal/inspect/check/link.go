package check

import (
	"maps"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/shape"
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

// Cabling infers a fabric's shape, with its findings as Run would give them. A link whose rate was chosen is not slow.
func Cabling(s Sources) *shape.Shape {
	s.dropModelledRates()
	e, inferred := &evidence{Fabric: s.Fabric, isTwin: s.Twin != nil}, inferShape(s)
	if e.isTwin {
		e.known = *s.Twin
	}
	inferred.Findings = withDisabled(e, withRates(e, inferred.Findings))
	maps.DeleteFunc(inferred.Slow, func(_ topology.End, l shape.SlowLink) bool {
		return inferred.Findings[l.Finding].Code.Severity == event.Info
	})
	return inferred
}
