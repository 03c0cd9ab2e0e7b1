package hardware_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/testkit/switchtest"
)

func TestPortsBeforeAFullLinkCountTheTimeThatTheyWait(t *testing.T) {
	// A tick of a 4X QDR link takes 32 ns.
	const ticksPerSecond = 31_250_000
	for script, want := range map[string]string{
		"traffic add a c": "map[]",
		"traffic add a c gbps 3; traffic add b c gbps 5": "map[]",
		"traffic add a c; traffic add b c":               "map[a 1:0.50 b 1:0.50]",
		"link width c 1 1x; traffic add a c":             "map[A 1:0.75 a 1:0.75]",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a A-b B-c"))
			s.Run("emulator; " + script)
			network := s.Emulator.Hardware()
			network.Flows()
			time.Sleep(10 * time.Second)
			network.ClearFlows()
			time.Sleep(10 * time.Second)
			got := map[string]string{}
			_, ports := network.Activity()
			for _, p := range ports {
				if ticks := p.Basic[mad.XmitWait]; ticks > 0 {
					got[fmt.Sprint(network.Wiring().Nodes[p.End.Node].Description, " ", p.End.Port)] = fmt.Sprintf("%.2f", float64(ticks)/10/ticksPerSecond)
				}
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%s: got %v, want %s", script, got, want)
			}
		})
	}
}
