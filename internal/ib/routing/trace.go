package routing

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// The fates of a switch's route that are no number of hops.
const (
	lost     = -1
	looping  = -2
	untraced = -3
	underway = -4
)

// place is where a LID is: behind a port of a switch.
type place struct {
	at   int32 // none for a LID that nobody has
	port uint8
	host bool
}

func (n *network) findPlaces() []place {
	places := slices.Repeat([]place{{at: none}}, n.topLID+1)
	for s, targets := range n.targets {
		for _, t := range targets {
			for lid := t.lid; lid < t.lid+t.lids; lid++ {
				places[lid] = place{int32(s), t.port, t.host}
			}
		}
	}
	return places
}

// tracer follows any tables, sound or not, to one LID at a time.
type tracer struct {
	*network
	// For each switch: its channel out, the switch that leads to, and the hops left or its fate.
	next, onto, hops []int32
	// order lists the switches that arrive, each after the one it leads to.
	order, stack []int32
}

func (n *network) newTracer() *tracer {
	return &tracer{network: n, next: make([]int32, n.size()), onto: make([]int32, n.size()), hops: make([]int32, n.size())}
}

// traceAll traces the wanted LIDs, or with nil all, on all cores. It calls a
// visitor, one from newVisitor for each core, with each result.
func (n *network) traceAll(rows [][]byte, wanted []bool, newVisitor func() func(t *tracer, lid int, p place)) {
	spread(n.topLID/mad.LinearBlockSize+1, func() func(int) {
		t, visit := n.newTracer(), newVisitor()
		columns := make([]byte, mad.LinearBlockSize*n.size())
		var lids []int
		return func(block int) {
			lids = lids[:0]
			for lid := block * mad.LinearBlockSize; lid < min((block+1)*mad.LinearBlockSize, len(n.places)); lid++ {
				if n.places[lid].at != none && (wanted == nil || wanted[lid]) {
					lids = append(lids, lid)
				}
			}
			gather(columns, rows, lids)
			for i, lid := range lids {
				t.trace(columns[i*n.size():][:n.size()], n.places[lid])
				visit(t, lid, n.places[lid])
			}
		}
	})
}

// gather turns part of the tables on its side, so that each LID's entries lie together.
func gather(columns []byte, rows [][]byte, lids []int) {
	for s := 0; s < len(rows) && len(lids) > 0; s++ {
		row, at := rows[s], s
		for _, lid := range lids {
			columns[at] = entryOf(row, lid)
			at += len(rows)
		}
	}
}

// columnReader hands out the columns of some LIDs. It gathers several at a time, since each row costs a cache miss.
type columnReader struct {
	rows [][]byte
	lids []int
	// columns has those of the LIDs from first up to end.
	columns    []byte
	first, end int
}

// column returns that of the i-th LID. It is as the rows were when the reader came near it.
func (r *columnReader) column(i int) []byte {
	const atOnce = 32
	if i < r.first || i >= r.end {
		r.first, r.end = i, min(i+atOnce, len(r.lids))
		r.columns = slices.Grow(r.columns[:0], atOnce*len(r.rows))[:atOnce*len(r.rows)]
		gather(r.columns, r.rows, r.lids[r.first:r.end])
	}
	return r.columns[(i-r.first)*len(r.rows):][:len(r.rows)]
}

func (t *tracer) trace(column []byte, p place) {
	next, hops, onto := t.next[:len(column)], t.hops[:len(column)], t.onto[:len(column)]
	for s, port := range column {
		way := t.byPort[s*t.portSpan+min(int(port), t.portSpan-1)]
		if next[s], onto[s], hops[s] = way.channel, way.to, untraced; way.channel == none {
			hops[s] = lost
		}
	}
	order, stack := t.order[:0], t.stack
	if column[p.at] == p.port {
		hops[p.at] = 0
		order = append(order, p.at)
	}
	for start := range hops {
		s := int32(start)
		if hops[s] != untraced {
			continue
		}
		if ahead := hops[onto[s]]; ahead >= 0 {
			hops[s], order = ahead+1, append(order, s)
			continue
		}
		for stack = stack[:0]; hops[s] == untraced; s = onto[s] {
			hops[s] = underway
			stack = append(stack, s)
		}
		fate := hops[s]
		if fate == underway {
			fate = looping
		}
		for i := len(stack) - 1; i >= 0; i-- {
			if fate >= 0 {
				fate++
				order = append(order, stack[i])
			}
			hops[stack[i]] = fate
		}
	}
	t.order, t.stack = order, stack
}

func (n *network) rowsOf(tables Tables) [][]byte {
	rows := make([][]byte, n.size())
	for s, index := range n.nodes {
		rows[s] = tables[index]
	}
	return rows
}

func (n *network) tablesOf(rows [][]byte) Tables {
	tables := make(Tables, len(n.graph.Nodes))
	for s, index := range n.nodes {
		tables[index] = rows[s]
	}
	return tables
}
