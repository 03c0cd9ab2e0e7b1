package device

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/mad"
	"isrsh/internal/modules"
	"isrsh/internal/settings"
	"isrsh/sm"
)

// Inventory returns the slots of this switch. Unless it is emulated, there is only what datagrams tell.
func (d *Device) Inventory(ctx context.Context) (modules.Inventory, error) {
	if d.Emulator != nil {
		return d.Emulator.Bay(nil).Inventory(), nil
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

// bay returns the chassis, if it is one that may be worked on.
func (d *Device) bay() (modules.Bay, error) {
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
	bay, err := d.bay()
	if err != nil {
		return err
	}
	board, err := bay.Inventory().Find(name)
	switch {
	case err != nil:
		return err
	case board.State != modules.OK:
		return fmt.Errorf("%v cannot be reset: it is %s", board, board.State)
	case len(board.Chips) == 0:
		return fmt.Errorf("%v has no chip to reset", board)
	}
	return d.cycle(ctx, bay, board.Chips, whileDown)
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
		err = errors.Join(err, d.Manager.Sweep(steady, sm.Rediscover))
	}()
	if err := d.Manager.Sweep(ctx, sm.Light); err != nil {
		return err
	}
	if slices.Contains(chips, g.Nodes[bay.Names.Home].GUID) {
		// From a chip that is off, the manager would see the whole fabric vanish.
		return d.whileResting(steady, func() error { return d.Emulator.PowerCycle(chips, whileDown) })
	}
	return d.Emulator.PowerCycle(chips, func() error {
		if err := d.Manager.Sweep(steady, sm.Rediscover); err != nil {
			return err
		}
		return whileDown()
	})
}
