package routing

import (
	"cmp"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
)

// home remembers where each route went before anything failed, switches now
// absent included, so that routes go back when the fabric mends.
type home struct {
	rows map[mad.GUID][]byte
	rank map[mad.GUID]int32
	// cables has, for each switch and port, the switch that a channel once led to.
	cables map[mad.GUID][]mad.GUID
	// grown tells of routes that no full computation chose.
	grown bool
}

func newHome(n *network, plan *Plan) *home {
	h := &home{rows: map[mad.GUID][]byte{}, rank: plan.rank, cables: map[mad.GUID][]mad.GUID{}}
	for s := range int32(n.size()) {
		node := n.node(s)
		cables := make([]mad.GUID, len(node.Ports))
		for _, c := range n.out(s) {
			cables[c.port] = n.node(c.to).GUID
		}
		h.rows[node.GUID], h.cables[node.GUID] = plan.Tables[n.nodes[s]], cables
	}
	return h
}

func (h *home) rowsIn(n *network) [][]byte {
	rows := make([][]byte, n.size())
	for s := range rows {
		rows[s] = h.rows[n.node(int32(s)).GUID]
	}
	return rows
}

// lacksCables reports whether a network has channels never seen before.
func (h *home) lacksCables(n *network) bool {
	for s := range int32(n.size()) {
		known := h.cables[n.node(s).GUID]
		if slices.ContainsFunc(n.out(s), func(c channel) bool { return int(c.port) >= len(known) || known[c.port] != n.node(c.to).GUID }) {
			return true
		}
	}
	return false
}

// isHome passes over the LIDs that are gone.
func (r *repair) isHome(rows [][]byte) bool {
	atHome := true
	for s := 0; s < len(rows) && atHome; s++ {
		eachDifference(r.homeRows[s], rows[s], func(lid int) { atHome = atHome && r.placeOf(lid).at == none })
	}
	return atHome
}

// homeward returns the installed tables with every route at home that arrives there.
func (r *repair) homeward(home [][]byte) [][]byte {
	away := make([]bool, r.topLID+1)
	for s := range home {
		eachDifference(home[s], r.installed[s], func(lid int) { away[lid] = true })
	}
	d := newDraft(r.installed)
	d.rewrite(marked(away), func() func(int, []byte) {
		t, atHome := r.newTracer(), make([]byte, r.size())
		return func(lid int, column []byte) {
			gather(atHome, home, []int{lid})
			t.trace(atHome, r.places[lid])
			for _, s := range t.order {
				column[s] = atHome[s]
			}
		}
	})
	return d.rows
}

func marked(marks []bool) (indexes []int) {
	for i, mark := range marks {
		if mark {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// settle gives a repaired plan its home: the earlier one, with the routes that had none. With new cables all routes are at home as they are.
func (r *repair) settle(plan *Plan) {
	earlier, rows := r.earlier.home, r.rowsOf(plan.Tables)
	if r.fresh {
		plan.home = newHome(r.network, plan)
		for guid, row := range earlier.rows {
			if plan.home.rows[guid] == nil {
				plan.home.rows[guid], plan.home.cables[guid] = row, earlier.cables[guid]
			}
		}
		plan.home.grown, plan.Repaired = true, true
		return
	}
	plan.home = earlier
	for s, row := range r.homeRows {
		news := slices.Clone(r.homeless)
		eachDifference(row, rows[s], func(lid int) {
			if entryOf(row, lid) == mad.NoRoute {
				news = append(news, lid)
			}
		})
		if len(news) == 0 {
			continue
		}
		if plan.home == earlier {
			plan.home = &home{rows: maps.Clone(earlier.rows), rank: earlier.rank, cables: earlier.cables, grown: true}
		}
		row = slices.Concat(row, r.blankRow()[min(len(row), r.topLID+1):])
		for _, lid := range news {
			row[lid] = rows[s][lid]
		}
		plan.home.rows[r.node(int32(s)).GUID] = row
	}
	if r.size() != len(earlier.rows) || !r.isHome(rows) {
		plan.usual = r.usual()
	}
	plan.Repaired = plan.home.grown || plan.usual != nil
}

func (r *repair) usual() *tally { return cmp.Or(r.earlier.usual, r.was) }
