package routing

import (
	"cmp"
	"maps"
	"slices"
)

// balanceTree strays from the pattern step by step. A later step is undone unless the busiest channel gains by it.
func (b *balancer) balanceTree(irregular bool, free freedom) {
	demand := newDemand(b.network)
	// The hosts are taken to be as fast as the fastest channel.
	b.guests = guests{limit: 1, counts: map[visitors]int{}, lineRate: float64(demand.allLIDs) / b.fastest()}
	b.turns = scattered(b.bearers, 1)
	byPattern := b.mark()
	// On a damaged tree most is gained by moving only what the damage displaced.
	if irregular {
		b.balance(displacedEffort, b.isDisplaced)
	}
	// No routes are lighter than those that deal the LIDs out evenly at the worst switch.
	least := float64(demand.switchBound()) / b.fastest()
	switch {
	case b.weigh() <= least:
	case free == displacedOnly:
		// The LIDs of one port stay on their boards.
		b.try(b.mark(), effort{glance, shallow, 1}, unevenGain, func(s int32, a address) bool { return !a.multiple || b.isDisplaced(s, a) })
	default:
		if b.balance(fullEffort, anyEntry); len(b.moves) > 0 && b.weigh() > least {
			b.goFurther(byPattern)
		}
	}
}

// goFurther spends what is left of the full effort.
func (b *balancer) goFurther(byPattern mark) {
	left, busiest := fullEffort.budget-b.work, b.weigh()
	b.lineRate, b.limit = 0, 2
	left -= b.try(b.mark(), effort{max(left/2, glance), shallow, 1}, pairGain, anyEntry)
	if b.weigh() == busiest {
		b.limit = 1
	}
	// A small tree may be stuck where only an exchange of routes helps, or another order of moves.
	for order := uint32(1); order <= maxPushes && left > 0; order++ {
		b.turns, b.push = scattered(b.bearers, order), true
		left -= b.try(b.mark(), effort{min(left, glance), shallow, shallow}, 0, anyEntry)
	}
	if b.turns = b.bearers; left > fullEffort.budget/2 {
		left -= b.try(byPattern, effort{left / 2, shallow, 1}, 0, anyEntry)
	}
	b.limit = 0
	b.try(b.mark(), effort{max(left, glance), shallow, 1}, crowdGain, anyEntry)
}

const (
	// glance is a budget that shows whether much is to be gained.
	glance    = 2_000_000
	shallow   = 1.0 / 32
	maxPushes = 12

	// The parts of the busiest load that are worth leaving the pattern where it is not damaged, as
	// on a tree of uneven leaves; worth a second guest on a channel; and worth any number.
	unevenGain, pairGain, crowdGain = 1.0 / 8, 1.0 / 100, 1.0 / 30
)

// mark is a state to which a balancer can return.
type mark struct {
	moves  int
	load   []float64
	counts map[visitors]int
}

func (b *balancer) mark() mark { return mark{len(b.moves), slices.Clone(b.load), maps.Clone(b.counts)} }

// try balances on from a mark, and undoes that unless the busiest channel loses more than a part of its load.
func (b *balancer) try(from mark, e effort, gain float64, movable mayMove) (work int) {
	busiest, best := b.weigh(), b.mark()
	later := b.backTo(from)
	b.balance(e, movable)
	if b.weigh() < busiest*(1-gain) {
		return b.work
	}
	b.backTo(mark{from.moves, best.load, best.counts})
	for _, m := range later {
		b.rows[m.at][m.lid] = m.to
	}
	b.moves = append(b.moves, later...)
	return b.work
}

// backTo returns the moves that it has undone.
func (b *balancer) backTo(m mark) []move {
	undone := slices.Clone(b.moves[m.moves:])
	for _, m := range slices.Backward(undone) {
		b.rows[m.at][m.lid] = m.from
	}
	b.moves, b.load, b.counts = b.moves[:m.moves], slices.Clone(m.load), maps.Clone(m.counts)
	return undone
}

func (n *network) fastest() float64 {
	mbps := int32(1)
	for _, c := range n.channels {
		mbps = max(mbps, c.mbps)
	}
	return float64(mbps)
}

// scattered reorders a list by a multiple of the golden ratio, so that any first part of it is spread over the whole. 0 keeps its order.
func scattered(list []int32, multiple uint32) []int32 {
	step := 0x9e3779b9 * multiple
	return slices.SortedStableFunc(slices.Values(list), func(a, b int32) int { return cmp.Compare(uint32(a)*step, uint32(b)*step) })
}
