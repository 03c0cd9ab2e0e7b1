package isolation_test

import (
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event/health"
	"isrsh/internal/inspect/isolation"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/testkit/switchtest"
)

const tenant = "config partition; member add Default all limited; add blue 0x10; member add blue a,b full"

func TestVerifyAndForesee(t *testing.T) {
	factory := pkeys.Intent{Policy: settings.Policy(config.Config{})}
	for name, c := range map[string]struct {
		script  string
		binding bool
		// Faults and gained are against the factory's policy.
		connected, limited, gained int64
		faults                     int
	}{
		"all meet in Default":    {"", true, 3, 0, 0, 0},
		"a tenant's own tables":  {tenant, false, 1, 2, 2, 0},
		"against another policy": {tenant, true, 1, 2, 2, 4},
	} {
		s := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
		s.Run(c.script)
		v, err := isolation.Verify(t.Context(), s.Client, s.Fabric(), factory, c.binding)
		s.Must(err)
		if v.Connected.Count != c.connected || v.Limited.Count != c.limited || len(v.Faults) != c.faults || (v.Err() == nil) != (c.faults == 0) {
			t.Errorf("%s: got %+v", name, v)
		}
		change, err := isolation.Foresee(t.Context(), s.Client, s.Fabric(), factory)
		if err != nil || change.Gained.Count != c.gained || change.Parted.Count != 0 || change.Warnings() != nil {
			t.Errorf("%s: foreseen is %+v, %v", name, change, err)
		}
	}
}

func TestAnUnreadTableIsNoPass(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
	f, intent := s.Fabric(), pkeys.Intent{Policy: settings.Policy(config.Config{})}
	s.Emulator.Hardware().Mute(s.End(s.Emulator.Directory(nil), "c").Node)
	v, err := isolation.Verify(t.Context(), s.Client, f, intent, false)
	if err != nil || v.OK || v.Faults[0].Code != health.PKeysUnread {
		t.Errorf("got %+v, %v", v, err)
	}
	if change, _ := isolation.Foresee(t.Context(), s.Client, f, intent); len(change.Warnings()) != 1 {
		t.Errorf("the warnings are %q", change.Warnings())
	}
}
