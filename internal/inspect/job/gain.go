package job

import (
	"fmt"
	"math"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
)

func percent(part, whole float64) string { return fmt.Sprintf("%.0f%%", 100*part/whole) }

// suggestDrop gives no advice that leaves less than half of the job.
func (q *inquiry) suggestDrop(names []string) {
	without, left := map[string]bool{}, 0
	for _, name := range names {
		without[name] = true
	}
	for _, h := range q.hosts {
		if !without[h.name] {
			left++
		}
	}
	if len(names) == 0 || left < 2 || 2*left < len(q.hosts) {
		return
	}
	v := &q.Verdict
	v.drop, v.Drop = names, naming.Hostlist(names)
	if v.DropGain = fmt.Sprintf("%d hosts are left", left); len(q.Patterns) == 0 || left == len(q.hosts) {
		return
	}
	if changes := q.changes(q.rates(scenario{without: without})); changes != "" {
		v.DropGain += ", and " + changes
	}
}

// gainOfMending keeps the routes as they are, and mends all slow links and missing adapters: one alone may gain nothing.
func (q *inquiry) gainOfMending() string {
	if len(q.Patterns) == 0 {
		return ""
	}
	mended := 0
	for _, f := range q.faults {
		if f.Code.Name == health.LinkSlow.Name || f.Code.Name == health.AdapterMissing.Name {
			mended++
		}
	}
	switch changes := q.changes(q.rates(scenario{mended: true})); {
	case changes == "" && q.ownRoutes():
		return "none in what the cabling allows at best; the flows that the real routes put on it gain"
	case changes == "":
		return "none for all-to-all or ring, which it does not hold back; a single flow may gain"
	case mended > 1:
		return fmt.Sprintf("with all %d faults of links and adapters mended, %s", mended, changes)
	default:
		return changes
	}
}

// changes words what other rates, parallel to the patterns, would gain.
func (q *inquiry) changes(rates []float64) string {
	var names, parts []string
	for kind, p := range q.Patterns {
		if then := rates[kind]; math.Abs(then-p.Gbps) >= 0.02*p.Gbps {
			names, parts = append(names, p.Name), append(parts, fmt.Sprintf("from %g to %g", p.Gbps, then))
		}
	}
	switch {
	case parts == nil:
		return ""
	case len(parts) == 1:
		return fmt.Sprintf("%s goes %s Gb/s a host", names[0], parts[0])
	case parts[0] == parts[1]:
		return fmt.Sprintf("%s go %s Gb/s a host", strings.Join(names, " and "), parts[0])
	default:
		return fmt.Sprintf("%s goes %s Gb/s a host, %s %s", names[0], parts[0], names[1], parts[1])
	}
}
