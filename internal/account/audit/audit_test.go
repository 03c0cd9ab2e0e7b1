package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/event"
	"isrsh/internal/event/journal"
	"isrsh/internal/store/state"
)

var admin, guest = account.User{Name: "admin", Via: "ssh"}, account.User{Name: "guest", Via: "http"}

// run opens both logs in a folder for as long as use takes. Their clock goes backwards.
func run(t *testing.T, path string, use func(*Log, *event.Log)) {
	t.Helper()
	folder, err := state.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	events, stop, err := journal.Open(folder, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	log, err := Open(folder, func() time.Time {
		now = now.Add(-time.Second)
		return now
	}, events)
	if err != nil {
		t.Fatal(err)
	}
	use(log, events)
	if err := errors.Join(log.Close(), stop(), folder.Close()); err != nil {
		t.Fatal(err)
	}
}

func actions(entries []Entry) (list []string) {
	for _, e := range entries {
		list = append(list, e.Action)
	}
	return list
}

func TestNoiseEvictsNeitherChangesNorFaults(t *testing.T) {
	path, long := t.TempDir(), strings.Repeat("x", 4000)
	check := func(log *Log, events *event.Log) {
		entries, all := log.Entries(), events.Events()
		if got := actions(entries[len(entries)-3:]); entries[0].Action != "first" || !slices.Equal(got, []string{"login", "last", "enable"}) || len(entries) > 20_002 {
			t.Errorf("%d entries, from %.40q to %.40q", len(entries), entries[0].Action, got)
		}
		if slices.ContainsFunc(entries, func(e Entry) bool { return len(e.User)+len(e.Action) > 1000 }) {
			t.Error("a long refusal was kept whole")
		}
		if all[0].Kind != event.LinkDown || len(events.Alarms()) != 1 || all[len(all)-1].Kind != event.LoginFailed ||
			!slices.IsSortedFunc(all, func(a, b event.Event) int { return cmp.Compare(a.Sequence, b.Sequence) }) {
			t.Errorf("%d events from %s, and the alarms %v", len(all), all[0].Name, events.Alarms())
		}
	}
	run(t, path, func(log *Log, events *event.Log) {
		log.Add(admin, "first", "revision 1")
		events.Raise(event.LinkDown, event.Subject{Key: "cable"}, "down")
		for range 10_500 {
			log.Add(guest, long, "refused: give enable first")
			log.AddAccess(account.User{Name: long}, "login", errors.New("wrong password"))
			log.AddAccess(guest, "login", nil)
			events.Flush()
		}
		log.Add(admin, "last", "revision 2")
		log.AddAccess(guest, "enable", errors.New("wrong password"))
		check(log, events)
	})
	run(t, path, check)
}

func TestAReleasedLogOpensWholeAndGoesOn(t *testing.T) {
	path := t.TempDir()
	folder, err := state.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	const line = `{"time":"2020-01-01T00:00:00Z","user":"admin","from":"batch","action":%q,"outcome":"done"}` + "\n"
	if err := errors.Join(folder.Write(changesFile, fmt.Appendf(nil, `{"format":1}`+"\n"+line+line, "login", "old")), folder.Close()); err != nil {
		t.Fatal(err)
	}
	run(t, path, func(log *Log, _ *event.Log) {
		log.AddAccess(guest, "enable", errors.New("no"))
		log.Add(admin, "new", "done")
	})
	run(t, path, func(log *Log, _ *event.Log) {
		if got := actions(log.Entries()); !slices.Equal(got, []string{"login", "old", "enable", "new"}) {
			t.Errorf("got %q", got)
		}
	})
}
