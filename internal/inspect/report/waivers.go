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
