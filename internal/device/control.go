package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/emulator"
	"isrsh/internal/mad"
	"isrsh/internal/settings"
	"isrsh/sm"
)

// control is what decides, beside the configuration, whether the manager runs.
type control struct {
	mu       sync.Mutex
	override *bool
	// paused counts the fabric swaps under way.
	paused int
}

func (c *control) mode(settingsNow config.Config) bool {
	if c.override != nil {
		return *c.override
	}
	return settings.SMMode.Get(settingsNow)
}

// steerManager changes the control, and tells the manager what follows from it.
func (d *Device) steerManager(change func(*control)) {
	c := &d.control
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c)
	now := d.Config.Config()
	d.Manager.Configure(now, c.mode(now) && c.paused == 0)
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

// checkLIDSpace refuses an LMC for which the fabric has too many ports.
func (d *Device) checkLIDSpace(before, after config.Config) error {
	subnet, lmc := d.Manager.Snapshot().Subnet, settings.LMC.Get(after)
	if subnet == nil || lmc <= settings.LMC.Get(before) {
		return nil
	}
	needed, room := 1<<lmc, mad.MaxUnicastLID+1 // the LIDs round 0 are of no use to a host
	for end := range subnet.Graph.EndPorts() {
		if subnet.Graph.Nodes[end.Node].IsSwitch() {
			needed, room = needed+1, min(room, int(subnet.Nodes[end.Node].Switch.LinearCap))
		} else {
			needed += 1 << lmc
		}
	}
	if needed > room {
		return fmt.Errorf("LMC %d needs %d LIDs, and this subnet has room for %d", lmc, needed, room)
	}
	return nil
}

// ReplaceFabric swaps the emulated fabric. The manager rests meanwhile, or it
// would take the new fabric for a great many changes to the old.
func (d *Device) ReplaceFabric(ctx context.Context, source *emulator.Source) error {
	d.steerManager(func(c *control) { c.paused++ })
	err := d.Manager.Sweep(ctx, 0)
	if err == nil {
		err = d.Emulator.Replace(source)
	}
	if err == nil {
		d.identify(d.Emulator.Directory(nil))
		err = <-d.Manager.Order(sm.NewFabric)
	}
	d.steerManager(func(c *control) { c.paused-- })
	return errors.Join(err, d.Manager.Sweep(ctx, 0))
}
