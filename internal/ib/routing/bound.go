package routing

import (
	"slices"
	"sync"

	"isrsh/internal/ib/topology"
)

// LowerBound returns a load, in the unit of Report.MaxLoad, that no forwarding tables can beat if they
// reach all hosts and keep off the links in avoid that the fabric can do without. It ignores credit loops
// and the rates of links, so the best usable routes may well lie above it.
func LowerBound(g *topology.Graph, avoid []topology.End) int64 {
	return newDemand(newNetwork(g, Avoidable(g, avoid))).lowerBound()
}

// QuickBound is a weaker LowerBound that takes milliseconds. It misses narrow places between pods or groups.
func QuickBound(g *topology.Graph) int64 { return newDemand(newNetwork(g, nil)).quickBound() }

// Bound is a LowerBound, and what a reader must know of it.
type Bound struct {
	Load int64
	// Avoids tells that links were left out, and MixedRates that the others differ in rate.
	Avoids, MixedRates bool
}

// BoundCache keeps the bound of the last fabric, which it knows again in any graph of it. The zero value is ready.
type BoundCache struct {
	mu            sync.Mutex
	channels      []channel
	sources, lids []int64
	load          int64
}

// Of returns the bound of a fabric without the links in avoid.
func (c *BoundCache) Of(g *topology.Graph, avoid []topology.End) Bound {
	avoid = Avoidable(g, avoid)
	d := newDemand(newNetwork(g, avoid))
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Equal(c.channels, d.channels) || !slices.Equal(c.sources, d.sources) || !slices.Equal(c.lids, d.lids) {
		c.channels, c.sources, c.lids, c.load = d.channels, d.sources, d.lids, d.lowerBound()
	}
	return Bound{
		Load:       c.load,
		Avoids:     slices.ContainsFunc(avoid, func(end topology.End) bool { return g.Port(end).Linked() }),
		MixedRates: slices.ContainsFunc(d.channels, func(link channel) bool { return link.mbps != d.channels[0].mbps }),
	}
}

func (d *demand) quickBound() int64 {
	if len(d.ends) < 2 {
		return 0
	}
	return max(d.switchBound(), d.hopBound())
}

func (d *demand) lowerBound() int64 {
	if len(d.ends) < 2 {
		return 0
	}
	cuts := newCutSearch(d)
	cuts.growFromSeeds()
	return d.lengthBound(max(d.quickBound(), cuts.bound), cuts)
}

// demand is the traffic of all host pairs: switch s sends sources[s] × lids[t] pairs to switch t.
type demand struct {
	*network
	sources, lids       []int64
	allSources, allLIDs int64
	// ends lists the switches with hosts.
	ends []int32
	// step divides every load, since all hosts of a switch take one route to a LID.
	step int64
}

// newDemand takes, of a fabric in pieces, the one with the most hosts.
func newDemand(n *network) *demand {
	d := &demand{network: n, sources: make([]int64, n.size()), lids: make([]int64, n.size())}
	for left := slices.Clone(n.bearers); len(left) > 0; {
		distance, hosts := n.distances(left[0]), int64(0)
		var piece []int32
		left = slices.DeleteFunc(left, func(s int32) bool {
			if distance[s] != none {
				piece, hosts = append(piece, s), hosts+int64(n.hosts[s])
			}
			return distance[s] != none
		})
		if hosts > d.allSources {
			d.ends, d.allSources = piece, hosts
		}
	}
	for _, s := range d.ends {
		d.sources[s] = int64(n.hosts[s])
		for rest := d.sources[s]; rest > 0; {
			d.step, rest = rest, d.step%rest
		}
	}
	for _, p := range n.places {
		if p.host && d.sources[p.at] > 0 {
			d.lids[p.at]++
			d.allLIDs++
		}
	}
	return d
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// share returns the least that the busiest of some channels carries, if they carry so many pairs in all.
func (d *demand) share(pairs, channels int64) int64 {
	return divideUp(pairs, channels*d.step) * d.step
}

// switchBound deals out, at each switch, the LIDs of all other switches' hosts to its links.
func (d *demand) switchBound() (bound int64) {
	for _, s := range d.ends {
		bound = max(bound, d.sources[s]*divideUp(d.allLIDs-d.lids[s], int64(len(d.out(s)))))
	}
	return bound
}
