package update_test

import (
	"strings"
	"testing"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/testkit/switchtest"
	"isrsh/internal/update/image"
)

func TestUpdatesThatAreRefusedBeforeAnyTransfer(t *testing.T) {
	s := switchtest.Start(t, chassis.Model{Number: 9096}.Build())
	s.Run("emulator module fail L2")
	for module, want := range map[string]string{
		"L2": "cannot be flashed: it is failed", "PS1": "has no switch chip", "sMB1": "give update software", "L9": "has no module", "L1": "server",
	} {
		if _, err := s.Updater.Update(t.Context(), image.Firmware, module, image.Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", module, err, want)
		}
	}
	s.Updater.Live = true
	if _, err := s.Updater.Update(t.Context(), image.Software, "", image.Request{}); err == nil || !strings.Contains(err.Error(), "never flashed") {
		t.Errorf("on a real fabric: %v", err)
	}
}
