package routing

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

var (
	seriesSeed   = flag.Uint64("series.seed", 1, "the seed of the series of failures")
	seriesLength = flag.Int("series.length", 40, "the changes in each series of failures")
)

// railsWiring gives each unit a leaf for each rail, and joins every leaf to every spine by two cables.
func railsWiring(units, rails, spines int) (w wiring) {
	w.hosts = slices.Concat(make([]int, spines), slices.Repeat([]int{2 * spines}, units*rails))
	for leaf := spines; leaf < len(w.hosts); leaf++ {
		for i := range 2 * spines {
			w.cables = append(w.cables, [2]int{leaf, i % spines})
		}
	}
	return w
}

// damage is what is wrong with a fabric: dead links and, as their port 0, switches; and drained links.
type damage struct{ dead, drained []topology.End }

// apply returns the request for what is left, or false if that is in pieces.
func (d damage) apply(whole *topology.Graph) (Request, bool) {
	g, kept := whole.Clone(), slices.Repeat([]bool{true}, len(whole.Nodes))
	for _, end := range d.dead {
		g.Disconnect(end)
		for port, peer := range whole.Nodes[end.Node].Links() {
			if end.Port == 0 {
				g.Disconnect(topology.End{Node: end.Node, Port: port})
				kept[end.Node], kept[peer.Node] = false, kept[peer.Node] && whole.Nodes[peer.Node].IsSwitch()
			}
		}
	}
	request := Request{Graph: g.Subgraph(kept), Engine: Balanced}
	for _, end := range d.drained {
		if node, present := request.Graph.Find(whole.Nodes[end.Node].GUID); present && g.Port(end).Linked() {
			request.Avoid = append(request.Avoid, topology.End{Node: node, Port: end.Port})
		}
	}
	return request, newNetwork(request.Graph, request.Avoid).isConnected()
}

// change adds a fault or mends one, so that a few stand at a time.
func (d damage) change(random *rand.Rand, links []topology.End) damage {
	d = damage{slices.Clone(d.dead), slices.Clone(d.drained)}
	link, faults := links[random.IntN(len(links))], len(d.dead)+len(d.drained)
	switch fault, kind := random.IntN(10), random.IntN(6); {
	case fault < len(d.dead):
		d.dead = slices.Delete(d.dead, fault, fault+1)
	case fault < faults:
		d.drained = slices.Delete(d.drained, fault-len(d.dead), fault-len(d.dead)+1)
	case kind == 0:
		d.dead = append(d.dead, topology.End{Node: link.Node})
	case kind < 3:
		d.drained = append(d.drained, link)
	default:
		d.dead = append(d.dead, link)
	}
	return d
}

func TestLongSeriesOfFailuresAndRepairs(t *testing.T) {
	testkit.LongComputation(t)
	for name, whole := range map[string]*topology.Graph{
		"tree":      hardwaretest.FatTree(6, 3),
		"rails":     railsWiring(3, 4, 3).build(),
		"dragonfly": dragonflyWiring(7, 3, 2).build(),
		"torus":     torusWiring(1, 5, 6).build(),
		"random":    ringsWiring(30, 3, 2).build(),
	} {
		t.Run(name, func(t *testing.T) {
			random, links := rand.New(rand.NewPCG(*seriesSeed, 0)), switchLinks(addressed(whole, 0))
			plan, standing := compute(t, Request{Graph: whole, Engine: Balanced}), damage{}
			first, percent := plan.Verify().MaxLoad, int64(150)
			if name == "torus" {
				percent = 200 // dimension order leaves a repair few turns that are safe
			}
			for step := range *seriesLength + 1 {
				next := standing.change(random, links)
				if step == *seriesLength {
					next = damage{}
				}
				request, inOnePiece := next.apply(whole)
				if !inOnePiece {
					continue
				}
				repaired, err := Repair(request, plan)
				if err != nil {
					t.Fatalf("step %d: %v", step, err)
				}
				if err := Verify(repaired.Graph, repaired.Tables).Err(); err != nil {
					t.Fatalf("step %d: %v", step, err)
				}
				if fault := faultInFlight(repaired, plan.TablesFor(repaired.Graph)); fault != "" {
					t.Fatalf("step %d: %s", step, fault)
				}
				if load := repaired.Verify().MaxLoad; 100*load > percent*first {
					if fresh := compute(t, request).Verify().MaxLoad; 100*load > percent*fresh {
						t.Errorf("step %d: the load is %d, and from scratch %d", step, load, fresh)
					}
				}
				plan, standing = repaired, next
			}
			if load := plan.Verify().MaxLoad; 10*load > 11*first {
				t.Errorf("the load was %d, and is %d once all is mended", first, load)
			}
		})
	}
}

func TestOneLinkCostsLittle(t *testing.T) {
	testkit.LongComputation(t)
	for name, w := range map[string]wiring{
		"a dragonfly of few groups":  dragonflyWiring(7, 6, 6),
		"a dragonfly of many groups": dragonflyWiring(13, 4, 2),
		"rails":                      railsWiring(4, 4, 4),
	} {
		whole := addressed(w.build(), 0)
		plan, links := compute(t, Request{Graph: whole, Engine: Balanced}), switchLinks(whole)
		old, entries := plan.Verify().MaxLoad, len(w.hosts)*whole.TopLID()
		for _, link := range []topology.End{links[0], links[len(links)/2+3], links[len(links)-1]} {
			for _, d := range []damage{{dead: []topology.End{link}}, {drained: []topology.End{link}}} {
				request, _ := d.apply(whole)
				repaired, err := Repair(request, plan)
				if err != nil {
					t.Fatal(err)
				}
				load, moved := repaired.Verify().MaxLoad, Differences(plan.Tables, repaired.Tables)
				if limit := max(13*old/10, LowerBound(request.Graph, request.Avoid)); load > limit || 20*moved > entries {
					t.Errorf("%s, %v: load %d of %d allowed, and %d of %d entries", name, d, load, limit, moved, entries)
				}
				if !repaired.Overwrites(plan.Tables) {
					t.Errorf("%s, %v: the repair takes several stages", name, d)
				}
			}
		}
	}
}
