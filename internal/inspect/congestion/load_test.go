package congestion_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/congestion"
)

func TestALoadIsTheSumOfItsFlowsAlsoUnderBrokenTables(t *testing.T) {
	g, err := congestion.Subnet(hardwaretest.FatTree(4, 3), topology.End{})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		tables, _ := congestion.Route(g, routing.Balanced, nil)
		for range 4 * seed {
			if table := tables[random.IntN(len(tables))]; table != nil {
				table[random.IntN(len(table))] = byte(random.IntN(6))
			}
		}
		n := congestion.New(naming.New(g, 0, nil), tables)
		ports := slices.DeleteFunc(n.Hosts(), func(congestion.Port) bool { return random.IntN(4) == 0 })
		load := n.NewLoad(nil)
		load.AddAllToAll(ports, float64(len(ports)-1))
		left, lost := slices.Clone(load.Mbps), 0
		for _, loss := range load.Lost {
			lost += loss.Flows
		}
		for _, from := range ports {
			for _, to := range ports {
				route := n.Route(congestion.Flow{From: from, To: to})
				last, _ := g.Port(n.End(route[len(route)-1])).Peer()
				if from == to {
					continue
				}
				if n.At(last) != to {
					route, lost = route[:1], lost-1
				}
				for _, link := range route {
					if left[link]--; link != from && !slices.Contains(load.Crossing(link, ports, to), from) {
						t.Fatalf("seed %d: %s is not said to cross %s", seed, n.Name(from), n.Link(link))
					}
				}
			}
		}
		if lost != 0 || slices.ContainsFunc(left, func(mbps float64) bool { return math.Abs(mbps) > 1e-6 }) {
			t.Fatalf("seed %d: %d lost flows and these loads are unaccounted for: %v", seed, lost, left)
		}
	}
}
