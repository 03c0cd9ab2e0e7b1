package routing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// wiring is a fabric as the hosts of each switch, and the pairs of switches that are cabled.
type wiring struct {
	hosts  []int
	cables [][2]int
}

// build makes the switches the first nodes.
func (w wiring) build() *topology.Graph {
	g := &topology.Graph{}
	for s := range w.hosts {
		g.AddSwitch(fmt.Sprint("S", s), 32)
	}
	for _, c := range w.cables {
		g.Connect(hardwaretest.FreePort(g, c[0]), hardwaretest.FreePort(g, c[1]), mad.Width4X, mad.QDR)
	}
	for s, hosts := range w.hosts {
		for range hosts {
			g.AddHost(fmt.Sprint("h", len(g.Nodes)), len(g.Nodes), hardwaretest.FreePort(g, s), mad.QDR)
		}
	}
	return g
}

func (w wiring) without(cable int) wiring {
	return wiring{w.hosts, slices.Delete(slices.Clone(w.cables), cable, cable+1)}
}

// dragonflyWiring starts with the cables between groups, of which each has width leaves and then as many spines.
func dragonflyWiring(groups, width, hosts int) (w wiring) {
	spine := func(group, i int) int { return (2*group+1)*width + i%width }
	for a := range groups {
		for b := a + 1; b < groups; b++ {
			w.cables = append(w.cables, [2]int{spine(a, b-1), spine(b, a)})
		}
	}
	for group := range groups {
		w.hosts = slices.Concat(w.hosts, slices.Repeat([]int{hosts}, width), make([]int, width))
		for i := range width * width {
			w.cables = append(w.cables, [2]int{2*group*width + i/width, spine(group, i)})
		}
	}
	return w
}

func torusWiring(hosts int, sides ...int) (w wiring) {
	size, stride := 1, 1
	for _, side := range sides {
		size *= side
	}
	for _, side := range sides {
		for s := range size {
			at := s / stride % side
			w.cables = append(w.cables, [2]int{s, s + ((at+1)%side-at)*stride})
		}
		stride *= side
	}
	w.hosts = slices.Repeat([]int{hosts}, size)
	return w
}

// ringsWiring lays rings through all switches, each in a random order.
func ringsWiring(switches, rings, hosts int) (w wiring) {
	random := rand.New(rand.NewPCG(1, 1))
	for range rings {
		order := random.Perm(switches)
		for i, s := range order {
			w.cables = append(w.cables, [2]int{s, order[(i+1)%switches]})
		}
	}
	w.hosts = slices.Repeat([]int{hosts}, switches)
	return w
}

func TestLowerBoundOfKnownFabrics(t *testing.T) {
	testkit.LongComputation(t)
	// thinned takes the last cables of some switches from a tree of 8 pods of 16 hosts.
	thinned := func(cables uint8, switches ...string) *topology.Graph {
		g := hardwaretest.FatTree(8, 3)
		for _, name := range switches {
			for i := range cables {
				g.Disconnect(hardwaretest.Port(g, name, 8-i))
			}
		}
		return g
	}
	for _, c := range []struct {
		name string
		g    *topology.Graph
		lmc  uint8
		want int64
	}{
		{"no switch", &topology.Graph{}, 0, 0},
		{"one switch", hardwaretest.Sketch("A-a A-b"), 0, 0},
		{"hosts on one switch only", hardwaretest.Sketch("A-a A-b A-B"), 0, 0},
		{"the larger of two pieces", hardwaretest.Sketch("A-a A-B B-b C-c C-d C-D D-e D-f"), 0, 4},
		{"three LIDs do not halve", hardwaretest.Sketch("A-a A-b A-c A-B A-B B-d B-e B-f"), 0, 3 * 2},
		{"two levels", hardwaretest.FatTree(24, 2), 0, 276},
		{"two levels with an LMC", hardwaretest.FatTree(24, 2), 2, 4 * 276},
		{"a director", chassis.Model{Number: 9288}.Build(), 0, 276},
		{"three levels", thinned(0), 0, 124},
		{"a leaf without an uplink", thinned(1, "pod03-leaf02"), 0, 4 * 42},
		{"a pod with half its uplinks", thinned(2, "pod05-spine01", "pod05-spine02", "pod05-spine03", "pod05-spine04"), 0, 16 * 112 / 8},
		{"a dragonfly of 33 groups", dragonflyWiring(33, 8, 4).build(), 0, 1024},
		{"a small dragonfly", dragonflyWiring(5, 4, 3).build(), 0, 12 * 48 / 4},
		{"a dragonfly of 9 groups", dragonflyWiring(9, 8, 8).build(), 0, 4096},
		// 64 × 512 pairs on 7 links, in steps of a leaf's 8 hosts.
		{"the same without a link between groups", dragonflyWiring(9, 8, 8).without(20).build(), 0, 4688},
		{"a cubic torus", torusWiring(4, 6, 6, 6).build(), 0, 2592},
		{"a long torus", torusWiring(1, 4, 12, 3).build(), 0, 72 * 72 / 24},
		{"the same without a link", torusWiring(1, 4, 12, 3).without(200).build(), 0, 72*72/23 + 1},
	} {
		if got := LowerBound(addressed(c.g, c.lmc), nil); got != c.want {
			t.Errorf("%s: the bound is %d, want %d", c.name, got, c.want)
		}
	}
}

