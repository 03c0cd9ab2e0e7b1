package device

import (
	"sync"

	"isrsh/internal/event"
	"isrsh/internal/notify/syslog"
	"isrsh/internal/store/state"
)

const (
	alarmsFile   = "logs/alarms.json"
	alarmsFormat = 1
	// checkpointEvery is far fewer events than the journal holds, so that the two always overlap.
	checkpointEvery = 500
)

type storedAlarms struct {
	Format int `json:"format"`
	event.Checkpoint
}

// openEvents resumes the alarms from their last checkpoint and the events after it.
// A full disk must not stop the switch, so a failed write is passed over.
func (d *Device) openEvents() error {
	var stored storedAlarms
	if _, err := d.Folder.ReadJSON(alarmsFile, alarmsFormat, &stored); err != nil {
		return err
	}
	journal, earlier, err := state.OpenJournal[event.Event](d.Folder, "logs/events.jsonl")
	if err != nil {
		return err
	}
	d.Events = event.NewLog(d.Clock.Now, earlier)
	d.Events.Resume(stored.Checkpoint)
	var writing sync.Mutex
	var writers sync.WaitGroup
	stopJournal := d.Events.Subscribe(func(e event.Event) {
		if _ = journal.Append(e); e.Sequence%checkpointEvery == 0 {
			writers.Go(func() {
				writing.Lock()
				defer writing.Unlock()
				_ = d.Folder.WriteJSON(alarmsFile, storedAlarms{alarmsFormat, d.Events.Checkpoint()})
			})
		}
	})
	d.Syslog = syslog.Start(d.Events, d.Config.Config, d.Name)
	d.closers = append(d.closers, func() error {
		d.Syslog.Stop()
		stopJournal()
		writers.Wait()
		return journal.Close()
	})
	return nil
}
