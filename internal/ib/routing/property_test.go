package routing

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// TestMain fixes the seed. Flags such as -rapid.seed=0 -rapid.checks=10000 search further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "40")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// follow walks the tables from a switch, independently of Verify. It returns
// the ports by which the packet leaves switches, and where it ends unless it circles.
func follow(g *topology.Graph, tables Tables, from, lid int) (taken []topology.End, end topology.End, circles bool) {
	for end = (topology.End{Node: from}); g.Nodes[end.Node].IsSwitch(); {
		out := topology.End{Node: end.Node, Port: tables.Port(end.Node, lid)}
		if int(out.Port) >= len(g.Nodes[out.Node].Ports) || !g.Port(out).Linked() {
			return taken, out, false
		}
		if slices.Contains(taken, out) {
			return taken, out, true
		}
		taken = append(taken, out)
		end, _ = g.Port(out).Peer()
	}
	return taken, end, false
}

// judgeSlowly is the plain way to the verdict of Verify.
func judgeSlowly(g *topology.Graph, tables Tables) (allArrive, creditLoop bool) {
	allArrive = true
	waits := map[[2]topology.End]bool{}
	for from := range g.Nodes {
		hasHosts := false
		for _, peer := range g.Nodes[from].Links() {
			hasHosts = hasHosts || g.Nodes[peer.Node].IsHost()
		}
		for to, port := range g.EndPorts() {
			for offset := 0; offset < port.LIDs() && g.Nodes[from].IsSwitch(); offset++ {
				taken, end, circles := follow(g, tables, from, int(port.LID)+offset)
				arrives := end == to && !circles
				allArrive = allArrive && arrives
				for i := 1; i < len(taken) && arrives && hasHosts && g.Nodes[to.Node].IsHost(); i++ {
					waits[[2]topology.End{taken[i-1], taken[i]}] = true
				}
			}
		}
	}
	return allArrive, circles(waits)
}

func circles(waits map[[2]topology.End]bool) bool {
	// Whatever waits on a port that waits for nothing will drain. What is left is a loop.
	for left := -1; left != len(waits); {
		left = len(waits)
		waiting := map[topology.End]bool{}
		for wait := range waits {
			waiting[wait[0]] = true
		}
		for wait := range waits {
			if !waiting[wait[1]] {
				delete(waits, wait)
			}
		}
	}
	return len(waits) > 0
}

func wantSound(t *rapid.T, request Request, plan *Plan, err error) {
	if err != nil {
		if !mayRefuse(request) {
			t.Fatalf("%s refuses: %v", request.Engine, err)
		}
		return
	}
	full, own := Verify(plan.Graph, plan.Tables), plan.Verify()
	if err := full.Err(); err != nil {
		t.Fatalf("%s: %v", request.Engine, err)
	}
	if full.ManagementLoop = nil; len(request.Avoid) > 0 {
		full.MeanLoad = own.MeanLoad // the plan's is over the links in use
	}
	if fmt.Sprint(full) != fmt.Sprint(own) {
		t.Fatalf("the plan's own check gives %+v, and a full one %+v", own, full)
	}
}

func TestEnginesReachAllPairsWithoutACreditLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := drawRequest(t, drawDamage(t, drawFabric(t)))
		for _, request.Engine = range engines {
			plan, err := Compute(request)
			wantSound(t, request, plan, err)
		}
	})
}

func TestVerifyAgreesWithAPlainWalk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := addressed(drawGraph(t), 0)
		tables := shortestPaths(g)
		for range rapid.IntRange(0, 1).Draw(t, "wrong entries") {
			tables[0][rapid.IntRange(1, g.TopLID()).Draw(t, "LID")] = rapid.Byte().Draw(t, "port")
		}
		report := Verify(g, tables)
		allArrive, creditLoop := judgeSlowly(g, tables)
		if allArrive != (report.Unreachable+report.ManagementUnreachable == 0) || creditLoop != (report.CreditLoop != nil) {
			t.Fatalf("all arrive: %v, credit loop: %v, but the report is %+v", allArrive, creditLoop, report)
		}
	})
}

