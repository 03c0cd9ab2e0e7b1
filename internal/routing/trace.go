package routing

import (
	"slices"

	"isrsh/internal/mad"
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

func (n *network) places() []place {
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
	// columns holds one block of every table turned on its side, so that a LID's entries lie together.
	columns []byte
	// For each switch: its channel out, and the hops left or its fate.
	next, hops []int32
	// order lists the switches that arrive, each after the one it leads to.
	order, stack []int32
}

// traceAll traces every wanted LID on all cores, and calls a visitor, one
// from newVisitor for each core, with the result.
func (n *network) traceAll(rows [][]byte, wanted func(lid int, p place) bool, newVisitor func() func(t *tracer, lid int, p place)) {
	places := n.places()
	spread(n.topLID/mad.LinearBlockSize+1, func() func(int) {
		t := &tracer{network: n, columns: make([]byte, mad.LinearBlockSize*n.size()), next: make([]int32, n.size()), hops: make([]int32, n.size())}
		visit := newVisitor()
		return func(block int) {
			first, loaded := block*mad.LinearBlockSize, false
			for lid := first; lid < min(first+mad.LinearBlockSize, len(places)); lid++ {
				if places[lid].at == none || !wanted(lid, places[lid]) {
					continue
				}
				if !loaded {
					t.loadBlock(rows, first)
					loaded = true
				}
				t.trace(t.columns[(lid-first)*n.size():][:n.size()], places[lid])
				visit(t, lid, places[lid])
			}
		}
	})
}

func (t *tracer) loadBlock(rows [][]byte, first int) {
	size := t.size()
	for s, row := range rows {
		block := row[min(first, len(row)):min(first+mad.LinearBlockSize, len(row))]
		for i, port := range block {
			t.columns[i*size+s] = port
		}
		for i := len(block); i < mad.LinearBlockSize; i++ {
			t.columns[i*size+s] = mad.NoRoute
		}
	}
}

func (t *tracer) trace(column []byte, p place) {
	next, hops, channels := t.next, t.hops, t.channels
	for s, port := range column {
		if next[s], hops[s] = t.channelAt(int32(s), port), untraced; next[s] == none {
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
		for stack = stack[:0]; hops[s] == untraced; s = channels[next[s]].to {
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

// carry adds to load the host pairs that the traced LID puts on each channel,
// and leaves in flow the hosts whose traffic passes each switch.
func (t *tracer) carry(flow []int32, load []int64) {
	copy(flow, t.hosts)
	for i := len(t.order) - 1; i > 0; i-- {
		if s := t.order[i]; flow[s] > 0 {
			load[t.next[s]] += int64(flow[s])
			flow[t.channels[t.next[s]].to] += flow[s]
		}
	}
}

// loads counts the host pairs on each channel.
func (n *network) loads(rows [][]byte) []float64 {
	var parts [][]int64
	n.traceAll(rows, func(_ int, p place) bool { return p.host }, func() func(*tracer, int, place) {
		flow, load := make([]int32, n.size()), make([]int64, len(n.channels))
		parts = append(parts, load)
		return func(t *tracer, _ int, _ place) { t.carry(flow, load) }
	})
	total := make([]float64, len(n.channels))
	for _, part := range parts {
		for c, pairs := range part {
			total[c] += float64(pairs)
		}
	}
	return total
}

func (n *network) rowsOf(tables Tables) [][]byte {
	rows := make([][]byte, n.size())
	for s, index := range n.nodes {
		rows[s] = tables[index]
	}
	return rows
}
