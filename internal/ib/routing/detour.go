package routing

import (
	"bytes"

	"isrsh/internal/ib/mad"
)

// detours mends the routes that carry nothing between hosts: those to switches
// and aggregation nodes, and those from strays. They need be neither short nor safe, so only the entries that lead nowhere are changed.
type detours struct {
	*repair
	tracer       *tracer
	column, home []byte
}

func (r *repair) newDetours() *detours {
	return &detours{r, r.newTracer(), make([]byte, r.size()), make([]byte, r.size())}
}

// mendStrays adds to the changes along a funnel's legal routes those that its strays need.
func (d *detours) mendStrays(f *funnel, lids []destination, changes []entry) []entry {
	if f.legal == d.size() {
		return changes
	}
	decided := map[int][]entry{}
	for _, e := range changes {
		decided[int(e.lid)] = append(decided[int(e.lid)], e)
	}
	for _, destination := range lids {
		changes = d.mend(destination.lid, f, decided[destination.lid], changes)
	}
	return changes
}

// mend appends to changes the entries that must change for one LID, beyond
// those decided. With a funnel, only its strays' may.
func (d *detours) mend(lid int, f *funnel, decided, changes []entry) []entry {
	free := func(s int32) bool { return f == nil || f.state[s].stray }
	t, p := d.tracer, d.places[lid]
	gather(d.column, d.rows, []int{lid})
	for _, e := range decided {
		d.column[e.at] = e.port
	}
	gather(d.home, d.homeRows, []int{lid})
	goHome := func() {
		if !bytes.Equal(d.home, d.column) {
			t.trace(d.home, p)
			for _, s := range t.order {
				if free(s) {
					d.column[s] = d.home[s]
				}
			}
		}
	}
	goHome()
	for t.trace(d.column, p); len(t.order) < d.size(); t.trace(d.column, p) {
		// Mending the last switch of a broken route mends all before it, if it has a neighbour that is whole.
		if !d.turnAside(lid, true) {
			d.turnAside(lid, false)
		}
	}
	// An entry without a home is about to get one, which may make others' whole.
	if bytes.IndexByte(d.home, mad.NoRoute) >= 0 {
		for s, port := range d.home {
			if port == mad.NoRoute && d.column[s] != d.rows[s][lid] {
				d.home[s] = d.column[s]
			}
		}
		goHome()
	}
	for s, port := range d.column {
		if free(int32(s)) && port != d.rows[s][lid] {
			changes = append(changes, entry{at: int32(s), lid: int32(lid), port: port})
		}
	}
	return changes
}

// turnAside points switches whose route does not arrive at the nearest neighbour whose route does.
func (d *detours) turnAside(lid int, onlyDeadEnds bool) (turned bool) {
	hops := d.tracer.hops
	for s, fate := range hops {
		if fate >= 0 || onlyDeadEnds && d.tracer.next[s] != none {
			continue
		}
		out, nearest := d.out(int32(s)), int32(none)
		for j := range out {
			if c := &out[(j+lid)%len(out)]; hops[c.to] >= 0 && (nearest == none || hops[c.to] < nearest) {
				d.column[s], nearest, turned = c.port, hops[c.to], true
			}
		}
	}
	return turned
}
