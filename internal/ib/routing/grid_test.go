package routing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/testkit"
)

// A line says which positions of one dimension are linked.
type line struct {
	size   int
	linked func(a, b, size int) bool
}

func ringOf(size int) line {
	return line{size, func(a, b, size int) bool { return b-a == 1 || b-a == size-1 }}
}
func rowOf(size int) line    { return line{size, func(a, b, _ int) bool { return b-a == 1 }} }
func cliqueOf(size int) line { return line{size, func(int, int, int) bool { return true }} }

// gridWiring shuffles the switches and cables, so that neither GUIDs nor ports tell the dimensions.
func gridWiring(lines ...line) (w wiring) {
	random, switches, stride := rand.New(rand.NewPCG(1, 2)), 1, 1
	for _, l := range lines {
		switches *= l.size
	}
	name := random.Perm(switches)
	for _, l := range lines {
		for s := range switches {
			for a, b := s/stride%l.size, s/stride%l.size+1; b < l.size; b++ {
				if l.linked(a, b, l.size) {
					w.cables = append(w.cables, [2]int{name[s], name[s+(b-a)*stride]})
				}
			}
		}
		stride *= l.size
	}
	random.Shuffle(len(w.cables), func(i, j int) { w.cables[i], w.cables[j] = w.cables[j], w.cables[i] })
	w.hosts = slices.Repeat([]int{1}, switches)
	return w
}

func soundLoad(t *testing.T, plan *Plan) int64 {
	t.Helper()
	report := Verify(plan.Graph, plan.Tables)
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	return report.MaxLoad
}

func TestGridsAreRoutedInDimensionOrder(t *testing.T) {
	testkit.LongComputation(t)
	torus := gridWiring(ringOf(6), ringOf(6))
	sparse := wiring{slices.Clone(torus.hosts), torus.cables}
	sparse.hosts[3], sparse.hosts[20] = 0, 0
	holed := wiring{slices.Clone(torus.hosts), slices.DeleteFunc(slices.Clone(torus.cables), func(c [2]int) bool { return c[0] == 35 || c[1] == 35 })}
	holed.hosts = holed.hosts[:35]
	for name, c := range map[string]struct {
		wiring
		most int64
	}{
		// A ring of 6 has 6 pairs of its switches on the busiest link, and a row of 6 has 9.
		"torus":                  {torus, 6 * 6},
		"three dimensions":       {gridWiring(ringOf(6), ringOf(3), ringOf(5)), 6 * 15},
		"mesh":                   {gridWiring(rowOf(6), rowOf(6)), 9 * 6},
		"hypercube":              {gridWiring(slices.Repeat([]line{rowOf(2)}, 5)...), 16},
		"rings of four":          {gridWiring(ringOf(4), ringOf(4)), 2 * 4},
		"HyperX":                 {gridWiring(cliqueOf(4), cliqueOf(5)), 5},
		"parallel cables":        {wiring{slices.Repeat([]int{2}, 36), slices.Repeat(torus.cables, 2)}, 6 * 6 * 4 / 2},
		"switches without hosts": {sparse, 6 * 6},
		"a missing link":         {torus.without(0), 9 * 6},
		"rings of four, damaged": {gridWiring(ringOf(4), ringOf(4), ringOf(4)).without(0), 4 * 16},
		"a missing switch":       {holed, 2 * 6 * 6},
	} {
		t.Run(name, func(t *testing.T) {
			for _, engine := range []Engine{Balanced, DeadlockFree} {
				if load := soundLoad(t, compute(t, Request{Graph: addressed(c.build(), 0), Engine: engine})); load > c.most {
					t.Errorf("%s puts %d pairs on a link; want at most %d", engine, load, c.most)
				}
			}
		})
	}
}

func TestAPlanWithoutARankingIsResumedRepairedAndAdapts(t *testing.T) {
	w := gridWiring(ringOf(5), ringOf(4))
	w.cables = slices.Repeat(w.cables, 2)
	request := Request{Graph: addressed(w.build(), 0), Engine: Balanced}
	plan := compute(t, request)
	if len(plan.Order())+len(plan.Roots) > 0 {
		t.Fatalf("the plan has the order %v and the roots %v", plan.Order(), plan.Roots)
	}
	resumed, err := Repair(request, Resume(request, plan.Tables, nil, ""))
	if err != nil || Differences(plan.Tables, resumed.Tables) > 0 {
		t.Fatalf("a restart changes the tables; error: %v", err)
	}
	if choice := resumed.Groups()[0].Ports(request.Graph.TopLID(), nil); len(choice) < 2 {
		t.Errorf("adaptive routing has the choice %v between parallel cables", choice)
	}
	request.Graph = addressed(w.without(len(w.cables)-1).build(), 0)
	repaired, err := Repair(request, plan)
	if err != nil {
		t.Fatal(err)
	}
	soundLoad(t, repaired)
}

// Whatever dimensions a damaged grid is taken to have, the routes are sound.
func TestDamagedGridsStaySound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 30 {
		var lines []line
		for range 2 + round%2 {
			lines = append(lines, []func(int) line{ringOf, rowOf, cliqueOf}[random.IntN(3)](2+random.IntN(4-round%2)))
		}
		w := gridWiring(lines...)
		for range random.IntN(5) {
			w = w.without(random.IntN(len(w.cables)))
		}
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			soundLoad(t, compute(t, Request{Graph: reachable(addressed(w.build(), uint8(round%2)), 0), Engine: Balanced}))
		})
	}
}
