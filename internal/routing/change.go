package routing

import (
	"bytes"

	"isrsh/internal/mad"
	"isrsh/internal/topology"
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
	for first := 0; first < max(len(before), len(after)); first += mad.LinearBlockSize {
		end := first + mad.LinearBlockSize
		if end <= min(len(before), len(after)) && bytes.Equal(before[first:end], after[first:end]) {
			continue
		}
		for lid := first; lid < end; lid++ {
			if entryOf(before, lid) != entryOf(after, lid) {
				visit(lid)
			}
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

// Steps orders the writing of the plan's tables over old ones so that no packet can
// circle meanwhile: an entry changes only once all of its new route beyond it
// has. It returns, by node and LID, the step from 1 in which each entry is to
// be written, or 0 if it stays, and the last step. Switches without old
// tables, which carry no traffic yet, are taken to be written before all steps.
func (p *Plan) Steps(before Tables) (steps [][]uint8, last uint8) {
	n, after := p.net, p.Tables
	steps = make([][]uint8, len(after))
	changed := make([]bool, n.topLID+1)
	for _, node := range n.nodes {
		if before[node] == nil {
			continue
		}
		eachDifference(before[node][:min(len(before[node]), len(after[node]))], after[node], func(lid int) {
			if steps[node] == nil {
				steps[node] = make([]uint8, len(after[node]))
			}
			steps[node][lid], changed[lid], last = 1, true, 1
		})
	}
	var lasts []*uint8
	n.traceAll(n.rowsOf(after), changed, func() func(*tracer, int, place) {
		// done is the step by which each switch's whole route is in place.
		done, latest := make([]uint8, n.size()), new(uint8)
		lasts = append(lasts, latest)
		return func(t *tracer, lid int, _ place) {
			for _, s := range t.order {
				if done[s] = 0; t.next[s] != none {
					done[s] = done[t.onto[s]]
				}
				if row := steps[n.nodes[s]]; row != nil && row[lid] != 0 {
					done[s] = min(done[s], 254) + 1
					row[lid], *latest = done[s], max(*latest, done[s])
				}
			}
		}
	})
	for _, latest := range lasts {
		last = max(last, *latest)
	}
	return steps, last
}
