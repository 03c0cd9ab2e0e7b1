package routing

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Give the channels any lengths. No route is shorter than the shortest, so the sum of load × length is at least that
// of pairs × distance, and some channel carries that sum divided by the sum of the lengths. This is the dual
// of the multicommodity flow. Lengths are integers, so that the bound is exact and the same on every machine.

const (
	// lengthWork is how many looks at a channel the search for lengths may take, and switchWork what a switch counts for.
	lengthWork = 30_000_000
	switchWork = 24
	// A stage is three rounds that change the lengths, and one that measures them.
	roundsPerStage = 4
	maxStages      = 12
	// After each stage, cuts are sought around so many switches.
	sweepsPerStage = 8
	// totalLength times the pairs of the largest subnet fits in an int64.
	totalLength = 1 << 30
	// switchBits can number the switches of any fabric for which lengthWork allows a stage.
	switchBits = 20
)

// hopBound gives every channel the length 1. It searches from 64 switches with equally many hosts at once, a bit for each.
func (d *demand) hopBound() int64 {
	ends := slices.SortedStableFunc(slices.Values(d.ends), func(a, b int32) int { return cmp.Compare(d.sources[a], d.sources[b]) })
	seen, arrived, arriving := make([]uint64, d.size()), make([]uint64, d.size()), make([]uint64, d.size())
	var front, next []int32
	sum := int64(0)
	for len(ends) > 0 {
		clear(seen)
		sources := d.sources[ends[0]]
		for ; len(ends) > 0 && len(front) < 64 && d.sources[ends[0]] == sources; ends = ends[1:] {
			seen[ends[0]], arrived[ends[0]] = 1<<len(front), 1<<len(front)
			front = append(front, ends[0])
		}
		for hops := int64(0); len(front) > 0; hops++ {
			for _, s := range front {
				sum += hops * sources * int64(bits.OnesCount64(arrived[s])) * d.lids[s]
				for _, c := range d.out(s) {
					if fresh := arrived[s] &^ seen[c.to]; fresh != 0 {
						if arriving[c.to] == 0 {
							next = append(next, c.to)
						}
						seen[c.to] |= fresh
						arriving[c.to] |= fresh
					}
				}
				arrived[s] = 0
			}
			front, next, arrived, arriving = next, front[:0], arriving, arrived
		}
	}
	return d.share(sum, int64(len(d.channels)))
}

// lengthSearch lengthens the links that shortest routes crowd, after Garg and Könemann.
type lengthSearch struct {
	*demand
	// length is the same for both directions of a link.
	length []int64

	// The shortest routes to one switch: order has the nearest first, and via the channel by which the search came.
	order    []int32
	distance []int64
	via      []int32
	flow     []int64
	heap     []uint64
}

// lengthBound tries to beat a known bound. Long links mark narrow places, so it also shows them to the search for cuts.
func (d *demand) lengthBound(known int64, cuts *cutSearch) int64 {
	stages := min(lengthWork/(roundsPerStage*len(d.ends)*(len(d.channels)+switchWork*d.size())), maxStages)
	l := &lengthSearch{
		demand: d, length: slices.Repeat([]int64{1}, len(d.channels)),
		distance: make([]int64, d.size()), via: make([]int32, d.size()), flow: make([]int64, d.size()),
	}
	load := make([]int64, len(d.channels))
	for stage := range stages {
		clear(load)
		for range roundsPerStage - 1 {
			l.normalize()
			// Long steps find the narrow places, and short ones settle the lengths.
			l.lengthen(load, known*int64(2+14*stage*stage/(stages*stages)))
		}
		// No lengths can prove more than the load of these rounds' routes, and a last fiftieth is not worth the work.
		if 50*slices.Max(load) <= 51*known*2*(roundsPerStage-1) {
			break
		}
		known = max(known, l.measure())
		for i := range sweepsPerStage {
			l.search(d.ends[(i*stages+stage)*len(d.ends)/(sweepsPerStage*stages)])
			cuts.sweep(slices.Values(l.order))
		}
		known = max(known, cuts.bound)
	}
	return known
}

// normalize scales the lengths to about totalLength in all, and returns their sum.
func (l *lengthSearch) normalize() (sum int64) {
	before := int64(0)
	for _, length := range l.length {
		before += length
	}
	for c, length := range l.length {
		l.length[c] = max(int64(float64(length)/float64(before)*totalLength), 1)
		sum += l.length[c]
	}
	return sum
}

// lengthen routes to one switch after the other, and adds both directions of each link to load.
// A link grows by its own length for each unit of pairs.
func (l *lengthSearch) lengthen(load []int64, unit int64) {
	for _, to := range l.ends {
		l.search(to)
		copy(l.flow, l.sources)
		for _, s := range slices.Backward(l.order[1:]) {
			c, pairs := l.via[s], l.flow[s]*l.lids[to]
			l.flow[l.channels[c].from] += l.flow[s]
			load[min(c, l.channels[c].reverse)] += pairs
			l.length[c] = min(l.length[c]+l.length[c]*min(pairs, unit)/unit, totalLength)
			l.length[l.channels[c].reverse] = l.length[c]
		}
	}
}

// measure returns the bound that the lengths prove.
func (l *lengthSearch) measure() int64 {
	total, sum := l.normalize(), int64(0)
	for _, to := range l.ends {
		l.search(to)
		for _, from := range l.ends {
			sum += l.sources[from] * l.lids[to] * l.distance[from]
		}
	}
	return l.share(sum, total)
}

// search is Dijkstra's. An entry of the heap has a distance above a switch's number.
func (l *lengthSearch) search(root int32) {
	for s := range l.distance {
		l.distance[s] = math.MaxInt64
	}
	l.distance[root], l.order = 0, l.order[:0]
	for l.push(uint64(root)); len(l.heap) > 0; {
		entry := l.pop()
		s, distance := int32(entry&(1<<switchBits-1)), int64(entry>>switchBits)
		if distance > l.distance[s] {
			continue
		}
		l.order = append(l.order, s)
		for c := l.first[s]; c < l.first[s+1]; c++ {
			if to, further := l.channels[c].to, distance+l.length[c]; further < l.distance[to] {
				l.distance[to], l.via[to] = further, c
				l.push(uint64(further)<<switchBits | uint64(to))
			}
		}
	}
}

func (l *lengthSearch) push(entry uint64) {
	at := len(l.heap)
	l.heap = append(l.heap, entry)
	for ; at > 0 && l.heap[(at-1)/2] > entry; at = (at - 1) / 2 {
		l.heap[at] = l.heap[(at-1)/2]
	}
	l.heap[at] = entry
}

func (l *lengthSearch) pop() uint64 {
	heap, size := l.heap, len(l.heap)-1
	least, last, at := heap[0], heap[size], 0
	for child := 1; child < size; at, child = child, 2*child+1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= last {
			break
		}
		heap[at] = heap[child]
	}
	heap[at], l.heap = last, heap[:size]
	return least
}
