package device

import (
	"fmt"
	"time"

	"isrsh/internal/event"
)

// SetClock sets the switch's clock for a user, and lets the log and the history know.
func (d *Device) SetClock(now time.Time, user string) error {
	was := d.Clock.Now()
	if err := d.Clock.Set(now); err != nil {
		return err
	}
	now = d.Clock.Now()
	d.History.RecordClockSet(was, now)
	d.Events.AddAbout(event.ClockSet, event.Subject{Key: was.Format(time.RFC3339)},
		fmt.Sprintf("%s set the clock from %s to %s", user, was.Format(time.DateTime), now.Format(time.DateTime)))
	return nil
}
