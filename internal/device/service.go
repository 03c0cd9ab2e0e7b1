package device

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/sm"
)

// service does one piece of work on the chassis, and then brings its alarms up to date.
func (d *Device) service(work func(modules.Bay) error) error {
	d.control.servicing.Lock()
	defer d.control.servicing.Unlock()
	bay, err := d.Bay()
	if err != nil {
		return err
	}
	defer d.judgeChassis()
	return work(bay)
}

func (d *Device) refit(change func(modules.Bay) error) error {
	err := d.Emulator.Refit(d.Names(), change)
	d.identify(d.Emulator.Directory(nil))
	return err
}

// StopModule pulls a module, or else makes it fail. Management first leaves a board that it needs.
func (d *Device) StopModule(ctx context.Context, name string, pull bool) error {
	return d.service(func(bay modules.Bay) error {
		m, err := bay.Inventory().Find(name)
		if err != nil {
			return err
		}
		if !pull && m.State == modules.Failed {
			return fmt.Errorf("%v has failed already", m)
		}
		if err := d.leave(ctx, bay, m); err != nil {
			return err
		}
		return d.refit(func(bay modules.Bay) error {
			if bay.Stop(m, pull); pull && !m.IsMissed() {
				d.Events.AddAbout(event.ModuleRemoved, m.Subject(), fmt.Sprintf("%v was pulled", m), m.Chips...)
			}
			return nil
		})
	})
}

// leave makes management do without a module.
func (d *Device) leave(ctx context.Context, bay modules.Bay, m modules.Module) error {
	switch err := bay.CheckLoss(m); {
	case err != nil:
		return err
	case m.Active:
		return d.failOver(ctx)
	case bay.HoldsHome(m):
		return d.whileResting(context.WithoutCancel(ctx), func() error {
			return d.refit(func(bay modules.Bay) error {
				bay.MoveHome()
				return nil
			})
		})
	}
	return nil
}

// InsertModule fills an empty slot. Kind may be "", for what was there last.
func (d *Device) InsertModule(ctx context.Context, name, kind string) error {
	return d.service(func(modules.Bay) error { return d.insert(ctx, name, kind) })
}

func (d *Device) insert(ctx context.Context, name, kind string) error {
	var gone []mad.GUID
	var slot modules.Module
	err := d.refit(func(bay modules.Bay) (err error) {
		if slot, err = bay.Inventory().Slot(name); err == nil {
			kind, gone, err = bay.Insert(slot, kind)
		}
		return err
	})
	if err != nil {
		return err
	}
	now := d.Emulator.Bay(nil).Inventory()
	m, _ := now.Find(slot.Name)
	if message := fmt.Sprintf("%v (%s) was inserted", m, m.Type); !d.Events.Clear(event.ModuleRemoved, m.Name, message) {
		d.Events.AddAbout(event.ModuleInserted, m.Subject(), message, m.Chips...)
	}
	d.dismissAlarmsOf(gone)
	if m.Kind == modules.RouterDrawer && kind != m.Type {
		routers := slices.DeleteFunc(now.Of(modules.Router), func(r modules.Module) bool { return r.Parent != m.Name || r.Present() })
		if len(routers) > 0 {
			return d.insert(ctx, routers[0].Name, kind)
		}
	}
	return d.Manager.Sweep(ctx, sm.Rediscover)
}

// dismissAlarmsOf ends the alarms about chips that will never come back to end them.
func (d *Device) dismissAlarmsOf(gone []mad.GUID) {
	for _, a := range d.Events.Alarms() {
		if slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return slices.Contains(gone, guid) }) {
			d.Events.Dismiss(a.Sequence, "a change of module")
		}
	}
}

// Failover lets the standby management board take over. The fabric goes on forwarding.
func (d *Device) Failover(ctx context.Context) error {
	return d.service(func(modules.Bay) error { return d.failOver(ctx) })
}

