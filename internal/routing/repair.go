package routing

import (
	"maps"
	"slices"
	"sync/atomic"

	"isrsh/internal/mad"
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

// Adopt makes a plan of tables found in the switches, for Repair to start from.
func Adopt(request Request, tables Tables) *Plan {
	plan := &Plan{Graph: request.Graph, Engine: request.Engine, Tables: tables}
	plan.home = newHome(newNetwork(request.Graph, request.Avoid), plan)
	return plan
}

// Resume is Adopt for tables whose plan's Order is known, so that Repair keeps all of them that still hold.
func Resume(request Request, tables Tables, order []mad.GUID) *Plan {
	plan := Adopt(request, tables)
	plan.rank = make(map[mad.GUID]int32, len(order))
	for position, guid := range order {
		plan.rank[guid] = int32(position)
	}
	return plan
}

// Repair routes a fabric that has changed since an earlier plan, and changes
// as little as it can: an entry stays while it still leads along a shortest
// allowed route, and one that had to move goes back as soon as it may.
func Repair(request Request, earlier *Plan) (*Plan, error) {
	p, err := prepare(request)
	if err != nil {
		return nil, err
	}
	if p == nil {
		return Compute(request)
	}
	r := &repair{pattern: p, request: request, earlier: earlier, fresh: earlier.home.newChannels(p.network)}
	if r.fresh != nil {
		if plan := r.recomputeIfGentle(); plan != nil {
			return plan, nil
		}
	}
	rank, err := r.keepWhatHolds()
	if err != nil {
		return nil, err
	}
	r.placeMoved(rank)
	plan := p.plan(request, rank, r.rows)
	plan.home = r.nextHome(plan)
	plan.grown = r.grown || earlier.grown
	plan.Repaired = plan.grown
	for s := range int32(p.size()) {
		plan.Repaired = plan.Repaired || !slices.Equal(r.rows[s], plan.home.rows[p.node(s).GUID])
	}
	return plan, nil
}

type repair struct {
	*pattern
	request Request
	earlier *Plan
	fresh   []bool

	// rows start out shared with the earlier plan; owned marks those copied since.
	rows, homeRows [][]byte
	owned          []bool
	// moved lists, by the switch of their LID, the entries that found no old port to keep.
	moved [][]entry
	// grown tells that the home gained routes that no full computation chose.
	grown bool
}

type entry struct {
	at   int32
	lid  int32
	port uint8
	// chosen marks a port that is new, rather than an old one come back.
	chosen bool
}

// recomputeIfGentle is for cables that were missing at the last full
// computation, so that no route has its home on them. If a new computation
// would move few entries, and no host is new, it is the best repair.
func (r *repair) recomputeIfGentle() *Plan {
	const gentleShare = 20 // one entry in so many
	if r.graph.Census().Adapters != r.earlier.Graph.Census().Adapters {
		return nil
	}
	plan, err := Compute(r.request)
	if err != nil || Differences(r.earlier.TablesFor(r.graph), plan.Tables)*gentleShare > r.size()*(r.topLID+1) {
		return nil
	}
	return plan
}

// keepWhatHolds finds a ranking, an earlier one if that still joins all hosts,
// and fills rows with routes that obey it.
func (r *repair) keepWhatHolds() (ranking, error) {
	for _, known := range []map[mad.GUID]int32{r.earlier.home.rank, r.earlier.rank} {
		if rank := r.recallRanking(known); rank != nil && r.refill(rank) {
			return rank, nil
		}
	}
	rank, err := r.chooseRanking(r.request)
	if err == nil {
		r.refill(rank)
	}
	return rank, err
}

// recallRanking returns nil if a switch has no known rank.
func (n *network) recallRanking(known map[mad.GUID]int32) ranking {
	rank := make(ranking, n.size())
	for s := range rank {
		position, found := known[n.node(int32(s)).GUID]
		if !found {
			return nil
		}
		rank[s] = position
	}
	return rank
}

// refill reports false if the ranking leaves hosts without a route.
func (r *repair) refill(rank ranking) bool {
	r.startRows()
	var stranded atomic.Bool
	spread(r.size(), func() func(int) {
		c := r.newChooser(rank, r.request.Engine == Rearrangeable)
		var lids []destination
		return func(job int) {
			to := int32(job)
			if c.aim(to); r.hosts[to] > 0 && c.funnel.strandedBearer() != none {
				stranded.Store(true)
			}
			lids = r.destinations(to, lids[:0])
			r.moved[to] = r.review(c, lids)
		}
	})
	if stranded.Load() {
		return false
	}
	for _, entries := range r.moved {
		for _, e := range entries {
			r.own(e.at)
			r.rows[e.at][e.lid] = e.port
		}
	}
	r.clearUnused()
	return true
}

func (r *repair) startRows() {
	r.rows, r.homeRows = r.rowsOf(r.earlier.TablesFor(r.graph)), make([][]byte, r.size())
	r.owned, r.moved = make([]bool, r.size()), make([][]entry, r.size())
	for s := range int32(r.size()) {
		r.homeRows[s] = r.earlier.home.rows[r.node(s).GUID]
		if len(r.rows[s]) != r.topLID+1 {
			row := r.blankRow()
			copy(row, r.rows[s])
			r.rows[s], r.owned[s] = row, true
		}
	}
}

func (r *repair) own(s int32) {
	if !r.owned[s] {
		r.rows[s], r.owned[s] = slices.Clone(r.rows[s]), true
	}
}

// review returns the entries that must change for the LIDs at the chooser's destination.
func (r *repair) review(c *chooser, lids []destination) (changes []entry) {
	to := c.funnel.order[0]
	for _, d := range lids {
		if r.rows[to][d.lid] != d.port {
			changes = append(changes, entry{to, int32(d.lid), d.port, false})
		}
	}
	for _, s := range c.funnel.order[1:] {
		row, homeRow := r.rows[s], r.homeRows[s]
		sure := r.channels[c.funnel.state[s].via].port
		holds := func(port uint8) bool {
			if port == sure {
				return true
			}
			channel := r.channelAt(s, port)
			return channel != none && c.funnel.leadsOn(channel)
		}
		for i := range lids {
			lid := lids[i].lid
			switch current := row[lid]; {
			case lid < len(homeRow) && homeRow[lid] != current && holds(homeRow[lid]):
				changes = append(changes, entry{s, int32(lid), homeRow[lid], false})
			case !holds(current):
				port, _ := c.portFor(s, &lids[i])
				changes = append(changes, entry{s, int32(lid), port, true})
			}
		}
	}
	return changes
}

// clearUnused takes the routes to LIDs that are gone out of the tables.
func (r *repair) clearUnused() {
	var unused []int
	for lid, p := range r.places() {
		if p.at == none {
			unused = append(unused, lid)
		}
	}
	for s := range int32(r.size()) {
		for _, lid := range unused {
			if r.rows[s][lid] != mad.NoRoute {
				r.own(s)
				r.rows[s][lid] = mad.NoRoute
			}
		}
	}
}

// placeMoved balances the entries that had to be chosen anew, and then lets
// others move onto any channels that are new.
func (r *repair) placeMoved(rank ranking) {
	b := newBalancer(r.pattern, rank, r.rows, r.request.Engine == Rearrangeable)
	b.own, b.only = r.own, make([][]destination, r.size())
	chosen := map[int32][]bool{}
	for to, entries := range r.moved {
		for _, e := range entries {
			if e.chosen && r.hosts[to] > 0 {
				if chosen[e.lid] == nil {
					chosen[e.lid] = make([]bool, r.size())
				}
				chosen[e.lid][e.at] = true
			}
		}
		b.only[to] = slices.DeleteFunc(r.destinations(int32(to), nil), func(d destination) bool { return chosen[int32(d.lid)] == nil })
	}
	mayMove := func(s int32, _ int, a address) bool {
		return r.request.Engine != Rearrangeable || b.isDisplaced(s, 0, a)
	}
	if len(chosen) > 0 {
		b.balance(repairRounds, func(s int32, lid int, a address) bool { return chosen[int32(lid)][s] && mayMove(s, lid, a) })
	}
	if r.fresh != nil && r.graph.Census().Adapters == r.earlier.Graph.Census().Adapters {
		b.only, b.wanted = nil, r.fresh
		b.balance(maxRounds, func(int32, int, address) bool { return true })
	}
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
