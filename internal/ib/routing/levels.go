package routing

import (
	"cmp"
	"math/bits"
	"slices"

	"isrsh/internal/ib/topology"
)

// Levels returns each switch's level in a tree, by node, with the leaves at 0.
func Levels(g *topology.Graph) []int {
	levels, n := make([]int, len(g.Nodes)), newNetwork(g, nil)
	if n.size() > 0 {
		for s, level := range findLevels(n, findRoles(n, nil)) {
			levels[n.nodes[s]] = int(level)
		}
	}
	return levels
}

// findLevels sorts the switches into the levels of a tree, leaves at 0. On a
// fabric that is no tree the result is harmless but of no use.
func findLevels(n *network, r roles) []int32 {
	leaves := findLeaves(n, r.compute)
	distance := n.distances(leaves...)
	nearestFirst := sortedSwitches(n, func(a, b int32) int { return cmp.Compare(distance[a], distance[b]) })

	// Distance from the leaves is the level, except for a branch without hosts:
	// that hangs down again from where it joins. It is told by joining switches
	// that all have much the same leaves below them.
	words := len(leaves)/64 + 1
	below := make([]uint64, n.size()*words)
	for i, leaf := range leaves {
		below[int(leaf)*words+i/64] |= 1 << (i % 64)
	}
	level, hangs := slices.Clone(distance), make([]bool, n.size())
	for _, s := range nearestFirst {
		own, most, lowest, upright := below[int(s)*words:][:words], 0, int32(0), false
		for _, c := range n.out(s) {
			if distance[c.to] != distance[s]-1 {
				continue
			}
			lower := below[int(c.to)*words:][:words]
			for w := range own {
				own[w] |= lower[w]
			}
			most, lowest, upright = max(most, countBits(lower)), level[c.to], upright || !hangs[c.to]
		}
		if distance[s] >= 2 && (!upright || 4*countBits(own) <= 5*most) {
			level[s], hangs[s] = lowest-1, true
		}
	}
	for s := range level {
		if level[s] < 0 || r.aside[s] {
			level[s] = 0
		}
	}
	return level
}

func countBits(set []uint64) (count int) {
	for _, word := range set {
		count += bits.OnesCount64(word)
	}
	return count
}

// findLeaves picks the switches that are surely leaves: those with most hosts
// first, never two neighbours, and none whose few hosts may be sitting on a spine.
func findLeaves(n *network, hosts []int32) []int32 {
	if len(n.bearers) == 0 {
		return []int32{0}
	}
	fullestFirst := slices.DeleteFunc(slices.Clone(n.bearers), func(s int32) bool { return hosts[s] == 0 })
	slices.SortStableFunc(fullestFirst, func(a, b int32) int {
		return cmp.Or(cmp.Compare(hosts[b], hosts[a]), len(n.out(a))-len(n.out(b)))
	})
	var leaves []int32
	barred := make([]bool, n.size())
	for _, s := range fullestFirst {
		if sparse := 4*hosts[s] < hosts[fullestFirst[0]] && 4*int(hosts[s]) < len(n.out(s)); barred[s] || sparse {
			continue
		}
		leaves = append(leaves, s)
		for _, c := range n.out(s) {
			barred[c.to] = true
		}
	}
	return leaves
}

// sortedSwitches lists all switches in the given order, and within that by GUID.
func sortedSwitches(n *network, compare func(a, b int32) int) []int32 {
	all := make([]int32, n.size())
	for s := range all {
		all[s] = int32(s)
	}
	slices.SortStableFunc(all, compare)
	return all
}

// components names each connected group of the wanted switches by its lowest member.
func components(n *network, wanted func(s int32) bool) []int32 {
	name := slices.Repeat([]int32{none}, n.size())
	var queue []int32
	for first := range int32(n.size()) {
		if name[first] != none || !wanted(first) {
			continue
		}
		name[first] = first
		for queue = append(queue[:0], first); len(queue) > 0; {
			s := queue[len(queue)-1]
			queue = queue[:len(queue)-1]
			for _, c := range n.out(s) {
				if name[c.to] == none && wanted(c.to) {
					name[c.to] = first
					queue = append(queue, c.to)
				}
			}
		}
	}
	return name
}
