package outline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// cluster is members that hang on much the same switches.
type cluster struct{ members, switches []int }

// merge sorts members into clusters by the switches of each, which are sorted and at least one.
// Clusters are in the order of their first members.
//
// The commonest sets of switches found the clusters. Any other joins the cluster that has most of its
// switches, so that a missing or misplaced cable neither splits a cluster nor joins two.
func merge(switchesOf [][]int) []*cluster {
	var clusters []*cluster
	owner, placed := map[int]*cluster{}, make([]*cluster, len(switchesOf))
	for _, set := range commonestFirst(switchesOf) {
		shared, free := map[*cluster]int{}, []int{}
		var best *cluster
		for _, s := range set.switches {
			if c := owner[s]; c != nil {
				shared[c]++
			} else {
				free = append(free, s)
			}
		}
		for _, s := range set.switches {
			if c := owner[s]; c != nil && (shared[c] > shared[best] || shared[c] == shared[best] && nearer(set.members[0], c, best, placed)) {
				best = c
			}
		}
		if best == nil || len(free) > shared[best] && shared[best] < len(best.switches) {
			best = &cluster{}
			clusters = append(clusters, best)
		}
		for _, s := range free {
			owner[s], best.switches = best, append(best.switches, s)
		}
		for _, member := range set.members {
			placed[member], best.members = best, append(best.members, member)
		}
	}
	recount(clusters, switchesOf)
	for _, c := range clusters {
		slices.Sort(c.members)
	}
	slices.SortFunc(clusters, func(a, b *cluster) int { return a.members[0] - b.members[0] })
	return clusters
}

// recount leaves each switch to the cluster that has more members on it than any other has.
// The first to claim it may have done so by a misplaced cable.
func recount(clusters []*cluster, switchesOf [][]int) {
	most, winner := map[int]int{}, map[int]*cluster{}
	for _, c := range clusters {
		counts := map[int]int{}
		for _, member := range c.members {
			for _, s := range switchesOf[member] {
				counts[s]++
			}
		}
		for s, count := range counts {
			if count > most[s] {
				most[s], winner[s] = count, c
			} else if count == most[s] {
				winner[s] = nil
			}
		}
	}
	won := map[*cluster][]int{}
	for _, s := range slices.Sorted(maps.Keys(winner)) {
		won[winner[s]] = append(won[winner[s]], s)
	}
	for _, c := range clusters {
		if won[c] != nil {
			c.switches = won[c]
		}
	}
}

// commonestFirst gathers the members that have just the same switches.
func commonestFirst(switchesOf [][]int) (sets []*cluster) {
	known := map[string]*cluster{}
	for member, switches := range switchesOf {
		key := fmt.Sprint(switches)
		if known[key] == nil {
			known[key] = &cluster{switches: switches}
			sets = append(sets, known[key])
		}
		known[key].members = append(known[key].members, member)
	}
	slices.SortStableFunc(sets, func(a, b *cluster) int {
		return cmp.Or(len(b.members)-len(a.members), len(b.switches)-len(a.switches))
	})
	return sets
}

// nearer decides between two clusters by the member's neighbours in the list, since hosts are mostly numbered as they stand.
func nearer(member int, a, b *cluster, placed []*cluster) bool {
	for step := 1; a != b && step < len(placed); step++ {
		var around []*cluster
		for _, at := range []int{member - step, member + step} {
			if at >= 0 && at < len(placed) {
				around = append(around, placed[at])
			}
		}
		if hasA, hasB := slices.Contains(around, a), slices.Contains(around, b); hasA || hasB {
			return !hasB || hasA && len(a.members) < len(b.members)
		}
	}
	return false
}
