package shape

import (
	"cmp"
	"slices"
)

// commonest returns the value that occurs most often, or the greatest of several such.
func commonest[T cmp.Ordered](values []T) (best T, times int) {
	sorted, run := slices.Sorted(slices.Values(values)), 0
	for i, value := range sorted {
		if i > 0 && value != sorted[i-1] {
			run = 0
		}
		if run++; run >= times {
			best, times = value, run
		}
	}
	return best, times
}

// median returns the greatest value that at least half of the values reach.
func median(values []int) int {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// each returns what a function gives for every item.
func each[T, R any](items []T, of func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = of(item)
	}
	return results
}

// only returns the items that pass a test, in a slice of their own.
func only[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// sets is a union-find structure, in which a set is known by its lowest member.
type sets []int

func newSets(size int) sets {
	s := make(sets, size)
	for i := range s {
		s[i] = i
	}
	return s
}

func (s sets) find(i int) int {
	for s[i] != i {
		s[i], i = s[s[i]], s[i]
	}
	return i
}

func (s sets) join(a, b int) {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = min(a, b)
}

func sum(values []int) (total int) {
	for _, value := range values {
		total += value
	}
	return total
}

// distinct leaves out repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return only(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}

// groupBy gathers the items that have the same key, in the order of their first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
