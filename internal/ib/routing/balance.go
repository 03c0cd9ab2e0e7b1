package routing

import (
	"math"
	"slices"
)

// effort bounds one balancing. Its budget counts channels visited rather than
// time, which keeps the result the same on every machine.
type effort struct {
	budget              int
	shallowest, deepest float64
}

var (
	fullEffort      = effort{30_000_000, 1.0 / 32, 1}
	displacedEffort = effort{25_000_000, 1.0 / 16, 1.0 / 8}
)

const (
	// A round that takes less than leastGain off the busiest channel lets the next go deeper.
	leastGain = 0.002
	// A channel is hot when its load is this much above the mean of its kind.
	hotFactor = 1.01
	// treeMargin is how far below the depth at hand a tree's channels are still relieved, as a part of the busiest.
	treeMargin = 1.0 / 8
)

// balancer evens out the load over the whole fabric by local search: it moves
// one table entry at a time, whenever that lowers the strain summed over all
// channels of the old and the new path. Each move sees the result of the one
// before, so this part runs on one core.
type balancer struct {
	*chooser
	rows [][]byte
	// turns lists the switches in the order in which their hosts' routes may move.
	turns []int32
	guests

	// load counts the host pairs on each channel; weight turns that into a share of the busiest.
	load, weight, hotAbove []float64
	work                   int
	// push makes the next round take routes off the busiest channels, even if others are then busier.
	push bool
	// moves has every change to the rows since they were counted.
	moves []move

	// For the LID at hand: each switch's way out and the hosts whose traffic passes it.
	next, flow []int32
	// idleFor marks the idle switches for which next already holds the cheapest way.
	idleFor []int
	visit   int
	waysAt  [][]int32
	waysFor []int32
}

type move struct {
	at       int32
	lid      uint16
	from, to uint8
}

// newBalancer starts from the tables that a tally has counted.
func newBalancer(p *pattern, r rule, counted *tally, keepBoards bool) *balancer {
	load := make([]float64, len(counted.load))
	for c, pairs := range counted.load {
		load[c] = float64(pairs)
	}
	return &balancer{
		chooser: p.newChooser(r, keepBoards), rows: counted.rows, load: load, weight: make([]float64, len(load)), hotAbove: make([]float64, len(load)),
		turns: p.bearers, next: make([]int32, p.size()), flow: make([]int32, p.size()), idleFor: make([]int, p.size()),
		waysAt: make([][]int32, p.size()), waysFor: make([]int32, p.size()),
	}
}

// mayMove says whether a switch's entry for an address may change.
type mayMove func(s int32, a address) bool

func anyEntry(int32, address) bool { return true }

// isDisplaced lets an entry move only if the pattern's own way is closed to it.
func (b *balancer) isDisplaced(s int32, a address) bool {
	_, regular := b.choose(s, a)
	return !regular
}

// balance works from the top down: a round moves only the LIDs that cross the channels
// within some depth of the busiest, and the depth grows whenever that gains little.
func (b *balancer) balance(e effort, movable mayMove) {
	var lids []destination
	b.work = 0
	for depth, before := e.shallowest, math.Inf(1); b.work < e.budget; {
		busiest := b.weigh()
		if busiest >= before*(1-leastGain) {
			if depth >= e.deepest {
				return
			}
			depth *= 2
		}
		before = busiest
		if b.push {
			b.pushOff(busiest)
			before = math.Inf(1)
		}
		floor, spared := busiest*(1-depth), 0.0
		if b.lineRate > 0 {
			// On a tree, routes keep to the pattern where they hold nobody back, or are far from the busiest.
			spared = min(b.lineRate, busiest*(1-treeMargin))
			floor, spared = max(floor, spared), max(floor-busiest*treeMargin, spared)
		}
		wanted := b.findHot(floor, spared)
		for _, to := range b.turns {
			lids = slices.DeleteFunc(b.destinations(to, lids[:0]), func(d destination) bool { return !d.host || !wanted[d.lid] })
			if b.work < e.budget {
				b.balanceSwitch(to, lids, movable)
			}
		}
	}
}

// weigh sets the weights, and returns the highest load for each Mb/s.
func (b *balancer) weigh() (busiest float64) {
	for i := range b.channels {
		busiest = max(busiest, b.load[i]/float64(b.channels[i].mbps))
	}
	for i := range b.channels {
		b.weight[i] = 1 / (busiest * float64(b.channels[i].mbps))
	}
	return busiest
}

func (b *balancer) pushOff(busiest float64) {
	const overweight = 1.03
	for c := range b.channels {
		if b.load[c]/float64(b.channels[c].mbps) == busiest {
			b.weight[c] *= overweight
		}
	}
	b.push = false
}

