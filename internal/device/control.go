package device

import (
	"fmt"
	"slices"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
)

// control is what decides, beside the configuration, whether the manager runs.
type control struct {
	mu       sync.Mutex
	override *bool
	// resting is set while the fabric or its tables are being swapped.
	resting bool
	// observes holds the manager back on a real fabric, whatever its mode.
	observes, mayTakeOver bool
	// badLinks drain what the performance manager found bad.
	badLinks []config.Edit
	// inService drain the links of a board that is being reset.
	inService []config.Edit

	// servicing lets one piece of work on the chassis through at a time. It is taken before mu.
	servicing sync.Mutex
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
	d.Manager.Configure(now.With(c.badLinks...).With(c.inService...), c.mode(now) && !c.resting)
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
