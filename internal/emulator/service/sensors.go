package service

import (
	"context"
	"time"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/event/health"
)

// sensorPeriod is how often the chassis is judged, since traffic alone can make it too hot.
const sensorPeriod = 10 * time.Second

// Watch judges an emulated chassis now and then, until ctx ends.
func (c *Chassis) Watch(ctx context.Context) {
	for ticks := time.Tick(sensorPeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if c.working.TryLock() {
				c.Judge()
				c.working.Unlock()
			}
		}
	}
}

// Judge brings the alarms of an emulated chassis up to date.
func (c *Chassis) Judge() {
	var faults []health.Finding
	if c.Management.Model().Number != 0 { // spares a large fabric of another make the copy of its wiring
		faults = c.Emulator.Bay(nil).Faults()
	}
	modules.Alarms.Follow(c.Events, faults)
}
