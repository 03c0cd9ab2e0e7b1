package service_test

import (
	"errors"
	"testing"

	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/chassis"
)

func open9096(t *testing.T) *device.Device {
	t.Helper()
	d, err := device.Open(t.Context(), device.Options{Source: emulator.FromModel(chassis.Model{Number: 9096})})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	if err := d.Ready(); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestMovingManagementAltersNoReadersDirectory(t *testing.T) {
	d := open9096(t)
	held := d.Emulator.Directory(d.Names())
	home := held.Home
	if err := d.Chassis.StopModule(t.Context(), "S1", true); err != nil {
		t.Fatal(err)
	}
	if now := d.Emulator.Directory(nil).Home; held.Home != home || now == home {
		t.Errorf("management went from node %d to %d, and the earlier directory has it at %d", home, now, held.Home)
	}
}

func TestManagementMovesToNoBoardThatHangs(t *testing.T) {
	d := open9096(t)
	hung, err := d.Emulator.Directory(nil).Resolve("S2/C1")
	if err != nil {
		t.Fatal(err)
	}
	d.Emulator.Hardware().Mute(hung.Node)
	if err := d.Chassis.StopModule(t.Context(), "S1", true); err != nil {
		t.Fatal(err)
	}
	if names := d.Emulator.Directory(nil); names.Name(names.Home) != "Spine 3 Chip 1" {
		t.Errorf("management sits on %s", names.Name(names.Home))
	}
}

func TestTheFabricStaysInViewWhileManagementsBoardIsReset(t *testing.T) {
	d := open9096(t)
	if err := d.Chassis.ResetBoard(t.Context(), "S1", func() error {
		f, err := d.View(t.Context())
		if err == nil && f.Graph.Census().Switches != 12 {
			t.Errorf("the view has %+v", f.Graph.Census())
		}
		return err
	}); err != nil {
		t.Error(err)
	}
}

// The manager rests while its own board is off, so only the drain can have kept the traffic flowing.
func TestTrafficGoesRoundABoardThatIsReset(t *testing.T) {
	d := open9096(t)
	network, hosts := d.Emulator.Hardware(), d.Emulator.Directory(nil).HostsByName()
	lost := func() (pairs int) {
		for _, from := range hosts {
			for _, to := range hosts {
				if from != to && network.Transfer(hardware.Flow{From: from, To: to}, 1).Loss != "" {
					pairs++
				}
			}
		}
		return pairs
	}
	refused := errors.New("refused")
	err := d.Chassis.ResetBoard(t.Context(), "S1", func() error {
		if off, pairs := network.Faults().Off, lost(); len(off) != 1 || pairs != 0 {
			t.Errorf("while down, chips %v are off and %d pairs are cut", off, pairs)
		}
		return refused
	})
	if off, pairs := network.Faults().Off, lost(); !errors.Is(err, refused) || len(off) != 0 || pairs != 0 {
		t.Errorf("afterwards: %v; chips %v are off and %d pairs are cut", err, off, pairs)
	}
}
