package history

import (
	"testing"
	"time"

	"isrsh/internal/event"
)

func TestRedating(t *testing.T) {
	hour := func(h int) time.Time { return time.Date(2030, 6, 15, h, 0, 0, 0, time.UTC) }
	back, undone := jump{from: hour(10), to: hour(4), sequence: 10}, jump{from: hour(6), to: hour(12), sequence: 20}
	for _, c := range []struct {
		all           jumps
		sequence      uint64
		stamped, want int
	}{
		{jumps{back}, 5, 3, 3}, {jumps{back}, 5, 9, 4}, {jumps{back}, 15, 9, 9}, {jumps{back}, 5, 11, 11},
		{jumps{undone}, 15, 5, 5},
		{jumps{back, undone}, 5, 9, 9}, {jumps{back, undone}, 15, 5, 11}, {jumps{back, undone}, 25, 13, 13},
	} {
		e := event.Event{Sequence: c.sequence, Time: hour(c.stamped)}
		if c.all.redateEvent(&e); !e.Time.Equal(hour(c.want)) {
			t.Errorf("%+v: got %v", c, e.Time)
		}
		if s := c.all.stamped(Span{e.Time, e.Time}); !s.overlaps(Span{hour(c.stamped), hour(c.stamped)}) {
			t.Errorf("%+v: it is looked for in %v", c, s)
		}
	}
}
