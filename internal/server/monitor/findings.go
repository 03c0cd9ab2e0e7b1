package monitor

import "isrsh/internal/inspect/report"

var (
	checkTime     = gauge("last_check_timestamp_seconds", "When the daemon last checked the fabric.")
	checkPassed   = gauge("check_passed", "1 if that check found no warning or worse without a waiver, in what it could check.")
	findingCount  = gauge("findings", "What that check found, and no waiver covers.")
	waivedCount   = gauge("findings_waived", "What it found that has a waiver.")
	checksSkipped = gauge("check_skipped", "1 for what it could not check, or only in part.")
)

// addFindings gives no zeros, which would also stand for what could not be checked.
func (p page) addFindings(r *report.Report) {
	if r == nil {
		return
	}
	p.add(checkTime, float64(r.Time.Unix()), nil)
	p.add(checkPassed, one(r.OK), nil)
	counts, waived, skipped := map[[2]string]float64{}, map[string]float64{}, map[string]bool{}
	for _, f := range r.Findings {
		counts[[2]string{f.Code.Name, string(f.Code.Severity)}]++
	}
	for _, f := range r.Waived {
		waived[f.Code.Name]++
	}
	for key, count := range counts {
		p.add(findingCount, count, labelled("code", key[0], "severity", key[1]))
	}
	for code, count := range waived {
		p.add(waivedCount, count, labelled("code", code))
	}
	for _, each := range r.Skipped {
		if !skipped[each.Check] {
			skipped[each.Check] = true
			p.add(checksSkipped, 1, labelled("check", each.Check))
		}
	}
}
