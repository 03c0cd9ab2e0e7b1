package routing

import (
	"math"
	"slices"
)

// funnel holds, for one destination switch, the shortest routes that a rule allows.
type funnel struct {
	*network
	legs []leg
	// rank is nil unless the rule is a ranking.
	rank ranking
	// order lists the switches that reach the destination, nearest first. The
	// first legal of them do so within the rule; the rest carry no host's traffic.
	order []int32
	legal int
	state []funnelState
	// model is the search for the twin that was last mirrored.
	model struct {
		order []int32
		state []funnelState
	}
	// descents has each switch's channels that go down. Both are made for the first stray.
	lowestFirst []int32
	descents    [][]int32
}

type funnelState struct {
	hops int32
	// via is one channel that leads on, and ways is how many do.
	via, ways int32
	// leg is that of all those channels. A table has one entry whichever way a
	// packet came, so it says for all routes from where the switch may be entered.
	leg
	stray bool
}

func newFunnel(n *network, r rule) *funnel {
	rank, _ := r.(ranking)
	return &funnel{network: n, legs: r.legs(n), rank: rank, state: make([]funnelState, n.size()), order: make([]int32, 0, n.size())}
}

// aim computes the funnel of a destination.
func (f *funnel) aim(destination int32) {
	if twin := f.twins()[destination]; twin == none || f.rank == nil || !f.ranksAlike(twin, destination) {
		f.search(destination)
	} else {
		f.mirror(twin, destination)
	}
	if f.legal = len(f.order); f.legal < f.size() {
		f.gatherStrays()
	}
}

// search finds the legal routes breadth first.
func (f *funnel) search(destination int32) {
	state, legs := f.state, f.legs
	for s := range state {
		state[s] = funnelState{hops: none}
	}
	state[destination] = funnelState{via: none, leg: leg{math.MaxUint8, math.MaxUint8}}
	order := f.order[:0]
	order = append(order, destination)
	for i := 0; i < len(order); i++ {
		near := order[i]
		hops, after := state[near].hops+1, state[near].after
		out := f.out(near)
		for j := range out {
			far := &state[out[j].to]
			if far.hops != none && far.hops != hops {
				continue
			}
			switch own := legs[out[j].reverse]; {
			case own.number > after:
			case far.hops == none:
				order = append(order, out[j].to)
				*far = funnelState{hops: hops, via: out[j].reverse, ways: 1, leg: own}
			case own.number == far.number:
				far.ways, far.after = far.ways+1, min(far.after, own.after)
			case own.number > far.number:
				far.via, far.ways, far.leg = out[j].reverse, 1, own
			}
		}
	}
	f.order = order
}

// gatherStrays routes the switches that have no legal route, such as one spine
// to another. They go down, for each destination by another way, until there is one.
func (f *funnel) gatherStrays() {
	if f.lowestFirst == nil && f.rank != nil {
		f.findDescents()
	}
	for _, s := range f.lowestFirst {
		if ways := f.descents[s]; f.state[s].hops == none && len(ways) > 0 {
			f.adopt(ways[uint32(s+f.order[0])%uint32(len(ways))])
		}
	}
	for i := 0; i < len(f.order) && len(f.order) < f.size(); i++ {
		for _, c := range f.out(f.order[i]) {
			f.adopt(c.reverse)
		}
	}
}

func (f *funnel) findDescents() {
	f.lowestFirst = sortedSwitches(f.network, func(a, b int32) int { return int(f.rank[b] - f.rank[a]) })
	f.descents = make([][]int32, f.size())
	for c, ch := range f.channels {
		if f.rank[ch.to] > f.rank[ch.from] {
			f.descents[ch.from] = append(f.descents[ch.from], int32(c))
		}
	}
}

// adopt makes a channel the way of a stray, if it leads from a switch without a route to one with.
func (f *funnel) adopt(c int32) {
	if ch := &f.channels[c]; f.state[ch.from].hops == none && f.state[ch.to].hops != none {
		f.state[ch.from] = funnelState{hops: f.state[ch.to].hops + 1, via: c, ways: 1, stray: true}
		f.order = append(f.order, ch.from)
	}
}

// leadsOn reports whether a channel is a first hop of one of the funnel's routes.
func (f *funnel) leadsOn(c int32) bool {
	ch := &f.channels[c]
	from, to := &f.state[ch.from], &f.state[ch.to]
	if to.hops+1 != from.hops || to.hops == none {
		return false
	}
	return from.stray || !to.stray && f.legs[c].number == from.number && from.number <= to.after
}

// ways appends to list the channels that lead on from a switch.
func (f *funnel) ways(s int32, list []int32) []int32 {
	if f.state[s].ways == 1 {
		return append(list, f.state[s].via)
	}
	for c := f.first[s]; c < f.first[s+1]; c++ {
		if f.leadsOn(c) {
			list = append(list, c)
		}
	}
	return list
}

// strands reports whether a switch has no legal route.
func (f *funnel) strands(s int32) bool { return f.state[s].hops == none || f.state[s].stray }

// strandedBearer returns a switch whose hosts have no legal route, or none.
func (f *funnel) strandedBearer() int32 {
	if f.legal < f.size() {
		if i := slices.IndexFunc(f.bearers, f.strands); i >= 0 {
			return f.bearers[i]
		}
	}
	return none
}
