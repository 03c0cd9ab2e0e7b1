package report

import (
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// waiverOf returns the reason for which a finding is accepted, or "".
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
	for _, node := range f.Nodes {
		// One node decides: a waived one, or in a collective finding one that is not.
		if reason = of(node); (reason == "") == f.Collective {
			break
		}
	}
	return reason
}
