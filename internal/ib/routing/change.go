package routing

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// TablesFor returns the plan's tables under the node indexes of another graph.
// A switch that the plan does not know has none.
func (p *Plan) TablesFor(g *topology.Graph) Tables {
	tables := make(Tables, len(g.Nodes))
	for index := range g.Nodes {
		if !g.Nodes[index].IsSwitch() {
			continue
		}
		if was, found := p.Graph.Find(g.Nodes[index].GUID); found {
			tables[index] = p.Tables[was]
		}
	}
	return tables
}

// eachDifference calls visit for each LID at which two tables differ.
func eachDifference(before, after []byte, visit func(lid int)) {
	if bytes.Equal(before, after) {
		return
	}
	const word, stretch = 8, 256
	lid, common := 0, min(len(before), len(after))
	for lid+word <= common {
		if lid%stretch == 0 && lid+stretch <= common && bytes.Equal(before[lid:lid+stretch], after[lid:lid+stretch]) {
			lid += stretch
			continue
		}
		for differ := binary.LittleEndian.Uint64(before[lid:]) ^ binary.LittleEndian.Uint64(after[lid:]); differ != 0; {
			i := bits.TrailingZeros64(differ) / 8
			differ &^= 0xff << (8 * i)
			visit(lid + i)
		}
		lid += word
	}
	for ; lid < max(len(before), len(after)); lid++ {
		if entryOf(before, lid) != entryOf(after, lid) {
			visit(lid)
		}
	}
}

func entryOf(row []byte, lid int) uint8 {
	if lid >= len(row) {
		return mad.NoRoute
	}
	return row[lid]
}

// Differences counts the entries in which two sets of tables for one graph differ.
func Differences(before, after Tables) (count int) {
	for node := range after {
		// At a cold start all is new, and need not be visited.
		known := min(len(before[node]), len(after[node]))
		count += len(after[node]) - known - bytes.Count(after[node][known:], []byte{mad.NoRoute})
		eachDifference(before[node], after[node][:known], func(int) { count++ })
	}
	return count
}

// Steps orders the writing of a stage's tables over old ones so that no packet can
// circle meanwhile: an entry changes only once all of its new route beyond it
// has. It returns, by node and LID, the step from 1 in which each entry is to
// be written, or 0 if it stays, and the last step. Switches without old
// tables, which carry no traffic yet, are taken to be written before all steps.
func (p *Plan) Steps(before, after Tables) (steps [][]uint8, last uint8) {
	n := p.allLinks()
	was, will := n.rowsOf(before), n.rowsOf(after)
	steps = make([][]uint8, len(p.Tables))
	lasts := make([]uint8, n.size())
	spread(n.size(), func() func(int) {
		return func(s int) {
			if was[s] == nil {
				return
			}
			node := n.nodes[s]
			eachDifference(was[s][:min(len(was[s]), len(will[s]))], will[s], func(lid int) {
				if steps[node] == nil {
					steps[node] = make([]uint8, len(will[s]))
				}
				steps[node][lid] = n.changesAhead(int32(s), lid, was, will)
				lasts[s] = max(lasts[s], steps[node][lid])
			})
		}
	})
	return steps, slices.Max(append(lasts, 0))
}

// changesAhead counts the entries that change along a switch's new route.
func (n *network) changesAhead(s int32, lid int, was, will [][]byte) uint8 {
	changes := 0
	for hops := 0; s != none && hops < n.size(); hops++ {
		port := entryOf(will[s], lid)
		if was[s] != nil && entryOf(was[s], lid) != port {
			changes++
		}
		s = n.wayOut(s, port).to
	}
	return uint8(min(changes, math.MaxUint8))
}
