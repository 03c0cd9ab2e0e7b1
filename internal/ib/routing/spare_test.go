package routing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Both functions are compared with taking the links out one by one.
func TestAvoidableAndNeeded(t *testing.T) {
	for seed := range uint64(300) {
		dice, g := rand.New(rand.NewPCG(seed, 0)), &topology.Graph{}
		const switches = 8
		used := make([]uint8, switches)
		free := func(node int) topology.End {
			used[node]++
			return topology.End{Node: node, Port: used[node]}
		}
		for range switches {
			g.AddSwitch("", 32)
		}
		var links []topology.End
		for i := 1; i < 2*switches; i++ {
			a, b := free(i%switches), free(dice.IntN(i)%switches)
			g.Connect(a, b, mad.Width4X, mad.SDR)
			links = append(links, []topology.End{a, b}[:dice.IntN(3)]...)
		}
		dice.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
		var bearers []int
		for serial := range 3 {
			bearers = append(bearers, dice.IntN(switches))
			g.AddHost("", serial, free(bearers[serial]), mad.SDR)
		}
		without := func(g *topology.Graph, end topology.End) *topology.Graph {
			g = g.Clone()
			g.Disconnect(end)
			return g
		}
		left, spared := g, []topology.End(nil)
		for _, end := range links {
			if fewer := without(left, end); len(fewer.Subnets()) == 1 {
				left, spared = fewer, append(spared, end)
			}
		}
		if got := Avoidable(g, links); !slices.Equal(got, spared) {
			t.Fatalf("seed %d: %v are avoidable, not %v", seed, spared, got)
		}
		needed := Needed(g, links)
		for _, end := range links {
			peer, _ := g.Port(end).Peer()
			part := without(left, end).Subnets()[0]
			parts := slices.ContainsFunc(bearers, func(node int) bool { return slices.Contains(part, node) != slices.Contains(part, bearers[0]) })
			if parts != (slices.Contains(needed, end) || slices.Contains(needed, peer)) {
				t.Fatalf("seed %d: %v parts hosts: %v, but %v are needed", seed, end, parts, needed)
			}
		}
	}
}
