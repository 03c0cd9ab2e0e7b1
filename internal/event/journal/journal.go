// Package journal keeps the event log and its alarms in the state folder.
package journal

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

const (
	eventsFile   = "logs/events.jsonl"
	noiseFile    = "logs/events-noise.jsonl"
	alarmsFile   = "logs/alarms.json"
	alarmsFormat = 1
	// checkpointEvery is far fewer events than the journal holds, so that the two always overlap.
	checkpointEvery = 500
)

type storedAlarms struct {
	Format int `json:"format"`
	event.Checkpoint
}

// recorder stores the events of a log. The folder reports a failed write, and makes up for it.
type recorder struct {
	folder        *state.Folder
	log           *event.Log
	events, noise *state.Journal[event.Event]
	// unchecked is the weight of the events since the last checkpoint.
	unchecked int
	// due is set while a checkpoint waits for its turn at writing.
	due     atomic.Bool
	writing sync.Mutex
	writers sync.WaitGroup
}

// Open resumes the alarms from their last checkpoint and the events after it, and stores new events until stop.
func Open(folder *state.Folder, now func() time.Time) (log *event.Log, stop func() error, err error) {
	var stored storedAlarms
	if _, err := folder.ReadJSON(alarmsFile, alarmsFormat, &stored); err != nil {
		if err := folder.SetAside(alarmsFile, err, "the alarms are taken from the event log alone"); err != nil {
			return nil, nil, err
		}
		stored = storedAlarms{}
	}
	r := &recorder{folder: folder}
	var earlier, noise []event.Event
	if r.events, earlier, err = state.OpenJournal[event.Event](folder, eventsFile); err != nil {
		return nil, nil, err
	}
	if r.noise, noise, err = state.OpenJournal[event.Event](folder, noiseFile); err != nil {
		return nil, nil, errors.Join(err, r.events.Close())
	}
	for _, e := range earlier {
		if e.Sequence > stored.Sequence {
			r.unchecked += weight(e)
		}
	}
	earlier = append(earlier, noise...)
	slices.SortStableFunc(earlier, func(a, b event.Event) int { return cmp.Compare(a.Sequence, b.Sequence) })
	r.log = event.NewLog(now, earlier)
	r.log.Resume(stored.Checkpoint)
	r.log.Skip(r.events.LostEarlier() + r.noise.LostEarlier())
	cancel := r.log.Subscribe(r.record)
	r.events.OnGap(r.log.GapMarker("the stored event log"))
	r.noise.OnGap(r.log.GapMarker("the stored event log of logins, refusals and ports' reports"))
	return r.log, func() error {
		cancel()
		r.writers.Wait()
		return errors.Join(r.events.Close(), r.noise.Close())
	}, nil
}

// weight counts a long event as several, since the journal is bounded in bytes.
func weight(e event.Event) int {
	const guidBytes, usualBytes = 21, 1024
	return 1 + (len(e.Message)+guidBytes*len(e.Nodes))/usualBytes
}

func (r *recorder) record(e event.Event) {
	if e.IsNoise() {
		_ = r.noise.Append(e)
		return
	}
	_ = r.events.Append(e)
	// The events in a gap may have raised or cleared alarms.
	if r.unchecked += weight(e); r.unchecked >= checkpointEvery || e.Kind == event.LogGap {
		if r.unchecked = 0; !r.due.Swap(true) {
			r.writers.Go(r.checkpoint) // the other subscribers need not wait for the sync
		}
	}
}

func (r *recorder) checkpoint() {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.due.Store(false)
	checkpoint := r.log.Checkpoint()
	r.log.Flush() // the journal must not end before the checkpoint
	_ = r.folder.KeepJSON(alarmsFile, storedAlarms{alarmsFormat, checkpoint})
}
