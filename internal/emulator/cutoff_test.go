package emulator_test

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/testkit/switchtest"
)

func TestWhyCutOff(t *testing.T) {
	for script, want := range map[string][2]string{
		"emulator node down c":         {"c is switched off", "emulator node up c"},
		"emulator node down B":         {"B is switched off", "emulator node up B"},
		"emulator node mute c":         {"c answers no management datagrams", "emulator node up c"},
		"emulator link down c 1":       {"the cable to B port 2 is pulled", "emulator link up B 2"},
		"utilities port-manage -d B 2": {"B port 2 is disabled", "utilities port-manage -e B 2"},
		"emulator cable remove c 1":    {"c has no cable", "plug one in with emulator cable add"},
		"emulator link down A 1":       {"port 1 to B port 1: the cable is pulled", "emulator link up 0x0002c90300800000 1"},
	} {
		s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a B-c"))
		s.Run(script)
		wiring := s.Emulator.Directory(nil)
		if why := s.Emulator.WhyCutOff(s.Fabric(), wiring, s.End(wiring, "c")); !strings.HasSuffix(why.Cause, want[0]) || why.Remedy != want[1] {
			t.Errorf("%s: got %+v", script, why)
		}
	}
}
