package routing

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func switchLinks(g *topology.Graph) (links []topology.End) {
	for a, b := range g.Cables() {
		if g.Nodes[a.Node].IsSwitch() && g.Nodes[b.Node].IsSwitch() {
			links = append(links, a)
		}
	}
	return links
}

// loopsInFlight is the plain way to see whether packets can wait in a circle while one set of tables is
// written over another. Each packet may stay under way through any number of steps, and a step's writes land in any order.
func loopsInFlight(plan *Plan, senders []int, before, after Tables) bool {
	g, waits := plan.Graph, map[[2]topology.End]bool{}
	steps, _ := plan.Steps(before, after)
	for to, port := range g.EndPorts() {
		for lid := int(port.LID); g.Nodes[to.Node].IsHost() && lid < int(port.LID)+port.LIDs(); lid++ {
			earliest := map[topology.End]uint8{}
			var enter func(in topology.End, node int, now uint8)
			enter = func(in topology.End, node int, now uint8) {
				leave := func(port uint8, now uint8) {
					out := topology.End{Node: node, Port: port}
					if int(port) >= len(g.Nodes[node].Ports) || !g.Port(out).Linked() {
						return
					}
					waits[[2]topology.End{in, out}] = true
					if first, seen := earliest[out]; seen && first <= now {
						return
					}
					earliest[out] = now
					if peer, _ := g.Port(out).Peer(); g.Nodes[peer.Node].IsSwitch() {
						enter(out, peer.Node, now)
					}
				}
				step := uint8(0)
				if steps[node] != nil {
					step = steps[node][lid]
				}
				if step > 0 && now <= step {
					leave(before.Port(node, lid), now)
				}
				leave(after.Port(node, lid), max(now, step))
			}
			for _, node := range senders {
				enter(topology.End{Node: -1}, node, 0)
			}
		}
	}
	return circles(waits)
}

// faultInFlight checks each stage of the way to a plan.
func faultInFlight(plan *Plan, before Tables) string {
	g := plan.Graph
	var senders []int
	for _, host := range hostPorts(g) {
		at, linked := g.Port(host).Peer()
		if lid := int(g.Port(host).LID); linked && before.Port(at.Node, lid) == at.Port && !slices.Contains(senders, at.Node) {
			senders = append(senders, at.Node)
		}
	}
	stages := plan.Transition(before).Stages
	for i, after := range stages {
		if loopsInFlight(plan, senders, before, after) {
			return fmt.Sprintf("stage %d of %d can make a credit loop", i+1, len(stages))
		}
		before = after
	}
	if Differences(before, plan.Tables) > 0 {
		return "the last stage is not the plan"
	}
	return ""
}

func TestAnyTablesCanBeReachedWithoutALoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawFabric(t)
		root := func() *Plan {
			plan, _ := Compute(Request{Graph: g, Engine: UpDown, Spines: []mad.GUID{g.Nodes[rapid.SampledFrom(newNetwork(g, nil).nodes).Draw(t, "root")].GUID}})
			return plan
		}
		before, after := root(), root()
		if fault := faultInFlight(after, before.Tables); fault != "" {
			t.Fatal(fault)
		}
		if direct := len(after.Transition(before.Tables).Stages) == 1; direct != after.Overwrites(before.Tables) {
			t.Fatalf("one stage: %v, but Overwrites says otherwise", direct)
		}
	})
}

// In a ring, the routes round a drained link need the one turn that the old routes must not take.
func TestOnlyADrainWithNoOtherWayPauses(t *testing.T) {
	g := sketch("A-B B-C C-D D-E E-F F-A A-a B-b C-c D-d E-e F-f")
	request := Request{Graph: g, Engine: UpDown, Spines: []mad.GUID{g.Nodes[0].GUID}}
	whole := compute(t, request)
	request.Avoid = []topology.End{hardwaretest.Port(g, "A", 1)}
	drained, err := Repair(request, whole)
	if err != nil {
		t.Fatal(err)
	}
	var senders []int
	for _, host := range hostPorts(g) {
		at, _ := g.Port(host).Peer()
		senders = append(senders, at.Node)
	}
	if !loopsInFlight(drained, senders, whole.Tables, drained.Tables) || drained.Overwrites(whole.Tables) {
		t.Error("writing the tables at once passes for safe")
	}
	if fault, paused := faultInFlight(drained, whole.Tables), drained.Transition(whole.Tables).Paused; fault != "" || paused == 0 {
		t.Errorf("%d LIDs pause; %s", paused, fault)
	}

	request.Graph, request.Avoid = g.Clone(), nil
	request.Graph.Disconnect(hardwaretest.Port(g, "A", 1))
	if broken, _ := Repair(request, whole); broken.Transition(whole.Tables).Paused > 0 {
		t.Error("routes that lead nowhere count as paused")
	}
}
