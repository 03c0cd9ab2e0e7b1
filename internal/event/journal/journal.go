// Package journal keeps the event log and its alarms in the state folder.
package journal

import (
	"sync"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

const (
	eventsFile   = "logs/events.jsonl"
	alarmsFile   = "logs/alarms.json"
	alarmsFormat = 1
	// checkpointEvery is far fewer events than the journal holds, so that the two always overlap.
	checkpointEvery = 500
)

type storedAlarms struct {
	Format int `json:"format"`
	event.Checkpoint
}

// Open resumes the alarms from their last checkpoint and the events after it, and stores
// new events until stop. A full disk must not stop the switch, so a failed write is passed over.
func Open(folder *state.Folder, now func() time.Time) (log *event.Log, stop func() error, err error) {
	var stored storedAlarms
	if _, err := folder.ReadJSON(alarmsFile, alarmsFormat, &stored); err != nil {
		return nil, nil, err
	}
	journal, earlier, err := state.OpenJournal[event.Event](folder, eventsFile)
	if err != nil {
		return nil, nil, err
	}
	log = event.NewLog(now, earlier)
	log.Resume(stored.Checkpoint)
	var writing sync.Mutex
	var writers sync.WaitGroup
	cancel := log.Subscribe(func(e event.Event) {
		_ = journal.Append(e)
		if e.Sequence%checkpointEvery == 0 {
			// The other subscribers need not wait for the sync.
			writers.Go(func() {
				writing.Lock()
				defer writing.Unlock()
				checkpoint := log.Checkpoint()
				log.Flush() // the journal must not end before the checkpoint
				_ = folder.WriteJSON(alarmsFile, storedAlarms{alarmsFormat, checkpoint})
			})
		}
	})
	return log, func() error {
		cancel()
		writers.Wait()
		return journal.Close()
	}, nil
}
