package explain

import (
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// These tell what a twin's source recorded from what the emulator models.

// hasRealCounters reports whether zeros in a port's counters are the real port's.
func (q *inquiry) hasRealCounters(e topology.End) bool {
	if q.Twin == nil {
		return true
	}
	_, recorded := q.Twin.Counters[survey.At(q.Graph, e)]
	return recorded
}

// isSlowInSource reports a slow link that is so in the real fabric, where no command of the emulator mends it.
func (q *inquiry) isSlowInSource(e topology.End) bool {
	if q.Twin == nil || q.Twin.Graph == nil {
		return false
	}
	there, present := survey.At(q.Graph, e).In(q.Twin.Graph)
	return present && q.Twin.Graph.Port(there).Linked() && q.Twin.Graph.Port(there).DataMbps() <= q.Graph.Port(e).DataMbps()
}

// isAbilityModelled reports such a link of which the source does not say what its ends can do.
func (q *inquiry) isAbilityModelled(e topology.End) bool {
	return q.isSlowInSource(e) && q.Twin.Links[survey.At(q.Graph, e)].WidthSupported == 0
}

// checkRecorded finds the faults of a real link that its twin lacks, since our manager has brought that up.
func (q *inquiry) checkRecorded(a, b topology.End) {
	if q.Twin == nil {
		return
	}
	if b.Node < a.Node {
		a, b = b, a // both directions find the same
	}
	near, far := q.Twin.Links[survey.At(q.Graph, a)], q.Twin.Links[survey.At(q.Graph, b)]
	// The real routes would go round such a link between switches.
	ofHost := !q.Graph.Nodes[a.Node].IsSwitch() || !q.Graph.Nodes[b.Node].IsSwitch()
	for _, state := range []mad.PortState{near.State, far.State} {
		if (state == mad.Init || state == mad.Armed) && (ofHost || q.Twin.LoadedRoutes) {
			q.find(portState, health.LinkInactive, a, "make the fabric's subnet manager sweep fully, and read its log if this stays",
				"the source has the link from %s in state %v: no subnet manager has activated it", q.Link(a), state)
			return
		}
	}
	if near.MTU != far.MTU && near.MTU != 0 && far.MTU != 0 {
		q.find(mtu, health.MTUMismatch, a, q.remedies.resetLink(a), "the ends of the link from %s disagree on its MTU: %d and %d", q.Link(a), near.MTU.Bytes(), far.MTU.Bytes())
	}
}
