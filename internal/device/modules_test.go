package device

import (
	"errors"
	"testing"

	"isrsh/internal/chassis"
	"isrsh/internal/emulator"
	"isrsh/internal/fabric"
)

// The manager rests while its own board is off, so only the drain can have kept the traffic flowing.
func TestTrafficGoesRoundABoardThatIsReset(t *testing.T) {
	d, err := Open(t.Context(), Options{Source: emulator.FromModel(chassis.Model{Number: 9096})})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if err := d.Ready(); err != nil {
		t.Fatal(err)
	}
	hardware, hosts := d.Emulator.Hardware(), d.Emulator.Directory(nil).HostsByName()
	lost := func() (pairs int) {
		for _, from := range hosts {
			for _, to := range hosts {
				if from != to && hardware.Transfer(fabric.Flow{From: from, To: to}, 1).Loss != "" {
					pairs++
				}
			}
		}
		return pairs
	}
	refused := errors.New("refused")
	err = d.ResetBoard(t.Context(), "S1", func() error {
		if off, pairs := hardware.Faults().Off, lost(); len(off) != 1 || pairs != 0 {
			t.Errorf("while down, chips %v are off and %d pairs are cut", off, pairs)
		}
		return refused
	})
	if off, pairs := hardware.Faults().Off, lost(); !errors.Is(err, refused) || len(off) != 0 || pairs != 0 {
		t.Errorf("afterwards: %v; chips %v are off and %d pairs are cut", err, off, pairs)
	}
}
