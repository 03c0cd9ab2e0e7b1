package shape

import (
	"regexp"
	"slices"
	"strconv"
)

// evidence is what absent upper switches have left behind in a block.
type evidence struct {
	// used are the ports of the uplinks, free those that nearly all have free, and holes the free ones among the used.
	used, free, holes []uint8
	// unbroken tells that the holes alone interrupt the run of uplinks.
	unbroken bool
	fullest  int
	names    numbering
}

// numbering is what the numbers in the names of some switches tell.
type numbering struct {
	// skipped counts the numbers that no switch has.
	skipped int
	// complete tells that none is skipped, and regular that the steps are all alike, as in 1, 3, 5.
	complete, regular, lacksFirst bool
}

func (m *mesh) evidenceOf(b *block, n norm, used, free []uint8) evidence {
	step := 1
	if isSplit(m.chip(n.representative)) && !slices.ContainsFunc(used, func(port uint8) bool { return port%2 == 0 }) {
		// A whole cable takes both numbers of its socket.
		step, free = 2, only(free, func(port uint8) bool { return port%2 == 1 })
	}
	first, last := used[0], used[len(used)-1]
	e := evidence{used: used, free: free, fullest: slices.Max(each(b.lower, m.load))}
	e.holes = only(free, func(port uint8) bool { return port > first && port < last })
	e.unbroken = int(last-first)/step+1 == len(used)+len(e.holes)
	if !m.inside {
		e.names = m.numberingOf(n.upper)
	}
	return e
}

// traced returns how many uplinks each lower switch lacks to judge by the evidence, and whether no design would look the same.
func (m *mesh) traced(e evidence, n norm, tier []norm) (lacking int, sure bool) {
	holes, named := 0, e.names.skipped*n.bundle
	if e.unbroken && len(n.upper) >= 2 {
		holes = len(e.holes)
	}
	if m.inside {
		// A board's links are side by side.
		if holes > 0 && len(tier) == 1 && holes%n.bundle == 0 && int(e.holes[holes-1]-e.holes[0]) == holes-1 {
			return holes, true
		}
		return 0, false
	}
	// matched tells that a block with no more load has more uplinks.
	most, matched := n.total, false
	for _, other := range m.likeBlocks(n, tier) {
		most, matched = max(most, other.total), matched || other.total > n.total && other.load <= n.load
	}
	overloaded := e.fullest > n.total
	switch {
	case holes == 0 && named == 0 && matched && overloaded:
		return most - n.total, false
	case holes == 0 && named == 0:
		return 0, false
	case most > n.total && most-n.total >= holes:
		// Other blocks tell how many. One with less load may have been given fewer.
		return most - n.total, overloaded || named > 0 && holes > 0
	default:
		return e.alone(n, holes, len(tier) == 1)
	}
}

// alone is traced for a block that no other tells about. What every one of several blocks has may be the design.
func (e evidence) alone(n norm, holes int, sole bool) (lacking int, sure bool) {
	switch named, overloaded := e.names.skipped*n.bundle, e.fullest > n.total; {
	case holes > 0 && named >= holes:
		return named, sole || !e.names.regular
	case holes > 0 && holes%n.bundle == 0:
		return holes, sole && (holes == n.bundle || !e.names.complete)
	case named > 0 && (overloaded || sole):
		// Names alone may be those of racks, or of an order that was cut down.
		return named, overloaded && sole && (e.names.lacksFirst || !e.names.regular) && n.total+named <= e.fullest+n.bundle
	default:
		return 0, false
	}
}

var lastNumber = regexp.MustCompile(`^(.*\D)(\d{1,4})(\D*)$`)

// numberingOf looks at the last number in each name. It tells nothing unless the names are alike and those numbers differ.
func (m *mesh) numberingOf(upper []int) (n numbering) {
	var numbers []int
	prefixes, taken := map[string]bool{}, map[int]bool{}
	for _, u := range upper {
		match := lastNumber.FindStringSubmatch(m.name(u))
		if match == nil {
			return n
		}
		number, _ := strconv.Atoi(match[2])
		if taken[number] {
			return n
		}
		numbers, prefixes[match[1]], taken[number] = append(numbers, number), true, true
	}
	if len(numbers) < 2 {
		return n
	}
	slices.Sort(numbers)
	first, last := numbers[0], numbers[len(numbers)-1]
	if first <= len(numbers)+1 {
		first = min(first, 1)
	}
	if last-first+1 > 3*len(numbers) {
		return n
	}
	if last-first+1 > len(numbers) {
		// Switches of other blocks and levels may have the numbers between.
		for _, s := range m.numbered() {
			if prefixes[s.prefix] {
				taken[s.number] = true
			}
		}
	}
	for number := first; number <= last; number++ {
		if !taken[number] {
			n.skipped++
			n.lacksFirst = n.lacksFirst || number < numbers[0]
		}
	}
	n.complete, n.regular = n.skipped == 0, len(numbers) > 2
	for i := range numbers[1:] {
		n.regular = n.regular && numbers[i+1]-numbers[i] == numbers[1]-numbers[0]
	}
	return n
}

// numberedName is a name up to its last number, and that number.
type numberedName struct {
	prefix string
	number int
}

// numbered returns the names of all switches that have a number.
func (m *mesh) numbered() []numberedName {
	if m.numberedNames == nil {
		for v := range m.vertices {
			if match := lastNumber.FindStringSubmatch(m.name(v)); match != nil {
				number, _ := strconv.Atoi(match[2])
				m.numberedNames = append(m.numberedNames, numberedName{match[1], number})
			}
		}
	}
	return m.numberedNames
}
