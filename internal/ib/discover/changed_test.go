package discover_test

import (
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/testkit/switchtest"
)

func TestAChangeThatNoSweepHasSeenIsNoticed(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a B-b"))
	swept := s.Manager.Snapshot().Subnet
	for _, step := range []struct {
		script string
		want   bool
	}{{"config sm sm-info mode set disable", false}, {"emulator link width b 1 1x", true}} {
		s.Run(step.script)
		if changed, err := swept.HasChanged(t.Context(), s.Client); err != nil || changed != step.want {
			t.Errorf("after %s: got %v, %v", step.script, changed, err)
		}
	}
}
