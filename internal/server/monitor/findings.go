package monitor

import "isrsh/internal/event/health"

var (
	checkTime     = describe("last_check_timestamp_seconds", "When the daemon last checked the fabric.")
	findingCount  = describe("findings", "What that check found, and no waiver covers.", "code", "severity")
	waivedCount   = describe("findings_waived", "What it found that has a waiver.", "code")
	checksSkipped = describe("check_skipped", "1 for what it could not check, or only in part.", "check")
)

// collectFindings has nothing to say before the first check, since zeros would pass for a sound fabric.
func (c collector) collectFindings(s sink) {
	r := c.Health.Latest()
	if r == nil {
		return
	}
	s.gauge(checkTime, float64(r.Time.Unix()))
	counts, waived, skipped := map[[2]string]float64{}, map[string]float64{}, map[string]bool{}
	for _, code := range health.Checked() {
		counts[[2]string{code.Name, string(code.Severity)}] = 0
	}
	for _, f := range r.Findings {
		counts[[2]string{f.Code.Name, string(f.Code.Severity)}]++
	}
	for _, f := range r.Waived {
		waived[f.Code.Name]++
	}
	for labels, count := range counts {
		s.gauge(findingCount, count, labels[:]...)
	}
	for code, count := range waived {
		s.gauge(waivedCount, count, code)
	}
	for _, each := range r.Skipped {
		if !skipped[each.Check] {
			skipped[each.Check] = true
			s.gauge(checksSkipped, 1, each.Check)
		}
	}
}
