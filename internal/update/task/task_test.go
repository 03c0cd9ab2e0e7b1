package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/audit"
	"isrsh/internal/event/journal"
	"isrsh/internal/store/state"
)

var ann = account.User{Name: "ann", Via: "ssh"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(life context.Context, folder *state.Folder) *Runner {
	events, _, _ := journal.Open(nil, time.Now)
	return must(Open(life, folder, time.Now, events, must(audit.Open(nil, time.Now, events))))
}

func until(release <-chan struct{}) Work {
	return func(ctx context.Context, _ *Task) (string, error) {
		select {
		case <-release:
			return "Finished.", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func TestWhatStopsEachKind(t *testing.T) {
	for kind, want := range map[Kind][2]State{Transfer: {Cancelled, CutOff}, Flash: {Cancelled, Done}, Service: {Done, Done}} {
		for i, stop := range []string{"cancel", "shutdown"} {
			synctest.Test(t, func(t *testing.T) {
				life, shutDown := context.WithCancel(t.Context())
				defer shutDown()
				r, release := open(life, nil), make(chan struct{})
				task := must(r.Start(kind, ann, "work", until(release)))
				if stop == "shutdown" {
					shutDown()
				} else if err := task.Cancel(ann); (err != nil) != (kind == Service) {
					t.Errorf("cancelling kind %d: %v", kind, err)
				}
				synctest.Wait()
				close(release)
				r.Drain()
				entry := r.audit.Entries()[0]
				if got := task.Status().State; got != want[i] || (task.Err() == nil) != (got == Done) || entry.User != "ann" || !strings.HasPrefix(entry.Outcome, string(got)) {
					t.Errorf("kind %d after a %s: %s, %v, %+v; want %s", kind, stop, got, task.Err(), entry, want[i])
				}
			})
		}
	}
}

func TestAFaultFailsOnlyItsTask(t *testing.T) {
	task := must(open(t.Context(), nil).Start(Flash, ann, "work", func(context.Context, *Task) (string, error) { panic("oops") }))
	if err := task.Err(); !strings.Contains(fmt.Sprint(err), "oops") || task.Status().State != Failed {
		t.Errorf("%v: %+v", err, task.Status())
	}
}

func TestLimits(t *testing.T) {
	r, release := open(t.Context(), nil), make(chan struct{})
	first := must(r.Start(Service, ann, "long", until(release)))
	for range 2 * kept {
		_ = must(r.Start(Service, ann, "short", func(context.Context, *Task) (string, error) { return "", errors.New("no") })).Err()
	}
	if must(r.Find(0)) != first {
		t.Error("the task that runs is forgotten")
	}
	for range maxRunning - 1 {
		must(r.Start(Service, ann, "long", until(release)))
	}
	if _, err := r.Start(Service, ann, "one more", until(release)); err == nil || len(r.List()) != kept+maxRunning {
		t.Errorf("%v, with %d listed", err, len(r.List()))
	}
	if _, err := r.Find(0); err == nil {
		t.Error("one of many was taken unnamed")
	}
	close(release)
	r.Drain()
}
