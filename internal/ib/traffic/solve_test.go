package traffic

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestWorkedCases(t *testing.T) {
	weighted := &[Lanes]float64{1, 2, 3}
	on := func(vl uint8, mbps float64, links ...int32) (f Flow) {
		for _, link := range links {
			f.Hops = append(f.Hops, Hop{Link: link, VL: vl})
		}
		f.Mbps = mbps
		return f
	}
	for want, flows := range map[string][]Flow{
		"[1000 2000 3000]":      {on(0, 0, 0), on(1, 0, 0), on(2, 0, 0)},
		"[6000]":                {on(0, 0, 0)},
		"[4000 2000]":           {on(0, 0, 0), on(2, 0, 0, 1)},
		"[1500 1500 3000]":      {on(0, 0, 0), on(0, 0, 0), on(2, 3000, 0)},
		"[0 6000 0]":            {on(3, 0, 0), on(0, 0, 0), on(0, 0)},
		"[1000 1000 4500 4500]": {on(0, 0, 1, 2), on(0, 0, 1), on(0, 0, 2), on(0, 0, 2)},
	} {
		if got := fmt.Sprintf("%.0f", Solve([]Link{{6000, weighted}, {2000, nil}, {10000, nil}}, flows)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// TestNoLinkIsOverfullAndNoFlowCouldHaveMore checks what defines max-min fairness, on random cases.
func TestNoLinkIsOverfullAndNoFlowCouldHaveMore(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		links, flows := make([]Link, 2+random.IntN(12)), make([]Flow, 1+random.IntN(30))
		for i := range links {
			links[i] = Link{float64(1000 * (1 + random.IntN(8))), &[Lanes]float64{1, 2, 5}}
		}
		for i := range flows {
			vl := uint8(random.IntN(3))
			for _, link := range random.Perm(len(links))[:1+random.IntN(min(len(links), 4))] {
				flows[i].Hops = append(flows[i].Hops, Hop{Link: int32(link), VL: vl})
			}
		}
		rates, load, fastest := Solve(links, flows), make([]float64, len(links)), map[Hop]float64{}
		for i, flow := range flows {
			for _, hop := range flow.Hops {
				load[hop.Link], fastest[hop] = load[hop.Link]+rates[i], max(fastest[hop], rates[i])
			}
		}
		for i, flow := range flows {
			held := false
			for _, hop := range flow.Hops {
				fullness := load[hop.Link] / links[hop.Link].Mbps
				if held = held || fullness > 0.999 && rates[i] > 0.999*fastest[hop]; fullness > 1.001 {
					t.Fatalf("seed %d: link %d is %.3f full", seed, hop.Link, fullness)
				}
			}
			if !held {
				t.Fatalf("seed %d: nothing holds flow %d to %.0f", seed, i, rates[i])
			}
		}
	}
}
