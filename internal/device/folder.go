package device

import (
	"context"

	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

// watchFolder makes an alarm of failed writes, and an event of each damaged file. It comes after
// the trap sender has started, and is told then of what went wrong before.
func (d *Device) watchFolder(_ context.Context, options Options) error {
	about := event.Subject{Key: "state folder", Source: "state folder"}
	if options.Warn != nil {
		d.Events.Subscribe(func(e event.Event) {
			if e.Kind == event.StoreFailed || e.Kind == event.FileSetAside || e.Kind == event.HistoryLost || e.Kind == event.HistoryStopped {
				options.Warn(e.Message)
			}
		})
	}
	d.Folder.Watch(state.Watcher{
		Fault: func(fault error) {
			if fault == nil {
				d.Events.Clear(event.StoreFailed, about.Key, "the state folder can be written again, and what waited for it is stored")
				return
			}
			message := fault.Error() + "; the switch runs on, refuses changes that it cannot store, and holds its logs in memory"
			d.Events.Raise(event.StoreFailed, about, message)
			d.Events.Restate(event.StoreFailed, about, false, message) // one of an earlier run may stand
		},
		SetAside: func(warning string) {
			d.Events.AddAbout(event.FileSetAside, event.Subject{Source: about.Source}, warning)
		},
	})
	return nil
}
