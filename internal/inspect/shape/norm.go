package shape

import "slices"

// norm is how most lower switches of a block are cabled.
type norm struct {
	// rows has each lower switch's cables to each upper one.
	upper []int
	rows  [][]int
	usual []int
	// agreed tells that most have the same total, and even that they have the same spread too.
	agreed, even           bool
	total, bundle, load    int
	family, representative int
}

func (m *mesh) normOf(b *block) norm {
	medians, reach := map[int]int{}, map[int]int{}
	for _, u := range b.upper {
		own := only(m.toward(u, -1), func(l link) bool { return m.vertices[l.to].above == b })
		cables := append(each(own, func(l link) int { return len(l.ends) }), make([]int, len(b.lower)-len(own))...)
		medians[u], reach[u] = median(cables), len(own)
	}
	column := func(u int) int { return medians[u] }
	n := norm{upper: b.upper, load: median(each(b.lower, m.load))}
	if common := only(b.upper, func(u int) bool { return 3*reach[u] > 2*len(b.lower) }); !b.loose && len(common) > 0 {
		// One that few are cabled to is a spine only if it looks like the others.
		n.upper = only(b.upper, func(u int) bool {
			s := &m.vertices[u]
			return slices.Contains(common, u) || m.sameModel(u, common[0]) && s.hosts == 0 && (column(u) > 0 || len(s.links) >= 2 && len(common) >= 2)
		})
		n.bundle = median(each(common, column))
	}
	n.rows = each(b.lower, func(l int) []int { return each(n.upper, func(u int) int { return len(m.between(l, u)) }) })
	n.usual = each(n.upper, column)
	full := only(n.rows, func(row []int) bool {
		for i := range row {
			if row[i] < n.usual[i] {
				return false
			}
		}
		return true
	})
	n.even, n.total = n.bundle > 0 && 5*len(full) >= len(n.rows), median(each(n.rows, sum))
	n.agreed = 3*len(only(n.rows, func(row []int) bool { return sum(row) == n.total })) >= 2*len(n.rows)
	if n.even {
		n.usual = each(n.usual, func(cables int) int {
			if cables == 0 {
				return n.bundle
			}
			return cables
		})
		n.total = sum(n.usual)
	}
	n.family, _ = commonest(each(b.lower, func(l int) int { return m.vertices[l].family }))
	n.representative = b.lower[slices.IndexFunc(b.lower, func(l int) bool { return m.vertices[l].family == n.family })]
	return n
}
