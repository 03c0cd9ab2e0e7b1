package routing

import (
	"iter"
	"slices"
)

// cutWork is how many looks at a channel or a switch the search from seeds may take.
const cutWork = 16_000_000

// maxSeeds is plenty for a fabric that is too small to use up cutWork.
const maxSeeds = 128

// cutSearch looks for a set of switches with many pairs to the others and few links.
type cutSearch struct {
	*demand
	bound int64
	work  int

	cut
	inside []bool
	// change is what moving a switch to the other side adds to the cut's links.
	change []int32
	// stacks holds the neighbours of a growing set, by their change plus portSpan.
	stacks [][]int32
}

// cut has the sums of a set of switches: its hosts, their LIDs, and the links that leave it.
type cut struct{ sourcesIn, lidsIn, links int64 }

func newCutSearch(d *demand) *cutSearch {
	return &cutSearch{demand: d, inside: make([]bool, d.size()), change: make([]int32, d.size()), stacks: make([][]int32, 2*d.portSpan)}
}

// crossing returns the pairs that cross a cut in its busier direction.
func (d *demand) crossing(c cut) int64 {
	return max(c.sourcesIn*(d.allLIDs-c.lidsIn), c.lidsIn*(d.allSources-c.sourcesIn))
}

func (d *demand) loadOn(c cut) float64 { return float64(d.crossing(c)) / float64(max(c.links, 1)) }

func (c *cutSearch) empty() {
	c.cut = cut{}
	for s := range int32(c.size()) {
		c.inside[s], c.change[s] = false, int32(len(c.out(s)))
	}
	c.work += c.size()
}

func (c *cutSearch) afterMoving(s int32) cut {
	if c.inside[s] {
		return cut{c.sourcesIn - c.sources[s], c.lidsIn - c.lids[s], c.links + int64(c.change[s])}
	}
	return cut{c.sourcesIn + c.sources[s], c.lidsIn + c.lids[s], c.links + int64(c.change[s])}
}

// move takes a switch to the other side. Every cut on the way counts toward the bound.
func (c *cutSearch) move(s int32) {
	c.cut = c.afterMoving(s)
	c.inside[s], c.change[s] = !c.inside[s], -c.change[s]
	for _, link := range c.out(s) {
		if c.inside[link.to] == c.inside[s] {
			c.change[link.to] += 2
		} else {
			c.change[link.to] -= 2
		}
	}
	c.work += len(c.out(s))
	if pairs := c.crossing(c.cut); pairs > c.bound*c.links {
		c.bound = c.share(pairs, c.links)
	}
}

// growFromSeeds starts each time at the switch that earlier sets took last, and so visits every pod before any twice.
func (c *cutSearch) growFromSeeds() {
	earliest := slices.Repeat([]int{c.size()}, c.size())
	for range min(len(c.ends), maxSeeds) {
		if c.work > cutWork {
			return
		}
		seed := slices.MaxFunc(c.ends, func(a, b int32) int { return earliest[a] - earliest[b] })
		for place, s := range c.sweep(c.growth(seed)) {
			earliest[s] = min(earliest[s], place)
		}
	}
}

// growth yields a seed, and then always the neighbour of the set that would add the fewest links to the cut.
func (c *cutSearch) growth(seed int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		stacks := c.stacks
		for at := range stacks {
			stacks[at] = stacks[at][:0]
		}
		stacks[0] = append(stacks[0], seed)
		for at := 0; at < len(stacks); {
			last := len(stacks[at]) - 1
			if last < 0 {
				at++
				continue
			}
			s := stacks[at][last]
			if stacks[at] = stacks[at][:last]; c.inside[s] {
				continue
			}
			if !yield(s) {
				return
			}
			for _, link := range c.out(s) {
				if !c.inside[link.to] {
					stack := c.portSpan + int(c.change[link.to])
					stacks[stack], at = append(stacks[stack], link.to), min(at, stack)
				}
			}
		}
	}
}

// sweep takes switches into a new set until it has two thirds of the hosts, and returns them. It
// refines the best set on the way that has an eighth of the hosts: else that would often be a lone leaf.
func (c *cutSearch) sweep(order iter.Seq[int32]) (taken []int32) {
	c.empty()
	best, size := 0.0, 0
	for s := range order {
		c.move(s)
		taken = append(taken, s)
		if load := c.loadOn(c.cut); load > best && 8*c.sourcesIn >= c.allSources {
			best, size = load, len(taken)
		}
		if 3*c.sourcesIn > 2*c.allSources {
			break
		}
	}
	for _, s := range taken[size:] {
		c.move(s)
	}
	for improved := true; improved && c.work < 2*cutWork; {
		improved = c.refine()
	}
	return taken
}

// refine is a pass of Fiduccia and Mattheyses: it makes the best move, even a bad
// one, moves no switch twice, and goes back to the best cut. It reports whether that is a new one.
func (c *cutSearch) refine() bool {
	const maxBadMoves = 24
	best, kept := c.loadOn(c.cut), 0
	var moves []int32
	moved := make([]bool, c.size())
	for len(moves) < min(kept+maxBadMoves, c.size()) {
		choice, most := int32(0), -1.0
		for s := range int32(c.size()) {
			if load := c.loadOn(c.afterMoving(s)); load > most && !moved[s] {
				choice, most = s, load
			}
		}
		c.work += c.size()
		c.move(choice)
		moves, moved[choice] = append(moves, choice), true
		if most > best {
			best, kept = most, len(moves)
		}
	}
	for _, s := range moves[kept:] {
		c.move(s)
	}
	return kept > 0
}
