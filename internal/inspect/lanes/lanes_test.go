package lanes_test

import (
	"fmt"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/inspect/lanes"
	"isrsh/internal/testkit/switchtest"
)

func TestShares(t *testing.T) {
	twoLanes := "config qos; vlarb high set 0:0; "
	for sl := 2; sl < 16; sl++ {
		twoLanes += fmt.Sprintf("sl2vl set %d 0; ", sl)
	}
	for script, want := range map[string]string{
		twoLanes + "vlarb low set 0:64,1:192":           "VL0 0.25 VL1 0.75 ",
		twoLanes + "vlarb low set 0:64,1:64,2:128":      "VL0 0.50 VL1 0.50 ",
		twoLanes + "vlarb low set 0:64":                 "VL0 1.00 VL1 0.00 ",
		twoLanes + "vlarb low set 0:64; sl2vl set 1 15": "VL0 1.00 VL15 0.00 ",
	} {
		s := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
		s.Run(script)
		groups := lanes.Shares(s.Fabric().Subnet, s.Config.Config())
		got := ""
		for _, lane := range groups[0].Lanes {
			got += fmt.Sprintf("VL%d %.2f ", lane.VL, lane.Share)
		}
		if cut := lanes.CutTables(s.Fabric().Subnet, s.Config.Config()); got != want || cut != nil {
			t.Errorf("%s: got %q and %q, want %q", script, got, cut, want)
		}
	}
}

func TestATableTooLongForItsPorts(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
	s.Run("config qos vlarb low set " + strings.Repeat("0:1,", 63) + "1:1")
	if cut := lanes.CutTables(s.Fabric().Subnet, s.Config.Config()); len(cut) != 1 || !strings.HasSuffix(cut[0], "entries of the low table") {
		t.Errorf("got %q", cut)
	}
}
