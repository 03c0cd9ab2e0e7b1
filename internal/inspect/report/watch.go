package report

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"isrsh/internal/event"
)

// Watcher checks a fabric after each change, and keeps the alarms for what it finds.
type Watcher struct {
	Events *event.Log
	// Enabled is asked before each check.
	Enabled func() bool
	Check   func(context.Context) (*Report, error)
	// Polled returns the time of the last counter poll beside another manager, where no event tells of a change. Otherwise it is zero.
	Polled func() time.Time

	latest atomic.Pointer[Report]
	wanted atomic.Bool
	// current is set from the end of a check until the start of one that was ordered.
	current atomic.Bool
	failure atomic.Pointer[error]
}

const (
	// settleTime lets the manager finish with a change, and a burst of changes count as one.
	settleTime = 2 * time.Second
	// longestGap bounds the age of a report, for what nothing tells of.
	longestGap = 5 * time.Minute
	// restFactor keeps the checks of a large fabric that never settles to a tenth of the time.
	restFactor = 10
	// longestRest is for a check that was slow because it waited, as for a hung node: more news is likely then.
	longestRest = 15 * time.Second
)

// Latest returns the last report, or nil.
func (w *Watcher) Latest() *Report { return w.latest.Load() }

// IsBehind reports whether a check has been ordered since the latest began, or there has been none.
func (w *Watcher) IsBehind() bool { return w.wanted.Load() || !w.current.Load() }

// Failure says why the last check gave no report, or is nil.
func (w *Watcher) Failure() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Order asks for a check soon.
func (w *Watcher) Order() { w.wanted.Store(true) }

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	defer w.Events.Subscribe(func(e event.Event) {
		isOwnDoing := e.User == "" && slices.Contains(alarms.Kinds, e.Cleared)
		if e.ChangesFabric() && !isOwnDoing {
			w.Order()
		}
	})()
	var polled, due time.Time
	var keeper alarmKeeper
	for wait := settleTime; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		wait = settleTime
		if !w.Enabled() {
			w.latest.Store(nil)
			w.current.Store(false)
			due = time.Time{}
			alarms.Follow(w.Events, nil)
			continue
		}
		before := polled
		polled = w.Polled()
		ordered := w.wanted.Load()
		if ordered {
			w.current.Store(false)
			w.wanted.Store(false)
		}
		if !ordered && polled.Equal(before) && time.Now().Before(due) {
			continue
		}
		start := time.Now()
		// A fabric that cannot be read is the managers' to report. The alarms stand, and the metrics show the report's age.
		if r, err := w.Check(ctx); err == nil {
			if keeper.follow(w.Events, r) {
				w.Order()
			}
			w.latest.Store(r)
			w.current.Store(true)
			w.failure.Store(nil)
			due = start.Add(r.lasts)
		} else {
			w.failure.Store(&err)
			due = start
		}
		wait = min(max(settleTime, restFactor*time.Since(start)), longestRest)
	}
}
