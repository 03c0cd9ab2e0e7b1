package check

import (
	"maps"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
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
	return e.diagnose(linkCounts{[]topology.End{end, peer}, []survey.Counters{near, far}}, symptoms)
}

// SpanErrors judges what a port and its peer counted within some time, which they have as Held. Errors count if they reach
// their threshold's count, or if there are several and they came as often as it says; the last result tells that they did.
func SpanErrors(s Sources, end topology.End, near, far survey.Counters, took time.Duration) (found health.Finding, erring, often bool) {
	peer, _ := s.Fabric.Graph.Port(end).Peer()
	e := &evidence{Fabric: s.Fabric, config: s.Config}
	counts := func(l linkCounts, side int, c mad.Counter, limit uint64) bool {
		count := l.counts[side].Held[c]
		fast := count > 1 && float64(count)*e.thresholdOf(c).Window().Seconds() >= float64(limit)*took.Seconds()
		often = often || fast
		return fast || count >= max(limit, 1)
	}
	saturated := func(l linkCounts, side int, c mad.Counter, _ uint64) bool { return l.counts[side].Saturated.Has(c) }
	if !hasErrors(&near.Held) && !hasErrors(&far.Held) && (near.Saturated|far.Saturated)&signalErrors == 0 {
		return found, false, false
	}
	found, erring = e.diagnose(linkCounts{[]topology.End{end, peer}, []survey.Counters{near, far}}, []symptom{
		{signalErrors, counts, event.Warning, "counted errors", cableCure},
		{signalErrors, saturated, event.Warning, "had counted more errors than it can hold", saturationCure},
		{discards, counts, event.Warning, "discarded packets", "this was congestion, a stalled receiver or a rerouting, not the cable"},
		{keyErrors, counts, event.Warning, "refused packets for their P_Key", keyCure},
	})
	return found, erring, often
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
