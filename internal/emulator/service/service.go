// Package service is the work on a running switch's chassis: pulling, inserting,
// resetting and replacing modules, and the alarms of its sensors.
package service

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
)

// Management is the running switch, as work on its chassis needs it.
type Management interface {
	Names() map[mad.GUID]string
	View(context.Context) (view.Fabric, error)
	FabricLabel() string
	Model() chassis.Model
	SoftwareVersion() string

	// Rediscover returns once the manager has swept the whole fabric.
	Rediscover(context.Context) error
	// RouteRound keeps routes off some links during work, and balances them anew afterwards.
	RouteRound(ctx context.Context, links []settings.Socket, work func() error) error
	// Pause stops the manager during work. PauseInTheDark is for work that switches its own chip off.
	Pause(ctx context.Context, work func() error) error
	PauseInTheDark(ctx context.Context, work func() error) error
	Restart(context.Context) error
	// Refitted tells that management may sit on another chip now.
	Refitted()
}

// Chassis is that of one switch.
type Chassis struct {
	// Emulator is nil unless the fabric is emulated. The chassis can then only be looked at.
	Emulator   *emulator.Emulator
	Management Management
	Events     *event.Log
	Config     *config.Store
	// MappedNames come from a node-name map.
	MappedNames map[mad.GUID]string

	// working lets one piece of work through at a time.
	working sync.Mutex
	// unstored is set if the disk refused the latest step of that work.
	unstored error
}

// Inventory returns the slots of this switch. Unless it is emulated, there is only what datagrams tell.
func (c *Chassis) Inventory(ctx context.Context) (modules.Inventory, error) {
	if c.Emulator != nil {
		v := c.Emulator.Bay(nil).Inventory()
		for i, m := range v.Modules {
			// Router modules and the standby board follow the switch's version.
			if m.State == modules.OK && (m.Kind == modules.Router || m.Kind == modules.ManagementBoard) {
				v.Modules[i].Software = c.Management.SoftwareVersion()
			}
		}
		return v, nil
	}
	f, err := c.Management.View(ctx)
	if err != nil {
		return modules.Inventory{}, err
	}
	return modules.Seen(f.Directory), nil
}

// Modules returns the slots of an emulated switch, and nil for any other.
func (c *Chassis) Modules() []modules.Module {
	if c.Emulator == nil {
		return nil
	}
	return c.Emulator.Bay(nil).Inventory().Modules
}

// Sensors returns the modelled readings. Only an emulated ISR has any.
func (c *Chassis) Sensors() (sensors modules.Sensors, modelled bool) {
	if c.Emulator == nil {
		return sensors, false
	}
	bay := c.Emulator.Bay(nil)
	if v := bay.Inventory(); v.Modelled {
		return bay.Sensors(v), true
	}
	return sensors, false
}

// Bay returns the chassis, if it is one that may be worked on.
func (c *Chassis) Bay() (modules.Bay, error) {
	if c.Emulator == nil {
		return modules.Bay{}, fmt.Errorf("this fabric (%s) is not emulated by this switch, and no datagram can do that to its hardware", c.Management.FabricLabel())
	}
	return c.Emulator.Bay(c.Management.Names()), nil
}

// service does one piece of work on the chassis, and then brings its alarms up to date.
func (c *Chassis) service(work func(modules.Bay) error) error {
	c.working.Lock()
	defer c.working.Unlock()
	bay, err := c.Bay()
	if err != nil {
		return err
	}
	defer c.Judge()
	c.unstored = nil
	if err := work(bay); err != nil {
		return err
	}
	return c.unstored
}

// refit is a step of service. One that is made but not stored must not stop the work half way, so service tells of it at the end.
func (c *Chassis) refit(change func(modules.Bay) error) error {
	err := c.Emulator.Refit(c.Management.Names(), change)
	c.Management.Refitted()
	if err == nil || errors.Is(err, emulator.ErrUnstored) {
		c.unstored, err = err, nil
	}
	return err
}

// isMade reports whether work was done, stored or not.
func isMade(err error) bool { return err == nil || errors.Is(err, emulator.ErrUnstored) }
