package update_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/service"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/store/state"
	"isrsh/shell"
)

// flashable is an ISR 9096 with firmware 1.2.0 waiting for its eight boards.
type flashable struct {
	*device.Device
	t        *testing.T
	shutDown func()
}

func startFlashable(t *testing.T) flashable {
	t.Helper()
	source, path := emulator.FromModel(chassis.Model{Number: 9096}), t.TempDir()
	folder, err := state.Open(path)
	record := "format = 1\n[software]\n[[software.banks]]\nversion = '3.4.5'\n[[software.banks]]\n" +
		"[firmware]\nnext = 1\n[[firmware.banks]]\nversion = '1.0.0'\n[[firmware.banks]]\nversion = '1.2.0'\n"
	for _, node := range source.Graph.Nodes {
		if node.IsSwitch() {
			record += fmt.Sprintf("[[firmware.pending]]\nchip = '%v'\nto = {version = '1.2.0'}\n", node.GUID)
		}
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(path, "images.toml"), []byte(record), 0o600)); err != nil {
		t.Fatal(err)
	}
	life, shutDown := context.WithCancel(t.Context())
	d, err := device.Open(life, device.Options{Folder: folder, Source: source})
	if err != nil || d.Ready() != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { shutDown(); d.Close(); folder.Close() })
	return flashable{d, t, shutDown}
}

func (s flashable) run(ctx context.Context, script string) string {
	var output strings.Builder
	session := commands.NewSession(commands.Login{Device: s.Device, Owner: true, Privileged: true})
	_ = session.Run(ctx, shell.Batch{Script: script, Results: &output, Remarks: &output})
	return strings.Join(strings.Fields(output.String()), " ")
}

func (s flashable) shows(script string, parts ...string) {
	s.t.Helper()
	shown := s.run(s.t.Context(), script)
	for _, part := range parts {
		if !strings.Contains(shown, part) {
			s.t.Errorf("%s lacks %q: %s", script, part, shown)
		}
	}
}

// pausing holds the first board's reset back until it is released.
type pausing struct {
	service.Management
	reached, release chan struct{}
}

func (p pausing) RouteRound(ctx context.Context, links []settings.Socket, work func() error) error {
	select {
	case <-p.release:
	case p.reached <- struct{}{}:
		<-p.release
	}
	return p.Management.RouteRound(ctx, links, work)
}

// leaveInMidFlash gives reload, and hangs up at the first board.
func (s flashable) leaveInMidFlash() (release func()) {
	p := pausing{s.Chassis.Management, make(chan struct{}), make(chan struct{})}
	s.Chassis.Management = p
	client, hangUp := context.WithCancel(s.t.Context())
	go func() {
		<-p.reached
		hangUp()
	}()
	if said := s.run(client, "reload"); !strings.Contains(said, "task 1 goes on") {
		s.t.Error(said)
	}
	return func() { close(p.release) }
}

func TestAFlashOutlastsItsClient(t *testing.T) {
	s := startFlashable(t)
	release := s.leaveInMidFlash()
	s.shows("tasks show; images show", "running reload: flashing, 0 of 8 boards", "firmware B flashing 1.2.0", "not yet on L1")
	s.shows("reload", "under way")
	release()
	s.shows("tasks wait 1; images show; logs audit-log show; events show", "is done", "firmware B active 1.2.0", "task 1 (reload): done", "task-done")
	if left := s.Updater.Unflashed(); left != nil {
		t.Errorf("%v are not flashed", left)
	}
}

func TestACancelledFlashIsNotActive(t *testing.T) {
	s := startFlashable(t)
	release := s.leaveInMidFlash()
	running, _ := s.Tasks.Find(1)
	if err := running.Cancel(account.User{Name: "bob"}); err != nil {
		t.Fatal(err)
	}
	release()
	s.shows("tasks wait", "cancelled: flashing stopped at", "bob cancelled it")
	s.shows("images show", "firmware B incomplete 1.2.0", "yet; reload goes on")
	if said := s.run(t.Context(), "events show"); len(s.Updater.Unflashed()) != 7 || strings.Contains(said, event.ImageActivated.Name) {
		t.Errorf("%v are not flashed: %s", s.Updater.Unflashed(), said)
	}
	s.shows("reload; images show", "Firmware 1.2.0 in bank B is active", "firmware B active 1.2.0")
}

func TestAShutdownSeesAFlashThrough(t *testing.T) {
	s := startFlashable(t)
	release := s.leaveInMidFlash()
	s.shutDown()
	release()
	if running, _ := s.Tasks.Find(1); running.Err() != nil || s.Updater.Unflashed() != nil {
		t.Errorf("%+v, and %v are not flashed", running.Status(), s.Updater.Unflashed())
	}
}
