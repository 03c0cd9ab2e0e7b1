package routing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// route returns the switch ports by which a packet from a host's switch leaves on its way to a LID.
func route(plan *Plan, from topology.End, lid int) (outs []topology.End) {
	for at, _ := plan.Graph.Port(from).Peer(); plan.Graph.Nodes[at.Node].IsSwitch(); at, _ = plan.Graph.Port(outs[len(outs)-1]).Peer() {
		outs = append(outs, topology.End{Node: at.Node, Port: plan.Tables.Port(at.Node, lid)})
	}
	return outs
}

func hostPorts(g *topology.Graph) (hosts []topology.End) {
	for end := range g.EndPorts() {
		if g.Nodes[end.Node].IsHost() {
			hosts = append(hosts, end)
		}
	}
	return hosts
}

func TestNoTwoFlowsOfAShiftMeetOnAWholeTree(t *testing.T) {
	for _, g := range []*topology.Graph{hardwaretest.FatTree(8, 3), chassis.Model{Number: 9096}.Build()} {
		plan, hosts := compute(t, Request{Graph: addressed(g, 0), Engine: Rearrangeable}), hostPorts(g)
		// A line board's two chips take turns along its front panel, so hosts count chip by chip.
		slices.SortStableFunc(hosts, func(a, b topology.End) int {
			first, _ := g.Port(a).Peer()
			second, _ := g.Port(b).Peer()
			return first.Node - second.Node
		})
		for shift := 1; shift < len(hosts); shift++ {
			used := map[topology.End]bool{}
			for i, from := range hosts {
				for _, out := range route(plan, from, int(g.Port(hosts[(i+shift)%len(hosts)]).LID)) {
					if used[out] {
						t.Fatalf("two flows of shift %d meet at %v", shift, out)
					}
					used[out] = true
				}
			}
		}
	}
}

func TestLIDsOfAPortTakeDifferentBoardsBothWays(t *testing.T) {
	g := addressed(chassis.Model{Number: 9288}.Build(), 2)
	plan, layout, hosts := compute(t, Request{Graph: g, Engine: Rearrangeable}), chassis.Recognize(g), hostPorts(g)
	board := func(from, to topology.End, offset int) int {
		place, _ := layout.Place(route(plan, from, int(g.Port(to).LID)+offset)[1].Node)
		return place.Slot
	}
	for _, a := range hosts[:24] {
		for _, b := range hosts[24:] {
			boards := map[int]bool{}
			for offset := range 4 {
				if boards[board(a, b, offset)] = true; board(a, b, offset) != board(b, a, offset) {
					t.Fatalf("%v and %v use two boards for path %d", a, b, offset)
				}
			}
			if len(boards) != 4 {
				t.Fatalf("the paths from %v to %v use only the boards %v", a, b, boards)
			}
		}
	}
}

func TestOneDeadLinkMovesFewEntriesAndAllComeBack(t *testing.T) {
	testkit.LongComputation(t)
	whole := addressed(hardwaretest.FatTree(24, 3), 0)
	plan := compute(t, Request{Graph: whole, Engine: Balanced})
	plan.Verify()
	for _, port := range []uint8{13, 24} {
		damaged := whole.Clone()
		damaged.Disconnect(hardwaretest.Port(whole, "pod01-leaf01", port))
		repaired, err := Repair(Request{Graph: damaged, Engine: Balanced}, plan)
		if err != nil || repaired.Verify().Err() != nil || Differences(plan.Tables, repaired.Tables) > 700 {
			t.Fatalf("port %d: %v; entries changed: %d", port, err, Differences(plan.Tables, repaired.Tables))
		}
		if mended, err := Repair(Request{Graph: whole, Engine: Balanced}, repaired); err != nil || Differences(plan.Tables, mended.Tables) > 0 {
			t.Fatalf("port %d: the routes did not come back; %v", port, err)
		}
	}
}

func TestANewHostChangesNoRoute(t *testing.T) {
	for _, engine := range engines {
		before := addressed(hardwaretest.FatTree(6, 3), 0)
		socket := hardwaretest.Port(before, "pod02-leaf02", 1)
		before.Disconnect(socket)
		plan, after := compute(t, Request{Graph: before, Engine: engine}), before.Clone()
		lid := before.TopLID() + 1
		after.Nodes[after.AddHost("new", len(after.Nodes), socket, mad.HDR)].Ports[1].LID = uint16(lid)
		repaired, err := Repair(Request{Graph: after, Engine: engine}, plan)
		if err != nil || repaired.Verify().Err() != nil {
			t.Fatal(err)
		}
		for node, table := range plan.Tables {
			if string(table) != string(repaired.Tables[node][:len(table)]) {
				t.Fatalf("%s: the table of %s changed", engine, before.Nodes[node].Description)
			}
		}
	}
}

func TestHostsThatBootInAnyOrderAreEvenlyRouted(t *testing.T) {
	whole := addressed(hardwaretest.FatTree(8, 2), 0)
	hosts := hostPorts(whole)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	var plan *Plan
	for up := 20; up <= len(hosts); up++ {
		g := whole.Clone()
		for _, host := range hosts[up:] {
			g.Disconnect(host)
		}
		request := Request{Graph: reachable(g, 0), Engine: Rearrangeable}
		if plan == nil {
			plan = compute(t, request)
		} else if plan, _ = Repair(request, plan); plan == nil {
			t.Fatalf("no routes for %d hosts", up)
		}
	}
	if load := plan.Verify().MaxLoad; load > 32 {
		t.Errorf("the load is %d, and 28 from scratch", load)
	}
}
