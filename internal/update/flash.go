package update

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/update/image"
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

// flashBoards brings the chips in line with the active firmware bank, one board at a time.
// Whatever stops it, the next reload goes on from there.
func (u *Updater) flashBoards(ctx context.Context) error {
	shelf := u.Images.Shelf(image.Firmware)
	if !shelf.Unfinished {
		return nil
	}
	finished := true
	for _, board := range u.Chassis.Modules() {
		due, version := map[mad.GUID]mad.Flash{}, mad.Firmware{}
		for _, step := range shelf.Applied {
			if !slices.Contains(board.Chips, step.Chip) {
				continue
			}
			if now, _ := u.Chassis.Emulator.Hardware().Firmware(step.Chip); !now.Equal(step.To) {
				due[step.Chip], version = step.To, step.To.Version
			}
		}
		if len(due) == 0 {
			continue
		}
		if board.State != modules.OK {
			u.Events.Add(event.UpdateFailed, fmt.Sprintf("%v is %s, and gets firmware %v at a reload once it works", board, board.State, version))
			finished = false
			continue
		}
		if err := u.Chassis.ResetBoard(ctx, board.Name, func() error { return u.Chassis.Emulator.Flash(due) }); err != nil {
			return fmt.Errorf("flashing stopped at %v, and reload goes on from there: %w", board, err)
		}
		u.Events.Add(event.BoardFlashed, fmt.Sprintf("%v runs firmware %v", board, version), board.Chips...)
	}
	if !finished {
		return nil
	}
	return u.Images.Finish()
}
