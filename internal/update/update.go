// Package update takes a switch to other software and firmware: it fetches images, and makes them active at a reload.
package update

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"isrsh/internal/config"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/emulator/service"
	"isrsh/internal/event"
	"isrsh/internal/update/ftp"
	"isrsh/internal/update/image"
	"isrsh/internal/update/task"
)

// Updater updates one switch. Its work runs as tasks, of which the runner lets one through at a time.
type Updater struct {
	Images  *image.Store
	Chassis *service.Chassis
	Events  *event.Log
	Config  *config.Store
	// Live tells that the fabric is a real one.
	Live bool

	flashing atomic.Bool
}

// Software is a release of the switch's software.
type Software struct {
	Version string `json:"version"`
	Date    string `json:"date"`
	Build   int    `json:"build"`
}

// Software returns the release that runs.
func (u *Updater) Software() Software {
	running := u.Images.Shelf(image.Software).Running()
	return Software{running.Version, running.Date.UTC().Format("Jan 02 2006 03:04:05 PM"), running.Build}
}

// Update fetches an image from the configured server into the idle bank, and
// returns its path there. Module, unless empty, limits firmware to one board.
func (u *Updater) Update(ctx context.Context, kind image.Kind, module string, request image.Request) (from string, err error) {
	if u.Live {
		return "", errors.New("this is a real fabric, and real hardware is never flashed: use its maker's tools")
	}
	var boards []modules.Module
	if kind == image.Firmware {
		if boards, err = u.boardsToFlash(module); err != nil {
			return "", err
		}
	}
	if request.Server, err = ftp.ServerOf(u.Config.Config()); err != nil {
		return "", err
	}
	request.Accept = func(h image.Header) error {
		if err := h.Fits(kind, u.Chassis.Management.Model()); err != nil || kind == image.Software {
			return err
		}
		return u.checkPSID(h, boards)
	}
	return u.Images.Update(ctx, kind, request, func(h image.Header) []image.Step { return u.steps(h, boards) })
}

// Reload restarts management with the images that wait in the banks. The fabric goes on forwarding, and logins stay.
func (u *Updater) Reload(ctx context.Context, report func(task.Progress)) error {
	if err := u.Images.Boot(image.Kinds); err != nil {
		return err
	}
	return errors.Join(u.flashBoards(ctx, report), u.Chassis.Management.Restart(ctx))
}

// RollBack goes back to the earlier image of some kinds, or takes back the latest step if none is given.
func (u *Updater) RollBack(ctx context.Context, kinds []image.Kind, report func(task.Progress)) error {
	turned, err := u.Images.Rollback(kinds)
	if slices.Contains(turned, image.Firmware) && err == nil {
		err = u.flashBoards(ctx, report)
	}
	if slices.Contains(turned, image.Software) {
		err = errors.Join(err, u.Chassis.Management.Restart(ctx))
	}
	return err
}