func TestLowerBoundOfRealClusters(t *testing.T) {
	testkit.LongComputation(t)
	for name, want := range map[string]int64{"psmn-x5": 144, "topograph-example": 630, "selene-compute": 9175} {
		file, err := os.Open(testkit.Corpus(t, "ibnetdiscover/"+name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		g, _, err := topofile.Read(name, file)
		if err != nil {
			t.Fatal(err)
		}
		if got := LowerBound(addressed(g, 0), nil); got != want {
			t.Errorf("%s: the bound is %d, want %d", name, got, want)
		}
	}
}

func TestLowerBoundLeavesOutAvoidedLinksButTheLast(t *testing.T) {
	g := addressed(hardwaretest.Sketch("A-B A-B A-B A-a A-b B-c B-d B-e B-f B-g B-h"), 0)
	var avoid []topology.End
	for i, want := range []int64{6, 6, 12, 12} {
		if got := LowerBound(g, avoid); got != want {
			t.Errorf("with %d links avoided the bound is %d, want %d", i, got, want)
		}
		avoid = append(avoid, hardwaretest.Port(g, "A", uint8(i+1)))
	}
}

func TestBoundCacheFollowsTheFabric(t *testing.T) {
	var cache BoundCache
	g := addressed(hardwaretest.Sketch("A-B A-B A-a A-b B-c B-d"), 0)
	link := hardwaretest.Port(g, "A", 1)
	want := func(when string, g *topology.Graph, want Bound, avoid ...topology.End) {
		t.Helper()
		if got := cache.Of(g, avoid); got != want {
			t.Errorf("%s: %+v, want %+v", when, got, want)
		}
	}
	want("at first", g, Bound{Load: 2})
	cache.load = 99
	want("discovered from elsewhere, it is not worked out again", reachable(g, hardwaretest.Node(g, "B")), Bound{Load: 99})
	want("with an LMC", addressed(g, 1), Bound{Load: 4})
	want("with a link avoided", g, Bound{Load: 8, Avoids: true}, link)
	g.Disconnect(link)
	want("with that link pulled", g, Bound{Load: 8}, link)
	g.Connect(link, hardwaretest.Port(g, "B", 1), mad.Width1X, mad.SDR)
	want("with a slow link", g, Bound{Load: 4, MixedRates: true})
}

func TestNoEngineBeatsTheLowerBound(t *testing.T) {
	testkit.LongComputation(t)
	rapid.Check(t, func(t *rapid.T) {
		request := drawRequest(t, drawDamage(t, drawFabric(t)))
		g, n := request.Graph, newNetwork(request.Graph, nil)
		for range min(rapid.IntRange(0, 3).Draw(t, "avoided links"), len(n.channels)) {
			request.Avoid = append(request.Avoid, n.end(rapid.Int32Range(0, int32(len(n.channels)-1)).Draw(t, "channel")))
		}
		bound := LowerBound(g, request.Avoid)
		if quick := QuickBound(g); quick > bound {
			t.Fatalf("the quick bound is %d, and the full one %d", quick, bound)
		}
		for _, request.Engine = range engines {
			if plan, err := Compute(request); err == nil && plan.Verify().MaxLoad < bound {
				t.Fatalf("%s has the load %d, and the bound is %d", request.Engine, plan.Verify().MaxLoad, bound)
			}
		}
	})
}

func TestLinkLengthsProveMoreThanCutsAndHopsOnAThinRandomGraph(t *testing.T) {
	// A ring whose switches are also paired off at random.
	w := torusWiring(1, 60)
	for pair := range slices.Chunk(rand.New(rand.NewPCG(12, 1)).Perm(60), 2) {
		w.cables = append(w.cables, [2]int(pair))
	}
	d := newDemand(newNetwork(addressed(w.build(), 0), nil))
	cuts := newCutSearch(d)
	cuts.growFromSeeds()
	if bound, without := d.lowerBound(), max(d.quickBound(), cuts.bound); bound <= without {
		t.Errorf("the bound is %d, and %d without lengths", bound, without)
	}
}

func TestLowerBoundIgnoresTheOrderOfDiscovery(t *testing.T) {
	g := addressed(ringsWiring(30, 2, 1).build(), 0)
	if here, there := LowerBound(g, nil), LowerBound(reachable(g, 17), nil); here != there {
		t.Errorf("the bound is %d from one switch and %d from another", here, there)
	}
}

// treeLoads returns what the routes to one LID of a switch put on each direction of each cable, for all tables that work.
func (w wiring) treeLoads(to int) (all [][]int64) {
	out := make([]int, len(w.hosts))
	var choose func(s int)
	choose = func(s int) {
		switch {
		case s == to:
			choose(s + 1)
		case s < len(out):
			for out[s] = 0; out[s] < 2*len(w.cables); out[s]++ {
				if w.cables[out[s]/2][out[s]%2] == s {
					choose(s + 1)
				}
			}
		default:
			load := make([]int64, 2*len(w.cables))
			for from, hosts := range w.hosts {
				for at, hops := from, 0; at != to; at, hops = w.cables[out[at]/2][1-out[at]%2], hops+1 {
					if hops == len(out) {
						return
					}
					load[out[at]] += int64(hosts)
				}
			}
			all = append(all, load)
		}
	}
	choose(0)
	return all
}

// bestLoad tries all forwarding tables.
func (w wiring) bestLoad(lmc uint8) int64 {
	var choices [][][]int64
	for s, hosts := range w.hosts {
		choices = append(choices, slices.Repeat([][][]int64{w.treeLoads(s)}, hosts<<lmc)...)
	}
	best, seen := int64(math.MaxInt64), map[[16]int64]bool{}
	// A state is the loads, and in its last place how many LIDs are routed.
	var try func(state [16]int64)
	try = func(state [16]int64) {
		most, routed := slices.Max(state[:15]), int(state[15])
		if most >= best || seen[state] {
			return
		}
		if seen[state] = true; routed == len(choices) {
			best = most
			return
		}
		for _, load := range choices[routed] {
			next := state
			for c, pairs := range load {
				next[c] += pairs
			}
			next[15]++
			try(next)
		}
	}
	try([16]int64{})
	return best
}

func TestLowerBoundIsAtMostTheBestLoadAndMostlyEqual(t *testing.T) {
	const fabrics = 150
	random, equal := rand.New(rand.NewPCG(1, 1)), 0
	for range fabrics {
		w, lmc := wiring{hosts: make([]int, 2+random.IntN(4))}, uint8(random.IntN(2))
		for s := 1; s < len(w.hosts); s++ {
			w.cables = append(w.cables, [2]int{s, random.IntN(s)})
		}
		for range random.IntN(4) {
			w.cables = append(w.cables, [2]int(random.Perm(len(w.hosts))))
		}
		for range 7 >> lmc {
			w.hosts[random.IntN(len(w.hosts))]++
		}
		bound, best := LowerBound(addressed(w.build(), lmc), nil), w.bestLoad(lmc)
		if bound > best {
			t.Fatalf("%v with LMC %d: the bound is %d, but some tables have %d", w, lmc, bound, best)
		}
		if bound == best {
			equal++
		}
	}
	if 10*equal < 9*fabrics {
		t.Errorf("the bound is the best load of only %d of %d fabrics", equal, fabrics)
	}
}

func BenchmarkLowerBound(b *testing.B) {
	for _, c := range []struct {
		name string
		g    *topology.Graph
	}{
		{"tree-3456", hardwaretest.FatTree(24, 3)}, {"tree-11664", hardwaretest.FatTree(36, 3)}, {"tree-39366", hardwaretest.FatTree(54, 3)},
		{"dragonfly-1056", dragonflyWiring(33, 8, 4).build()}, {"torus-864", torusWiring(4, 6, 6, 6).build()},
		{"random-43000", ringsWiring(4300, 10, 10).build()},
	} {
		g := addressed(c.g, 0)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				LowerBound(g, nil)
			}
		})
	}
}
