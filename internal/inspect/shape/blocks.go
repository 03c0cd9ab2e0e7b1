package shape

import "cmp"

// block is switches of one level that are all meant to be cabled to the same switches of the next: a pod, or a plane.
type block struct {
	lower, upper []int
	// loose tells that the tier has no such order, and that the block is merely connected.
	loose bool
}

// findBlocks divides each tier into blocks.
func (m *mesh) findBlocks() {
	rows := make([][]int, m.top+1)
	for v, s := range m.vertices {
		rows[s.level] = append(rows[s.level], v)
	}
	for level := range m.top {
		m.tiers = append(m.tiers, m.divide(rows[level], rows[level+1]))
		for _, v := range rows[level+1] {
			if below := m.toward(v, -1); len(below) > 0 {
				m.vertices[v].family, _ = commonest(each(below, func(l link) int { return m.vertices[l.to].family }))
			}
		}
	}
}

func (m *mesh) divide(lower, upper []int) (blocks []*block) {
	above := each(lower, func(v int) []int { return each(m.toward(v, 1), func(l link) int { return l.to }) })
	lowerGroup, upperGroup := cluster(above, len(m.vertices))
	all, crossing := 0, 0
	for i := range lower {
		for _, u := range above[i] {
			all++
			if upperGroup[u] != lowerGroup[i] {
				crossing++
			}
		}
	}
	loose, merged := 6*crossing > all, newSets(len(lower))
	for i := range lower {
		for _, u := range above[i] {
			if loose {
				merged.join(lowerGroup[i], upperGroup[u])
			}
		}
	}
	byGroup := map[int]*block{}
	for i, v := range lower {
		if lowerGroup[i] == none {
			continue
		}
		group := merged.find(lowerGroup[i])
		if byGroup[group] == nil {
			byGroup[group] = &block{loose: loose}
			blocks = append(blocks, byGroup[group])
		}
		byGroup[group].lower, m.vertices[v].above = append(byGroup[group].lower, v), byGroup[group]
	}
	for _, v := range upper {
		if upperGroup[v] == none {
			continue
		}
		if b := byGroup[merged.find(upperGroup[v])]; b != nil {
			b.upper, m.vertices[v].below = append(b.upper, v), b
		}
	}
	for _, b := range blocks {
		// A pod that has lost many cables still has most.
		pairs := sum(each(b.lower, func(v int) int { return len(m.toward(v, 1)) }))
		b.loose = b.loose && 5*pairs < 3*len(b.lower)*len(b.upper)
	}
	return blocks
}

// cluster groups the rows that have mostly the same columns, and gives each column to the
// group that uses it most. A group is known by one of its rows. What has no entry gets none.
func cluster(rows [][]int, columns int) (rowGroup, columnGroup []int) {
	users := make([][]int, columns)
	for r, row := range rows {
		for _, c := range row {
			users[c] = append(users[c], r)
		}
	}
	similar, shared := newSets(len(rows)), make([]int, len(rows))
	var met []int
	for r, row := range rows {
		for _, c := range row {
			for _, other := range users[c] {
				if other >= r {
					break
				}
				if shared[other]++; shared[other] == 1 {
					met = append(met, other)
				}
			}
		}
		for _, other := range met {
			if 2*shared[other] > max(len(row), len(rows[other])) {
				similar.join(r, other)
			}
			shared[other] = 0
		}
		met = met[:0]
	}
	sizes := make([]int, len(rows))
	for r := range rows {
		sizes[similar.find(r)]++
	}
	columnGroup = each(users, func(users []int) int {
		// In a tie, the column goes to the group that would miss it most.
		return elect(each(users, similar.find), func(a, b int) int { return cmp.Or(sizes[b]-sizes[a], len(rows[a])-len(rows[b]), b-a) })
	})
	rowGroup = each(rows, func(row []int) int {
		return elect(each(row, func(c int) int { return columnGroup[c] }), func(a, b int) int { return cmp.Or(sizes[a]-sizes[b], b-a) })
	})
	return rowGroup, columnGroup
}

// elect returns the commonest vote, or of several the one that compares greatest.
func elect(votes []int, compare func(a, b int) int) int {
	best, counts := none, map[int]int{}
	for _, vote := range votes {
		counts[vote]++
		if best == none || cmp.Or(counts[vote]-counts[best], compare(vote, best)) > 0 {
			best = vote
		}
	}
	return best
}

// pods numbers the blocks of the lowest tier. Leaves that are in none come with their neighbour.
func (m *mesh) pods() []int {
	numbers := map[*block]int{nil: none}
	if m.top > 0 {
		for i, b := range m.tiers[0] {
			numbers[b] = i
		}
	}
	pods := each(m.vertices, func(s vertex) int {
		switch s.level {
		case 0:
			return numbers[s.above]
		case 1:
			return numbers[s.below]
		default:
			return none
		}
	})
	for v, s := range m.vertices {
		if s.level == 0 && pods[v] == none {
			pod, _ := commonest(each(s.links, func(l link) int { return pods[l.to] }))
			pods[v] = max(pod, 0)
		}
	}
	return pods
}
