package device

import (
	"context"
	"errors"
	"slices"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// control is what decides, beside the configuration, whether the manager runs.
type control struct {
	mu       sync.Mutex
	override *bool
	// resting is set while the fabric or its tables are being swapped.
	resting bool
	// portLost is set while the port to an external fabric waits to be opened again.
	portLost bool
	// catchingUp is set from the start until the peers have been asked for newer settings.
	catchingUp bool
	// observes holds the manager back on a real fabric, whatever its mode.
	observes, mayTakeOver bool
	// Routes go round the links that the performance manager found bad, and those of a board that is being reset.
	badLinks, inService []settings.Socket
}

func (c *control) mode(settingsNow config.Config) bool {
	switch {
	case c.observes:
		return false
	case c.override != nil:
		return *c.override
	default:
		return settings.SMMode.Get(settingsNow)
	}
}

// steerManager changes the control, and tells the manager what follows from it.
func (d *Device) steerManager(change func(*control)) {
	c := &d.control
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c)
	now := d.Config.Config()
	d.Manager.Avoid(slices.Concat(c.badLinks, c.inService))
	d.Manager.Configure(now, c.mode(now) && !c.resting && !c.portLost && !c.catchingUp)
}

// SMEnabled reports whether the manager is meant to run.
func (d *Device) SMEnabled() bool {
	d.control.mu.Lock()
	defer d.control.mu.Unlock()
	return d.control.mode(d.Config.Config())
}

func (d *Device) applyToManager(a config.Applied) {
	d.steerManager(func(c *control) {
		if slices.ContainsFunc(a.Edits, func(e config.Edit) bool { return e.Decl == settings.SMMode.Decl }) {
			c.override = nil
		}
	})
}

// whileResting lets the manager rest during change, which it would otherwise take for a great many faults to mend.
func (d *Device) whileResting(ctx context.Context, change func() error) error {
	d.swapping.Lock()
	defer d.swapping.Unlock()
	d.steerManager(func(c *control) { c.resting = true })
	err := d.Manager.Sweep(ctx, 0)
	if err == nil {
		d.changes.Interrupt()
		err = change()
	}
	d.steerManager(func(c *control) { c.resting = false })
	return errors.Join(err, d.Manager.Sweep(ctx, 0))
}
