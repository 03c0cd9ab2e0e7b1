package traplog

import (
	"strings"
	"testing"

	"isrsh/traps"
)

func TestTheOldestMakeRoom(t *testing.T) {
	l, err := Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	const added, each = 2000, 60_000
	variables := []traps.Variable{{Value: strings.Repeat("x", each)}}
	for i := range uint32(added) {
		if err := l.Add(traps.Notification{Uptime: i + 1, Variables: variables}); err != nil {
			t.Fatal(err)
		}
	}
	if kept := l.Entries(); len(kept)*each > maxBytes || len(kept)*each < maxBytes/2 || kept[len(kept)-1].Uptime != added {
		t.Errorf("%d were kept", len(kept))
	}
}
