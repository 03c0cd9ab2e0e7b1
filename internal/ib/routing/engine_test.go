package routing

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func compute(t *testing.T, request Request) *Plan {
	t.Helper()
	plan, err := Compute(request)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestWholeTreesAreEvenlyLoaded(t *testing.T) {
	for _, c := range []struct {
		graph         *topology.Graph
		stages, roots int
		maxLoad       int64
	}{
		{chassis.Model{Number: 9024}.Build(), 1, 1, 0},
		{chassis.Model{Number: 9288}.Build(), 3, 12, 288 - 12},
		{hardwaretest.FatTree(6, 3), 5, 9, 54 - 3},
	} {
		for _, engine := range []Engine{Balanced, Rearrangeable, UpDown} {
			plan := compute(t, Request{Graph: addressed(c.graph, 0), Engine: engine})
			if load := Verify(c.graph, plan.Tables).MaxLoad; plan.Stages != c.stages || len(plan.Roots) != c.roots || load != c.maxLoad {
				t.Errorf("%s: stages %d, roots %d, load %d; want %d, %d, %d", engine, plan.Stages, len(plan.Roots), load, c.stages, c.roots, c.maxLoad)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	valley := sketch("A-S B-S B-T C-T A-a B-b C-c")
	for cause, request := range map[string]Request{
		"not all connected":      {Graph: sketch("A-a B-a"), Engine: Balanced},
		"no engine":              {Graph: valley, Engine: "magic"},
		"on one level":           {Graph: sketch(ring), Engine: Rearrangeable},
		"no whole fat tree":      {Graph: valley, Engine: Rearrangeable},
		"set to 5 stages":        {Graph: sketch("A-S B-S A-a B-b"), Engine: Rearrangeable, Stages: 5},
		"none of the switches":   {Graph: valley, Engine: UpDown, Spines: []mad.GUID{1}},
		"toward the listed spin": {Graph: valley, Engine: UpDown, Spines: []mad.GUID{valley.Nodes[1].GUID, valley.Nodes[3].GUID}},
	} {
		if _, err := Compute(request); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestAvoidedLinkCarriesNothing(t *testing.T) {
	g, avoided := addressed(hardwaretest.FatTree(4, 2), 0), topology.End{Node: 0, Port: 3}
	plan := compute(t, Request{Graph: g, Engine: Balanced, Avoid: []topology.End{avoided}})
	g.Disconnect(avoided)
	if err := Verify(g, plan.Tables).Err(); err != nil {
		t.Error(err)
	}
}

func TestRoutesGoBackWhenTheFabricMends(t *testing.T) {
	whole := addressed(hardwaretest.FatTree(8, 2), 0)
	damaged := whole.Clone()
	damaged.Disconnect(topology.End{Node: 0, Port: 5})
	for _, engine := range engines {
		first := compute(t, Request{Graph: whole, Engine: engine})
		plan := first
		for _, g := range []*topology.Graph{damaged, whole} {
			var err error
			if plan, err = Repair(Request{Graph: g, Engine: engine}, plan); err != nil {
				t.Fatal(err)
			}
			if moved := Differences(first.Tables, plan.Tables); (moved > 0) != (g == damaged) || plan.Repaired != (g == damaged) {
				t.Errorf("%s, damaged %v: %d entries moved, Repaired %v", engine, g == damaged, moved, plan.Repaired)
			}
		}
	}
}
