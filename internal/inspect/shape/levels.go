package shape

import (
	"cmp"
	"slices"
)

// tooDeep is a level that no tree has: that of two-way switches would need more LIDs than a subnet has.
const tooDeep = 14

// findLevels sorts the switches into the levels of a tree, with the leaves at 0. A few wrong cables do not change the result.
func (m *mesh) findLevels() {
	const rounds = 4
	leaves := m.sureLeaves()
	for range rounds {
		more := m.climb(leaves)
		if len(more) == 0 {
			break
		}
		leaves = append(leaves, more...)
	}
	for v := range m.vertices {
		m.vertices[v].level = max(m.vertices[v].level, 0)
		m.top = max(m.top, m.vertices[v].level)
	}
	if m.top == tooDeep {
		m.top = 0
		for v := range m.vertices {
			m.vertices[v].level = 0
		}
	}
}

// sureLeaves returns the switches with hosts, less those that may be spines with some hosts on them.
func (m *mesh) sureLeaves() []int {
	most := 0
	for _, s := range m.vertices {
		most = max(most, s.hosts)
	}
	var leaves []int
	isLeaf := make([]bool, len(m.vertices))
	for v, s := range m.vertices {
		if sparse := 2*s.hosts <= most && 3*s.hosts < s.cables; s.hosts > 0 && !sparse {
			leaves, isLeaf[v] = append(leaves, v), true
		}
	}
	toLeaves := func(v int) []link { return only(m.vertices[v].links, func(l link) bool { return isLeaf[l.to] }) }
	hubness := make([]float64, len(m.vertices))
	for _, v := range leaves {
		hubness[v] = float64(len(toLeaves(v))) / float64(m.vertices[v].hosts)
	}
	for _, v := range slices.SortedStableFunc(slices.Values(leaves), func(a, b int) int { return cmp.Compare(hubness[b], hubness[a]) }) {
		if links := toLeaves(v); len(links) >= 2 && 5*countCables(links) >= 2*m.vertices[v].cables {
			isLeaf[v] = false
		}
	}
	return only(leaves, func(v int) bool { return isLeaf[v] })
}

// climb places the switches level by level, and returns the leaves that it found beside the given ones.
func (m *mesh) climb(leaves []int) (more []int) {
	for v := range m.vertices {
		m.vertices[v].level = none
	}
	m.place(leaves, 0)
	for level, row := 1, leaves; len(row) > 0 && level <= tooDeep; level++ {
		var hanging []int
		next := m.nextRow(row)
		row = nil
		for _, v := range next {
			if level >= 2 && m.hangs(v, level) {
				hanging = append(hanging, v)
			} else {
				row = append(row, v)
			}
		}
		m.place(row, level)
		for down := level - 2; len(hanging) > 0; down-- {
			m.place(hanging, down)
			if down == 0 {
				more = append(more, hanging...)
				break
			}
			hanging, _ = m.unplacedNeighbours(hanging)
		}
	}
	return more
}

func (m *mesh) place(row []int, level int) {
	for _, v := range row {
		m.vertices[v].level = level
	}
}

// unplacedNeighbours also tells to how many switches of the row each is cabled.
func (m *mesh) unplacedNeighbours(row []int) (found []int, reach map[int]int) {
	reach = map[int]int{}
	for _, v := range row {
		for _, l := range m.vertices[v].links {
			if m.vertices[l.to].level != none {
				continue
			}
			if reach[l.to]++; reach[l.to] == 1 {
				found = append(found, l.to)
			}
		}
	}
	return found, reach
}

// nextRow returns the switches above a row. It leaves out one that a stray cable
// reaches early, which is told by its being cabled mostly to true members of the next row.
func (m *mesh) nextRow(row []int) []int {
	found, reach := m.unplacedNeighbours(row)
	early := map[int]bool{}
	for _, v := range found {
		links := m.vertices[v].links
		if 2*len(only(links, func(l link) bool { return reach[l.to] > reach[v] })) > len(links) {
			early[v] = true
		}
	}
	if len(early) == 0 {
		return found
	}
	// A switch does not have most of its uplinks astray.
	var needed []link
	for _, v := range row {
		up := only(m.vertices[v].links, func(l link) bool { return reach[l.to] > 0 })
		if doubted := only(up, func(l link) bool { return early[l.to] }); 2*len(doubted) > len(up) {
			needed = append(needed, doubted...)
		}
	}
	for _, l := range needed {
		delete(early, l.to)
	}
	return only(found, func(v int) bool { return !early[v] })
}

// hangs reports whether a switch that seems to be at a level is really two below, in
// a branch without hosts. It then has the same switches above it as those that are known to be there.
func (m *mesh) hangs(v, level int) bool {
	s, parents, unplaced := &m.vertices[v], 0, 0
	shared := make([]int, len(m.vertices))
	home := m.directorOf[s.chips[0]]
	for _, l := range s.links {
		if m.vertices[l.to].level == none {
			unplaced++
		}
		if m.vertices[l.to].level != level-1 {
			continue
		}
		parents++
		for _, down := range m.vertices[l.to].links {
			// A director's fabric chip may be cabled just as an edge switch is.
			if twin := &m.vertices[down.to]; twin.level == level-2 && (home == nil || len(s.chips) > 1 || home == m.directorOf[twin.chips[0]]) {
				shared[down.to]++
			}
		}
	}
	if level == 2 && 3*unplaced > len(s.links) {
		return false
	}
	// Most of those below must agree, since one of them may have a stray cable.
	agreeing, all := 0, 0
	for _, count := range shared {
		all += count
		if count == len(s.links) || count >= 2 && count == parents || count >= 3 && count == parents-1 || level > 2 && parents == 1 {
			agreeing += count
		}
	}
	return 2*agreeing > all
}

// isGuessed reports a switch whose level no host bears out: one with nothing below it, or one of a pod without hosts.
func (m *mesh) isGuessed(v int) bool {
	s := &m.vertices[v]
	pod := s.above
	if s.level == 1 {
		pod = s.below
	}
	if s.level >= 1 && s.hosts == 0 && len(m.toward(v, -1)) == 0 {
		return true
	}
	return s.level <= 1 && s.hosts == 0 && (pod == nil || !slices.ContainsFunc(pod.lower, func(l int) bool { return m.vertices[l].hosts > 0 }))
}
