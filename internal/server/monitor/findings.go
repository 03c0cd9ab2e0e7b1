package monitor

var (
	checkTime     = describe("last_check_timestamp_seconds", "When the daemon last checked the fabric.")
	checkPassed   = describe("check_passed", "1 if that check found no warning or worse without a waiver, in what it could check.")
	findingCount  = describe("findings", "What that check found, and no waiver covers.", "code", "severity")
	waivedCount   = describe("findings_waived", "What it found that has a waiver.", "code")
	checksSkipped = describe("check_skipped", "1 for what it could not check, or only in part.", "check")
)

// collectFindings gives no zeros, which would also stand for what could not be checked.
func (c collector) collectFindings(s sink) {
	r := c.Health.Latest()
	if r == nil {
		return
	}
	s.gauge(checkTime, float64(r.Time.Unix()))
	passed := 0.0
	if r.OK {
		passed = 1
	}
	s.gauge(checkPassed, passed)
	counts, waived, skipped := map[[2]string]float64{}, map[string]float64{}, map[string]bool{}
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
