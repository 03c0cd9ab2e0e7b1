package recap

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/text/spelling"
)

// row is an entry, and the other adapters of its host to which the same happened.
type row []*Entry

// pattern is the same for entries that a reader would call alike.
func (e *Entry) pattern() string {
	whats := make([]string, len(e.Faults))
	for i, f := range e.Faults {
		if whats[i] = f.What; f.isOfCheck() {
			whats[i], _, _ = strings.Cut(f.Message, ":") // the finding's code
		}
	}
	return fmt.Sprint(e.Kind, e.state(), e.isOld, whats)
}

func rowsOf(entries []*Entry) (rows []row) {
	byHost := map[[2]string]int{}
	for _, e := range entries {
		if e.Kind == ofHost && e.Hosts != "" {
			key := [2]string{e.Hosts, e.pattern()}
			if i, found := byHost[key]; found {
				rows[i] = append(rows[i], e)
				continue
			}
			byHost[key] = len(rows)
		}
		rows = append(rows, row{e})
	}
	return rows
}

// alike is the rows of one pattern, of which the first so many are shown.
type alike struct {
	rows  []row
	shown int
}

// isBackground tells that on a full screen one row may speak for all: they are no news, or the findings count them.
func (a *alike) isBackground() bool {
	e := a.rows[0][0]
	return e.isOld || len(e.Faults) == 1 && e.Faults[0].What == event.CheckWarning.Name
}

// lines counts one more for the rest.
func (a *alike) lines() int { return min(a.shown+1, len(a.rows)) }

// entryLines fits the entries into so many lines. Each pattern has its turn, so that a thousand hosts that restarted hide no flapping cable.
func (r *Report) entryLines(rows []row, room int) (lines []string) {
	var patterns []*alike
	byPattern, patternOf := map[string]*alike{}, make([]*alike, len(rows))
	for i, each := range rows {
		pattern := each[0].pattern()
		if byPattern[pattern] == nil {
			byPattern[pattern] = &alike{}
			patterns = append(patterns, byPattern[pattern])
		}
		patternOf[i] = byPattern[pattern]
		patternOf[i].rows = append(patternOf[i].rows, each)
	}
	share(patterns, room, len(rows))
	var left []row
	passed := map[*alike]int{}
	for i, each := range rows {
		a := patternOf[i]
		switch passed[a]++; {
		case a.shown == 0:
			left = append(left, each)
		case passed[a] <= a.shown:
			lines = append(lines, r.rowLine(each))
			if passed[a] == a.shown && a.shown < len(a.rows) {
				lines = append(lines, restLine("like it", a.rows[a.shown:]))
			}
		}
	}
	if left != nil {
		lines = append(lines, restLine("of other sorts", left))
	}
	return lines
}

// share gives the patterns their lines, round by round.
func share(patterns []*alike, room, rows int) {
	isFull := rows > room
	if isFull {
		room-- // for the patterns that get none
	}
	for i, a := range patterns {
		if a.shown = 1; a.lines() > room {
			a.shown, patterns = 0, patterns[:i]
			break
		}
		room -= a.lines()
	}
	for grew := true; grew; {
		grew = false
		for _, a := range patterns {
			if a.shown+1 == len(a.rows) {
				a.shown++
			} else if a.shown < len(a.rows) && room > 0 && (!isFull || !a.isBackground()) {
				a.shown, room, grew = a.shown+1, room-1, true
			}
		}
	}
}

func restLine(sort string, rows []row) string {
	entries, standing := slices.Concat(rows...), 0
	var hosts, nodes []string
	seen := map[*hostSet]bool{}
	for _, e := range entries {
		if e.Stands {
			standing++
		}
		if !seen[e.hosts] {
			seen[e.hosts], hosts = true, append(hosts, e.hosts.names...)
		}
		if e.Kind == ofSwitch {
			nodes = append(nodes, e.words)
		}
	}
	line := fmt.Sprintf("%-*sand %d more %s", stateWidth, "", len(entries), sort)
	if len(nodes) == len(entries) {
		line += ": " + spelling.Abridged(nodes)
	}
	if standing > 0 && standing < len(entries) || standing > 0 && !strings.HasPrefix(sort, "like") {
		line += fmt.Sprintf(", %d still standing", standing)
	}
	return line + hostWords(hostlist(hosts))
}
