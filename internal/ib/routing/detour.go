package routing

type entry struct {
	at   int32
	port uint8
}

// rewrite lets a function change the entries of each of some LIDs, on all cores. It gets them as a column, by switch.
func (d *draft) rewrite(lids []int, newChanger func() func(lid int, column []byte)) {
	changes := make([][]entry, len(lids))
	spread(len(lids), func() func(int) {
		change, column, reader := newChanger(), make([]byte, len(d.rows)), columnReader{rows: d.rows, lids: lids}
		return func(i int) {
			before := reader.column(i)
			copy(column, before)
			change(lids[i], column)
			for s, port := range column {
				if port != before[s] {
					changes[i] = append(changes[i], entry{int32(s), port})
				}
			}
		}
	})
	for i, entries := range changes {
		for _, e := range entries {
			d.set(e.at, lids[i], e.port)
		}
	}
}

// mendIdle mends the routes that carry nothing between hosts, once all others are whole: those to switches and aggregation
// nodes, and those from switches that no host's route passes. They need be neither short nor safe, so only the entries that lead nowhere change.
func (m *mender) mendIdle() {
	m.rewrite(m.broken, func() func(int, []byte) {
		t := m.newTracer()
		return func(lid int, column []byte) {
			p := m.places[lid]
			column[p.at] = p.port
			for t.trace(column, p); len(t.order) < m.size(); t.trace(column, p) {
				// Mending the last switch of a broken route mends all before it, if it has a neighbour that is whole.
				if !t.turnAside(lid, column, true) {
					t.turnAside(lid, column, false)
				}
			}
		}
	})
}

// turnAside points switches whose route does not arrive at the nearest neighbour whose route does.
func (t *tracer) turnAside(lid int, column []byte, onlyDeadEnds bool) (turned bool) {
	for s, fate := range t.hops {
		if fate >= 0 || onlyDeadEnds && t.next[s] != none {
			continue
		}
		out, nearest := t.out(int32(s)), int32(none)
		for j := range out {
			if c := &out[(j+lid)%len(out)]; t.hops[c.to] >= 0 && (nearest == none || t.hops[c.to] < nearest) {
				column[s], nearest, turned = c.port, t.hops[c.to], true
			}
		}
	}
	return turned
}
