package device

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/sm"
)

// Inventory returns the slots of this switch. Unless it is emulated, there is only what datagrams tell.
func (d *Device) Inventory(ctx context.Context) (modules.Inventory, error) {
	if d.Emulator != nil {
		v := d.Emulator.Bay(nil).Inventory()
		for i, m := range v.Modules {
			// Router modules and the standby board follow the switch's version.
			if m.State == modules.OK && (m.Kind == modules.Router || m.Kind == modules.ManagementBoard) {
				v.Modules[i].Software = d.Software().Version
			}
		}
		return v, nil
	}
	f, err := d.View(ctx)
	if err != nil {
		return modules.Inventory{}, err
	}
	return modules.Seen(f.Directory), nil
}

// Modules returns the slots of an emulated switch, and nil for any other.
func (d *Device) Modules() []modules.Module {
	if d.Emulator == nil {
		return nil
	}
	return d.Emulator.Bay(nil).Inventory().Modules
}

// Sensors returns the modelled readings. Only an emulated ISR has any.
func (d *Device) Sensors() (sensors modules.Sensors, modelled bool) {
	if d.Emulator == nil {
		return sensors, false
	}
	bay := d.Emulator.Bay(nil)
	if v := bay.Inventory(); v.Modelled {
		return bay.Sensors(v), true
	}
	return sensors, false
}

// Bay returns the chassis, if it is one that may be worked on.
func (d *Device) Bay() (modules.Bay, error) {
	if d.Emulator == nil {
		return modules.Bay{}, fmt.Errorf("this fabric (%s) is not emulated by this switch, and no datagram can do that to its hardware", d.FabricLabel())
	}
	return d.Emulator.Bay(d.Names()), nil
}

// ResetBoard routes traffic round a board, resets its chips, and returns once it is routed again.
// While the chips are off it calls whileDown, which may be nil; they come back even if that fails.
func (d *Device) ResetBoard(ctx context.Context, name string, whileDown func() error) error {
	d.control.servicing.Lock()
	defer d.control.servicing.Unlock()
	bay, err := d.Bay()
	if err != nil {
		return err
	}
	board, err := bay.Inventory().Resettable(name)
	if err != nil {
		return err
	}
	if err := d.cycle(ctx, bay, board.Chips, whileDown); err != nil {
		return err
	}
	d.Events.AddAbout(event.ModuleReset, board.Subject(), fmt.Sprintf("%v was reset", board), board.Chips...)
	return nil
}

// cycle drains chips without a revision, and takes them through a reset.
func (d *Device) cycle(ctx context.Context, bay modules.Bay, chips []mad.GUID, whileDown func() error) (err error) {
	if whileDown == nil {
		whileDown = func() error { return nil }
	}
	g := bay.Names.Graph
	var drains []config.Edit
	for _, guid := range chips {
		node, _ := g.Find(guid)
		for port, peer := range g.Nodes[node].Links() {
			if edit, err := settings.Drained.Set(settings.Socket{Node: guid, Port: port}, true); err == nil && g.Nodes[node].IsSwitch() && g.Nodes[peer.Node].IsSwitch() {
				drains = append(drains, edit)
			}
		}
	}
	// Once begun, the work is seen through: an interrupt must not leave a board drained or unrouted.
	steady := context.WithoutCancel(ctx)
	d.steerManager(func(c *control) { c.inService = drains })
	defer func() {
		d.steerManager(func(c *control) { c.inService = nil })
		// A repair would leave the routes less balanced than they were before the drain.
		err = errors.Join(err, d.Manager.Sweep(steady, sm.Rediscover|sm.Reconfigure))
	}()
	if err := d.Manager.Sweep(ctx, sm.Light); err != nil {
		return err
	}
	if slices.Contains(chips, g.Nodes[bay.Names.Home].GUID) {
		// From a chip that is off, the manager would see the whole fabric vanish.
		d.views.beforeReset.Store(d.Manager.Snapshot().Subnet)
		defer d.views.beforeReset.Store(nil)
		return d.whileResting(steady, func() error { return d.Emulator.PowerCycle(chips, whileDown) })
	}
	return d.Emulator.PowerCycle(chips, func() error {
		if err := d.Manager.Sweep(steady, sm.Rediscover); err != nil {
			return err
		}
		return whileDown()
	})
}
