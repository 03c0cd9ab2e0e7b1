package device

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/update/ftp"
	"isrsh/internal/update/image"
)

// Software is a release of the switch's software.
type Software struct {
	Version string `json:"version"`
	Date    string `json:"date"`
	Build   int    `json:"build"`
}

// Software returns the release that runs.
func (d *Device) Software() Software {
	running := d.Images.Shelf(image.Software).Running()
	return Software{running.Version, running.Date.UTC().Format("Jan 02 2006 03:04:05 PM"), running.Build}
}

func (d *Device) openImages(context.Context, Options) (err error) {
	d.Images, err = image.Open(d.Folder, d.Events)
	return err
}

// Update fetches an image from the configured server into the idle bank, and
// returns its path there. Module, unless empty, limits firmware to one board.
func (d *Device) Update(ctx context.Context, kind image.Kind, module string, request image.Request) (from string, err error) {
	if d.IsLive() {
		return "", errors.New("this is a real fabric, and real hardware is never flashed: use its maker's tools")
	}
	var boards []modules.Module
	if kind == image.Firmware {
		if boards, err = d.boardsToFlash(module); err != nil {
			return "", err
		}
	}
	if request.Server, err = ftp.ServerOf(d.Config.Config()); err != nil {
		return "", err
	}
	request.Accept = func(h image.Header) error {
		if err := h.Fits(kind, d.Identity().Model); err != nil || kind == image.Software {
			return err
		}
		return d.checkPSID(h, boards)
	}
	err = d.maintain(func() error {
		from, err = d.Images.Update(ctx, kind, request, func(h image.Header) []image.Step { return d.steps(h, boards) })
		return err
	})
	return from, err
}

func (d *Device) boardsToFlash(module string) ([]modules.Module, error) {
	if d.Emulator == nil {
		return nil, fmt.Errorf("only chips that this switch emulates can be flashed, and this fabric is %s", d.FabricLabel())
	}
	inventory := d.Emulator.Bay(nil).Inventory()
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

func (d *Device) checkPSID(h image.Header, boards []modules.Module) error {
	var found []string
	for _, board := range boards {
		for _, chip := range board.Chips {
			_, psid := d.Emulator.Hardware().Firmware(chip)
			found = append(found, psid)
		}
	}
	if slices.Sort(found); h.PSID != "" && !slices.Contains(found, h.PSID) {
		return fmt.Errorf("wrong PSID: it is for %s, and the chips have %v", h.PSID, slices.Compact(found))
	}
	return nil
}

// steps lists the chips that an image fits, and that do not have it yet.
func (d *Device) steps(h image.Header, boards []modules.Module) (steps []image.Step) {
	for _, board := range boards {
		for _, chip := range board.Chips {
			if now, psid := d.Emulator.Hardware().Firmware(chip); (h.PSID == "" || h.PSID == psid) && !now.Equal(h.Flash()) {
				steps = append(steps, image.Step{Chip: chip, From: now, To: h.Flash()})
			}
		}
	}
	return steps
}

// flashBoards brings the chips in line with the active firmware bank, one board at a time.
// Whatever stops it, the next reload goes on from there.
func (d *Device) flashBoards(ctx context.Context) error {
	shelf := d.Images.Shelf(image.Firmware)
	if !shelf.Unfinished {
		return nil
	}
	finished := true
	for _, board := range d.Modules() {
		due, version := map[mad.GUID]mad.Flash{}, mad.Firmware{}
		for _, step := range shelf.Applied {
			if !slices.Contains(board.Chips, step.Chip) {
				continue
			}
			if now, _ := d.Emulator.Hardware().Firmware(step.Chip); !now.Equal(step.To) {
				due[step.Chip], version = step.To, step.To.Version
			}
		}
		if len(due) == 0 {
			continue
		}
		if board.State != modules.OK {
			d.Events.Add(event.UpdateFailed, fmt.Sprintf("%v is %s, and gets firmware %v at a reload once it works", board, board.State, version))
			finished = false
			continue
		}
		if err := d.ResetBoard(ctx, board.Name, func() error { return d.Emulator.Flash(due) }); err != nil {
			return fmt.Errorf("flashing stopped at %v, and reload goes on from there: %w", board, err)
		}
		d.Events.Add(event.BoardFlashed, fmt.Sprintf("%v runs firmware %v", board, version), board.Chips...)
	}
	if !finished {
		return nil
	}
	return d.Images.Finish()
}