// findHot sets the thresholds, and marks the LIDs that some table sends over a hot channel that
// is above the floor. One is hot above the mean of its kind: those between the same two levels.
// None is hot up to the spared load.
func (b *balancer) findHot(floor, spared float64) (lids []bool) {
	type total struct{ load, mbps float64 }
	kinds := make([]total, (maxLevels+1)*(maxLevels+1))
	kindOf := func(c *channel) *total {
		return &kinds[min(b.level[c.from], maxLevels)*(maxLevels+1)+min(b.level[c.to], maxLevels)]
	}
	for i := range b.channels {
		c := &b.channels[i]
		kindOf(c).load += b.load[i]
		kindOf(c).mbps += float64(c.mbps)
	}
	lids = make([]bool, b.topLID+1)
	for s := range int32(b.size()) {
		var hotPorts [256]bool
		anyHot := false
		for i := b.first[s]; i < b.first[s+1]; i++ {
			c := &b.channels[i]
			b.hotAbove[i] = max(hotFactor*kindOf(c).load/kindOf(c).mbps, spared) * float64(c.mbps)
			if b.load[i] > max(b.hotAbove[i], floor*float64(c.mbps)) {
				hotPorts[c.port], anyHot = true, true
			}
		}
		for lid := 0; anyHot && lid < len(lids); lid++ {
			if hotPorts[b.rows[s][lid]] {
				lids[lid] = true
			}
		}
	}
	b.work += len(b.channels)
	return lids
}

func (b *balancer) balanceSwitch(to int32, lids []destination, movable mayMove) {
	if len(lids) == 0 {
		return
	}
	b.aim(to)
	b.work += b.size()
	sources := b.funnel.order[1:b.funnel.legal]
	for s := range b.waysFor {
		b.waysFor[s] = none
	}
	for _, d := range lids {
		b.trace(d.lid, sources)
		for _, s := range slices.Backward(sources) {
			if b.flow[s] > 0 && b.funnel.state[s].ways > 1 && movable(s, d.address) && b.crossesHot(s) {
				b.improve(s, d, movable)
			}
		}
	}
}

// trace loads next and flow from the tables.
func (b *balancer) trace(lid int, sources []int32) {
	b.visit++
	b.work += 2 * len(sources)
	copy(b.flow, b.hosts)
	b.next[b.funnel.order[0]] = none
	for _, s := range slices.Backward(sources) {
		b.next[s] = b.channelAt(s, b.rows[s][lid])
		b.flow[b.channels[b.next[s]].to] += b.flow[s]
	}
}

func (b *balancer) crossesHot(s int32) bool {
	for c := b.next[s]; c != none; c = b.next[b.channels[c].to] {
		if b.load[c] > b.hotAbove[c] {
			return true
		}
	}
	return false
}

func (b *balancer) waysOut(s int32) []int32 {
	if b.waysFor[s] == none {
		b.waysAt[s], b.waysFor[s] = b.funnel.ways(s, b.waysAt[s][:0]), s
	}
	return b.waysAt[s]
}

// improve gives all that flows through s the cheapest way on.
func (b *balancer) improve(s int32, d destination, movable mayMove) {
	amount, current := b.flow[s], b.next[s]
	b.shift(current, -amount)
	best, least := current, b.cost(current, float64(amount))*(1-1e-9)
	for _, c := range b.waysOut(s) {
		if c == current || !b.hasRoom(c, d) {
			continue
		}
		b.steerIdle(b.channels[c].to, float64(amount), d, movable)
		if cost := b.cost(c, float64(amount)); cost < least {
			best, least = c, cost
		}
	}
	b.next[s] = best
	b.shift(best, amount)
	for c := best; c != none; c = b.next[b.channels[c].to] {
		if ch := &b.channels[c]; b.rows[ch.from][d.lid] != ch.port {
			b.moves = append(b.moves, move{ch.from, uint16(d.lid), b.rows[ch.from][d.lid], ch.port})
			b.noteMove(b.channelAt(ch.from, b.rows[ch.from][d.lid]), c, d)
			b.rows[ch.from][d.lid] = ch.port
		}
	}
}

// steerIdle points a switch that carries nothing for this LID along its
// cheapest way. The table is touched only if a flow comes to take that way.
func (b *balancer) steerIdle(s int32, amount float64, d destination, movable mayMove) {
	if b.flow[s] > 0 || b.next[s] == none || b.idleFor[s] == b.visit {
		return
	}
	b.idleFor[s] = b.visit
	if b.funnel.state[s].ways == 1 || !movable(s, d.address) {
		b.steerIdle(b.channels[b.next[s]].to, amount, d, movable)
		return
	}
	least, current := math.Inf(1), b.next[s]
	for _, c := range b.waysOut(s) {
		if c != current && !b.hasRoom(c, d) {
			continue
		}
		b.steerIdle(b.channels[c].to, amount, d, movable)
		if cost := b.cost(c, amount); cost < least {
			b.next[s], least = c, cost
		}
	}
}

// cost is the strain that more pairs would add to the path starting with a channel.
func (b *balancer) cost(c int32, pairs float64) (cost float64) {
	for ; c != none; c = b.next[b.channels[c].to] {
		cost += strainOf((b.load[c]+pairs)*b.weight[c]) - strainOf(b.load[c]*b.weight[c])
		b.work++
	}
	return cost
}

func (b *balancer) shift(c, hosts int32) {
	for ; c != none; c = b.next[b.channels[c].to] {
		b.load[c] += float64(hosts)
		b.flow[b.channels[c].to] += hosts
	}
}