// toggleLink pulls one of the whole fabric's links between switches, or puts it back, unless that would split g.
func toggleLink(t *rapid.T, g, whole *topology.Graph) *topology.Graph {
	var links [][2]topology.End
	for a, b := range whole.Cables() {
		near, hasNear := g.Find(whole.Nodes[a.Node].GUID)
		far, hasFar := g.Find(whole.Nodes[b.Node].GUID)
		if hasNear && hasFar && g.Nodes[near].IsSwitch() && g.Nodes[far].IsSwitch() {
			links = append(links, [2]topology.End{{Node: near, Port: a.Port}, {Node: far, Port: b.Port}})
		}
	}
	if len(links) == 0 {
		return g
	}
	link, changed := rapid.SampledFrom(links).Draw(t, "link"), g.Clone()
	if changed.Disconnect(link[0]); !g.Port(link[0]).Linked() {
		changed.Connect(link[0], link[1], mad.Width4X, mad.HDR)
	}
	if len(changed.Subnets()) > 1 {
		return g
	}
	return changed
}

func drawDrains(t *rapid.T, g *topology.Graph) (drains []topology.End) {
	links := switchLinks(g)
	for range min(rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "drains"), len(links)) {
		drains = append(drains, rapid.SampledFrom(links).Draw(t, "drain"))
	}
	return drains
}

// repairs routes a fabric, and repairs the plan as its damage changes.
func repairs(t *rapid.T, check func(request Request, before, after *Plan)) {
	whole := drawFabric(t)
	request := drawRequest(t, drawDamage(t, whole))
	plan, err := Compute(request)
	wantSound(t, request, plan, err)
	for round := rapid.IntRange(1, 30).Draw(t, "rounds"); round > 0 && plan != nil; round-- {
		// Most changes are of one link, which is what lets a repair look at few routes.
		if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
			request.Graph = drawDamage(t, whole)
		} else {
			request.Graph = toggleLink(t, request.Graph, whole)
		}
		request.Avoid = drawDrains(t, request.Graph)
		next, err := Repair(request, plan)
		if wantSound(t, request, next, err); err == nil {
			check(request, plan, next)
			plan = next
		}
	}
}

func TestRepairsStaySoundAndComeToRest(t *testing.T) {
	testkit.LongComputation(t)
	rapid.Check(t, func(t *rapid.T) {
		repairs(t, func(request Request, before, plan *Plan) {
			if fault := faultInFlight(plan, before.TablesFor(plan.Graph)); fault != "" {
				t.Fatal(fault)
			}
			for name, earlier := range map[string]*Plan{"repeated": plan, "resumed": Resume(request, plan.Tables, plan.Order(), plan.Cabling())} {
				again, err := Repair(request, earlier)
				if err != nil || Differences(plan.Tables, again.Tables) > 0 {
					t.Fatalf("a %s repair changes the tables of an unchanged fabric; error: %v", name, err)
				}
			}
		})
	})
}

func TestStepsMakeNoForwardingLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := drawFabric(t)
		before, _ := Compute(Request{Graph: drawDamage(t, whole), Engine: DeadlockFree})
		after, _ := Compute(Request{Graph: drawDamage(t, whole), Engine: Balanced})
		g, old := after.Graph, before.TablesFor(after.Graph)
		steps, last := after.Steps(old, after.Tables)
		now := make(Tables, len(old))
		for node, row := range after.Tables {
			now[node] = slices.Clone(row)
			copy(now[node], old[node])
		}
		// The writes of one step land in any order, so the tables are looked at after each.
		order := rapid.Permutation(newNetwork(g, nil).nodes).Draw(t, "order")
		for step := 1; step <= int(last); step++ {
			for _, node := range order {
				for lid, due := range steps[node] {
					if int(due) != step {
						continue
					}
					now[node][lid] = after.Tables[node][lid]
					if _, _, circles := follow(g, now, node, lid); circles {
						t.Fatalf("LID %d circles in step %d", lid, step)
					}
				}
			}
		}
		if left := Differences(now, after.Tables); left > 0 {
			t.Fatalf("%d entries are in no step", left)
		}
	})
}

func TestTablesDependOnNeitherCoresNorOrderOfDiscovery(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(t *rapid.T) {
		whole := drawFabric(t)
		request, damaged := drawRequest(t, whole), drawDamage(t, whole)
		route := func(cores int, g *topology.Graph) (results []any) {
			runtime.GOMAXPROCS(cores)
			request.Graph = g
			if plan, err := Compute(request); err == nil {
				results = append(results, plan.TablesFor(whole))
				request.Graph = damaged
				if repaired, err := Repair(request, plan); err == nil {
					results = append(results, repaired.Tables, Verify(damaged, plan.TablesFor(damaged)))
				}
			}
			return results
		}
		elsewhere := reachable(whole, rapid.SampledFrom(newNetwork(whole, nil).nodes).Draw(t, "start"))
		if !reflect.DeepEqual(route(1, whole), route(rapid.IntRange(2, 9).Draw(t, "cores"), elsewhere)) {
			t.Fatal("the results differ")
		}
	})
}
