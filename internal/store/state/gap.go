package state

import (
	"fmt"
	"time"
)

// Gap is a run of a journal's records that the disk did not take.
type Gap struct {
	// From and To are by the host's clock.
	From, To time.Time
	Count    int
	// Late tells that the records were stored after all.
	Late bool
}

func (g Gap) join(later Gap) Gap {
	switch {
	case g.Count == 0:
		return later
	case later.Count == 0:
		return g
	default:
		return Gap{From: g.From, To: later.To, Count: g.Count + later.Count}
	}
}

// Describe words the gap by a clock that reads now.
func (g Gap) Describe(now time.Time) string {
	ahead := time.Until(now).Round(time.Second)
	shown := func(t time.Time) string { return t.Add(ahead).In(now.Location()).Format(time.DateTime) }
	entries := fmt.Sprintf("%d entries", g.Count)
	if g.Count == 1 {
		entries = "1 entry"
	}
	return fmt.Sprintf("%s from %s to %s", entries, shown(g.From), shown(g.To))
}

const gapMemo = "lost-%d-from-%d-to-%d"

func (g Gap) memo() string {
	if g.Count == 0 {
		return ""
	}
	return fmt.Sprintf(gapMemo, g.Count, g.From.Unix(), g.To.Unix())
}

func parseGap(memo string) Gap {
	var count int
	var from, to int64
	if _, err := fmt.Sscanf(memo, gapMemo, &count, &from, &to); err != nil || count <= 0 {
		return Gap{}
	}
	return Gap{From: time.Unix(from, 0), To: time.Unix(to, 0), Count: count}
}
