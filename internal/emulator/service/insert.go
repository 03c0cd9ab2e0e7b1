package service

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// StopModule pulls a module, or else makes it fail. Management first leaves a board that it needs.
func (c *Chassis) StopModule(ctx context.Context, name string, pull bool) error {
	return c.service(func(bay modules.Bay) error {
		m, err := bay.Inventory().Find(name)
		if err != nil {
			return err
		}
		if !pull && m.State == modules.Failed {
			return fmt.Errorf("%v has failed already", m)
		}
		if err := c.leave(ctx, bay, m); err != nil {
			return err
		}
		return c.refit(func(bay modules.Bay) error {
			if bay.Stop(m, pull); pull && !m.IsMissed() {
				c.Events.AddAbout(event.ModuleRemoved, m.Subject(), fmt.Sprintf("%v was pulled", m), m.Chips...)
			}
			return nil
		})
	})
}

// leave makes management do without a module.
func (c *Chassis) leave(ctx context.Context, bay modules.Bay, m modules.Module) error {
	switch err := bay.CheckLoss(m); {
	case err != nil:
		return err
	case m.Active:
		return c.failOver(ctx)
	case bay.HoldsHome(m):
		return c.Management.Pause(context.WithoutCancel(ctx), func() error {
			return c.refit(func(bay modules.Bay) error {
				bay.MoveHome()
				return nil
			})
		})
	}
	return nil
}

// InsertModule fills an empty slot. Kind may be "", for what was there last.
func (c *Chassis) InsertModule(ctx context.Context, name, kind string) error {
	return c.service(func(modules.Bay) error { return c.insert(ctx, name, kind) })
}

func (c *Chassis) insert(ctx context.Context, name, kind string) error {
	var gone []mad.GUID
	var slot modules.Module
	err := c.refit(func(bay modules.Bay) (err error) {
		if slot, err = bay.Inventory().Slot(name); err == nil {
			kind, gone, err = bay.Insert(slot, kind)
		}
		return err
	})
	if err != nil {
		return err
	}
	now := c.Emulator.Bay(nil).Inventory()
	m, _ := now.Find(slot.Name)
	if message := fmt.Sprintf("%v (%s) was inserted", m, m.Type); !c.Events.Clear(event.ModuleRemoved, m.Name, message) {
		c.Events.AddAbout(event.ModuleInserted, m.Subject(), message, m.Chips...)
	}
	c.dismissAlarmsOf(gone)
	if m.Kind == modules.RouterDrawer && kind != m.Type {
		routers := slices.DeleteFunc(now.Of(modules.Router), func(r modules.Module) bool { return r.Parent != m.Name || r.Present() })
		if len(routers) > 0 {
			return c.insert(ctx, routers[0].Name, kind)
		}
	}
	return c.Management.Rediscover(ctx)
}

// dismissAlarmsOf ends the alarms about chips that will never come back to end them.
func (c *Chassis) dismissAlarmsOf(gone []mad.GUID) {
	for _, a := range c.Events.Alarms() {
		if slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return slices.Contains(gone, guid) }) {
			c.Events.Dismiss(a.Sequence, "a change of module")
		}
	}
}
