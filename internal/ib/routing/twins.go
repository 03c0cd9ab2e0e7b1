package routing

import (
	"encoding/binary"
	"slices"
)

// findTwins groups the switches by their neighbours. The leaves of one pod are
// twins, so most of a fat tree's funnels need no search of their own.
func (n *network) findTwins() []int32 {
	twins, first := slices.Repeat([]int32{none}, n.size()), map[string]int32{}
	var neighbours []int32
	var key []byte
	for s := range int32(n.size()) {
		neighbours, key = neighbours[:0], key[:0]
		for _, c := range n.out(s) {
			neighbours = append(neighbours, c.to)
		}
		slices.Sort(neighbours)
		for _, to := range neighbours {
			key = binary.LittleEndian.AppendUint16(key, uint16(to))
		}
		if twin, found := first[string(key)]; found {
			twins[s], twins[twin] = twin, twin
		} else {
			first[string(key)] = s
		}
	}
	return twins
}

// ranksAlike reports whether two twins have the same neighbours above them.
func (f *funnel) ranksAlike(a, b int32) bool {
	return !slices.ContainsFunc(f.out(a), func(c channel) bool { return f.rank[c.to] < f.rank[a] != (f.rank[c.to] < f.rank[b]) })
}

// mirror finds a destination's legal routes from its twin's, by letting the two swap places.
func (f *funnel) mirror(twin, destination int32) {
	if model := &f.model; len(model.order) == 0 || model.order[0] != twin {
		f.search(twin)
		model.order, model.state = append(model.order[:0], f.order...), append(model.state[:0], f.state...)
	}
	f.order = append(f.order[:0], f.model.order...)
	if copy(f.state, f.model.state); twin == destination {
		return
	}
	f.state[twin], f.state[destination] = f.state[destination], f.state[twin]
	if own := &f.state[twin]; own.hops != none {
		next := f.channels[own.via].to
		own.via = f.first[twin] + int32(slices.IndexFunc(f.out(twin), func(c channel) bool { return c.to == next }))
		f.order[slices.Index(f.order, destination)] = twin
	}
	f.order[0] = destination
	for _, c := range f.out(destination) {
		f.state[c.to].via = c.reverse
	}
}
