package service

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
)

// Replacement is what came of replacing a module.
type Replacement struct {
	Module string `json:"module"`
	// Successors has the new GUID for each old one.
	Successors map[mad.GUID]mad.GUID `json:"successors,omitempty"`
	// Revision carried the settings over; it is 0 if there were none.
	Revision int `json:"revision,omitempty"`
}

// ReplaceModule swaps a module, or an unmanaged ISR 9024, for a new one of its type.
func (c *Chassis) ReplaceModule(ctx context.Context, name, author string) (r Replacement, err error) {
	err = c.service(func(bay modules.Bay) error {
		m, err := bay.Replaceable(name)
		if err != nil {
			return err
		}
		// The settings and the new GUIDs must reach the disk together.
		if err := c.Emulator.Store(); err != nil {
			return fmt.Errorf("%s was not replaced: %w", m.Name, err)
		}
		if r.Module = m.Name; len(m.Chips) == 0 {
			err = c.swap(ctx, bay, m)
		} else {
			err = c.cycle(ctx, bay, m.Chips, func() error { return c.renew(m, author, &r) })
		}
		if isMade(err) {
			c.dismissAlarmsOf(m.Chips) // the chip that management sits on is missed only now
			c.Events.AddAbout(event.ModuleReplaced, m.Subject(), fmt.Sprintf("%s (%s) was replaced", m.Name, m.Type), slices.Sorted(maps.Values(r.Successors))...)
		}
		return err
	})
	return r, err
}

// swap replaces a module without chips. Its slot is never stored as empty.
func (c *Chassis) swap(ctx context.Context, bay modules.Bay, m modules.Module) error {
	if err := c.leave(ctx, bay, m); err != nil {
		return err
	}
	return errors.Join(c.refit(func(bay modules.Bay) error {
		bay.Stop(m, true)
		m.State = modules.Empty
		_, _, err := bay.Insert(m, m.Type)
		return err
	}), c.Management.Rediscover(ctx))
}

// renew moves the settings first: if they are refused, the old chips come back.
func (c *Chassis) renew(m modules.Module, author string, r *Replacement) error {
	if err := c.refit(func(bay modules.Bay) error {
		r.Successors = bay.Successors(m)
		return nil
	}); err != nil {
		return err
	}
	now := c.Config.Config()
	edits := modules.CarryOver(now, r.Successors)
	for _, guid := range m.Chips {
		// A node-name map is not ours to rewrite, so its name becomes a setting.
		if _, configured := settings.NodeNames.Get(now, guid); !configured && c.MappedNames[guid] != "" {
			if edit, err := settings.NodeNames.Set(r.Successors[guid], c.MappedNames[guid]); err == nil {
				edits = append(edits, edit)
			}
		}
	}
	if len(edits) > 0 {
		applied, err := c.Config.Commit(config.Proposal{Author: author, Summary: "module replace " + m.Name, Edits: edits, Base: &now})
		if err != nil {
			return fmt.Errorf("%s was reset, but not replaced: %w", m.Name, err)
		}
		r.Revision = applied.Revision.Number
	}
	defer c.dismissAlarmsOf(m.Chips)
	return c.refit(func(bay modules.Bay) error {
		bay.Renew(m, r.Successors)
		return nil
	})
}
