package routing

import (
	"cmp"
	"maps"
	"slices"
)

// grid is a fabric whose links run along dimensions: a torus, mesh, hypercube
// or HyperX. It has each channel's dimension. As a rule it lets a route take
// the dimensions in order, which is free of credit loops however they were assigned.
type grid []uint8

// maxDimensions is that of the largest hypercube that a subnet has LIDs for.
const maxDimensions = 15

// findGrid looks only at which switches are linked, and returns nil if they form no grid. Opposite sides of a
// square are parallel, and sides that meet in one are not. Links that meet without ever making a square run on in one line.
func findGrid(n *network) grid {
	links := newLinkIndex(n)
	sides, corners := links.squares()
	squared := make([]bool, links.count)
	for _, corner := range corners {
		squared[corner[0]], squared[corner[1]] = true, true
	}
	if inSquares := len(slices.DeleteFunc(slices.Clone(squared), func(b bool) bool { return !b })); inSquares == 0 || 4*inSquares < 3*links.count {
		return nil
	}
	crosses := make([]map[int32]bool, links.count)
	for link := range crosses {
		crosses[link] = map[int32]bool{}
	}
	for _, corner := range corners {
		a, b := sides.find(corner[0]), sides.find(corner[1])
		if a == b {
			return nil
		}
		crosses[a][b], crosses[b][a] = true, true
	}
	// A missing link hides a square or two, so the pairs that meet most often are joined first.
	for _, pair := range links.meetings(sides, crosses) {
		if a, b := sides.find(pair[0]), sides.find(pair[1]); a != b && !crosses[a][b] {
			sides[b] = a
			for other := range crosses[b] {
				crosses[a][other], crosses[other][a] = true, true
			}
		}
	}
	var dimensions []int32
	g := make(grid, len(n.channels))
	for i, c := range n.channels {
		set := sides.find(links.between(c.from, c.to))
		if !slices.Contains(dimensions, set) {
			dimensions = append(dimensions, set)
		}
		if len(dimensions) > maxDimensions {
			return nil
		}
		g[i] = uint8(slices.Index(dimensions, set))
	}
	return g
}

// sets is a union-find structure: each member points toward the one that names its set.
type sets []int32

func (s sets) find(member int32) int32 {
	for s[member] != member {
		s[member] = s[s[member]]
		member = s[member]
	}
	return member
}

// linkIndex numbers the pairs of linked switches, so that parallel cables count as one link.
type linkIndex struct {
	neighbours, numbers [][]int32
	count               int
}

func newLinkIndex(n *network) *linkIndex {
	x := &linkIndex{neighbours: make([][]int32, n.size()), numbers: make([][]int32, n.size())}
	for s := range int32(n.size()) {
		x.neighbours[s] = n.neighbours(s, func(int32) bool { return true })
		for _, to := range x.neighbours[s] {
			if to < s {
				x.numbers[s] = append(x.numbers[s], x.between(to, s))
			} else {
				x.numbers[s] = append(x.numbers[s], int32(x.count))
				x.count++
			}
		}
	}
	return x
}

// neighbours lists in order the switches to which the wanted channels out of s lead.
func (n *network) neighbours(s int32, wanted func(c int32) bool) (list []int32) {
	for c := n.first[s]; c < n.first[s+1]; c++ {
		if wanted(c) {
			list = append(list, n.channels[c].to)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func (x *linkIndex) between(a, b int32) int32 {
	if i, found := slices.BinarySearch(x.neighbours[a], b); found {
		return x.numbers[a][i]
	}
	return none
}

// squares finds the circles of four switches in which just two ways join opposite
// corners. It returns the sets of parallel links, and the two links at each corner.
func (x *linkIndex) squares() (parallel sets, corners [][2]int32) {
	parallel = make(sets, x.count)
	for link := range parallel {
		parallel[link] = int32(link)
	}
	between := make([][]int32, len(x.neighbours))
	var opposite []int32
	for s := range int32(len(x.neighbours)) {
		for _, near := range x.neighbours[s] {
			for _, far := range x.neighbours[near] {
				if len(between[far]) == 0 {
					opposite = append(opposite, far)
				}
				between[far] = append(between[far], near)
			}
		}
		for _, far := range opposite {
			if via := between[far]; far != s && len(via) == 2 && x.between(s, far) == none && x.between(via[0], via[1]) == none {
				a, b := x.between(s, via[0]), x.between(s, via[1])
				parallel[parallel.find(a)] = parallel.find(x.between(via[1], far))
				parallel[parallel.find(b)] = parallel.find(x.between(via[0], far))
				corners = append(corners, [2]int32{a, b})
			}
			between[far] = between[far][:0]
		}
		opposite = opposite[:0]
	}
	return parallel, corners
}

// meetings lists the pairs of sets that meet at switches and do not cross, the commonest first.
func (x *linkIndex) meetings(parallel sets, crosses []map[int32]bool) [][2]int32 {
	count := map[[2]int32]int{}
	for _, links := range x.numbers {
		for i := range links {
			for j := range i {
				if a, b := parallel.find(links[i]), parallel.find(links[j]); !crosses[a][b] {
					count[[2]int32{min(a, b), max(a, b)}]++
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(count), func(a, b [2]int32) int { return cmp.Or(count[b]-count[a], slices.Compare(a[:], b[:])) })
}
