package report

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/view"
)

// Watcher checks a fabric after each change, and keeps the alarms for what it finds.
type Watcher struct {
	Events *event.Log
	// Enabled is asked before each check.
	Enabled func() bool
	Check   func(context.Context) (*Report, error)
	// Recent returns the fabric as anyone last saw it. Beside another manager no event tells of a change, but a poll of the counters scans.
	Recent func(context.Context) (view.Fabric, error)

	latest atomic.Pointer[Report]
}

const (
	// settleTime lets the manager finish with a change, and a burst of changes count as one.
	settleTime = 2 * time.Second
	// longestGap bounds the age of a report, for what no event tells of, such as a waiver that runs out.
	longestGap = 5 * time.Minute
	// restFactor keeps the checks of a large fabric that never settles to a tenth of the time.
	restFactor = 10
)

// Latest returns the last report, or nil.
func (w *Watcher) Latest() *Report { return w.latest.Load() }

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	var changed atomic.Bool
	defer w.Events.Subscribe(func(e event.Event) {
		isOwnDoing := e.User == "" && slices.Contains(alarms.Kinds, e.Cleared)
		if e.Kind.ChangesFabric() && !isOwnDoing {
			changed.Store(true)
		}
	})()
	var seen view.Fabric
	var due time.Time
	var keeper alarmKeeper
	for wait := settleTime; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if wait = settleTime; !w.Enabled() {
			w.latest.Store(nil)
			alarms.Follow(w.Events, nil)
			continue
		}
		now, err := w.Recent(ctx)
		differs := err == nil && now.Subnet != seen.Subnet && digest(now) != digest(seen)
		if seen = now; !changed.Swap(false) && !differs && time.Now().Before(due) {
			continue
		}
		start := time.Now()
		// A fabric that cannot be read is the managers' to report. The alarms stand, and the metrics show the report's age.
		if r, err := w.Check(ctx); err == nil {
			if keeper.follow(w.Events, r) {
				changed.Store(true)
			}
			w.latest.Store(r)
			due = start.Add(longestGap)
		}
		wait = max(settleTime, restFactor*time.Since(start))
	}
}

func digest(f view.Fabric) string {
	if f.Subnet == nil {
		return ""
	}
	mbps := 0
	for end := range f.Graph.Cables() {
		mbps += f.Graph.Port(end).DataMbps()
	}
	return fmt.Sprint(f.Graph.Fingerprint(), mbps)
}
