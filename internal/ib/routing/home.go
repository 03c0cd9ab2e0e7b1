package routing

import (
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
}

func newHome(n *network, plan *Plan) *home {
	h := &home{rows: map[mad.GUID][]byte{}, rank: plan.rank, cables: map[mad.GUID][]mad.GUID{}}
	for s := range int32(n.size()) {
		h.rows[n.node(s).GUID] = plan.Tables[n.nodes[s]]
		h.learnCables(n, s)
	}
	return h
}

func (h *home) learnCables(n *network, s int32) {
	node := n.node(s)
	cables := make([]mad.GUID, len(node.Ports))
	copy(cables, h.cables[node.GUID])
	for _, c := range n.out(s) {
		cables[c.port] = n.node(c.to).GUID
	}
	h.cables[node.GUID] = cables
}

// newChannels marks the channels never seen before, or is nil if there are none.
func (h *home) newChannels(n *network) []bool {
	var fresh []bool
	for s := range int32(n.size()) {
		known := h.cables[n.node(s).GUID]
		for j, c := range n.out(s) {
			if int(c.port) >= len(known) || known[c.port] != n.node(c.to).GUID {
				if fresh == nil {
					fresh = make([]bool, len(n.channels))
				}
				fresh[int(n.first[s])+j] = true
			}
		}
	}
	return fresh
}

// nextHome extends the home by the routes that had none, and by those that moved onto new cables.
func (r *repair) nextHome(plan *Plan) *home {
	earlier := r.earlier.home
	if r.fresh != nil {
		r.grown = true
		h := newHome(r.network, plan)
		for guid, row := range earlier.rows {
			if h.rows[guid] == nil {
				h.rows[guid], h.cables[guid] = row, earlier.cables[guid]
			}
		}
		return h
	}
	h := &home{rows: maps.Clone(earlier.rows), rank: earlier.rank, cables: earlier.cables}
	if h.rank == nil {
		h.rank = plan.rank
	}
	copied := make([]bool, r.size())
	for _, entries := range r.moved {
		for _, e := range entries {
			if row := r.homeRows[e.at]; int(e.lid) < len(row) && row[e.lid] != mad.NoRoute {
				continue
			}
			if r.grown = true; !copied[e.at] {
				row := append(slices.Clone(r.homeRows[e.at]), r.blankRow()[min(len(r.homeRows[e.at]), r.topLID+1):]...)
				r.homeRows[e.at], h.rows[r.node(e.at).GUID], copied[e.at] = row, row, true
			}
			r.homeRows[e.at][e.lid] = r.rows[e.at][e.lid]
		}
	}
	return h
}
