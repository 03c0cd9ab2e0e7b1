package update

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/emulator"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/update/image"
	"isrsh/internal/update/task"
)

func (u *Updater) boardsToFlash(module string) ([]modules.Module, error) {
	if u.Chassis.Emulator == nil {
		return nil, fmt.Errorf("only chips that this switch emulates can be flashed, and this fabric is %s", u.Chassis.Management.FabricLabel())
	}
	inventory := u.Chassis.Emulator.Bay(nil).Inventory()
	if module == "" {
		return slices.DeleteFunc(inventory.Modules, func(m modules.Module) bool { return !m.IsBoard() || m.State != modules.OK }), nil
	}
	switch m, err := inventory.Find(module); {
	case err != nil:
		return nil, err
	case m.Kind == modules.Router || m.Kind == modules.ManagementBoard:
		return nil, fmt.Errorf("%v follows the switch's software: give update software", m)
	case !m.IsBoard():
		return nil, fmt.Errorf("%v has no switch chip to flash", m)
	case m.State != modules.OK:
		return nil, fmt.Errorf("%v cannot be flashed: it is %s", m, m.State)
	default:
		return []modules.Module{m}, nil
	}
}

func (u *Updater) checkPSID(h image.Header, boards []modules.Module) error {
	var found []string
	for _, board := range boards {
		for _, chip := range board.Chips {
			_, psid := u.Chassis.Emulator.Hardware().Firmware(chip)
			found = append(found, psid)
		}
	}
	if slices.Sort(found); h.PSID != "" && !slices.Contains(found, h.PSID) {
		return fmt.Errorf("wrong PSID: it is for %s, and the chips have %v", h.PSID, slices.Compact(found))
	}
	return nil
}

// steps lists the chips that an image fits, and that do not have it yet.
func (u *Updater) steps(h image.Header, boards []modules.Module) (steps []image.Step) {
	for _, board := range boards {
		for _, chip := range board.Chips {
			if now, psid := u.Chassis.Emulator.Hardware().Firmware(chip); (h.PSID == "" || h.PSID == psid) && !now.Equal(h.Flash()) {
				steps = append(steps, image.Step{Chip: chip, From: now, To: h.Flash()})
			}
		}
	}
	return steps
}

// BoardsWithout names the working boards with a chip that an image fits, and that does not have it.
func (u *Updater) BoardsWithout(h image.Header) (names []string) {
	for _, m := range u.Chassis.Modules() {
		if m.IsBoard() && m.State == modules.OK && len(u.steps(h, []modules.Module{m})) > 0 {
			names = append(names, m.Name)
		}
	}
	return names
}

// dueBoard is a board whose chips have yet to follow the active firmware bank.
type dueBoard struct {
	modules.Module
	chips   map[mad.GUID]mad.Flash
	version mad.Firmware
}

func (u *Updater) dueBoards() (due []dueBoard) {
	shelf := u.Images.Shelf(image.Firmware)
	for _, m := range u.Chassis.Modules() {
		board := dueBoard{Module: m, chips: map[mad.GUID]mad.Flash{}}
		for _, step := range shelf.Applied {
			if !slices.Contains(m.Chips, step.Chip) {
				continue
			}
			if now, _ := u.Chassis.Emulator.Hardware().Firmware(step.Chip); !now.Equal(step.To) {
				board.chips[step.Chip], board.version = step.To, step.To.Version
			}
		}
		if len(board.chips) > 0 {
			due = append(due, board)
		}
	}
	return due
}

// Unflashed names the boards that an unfinished flash has not reached.
func (u *Updater) Unflashed() (names []string) {
	for _, board := range u.dueBoards() {
		names = append(names, board.Name)
	}
	return names
}

// Flashing reports whether a reload or rollback is at work on the boards.
func (u *Updater) Flashing() bool { return u.flashing.Load() }

// flashBoards brings the chips in line with the active firmware bank, one board at a time.
// Whatever stops it, the next reload goes on from there.
func (u *Updater) flashBoards(ctx context.Context, report func(task.Progress)) error {
	if !u.Images.Shelf(image.Firmware).Unfinished {
		return nil
	}
	u.flashing.Store(true)
	defer u.flashing.Store(false)
	due := u.dueBoards()
	progress := task.Progress{Label: "flashing", Total: int64(len(due)), Unit: "boards"}
	for _, board := range due {
		report(progress)
		if board.State != modules.OK {
			u.Events.Add(event.UpdateFailed, fmt.Sprintf("%v is %s, and gets firmware %v at a reload once it works", board.Module, board.State, board.version))
			continue
		}
		err := context.Cause(ctx)
		if err == nil {
			err = u.Chassis.ResetBoard(context.WithoutCancel(ctx), board.Name, func() error { return u.Chassis.Emulator.Flash(board.chips) })
		}
		if err == nil || errors.Is(err, emulator.ErrUnstored) {
			u.Events.Add(event.BoardFlashed, fmt.Sprintf("%v runs firmware %v", board.Module, board.version), board.Chips...)
		}
		if err != nil {
			return fmt.Errorf("flashing stopped at %v, and reload goes on from there: %w", board.Module, err)
		}
		progress.Done++
		report(progress)
	}
	if progress.Done < progress.Total {
		return nil
	}
	return u.Images.Finish()
}
