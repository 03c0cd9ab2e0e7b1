package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/update/image"
	"isrsh/sm"
)

// boot is when management last came up, by the switch's clock and by the host's.
type boot struct{ shown, at time.Time }

func (d *Device) markBoot() { d.booted.Store(&boot{d.Clock.Now(), time.Now()}) }

// Started returns when management last came up, by the switch's own clock.
func (d *Device) Started() time.Time { return d.booted.Load().shown }

// Uptime does not jump when the clock is set.
func (d *Device) Uptime() time.Duration { return time.Since(d.booted.Load().at) }

// maintain lets one update, rollback or reload through at a time.
func (d *Device) maintain(work func() error) error {
	if !d.maintaining.TryLock() {
		return errors.New("another update, rollback or reload is under way")
	}
	defer d.maintaining.Unlock()
	return work()
}

// Reload restarts management with the images that wait in the banks. The fabric goes on forwarding, and logins stay.
func (d *Device) Reload(ctx context.Context) error {
	return d.maintain(func() error {
		if err := d.Images.Boot(image.Kinds); err != nil {
			return err
		}
		return errors.Join(d.flashBoards(ctx), d.restart(ctx))
	})
}

// RollBack goes back to the earlier image of some kinds, or takes back the latest step if none is given.
func (d *Device) RollBack(ctx context.Context, kinds []image.Kind) error {
	return d.maintain(func() error {
		turned, err := d.Images.Rollback(kinds)
		if slices.Contains(turned, image.Firmware) && err == nil {
			err = d.flashBoards(ctx)
		}
		if slices.Contains(turned, image.Software) {
			err = errors.Join(err, d.restart(ctx))
		}
		return err
	})
}

// restart has the manager stand for election anew. As master it adopts the tables that it finds.
func (d *Device) restart(ctx context.Context) error {
	plan := d.Manager.Snapshot().Routing.Plan
	// The software is active already, so an interrupt must not stop this half way.
	return d.whileResting(context.WithoutCancel(ctx), func() error {
		d.markBoot()
		d.Events.Add(event.Reloaded, fmt.Sprintf("management restarted with software %s", d.Software().Version))
		if plan != nil && plan.Engine == "" {
			return <-d.Manager.Order(sm.KeepTables)
		}
		return nil
	})
}
