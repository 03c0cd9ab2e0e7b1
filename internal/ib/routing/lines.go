package routing

import "slices"

// legs gives each dimension two, and keeps each of its lines free of loops. In a ring, one link may only
// be a route's first in that dimension. Any other line is ranked, and routes go up it and then down.
func (g grid) legs(n *network) []leg {
	legs := make([]leg, len(n.channels))
	for dimension := range slices.Max(g) + 1 {
		along, first := g.along(n, dimension), 2*dimension+1
		position := slices.Repeat([]int{none}, n.size())
		// Starting at a switch with most neighbours keeps a line short that lacks a link.
		for _, start := range sortedSwitches(n, func(a, b int32) int { return len(along[b]) - len(along[a]) }) {
			if position[start] != none {
				continue
			}
			line := walkLine(along, start, position)
			ring := len(line) > 3 && !slices.ContainsFunc(line, func(s int32) bool { return len(along[s]) != 2 })
			for _, s := range line {
				for c := n.first[s]; c < n.first[s+1]; c++ {
					switch to := n.channels[c].to; {
					case g[c] != dimension:
					case ring && position[s]+position[to] == 1:
						legs[c] = leg{first, first - 1}
					case ring || position[to] < position[s]:
						legs[c] = leg{first, first}
					default:
						legs[c] = leg{first + 1, first + 1}
					}
				}
			}
		}
	}
	return legs
}

// along lists each switch's neighbours in one dimension.
func (g grid) along(n *network, dimension uint8) [][]int32 {
	along := make([][]int32, n.size())
	for s := range along {
		along[s] = n.neighbours(int32(s), func(c int32) bool { return g[c] == dimension })
	}
	return along
}

// walkLine lists the switches of a line, the nearest to its start first, and notes their positions in the list.
func walkLine(along [][]int32, start int32, position []int) []int32 {
	line := []int32{start}
	position[start] = 0
	for i := 0; i < len(line); i++ {
		for _, to := range along[line[i]] {
			if position[to] == none {
				position[to], line = len(line), append(line, to)
			}
		}
	}
	return line
}

// inRingsOfFour joins in pairs the dimensions that are one link long, which
// then have a way round a missing link. It is nil if there are no two.
func (g grid) inRingsOfFour(n *network) grid {
	var short []uint8
	for dimension := range slices.Max(g) + 1 {
		if !slices.ContainsFunc(g.along(n, dimension), func(neighbours []int32) bool { return len(neighbours) > 1 }) {
			short = append(short, dimension)
		}
	}
	if len(short) < 2 {
		return nil
	}
	joined := slices.Clone(g)
	for c, dimension := range g {
		if i := slices.Index(short, dimension); i >= 0 {
			joined[c] = short[i&^1]
		}
	}
	return joined
}

// gridRules returns the ways to route a fabric in dimension order that strand few enough hosts to be worth trying.
func (n *network) gridRules() (rules []rule) {
	const strandedShare = 4 // one pair of switches in so many
	for g := findGrid(n); g != nil; g = g.inRingsOfFour(n) {
		stranded := 0
		for _, others := range n.cutOff(g) {
			stranded += len(others)
		}
		if stranded == 0 {
			return []rule{g}
		}
		if stranded*strandedShare <= len(n.bearers)*len(n.bearers) {
			rules = append(rules, g)
		}
	}
	return rules
}
