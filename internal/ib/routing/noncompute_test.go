package routing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// unevenTree has 8 leaves of 8 hosts with two cables to each of 4 spines, which are switches 0 to 3.
// Each further list is a switch with so many hosts, and the switches that it is cabled to.
func unevenTree(hosts int, further ...[]int) *topology.Graph {
	w := wiring{hosts: slices.Concat(make([]int, 4), slices.Repeat([]int{8}, 8))}
	for i := range 8 * 8 {
		w.cables = append(w.cables, [2]int{4 + i/8, i % 4})
	}
	for _, peers := range further {
		for _, peer := range peers {
			w.cables = append(w.cables, [2]int{len(w.hosts), peer})
		}
		w.hosts = append(w.hosts, hosts)
	}
	return addressed(w.build(), 0)
}

// worstShift returns the most flows on one link under any shift of the hosts.
func worstShift(plan *Plan, hosts []topology.End) (most int) {
	flows := make([][64]int, len(plan.Graph.Nodes))
	for shift := 1; shift < len(hosts); shift++ {
		clear(flows)
		for i, from := range hosts {
			for _, out := range route(plan, from, int(plan.Graph.Port(hosts[(i+shift)%len(hosts)]).LID)) {
				flows[out.Node][out.Port]++
				most = max(most, flows[out.Node][out.Port])
			}
		}
	}
	return most
}

func guidsOf(g *topology.Graph, nodes ...int) (guids []mad.GUID) {
	for _, node := range nodes {
		guids = append(guids, g.Nodes[node].GUID)
	}
	return guids
}

func TestHostsOutsideTheRule(t *testing.T) {
	for _, engine := range []Engine{UpDown, Rearrangeable} {
		// No spine joins the two further leaves.
		few, many := unevenTree(1, []int{0}, []int{1}), unevenTree(7, []int{0}, []int{1})
		request := Request{Graph: few, Engine: engine, Spines: guidsOf(few, 0, 1, 2, 3)}
		plan := compute(t, request)
		if soundLoad(t, plan); !slices.Equal(plan.Outside(nil), []int{12}) || len(plan.Roots) != 4 {
			t.Errorf("%s: outside are %v, and the roots %v", engine, plan.Outside(nil), plan.Roots)
		}
		request.Graph = many
		if _, err := Compute(request); err == nil || !strings.Contains(err.Error(), "7 of the 78 hosts") || !strings.Contains(err.Error(), "non-compute add") {
			t.Errorf("%s: got %v, want a refusal with its cure", engine, err)
		}
		request.NonCompute = guidsOf(many, 13)
		plan = compute(t, request)
		if soundLoad(t, plan); plan.Outside(request.NonCompute) != nil {
			t.Errorf("%s: %v are outside in spite of the list", engine, plan.Outside(request.NonCompute))
		}
	}
}

func TestNonComputeNodesLeaveTheTreeWhole(t *testing.T) {
	g := unevenTree(3, []int{0, 4}, []int{5, 6})
	request := Request{Graph: g, Engine: Rearrangeable}
	if _, err := Compute(request); err == nil || !strings.Contains(err.Error(), "non-compute add") {
		t.Fatalf("got %v, want a refusal with its cure", err)
	}
	request.NonCompute = guidsOf(g, 12, 13)
	plan := compute(t, request)
	if soundLoad(t, plan); plan.Stages != 3 || worstShift(plan, hostPorts(g)[:64]) != 1 {
		t.Errorf("%d stages, and a shift puts %d flows on a link", plan.Stages, worstShift(plan, hostPorts(g)[:64]))
	}
}

func TestNonComputeHostsAreNotNumberedAmongTheOthers(t *testing.T) {
	g := unevenTree(0)
	compute64 := hostPorts(g)
	request := Request{Graph: g, Engine: Rearrangeable}
	for leaf := 4; leaf < 7; leaf++ {
		request.NonCompute = append(request.NonCompute, g.Nodes[g.AddHost(fmt.Sprint("io", leaf), len(g.Nodes), hardwaretest.FreePort(g, leaf), mad.QDR)].GUID)
	}
	addressed(g, 0)
	with, without := worstShift(compute(t, request), compute64), worstShift(compute(t, Request{Graph: g, Engine: Rearrangeable}), compute64)
	if with != 1 || without == 1 {
		t.Errorf("a shift puts %d flows on a link with the list, and %d without", with, without)
	}
}

func TestAThickTrunkDoesNotCrowdOtherLeaves(t *testing.T) {
	g := unevenTree(0, slices.Repeat([]int{0}, 12))
	g.AddHost("storage", len(g.Nodes), hardwaretest.FreePort(g, 12), mad.QDR)
	g.AddHost("storage2", len(g.Nodes), hardwaretest.FreePort(g, 12), mad.QDR)
	g.AddHost("storage3", len(g.Nodes), hardwaretest.FreePort(g, 12), mad.QDR)
	for _, engine := range []Engine{Balanced, Rearrangeable} {
		if most := worstShift(compute(t, Request{Graph: addressed(g, 0), Engine: engine}), hostPorts(g)[:64]); most > 2 {
			t.Errorf("%s: a shift puts %d flows on a link", engine, most)
		}
	}
}

func TestBalancingADamagedTreeKeepsNeighboursApart(t *testing.T) {
	testkit.LongComputation(t)
	g, random := hardwaretest.FatTree(16, 3), rand.New(rand.NewPCG(5, 6))
	links := switchLinks(g)
	for range 20 {
		g.Disconnect(links[random.IntN(len(links))])
	}
	if most := worstShift(compute(t, Request{Graph: addressed(g, 0), Engine: Balanced}), hostPorts(g)); most > 5 {
		t.Errorf("a shift puts %d flows on a link", most)
	}
}
