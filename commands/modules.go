package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/emulator/service"
	"isrsh/internal/update/task"
	"isrsh/shell"
	"isrsh/sm"
)

// slotArg completes to the slots that are filled, or else to those that are empty.
func slotArg(name, help string, filled bool) shell.Arg {
	return shell.Arg{Name: name, Help: help, Values: func(s *shell.Session, _ string) (names []string) {
		for _, m := range s.Data.(*login).Device.Chassis.Modules() {
			if m.Present() == filled {
				names = append(names, m.Name)
			}
		}
		return names
	}}
}

const moduleForms = "A module, such as L3, S1, sMB2, PS1 or FAN1"

func moduleCommands() []*shell.Command {
	return list(
		action("module reset MODULE", "Reset a board, with traffic routed round it", resetModule, slotArg("MODULE", "A board, a router module or a management board, such as L3, S1, R3.1 or sMB2", true)),
		action("module replace MODULE", "Drain a module, swap it for a new one, and carry its settings over", replaceModule,
			slotArg("MODULE", moduleForms+"; or an unmanaged ISR 9024 by name, LID or GUID", true)),
		action("smb failover", "Let the standby management board take over; the fabric goes on forwarding", failOver),
	)
}

func slotCommands() []*shell.Command {
	module := slotArg("MODULE", moduleForms, true)
	stop := func(pull bool) handler {
		return func(c call) (shell.Result, error) {
			return nil, c.settle(sm.Rediscover, func() error { return c.Device.Chassis.StopModule(c.Context(), c.text("MODULE"), pull) })
		}
	}
	return list(
		action("module pull MODULE", "Pull a module out of this switch, without warning to it", stop(true), module),
		action("module fail MODULE", "Make a module die in its slot", stop(false), module),
		action("module insert SLOT [TYPE]", "Put a module into an empty slot", func(c call) (shell.Result, error) {
			return nil, c.settle(sm.Light, func() error { return c.Device.Chassis.InsertModule(c.Context(), c.text("SLOT"), c.text("TYPE")) })
		}, slotArg("SLOT", "A slot, such as L3, PS1 or R3.1, or a port such as L3/P14 for an optical adapter", false),
			shell.Arg{Name: "TYPE", Help: "The module's type; by default, what was there last", Values: func(*shell.Session, string) []string { return modules.Types }}),
	)
}

// confirmOutage tells what a module's absence will mean.
func (c call) confirmOutage(bay modules.Bay, m modules.Module, what string) error {
	consequence := fmt.Sprintf("%s (%s) will be %s.", m.Name, m.Type, what)
	if m.IsBoard() {
		consequence += fmt.Sprintf(" Traffic is routed round it where it can be; %s cabled to it will be cut off meanwhile.", count(bay.Hosts(m), "host"))
	}
	if m.Active || bay.HoldsHome(m) {
		consequence += " Management pauses; the rest of the fabric goes on forwarding."
	}
	return c.Confirm(consequence)
}

func resetModule(c call) (shell.Result, error) {
	bay, err := c.Device.Chassis.Bay()
	if err != nil {
		return nil, err
	}
	m, err := bay.Inventory().Resettable(c.text("MODULE"))
	if err != nil {
		return nil, err
	}
	if err := c.confirmOutage(bay, m, "reset"); err != nil {
		return nil, err
	}
	var result shell.Result
	chassis := c.Device.Chassis
	err = c.settle(sm.Light, func() (err error) {
		result, err = c.runTask(task.Service, func(ctx context.Context, _ *task.Task) (shell.Result, error) {
			return say(map[string]any{"module": m.Name}, "%s was reset.", m.Name), chassis.ResetModule(ctx, m.Name)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func replaceModule(c call) (shell.Result, error) {
	if c.candidate != nil {
		return nil, errors.New("a replacement makes a revision of its own: commit or abort the candidate first")
	}
	bay, err := c.Device.Chassis.Bay()
	if err != nil {
		return nil, err
	}
	m, err := bay.Replaceable(c.text("MODULE"))
	if err != nil {
		return nil, err
	}
	if err := c.confirmOutage(bay, m, "replaced by a new one"); err != nil {
		return nil, err
	}
	var r service.Replacement
	chassis, name, author := c.Device.Chassis, c.text("MODULE"), c.User.String()
	result, err := c.runTask(task.Service, func(ctx context.Context, _ *task.Task) (_ shell.Result, err error) {
		r, err = chassis.ReplaceModule(ctx, name, author)
		return showReplacement(r), err
	})
	if err == nil && r.Revision != 0 {
		c.made, c.own[r.Revision] = r.Revision, true
	}
	return result, err
}

func showReplacement(r service.Replacement) shell.Result {
	return show(r, func(w io.Writer) {
		fmt.Fprintf(w, "%s was replaced.\n", r.Module)
		for _, old := range slices.Sorted(maps.Keys(r.Successors)) {
			fmt.Fprintf(w, "  %v is now %v\n", old, r.Successors[old])
		}
		if r.Revision != 0 {
			fmt.Fprintf(w, "Revision %d carries its settings over.\n", r.Revision)
		}
	})
}

func failOver(c call) (shell.Result, error) {
	bay, err := c.Device.Chassis.Bay()
	if err != nil {
		return nil, err
	}
	standby, err := bay.Inventory().Standby()
	if err != nil {
		return nil, err
	}
	if err := c.Confirm(fmt.Sprintf("Management restarts on %s. The configuration and the routes stay, and the fabric goes on forwarding.", standby.Name)); err != nil {
		return nil, err
	}
	chassis := c.Device.Chassis
	return c.runTask(task.Service, func(ctx context.Context, _ *task.Task) (shell.Result, error) {
		return say(map[string]any{"active": standby.Name}, "%s is active.", standby.Name), chassis.Failover(ctx)
	})
}
