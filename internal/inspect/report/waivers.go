package report

import (
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// waiverOf returns the reason for which a finding is accepted, or "". One of several members stays until all are waived.
func waiverOf(f health.Finding, c config.Config, now time.Time) (reason string) {
	of := func(node mad.GUID) string {
		if w, _ := settings.Waivers.Get(c, settings.WaiverKey{Code: f.Code.Name, Node: node}); w.Until.IsZero() || now.Before(w.Until) {
			return w.Reason
		}
		return ""
	}
	if everywhere := of(0); everywhere != "" {
		return everywhere
	}
	for _, member := range f.Members() {
		i := slices.IndexFunc(member, func(node mad.GUID) bool { return of(node) != "" })
		if i < 0 {
			return ""
		}
		reason = of(member[i])
	}
	return reason
}

// WaiverNodes returns the nodes that a waiver of a finding must name. Of a host's cable that is the host, whose waiver covers the least.
func (r *Report) WaiverNodes(f Finding) []mad.GUID {
	isSwitch := func(guid mad.GUID) bool {
		node, present := r.view.Graph.Find(guid)
		return present && r.view.Graph.Nodes[node].IsSwitch()
	}
	nodes := []mad.GUID{}
	for _, member := range f.Members() {
		nodes = append(nodes, member[max(slices.IndexFunc(member, func(guid mad.GUID) bool { return !isSwitch(guid) }), 0)])
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
