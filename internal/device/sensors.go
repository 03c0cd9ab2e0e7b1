package device

import (
	"context"
	"sync"
	"time"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/event/health"
)

// sensorPeriod is how often the chassis is judged, since traffic alone can make it too hot.
const sensorPeriod = 10 * time.Second

func (d *Device) watchChassis(ctx context.Context, _ Options) error {
	if d.Emulator == nil {
		return nil
	}
	d.judgeChassis()
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(sensorPeriod); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				if d.control.servicing.TryLock() {
					d.judgeChassis()
					d.control.servicing.Unlock()
				}
			}
		}
	})
	d.closers = append(d.closers, func() error {
		stop()
		running.Wait()
		return nil
	})
	return nil
}

func (d *Device) judgeChassis() {
	var faults []health.Finding
	if d.Identity().Model.Number != 0 { // spares a large fabric of another make the copy of its wiring
		faults = d.Emulator.Bay(nil).Faults()
	}
	modules.Alarms.Follow(d.Events, faults)
}