func (d *Device) failOver(ctx context.Context) error {
	var active modules.Module
	if err := d.refit(func(bay modules.Bay) (err error) {
		active, err = bay.Failover()
		return err
	}); err != nil {
		return err
	}
	d.Events.AddAbout(event.Failover, active.Subject(), fmt.Sprintf("%v takes over", active))
	return d.restart(ctx)
}

// ResetModule resets a board, a router module or a management board. The active one hands over, if it can.
func (d *Device) ResetModule(ctx context.Context, name string) error {
	bay, err := d.Bay()
	if err != nil {
		return err
	}
	m, err := bay.Inventory().Find(name)
	if err != nil || m.Kind != modules.ManagementBoard || m.State != modules.OK {
		return d.ResetBoard(ctx, name, nil)
	}
	return d.service(func(bay modules.Bay) error {
		d.Events.AddAbout(event.ModuleReset, m.Subject(), fmt.Sprintf("%v was reset", m))
		if !m.Active {
			return nil
		}
		if _, err := bay.Inventory().Standby(); err == nil {
			return d.failOver(ctx)
		}
		return d.restart(ctx)
	})
}

// Replacement is what came of replacing a module.
type Replacement struct {
	Module string `json:"module"`
	// Successors has the new GUID for each old one.
	Successors map[mad.GUID]mad.GUID `json:"successors,omitempty"`
	// Revision carried the settings over; it is 0 if there were none.
	Revision int `json:"revision,omitempty"`
}

// ReplaceModule swaps a module, or an unmanaged ISR 9024, for a new one of its type.
func (d *Device) ReplaceModule(ctx context.Context, name, author string) (r Replacement, err error) {
	err = d.service(func(bay modules.Bay) error {
		m, err := bay.Replaceable(name)
		if err != nil {
			return err
		}
		if r.Module = m.Name; len(m.Chips) == 0 {
			err = d.swap(ctx, bay, m)
		} else {
			err = d.cycle(ctx, bay, m.Chips, func() error { return d.renew(m, author, &r) })
		}
		if err == nil {
			d.Events.AddAbout(event.ModuleReplaced, m.Subject(), fmt.Sprintf("%s (%s) was replaced", m.Name, m.Type), slices.Sorted(maps.Values(r.Successors))...)
		}
		return err
	})
	return r, err
}

// swap replaces a module without chips. Its slot is never stored as empty.
func (d *Device) swap(ctx context.Context, bay modules.Bay, m modules.Module) error {
	if err := d.leave(ctx, bay, m); err != nil {
		return err
	}
	return errors.Join(d.refit(func(bay modules.Bay) error {
		bay.Stop(m, true)
		m.State = modules.Empty
		_, _, err := bay.Insert(m, m.Type)
		return err
	}), d.Manager.Sweep(ctx, sm.Rediscover))
}

// renew moves the settings first: if they are refused, the old chips come back.
func (d *Device) renew(m modules.Module, author string, r *Replacement) error {
	if err := d.refit(func(bay modules.Bay) error {
		r.Successors = bay.Successors(m)
		return nil
	}); err != nil {
		return err
	}
	now := d.Config.Config()
	edits := modules.CarryOver(now, r.Successors)
	for _, guid := range m.Chips {
		// A node-name map is not ours to rewrite, so its name becomes a setting.
		if _, configured := settings.NodeNames.Get(now, guid); !configured && d.views.mapped[guid] != "" {
			if edit, err := settings.NodeNames.Set(r.Successors[guid], d.views.mapped[guid]); err == nil {
				edits = append(edits, edit)
			}
		}
	}
	if len(edits) > 0 {
		applied, err := d.Config.Commit(config.Proposal{Author: author, Summary: "module replace " + m.Name, Edits: edits, Base: &now})
		if err != nil {
			return err
		}
		r.Revision = applied.Revision.Number
	}
	defer d.dismissAlarmsOf(m.Chips)
	return d.refit(func(bay modules.Bay) error {
		bay.Renew(m, r.Successors)
		return nil
	})
}
