package recap

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/text/spelling"
)

// tally lists words in the order in which they first came, each with its count if that is more than one.
func tally(words []string) string {
	counts := map[string]int{}
	var distinct []string
	for _, word := range words {
		if counts[word]++; counts[word] == 1 {
			distinct = append(distinct, word)
		}
	}
	for i, word := range distinct {
		if counts[word] > 1 {
			distinct[i] = fmt.Sprintf("%s (%d)", word, counts[word])
		}
	}
	return clip(strings.Join(distinct, ", "), maxMessage)
}

func (r *Report) findingLines() (lines []string) {
	var came, went, older []string
	for _, f := range r.Findings {
		switch {
		case !f.To.IsZero():
			went = append(went, f.Code)
		case f.From.Before(r.From):
			older = append(older, f.Code)
		default:
			came = append(came, f.Code)
		}
		when := "since " + clock(f.From, r.now)
		if !f.To.IsZero() {
			when = fmt.Sprintf("from %s to %s", clock(f.From, r.now), clock(f.To, r.now))
		}
		lines = append(lines, fmt.Sprintf("Finding %s %s, as last seen: %s", f.Code, when, f.Cause))
	}
	if r.Full || lines == nil {
		return lines
	}
	var parts []string
	for i, codes := range [][]string{came, older, went} {
		if codes != nil {
			parts = append(parts, tally(codes)+[]string{" came, still standing", " standing from before", " now over"}[i])
		}
	}
	return []string{"Findings: " + strings.Join(parts, "; ") + "."}
}

func (r *Report) changeLines(heading string, changes []Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s at %s: %s", heading, clock(c.Time, r.now), c.Message))
	}
	return lines
}

func (r *Report) configurationLines() []string {
	if r.Full || len(r.Configuration) == 0 {
		return r.changeLines("Configuration", r.Configuration)
	}
	var users []string
	for _, c := range r.Configuration {
		users = append(users, c.User)
	}
	last := r.Configuration[len(r.Configuration)-1]
	if len(users) == 1 {
		return []string{fmt.Sprintf("Configuration: changed at %s, %s", clock(last.Time, r.now), clip(last.Message, maxMessage))}
	}
	return []string{fmt.Sprintf("Configuration: %d changes by %s; last at %s, %s", len(users), tally(users), clock(last.Time, r.now), clip(last.Message, maxMessage))}
}

func (r *Report) routeLines() (lines []string) {
	if n := len(r.Reroutes); n > 0 {
		lines = append(lines, fmt.Sprintf("Routes: %s, last at %s.", spelling.Count(n, "change"), clock(r.Reroutes[n-1].Time, r.now)))
	}
	if n := len(r.Manager); n > 0 && !r.Full {
		return append(lines, fmt.Sprintf("Manager: %s of state; last at %s, %s", spelling.Count(n, "change"), clock(r.Manager[n-1].Time, r.now), clip(r.Manager[n-1].Message, maxMessage)))
	}
	return slices.Concat(lines, r.changeLines("Manager", r.Manager))
}

func (r *Report) blindLines() (lines []string) {
	for _, spot := range r.BlindSpots {
		lines = append(lines, "Blind spot: "+spot.Text+".")
	}
	hasCounts := slices.ContainsFunc(r.Entries, func(e *Entry) bool { return e.errors != nil || e.unseenDowns > 0 })
	excess, lack := max(r.From.Sub(r.Counted.From), r.Counted.To.Sub(r.To)), max(r.Counted.From.Sub(r.From), r.To.Sub(r.Counted.To))
	if !r.Counted.From.IsZero() && (hasCounts && excess > time.Second || lack > time.Minute) {
		lines = append(lines, fmt.Sprintf("Counts are from the poll at %s to that at %s.", clock(r.Counted.From, r.now), clock(r.Counted.To, r.now)))
	}
	return lines
}
