package routing

import (
	"cmp"
	"slices"
)

func rankingOf(topFirst []int32) ranking {
	rank := make(ranking, len(topFirst))
	for position, s := range topFirst {
		rank[s] = int32(position)
	}
	return rank
}

// byLevel ranks a tree as it stands.
func (p *pattern) byLevel() ranking {
	return p.asideLast(rankingOf(sortedSwitches(p.network, func(a, b int32) int { return cmp.Compare(p.level[b], p.level[a]) })))
}

// fromRoots ranks by distance from the roots. With one root it serves any connected graph.
func (n *network) fromRoots(roots ...int32) ranking {
	distance := n.distances(roots...)
	return rankingOf(sortedSwitches(n, func(a, b int32) int { return cmp.Compare(uint32(distance[a]), uint32(distance[b])) }))
}

// byAdjacency grows the ranking from a root, always taking the switch with the
// most links to those already ranked, and of those the nearest.
func (n *network) byAdjacency(root int32) ranking {
	distance := n.distances(root)
	links, rank := make([]int, n.size()), slices.Repeat(ranking{none}, n.size())
	for position, s := int32(0), root; s != none; position++ {
		rank[s] = position
		for _, c := range n.out(s) {
			links[c.to]++
		}
		s = none
		for t := range int32(n.size()) {
			if rank[t] != none || links[t] == 0 {
				continue
			}
			if s == none || cmp.Or(links[s]-links[t], int(distance[t]-distance[s])) < 0 {
				s = t
			}
		}
	}
	return rank
}

// merit is how well a ranking would serve the hosts.
type merit struct {
	// from and to are two switches whose hosts it leaves without a route, or none.
	from, to int32
	// hops sums the lengths of all routes between hosts.
	hops int64
	// strain grows with the load on the busiest links, if traffic split evenly at each hop.
	strain float64
}

func (m merit) connects() bool { return m.from == none }

// judge works out a ranking's merit on one core.
func (n *network) judge(rank ranking) merit {
	m := merit{from: none, to: none}
	f := newFunnel(n, rank)
	load, flow := make([]float64, len(n.channels)), make([]float64, n.size())
	var ways []int32
	for _, destination := range n.bearers {
		f.aim(destination)
		if stranded := f.strandedBearer(); stranded != none {
			return merit{from: stranded, to: destination}
		}
		clear(flow)
		for _, s := range slices.Backward(f.order[1:f.legal]) {
			pairs := int64(n.hosts[s]) * int64(n.hosts[destination])
			m.hops += pairs * int64(f.state[s].hops)
			if flow[s] += float64(pairs); flow[s] == 0 {
				continue
			}
			ways = f.ways(s, ways[:0])
			share := flow[s] / float64(len(ways))
			for _, c := range ways {
				load[c] += share
				flow[n.channels[c].to] += share
			}
		}
	}
	for c, pairs := range load {
		m.strain += strainOf(pairs / float64(n.channels[c].mbps))
	}
	return m
}

// totalHops sums the lengths of all routes between hosts under a ranking, or
// with a nil one of the shortest paths. It reports a pair left without a route.
func (n *network) totalHops(rank ranking) merit {
	if rank == nil {
		rank = make(ranking, n.size()) // all equal: every hop counts as up
	}
	merits := make([]merit, len(n.bearers))
	spread(len(n.bearers), func() func(int) {
		f := newFunnel(n, rank)
		return func(i int) {
			f.aim(n.bearers[i])
			merits[i] = merit{from: f.strandedBearer(), to: n.bearers[i]}
			for _, s := range n.bearers {
				merits[i].hops += int64(n.hosts[s]) * int64(n.hosts[n.bearers[i]]) * int64(f.state[s].hops)
			}
		}
	})
	total := merit{from: none, to: none}
	for _, m := range merits {
		if !m.connects() {
			return m
		}
		total.hops += m.hops
	}
	return total
}

// searchBudget bounds a search for a ranking, in channels visited.
const searchBudget = 40_000_000

// promisingRoots picks as many roots as the budget lets be tried in so many
// ways each: the best connected leaves, and switches from all over the fabric.
func (p *pattern) promisingRoots(ways int) []int32 {
	const fewest, most = 2, 32
	count := min(max(searchBudget/(ways*len(p.channels)*len(p.bearers)+1), fewest), most, p.size())
	reach := make([]int, p.size())
	for _, c := range p.channels {
		reach[c.from] += len(p.out(c.to))
	}
	roots := sortedSwitches(p.network, func(a, b int32) int {
		return cmp.Or(cmp.Compare(p.level[a], p.level[b]), reach[b]-reach[a])
	})[:(count+1)/2]
	central := sortedSwitches(p.network, func(a, b int32) int { return reach[b] - reach[a] })
	for i, others := 0, count/2; i < others; i++ {
		if s := central[i*len(central)/others]; !slices.Contains(roots, s) {
			roots = append(roots, s)
		}
	}
	return roots
}

// bestRanking judges the candidates on all cores and returns the least by compare
// among those that connect all hosts. One must.
func (n *network) bestRanking(candidates []ranking, compare func(a, b merit) int) ranking {
	merits := make([]merit, len(candidates))
	spread(len(candidates), func() func(int) { return func(i int) { merits[i] = n.judge(candidates[i]) } })
	winner := slices.IndexFunc(merits, merit.connects)
	for i, m := range merits {
		if m.connects() && compare(m, merits[winner]) < 0 {
			winner = i
		}
	}
	return candidates[winner]
}

func shortestFirst(a, b merit) int {
	return cmp.Or(cmp.Compare(a.hops, b.hops), cmp.Compare(a.strain, b.strain))
}

func lightestFirst(a, b merit) int {
	return cmp.Or(cmp.Compare(a.strain, b.strain), cmp.Compare(a.hops, b.hops))
}

// search tries rankings of every kind.
func (p *pattern) search(compare func(a, b merit) int) ranking {
	candidates := []ranking{p.byLevel()}
	for _, root := range p.promisingRoots(2) {
		candidates = append(candidates, p.fromRoots(root), p.byAdjacency(root))
	}
	return p.bestRanking(candidates, compare)
}

// strainOf is the cost of a link's load. The high power makes the least sum
// nearly the least maximum, while lesser links still count.
func strainOf(load float64) float64 {
	load *= load
	load *= load
	return load * load
}
