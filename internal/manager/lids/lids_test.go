package lids_test

import (
	"fmt"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/lids"
)

func scan(t *testing.T, g *topology.Graph, at string) *discover.Subnet {
	t.Helper()
	subnet, err := discover.Scan(t.Context(), mad.NewClient(hardwaretest.Attach(t, hardware.New(g), at)), discover.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return subnet
}

func TestAssign(t *testing.T) {
	g := hardwaretest.Sketch("A-a A-b")
	a := g.Port(hardwaretest.Port(g, "a", 1)).GUID
	for name, c := range map[string]struct {
		lmc        int
		remembered map[mad.GUID]uint16
		want       string
	}{
		"the lowest are given":       {0, nil, "[1 2 3]"},
		"an LMC aligns hosts":        {2, nil, "[1 4 8]"},
		"a remembered one returns":   {0, map[mad.GUID]uint16{a: 40}, "[1 40 2]"},
		"unless it is misaligned":    {1, map[mad.GUID]uint16{a: 41}, "[1 2 4]"},
		"an absent port's is spared": {0, map[mad.GUID]uint16{0x99: 2}, "[1 3 4]"},
	} {
		subnet := scan(t, g.Clone(), "A")
		left := lids.Assign(subnet, c.lmc, nil, lids.Known{Remembered: c.remembered})
		var given []uint16
		for _, port := range subnet.Graph.EndPorts() {
			given = append(given, port.LID)
		}
		if fmt.Sprint(given) != c.want || len(left) > 0 {
			t.Errorf("%s: got %v without %v, want %s", name, given, left, c.want)
		}
	}
}

func TestRunningOut(t *testing.T) {
	subnet := scan(t, hardwaretest.FatTree(28, 2), "leaf01")
	if left := lids.Assign(subnet, 7, nil, lids.Known{}); len(left) != 9 {
		t.Errorf("of 392 hosts, %d are without 128 LIDs; want 9", len(left))
	}
	if fits, overflows := lids.CheckRoom(subnet, 6), lids.CheckRoom(subnet, 7); fits != nil || overflows == nil {
		t.Errorf("LMC 6: %v; LMC 7: %v", fits, overflows)
	}
}
