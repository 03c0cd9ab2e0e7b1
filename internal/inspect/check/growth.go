package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Growth shows in growthDays, and is measured against the days before them, up to daysRead in all.
const (
	growthDays = 3
	daysRead   = 8
)

// readDays reads the history, and sends nothing.
func (r *reader) readDays(context.Context) error {
	e := r.e
	if r.PM == nil {
		e.lack(historyTooShort, errorGrowth)
		return nil
	}
	daily, err := r.PM.DailyErrors(daysRead)
	switch {
	case err != nil:
		e.lack(fmt.Sprintf("the history cannot be read: %v", err), errorGrowth)
	case daily.Days < growthDays:
		e.lack(historyTooShort, errorGrowth)
	case daily.Polled < growthDays:
		e.lack("the counters were polled on fewer than 3 of the last 8 days", errorGrowth)
	default:
		e.daily = daily
	}
	return nil
}

func judgeGrowth(e *evidence) (findings []health.Finding) {
	var links []topology.End
	for port := range e.daily.Ports {
		end, present := port.In(e.Graph)
		if !present || !e.Graph.Port(end).Linked() {
			continue
		}
		if peer, _ := e.Graph.Port(end).Peer(); e.goesFirst(peer, end) {
			end = peer
		}
		links = append(links, end)
	}
	slices.SortFunc(links, compareEnds)
	for _, end := range slices.Compact(links) {
		peer, _ := e.Graph.Port(end).Peer()
		near, far := e.daily.Ports[survey.At(e.Graph, end)], e.daily.Ports[survey.At(e.Graph, peer)]
		if run, when := growth(signalByDay(e.daily.Days, near, far)); run != nil {
			f := health.ErrorsGrowing.At(health.AtLink(e.Directory, end), "the link from %s counts more errors from day to day: %s %s",
				e.Link(end), joinCounts(run), when)
			findings = append(findings, cured(f, e.hostsOver(end), "reseat and clean that cable, or replace it, before it fails"))
		}
	}
	return findings
}

func joinCounts(counts []uint64) string {
	var words []string
	for _, count := range counts {
		words = append(words, strconv.FormatUint(count, 10))
	}
	return strings.Join(words, ", then ")
}

// linkDay is what both ends of a link counted on one day.
type linkDay struct {
	errors   uint64
	wentDown bool
}

func signalByDay(days int, ends ...[]history.Errors) []linkDay {
	sums := make([]linkDay, days)
	for _, end := range ends {
		for day, counts := range end {
			sums[day].wentDown = sums[day].wentDown || counts[mad.LinkDowned] > 0
			for c, count := range counts {
				if signalErrors.Has(mad.Counter(c)) {
					sums[day].errors += count
				}
			}
		}
	}
	return sums
}

// growth returns the errors of the days in which they grew, and words for the last of them; or nil. Days on which the link
// went down do not count: a restart leaves errors, and so does a change of the cable. Today may yet catch up with yesterday.
func growth(days []linkDay) (run []uint64, when string) {
	var counts []uint64
	for _, day := range days {
		if !day.wentDown {
			counts = append(counts, day.errors)
		}
	}
	switch n := len(counts); {
	case days[len(days)-1].wentDown:
		return nil, ""
	case grows(counts):
		return counts[n-growthDays:], "today"
	case !days[len(days)-2].wentDown && grows(counts[:n-1]):
		return counts[n-1-growthDays : n-1], "yesterday"
	default:
		return nil, ""
	}
}

// grows asks of the last two days that each is well above the one before, and above what chance makes of a steady
// trickle, whose scatter is the root of its mean. So one burst is no growth.
func grows(counts []uint64) bool {
	const step, fewest = 1.2, 5
	n := len(counts)
	if n < growthDays {
		return false
	}
	before := slices.Sorted(slices.Values(counts[:n-2]))
	usual := max(float64(before[(len(before)-1)/2]), 1)
	first, second, third := float64(counts[n-3]), float64(counts[n-2]), float64(counts[n-1])
	return first > 0 && second >= max(step*first, usual+math.Sqrt(usual)) &&
		third >= max(step*second, usual+4*math.Sqrt(usual), 2*usual, fewest)
}
