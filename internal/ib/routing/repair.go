package routing

import (
	"slices"
	"sync/atomic"

	"isrsh/internal/ib/mad"
)

// Adopt makes a plan of tables found in the switches, for Repair to start from.
func Adopt(request Request, tables Tables) *Plan {
	plan := &Plan{Graph: request.Graph, Engine: request.Engine, Tables: tables, net: newNetwork(request.Graph, nil)}
	plan.home = newHome(plan.net, plan)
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
	counted := r.placeMoved(rank)
	plan := p.plan(request, rank, r.rows)
	plan.counted = counted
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
	doubtful := r.doubtfulLIDs(rank)
	var stranded atomic.Bool
	spread(r.size(), func() func(int) {
		c := r.newChooser(rank, r.request.Engine == Rearrangeable)
		detours := r.newDetours()
		var lids []destination
		var columns columns
		return func(job int) {
			to := int32(job)
			lids = slices.DeleteFunc(r.destinations(to, lids[:0]), func(d destination) bool {
				switch {
				case doubtful != nil && !doubtful[d.lid]:
				case !d.host && (r.rows[to][d.lid] == d.port || d.lid < len(r.homeRows[to]) && r.homeRows[to][d.lid] == d.port):
					r.moved[to] = detours.mend(d.lid, nil, []entry{{at: to, port: d.port}}, r.moved[to])
				default:
					return false
				}
				return true
			})
			if len(lids) == 0 {
				return
			}
			if c.aim(to); r.hosts[to] > 0 && c.funnel.strandedBearer() != none {
				stranded.Store(true)
			}
			r.moved[to] = append(r.moved[to], detours.mendStrays(c.funnel, lids, r.review(c, lids, &columns))...)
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

// doubtfulLIDs marks those whose routes may have to change, or is nil for all.
// Any other's are whole, as short and as safe as they were, and at home if a cable has returned.
func (r *repair) doubtfulLIDs(rank ranking) []bool {
	was := r.earlier.counted
	if was == nil || r.fresh != nil || !slices.Equal(rank, r.recallRanking(r.earlier.rank)) || !slices.Equal(was.bearers, r.bearers) {
		return nil
	}
	doubtful := was.changedLIDs(r.network, r.rows)
	if doubtful == nil {
		return nil
	}
	returned := slices.ContainsFunc(r.channels, func(c channel) bool { return r.earlier.net.size() != r.size() || r.earlier.net.sameChannel(&c) == none })
	// A home that grew while a cable was out may hold a detour, which is no longer shortest once that is back.
	if returned && r.earlier.grown {
		return nil
	}
	for s := 0; s < r.size() && returned; s++ {
		eachDifference(r.rows[s], r.homeRows[s], func(lid int) {
			if lid < len(doubtful) {
				doubtful[lid] = true
			}
		})
	}
	return doubtful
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

// columns is room for the entries of some LIDs in all switches, as they are and at home.
type columns struct {
	lids          []int
	current, home []byte
}

// load reads the tables in a tight loop, which lets the processor wait for many cache misses at once.
func (c *columns) load(r *repair, lids []destination) {
	c.lids = c.lids[:0]
	for _, d := range lids {
		c.lids = append(c.lids, d.lid)
	}
	if size := len(lids) * r.size(); size > len(c.current) {
		c.current, c.home = make([]byte, size), make([]byte, size)
	}
	gather(c.current, r.rows, c.lids)
	gather(c.home, r.homeRows, c.lids)
}

// review returns the entries that must change for the LIDs at the chooser's destination, strays' aside.
func (r *repair) review(c *chooser, lids []destination, entries *columns) (changes []entry) {
	to := c.funnel.order[0]
	for _, d := range lids {
		if r.rows[to][d.lid] != d.port {
			changes = append(changes, entry{to, int32(d.lid), d.port, false})
		}
	}
	entries.load(r, lids)
	for _, s := range c.funnel.order[1:c.funnel.legal] {
		holds := func(port uint8) bool {
			channel := r.channelAt(s, port)
			return channel != none && (channel == c.funnel.state[s].via || c.funnel.leadsOn(channel))
		}
		for i := range lids {
			switch current, home := entries.current[i*r.size()+int(s)], entries.home[i*r.size()+int(s)]; {
			case home != current && holds(home):
				changes = append(changes, entry{s, int32(lids[i].lid), home, false})
			case !holds(current):
				port, _ := c.portFor(s, &lids[i])
				changes = append(changes, entry{s, int32(lids[i].lid), port, true})
			}
		}
	}
	return changes
}

// clearUnused takes the routes to LIDs that are gone out of the tables.
func (r *repair) clearUnused() {
	var unused []int
	for lid, p := range r.places {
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

// placeMoved balances the entries that had to be chosen anew, and then lets others
// move onto any channels that are new. It returns the latest tally to go on from.
func (r *repair) placeMoved(rank ranking) *tally {
	chosen, anyChosen := make([][]bool, r.topLID+1), false
	for to, entries := range r.moved {
		for _, e := range entries {
			if e.chosen && r.hosts[to] > 0 {
				if anyChosen = true; chosen[e.lid] == nil {
					chosen[e.lid] = make([]bool, r.size())
				}
				chosen[e.lid][e.at] = true
			}
		}
	}
	spreads := r.fresh != nil && r.graph.Census().Adapters == r.earlier.Graph.Census().Adapters
	if !anyChosen && !spreads {
		return r.earlier.counted
	}
	counted := r.recount(slices.Clone(r.rows), r.earlier.counted)
	clear(r.owned) // the tally keeps the rows as they are now
	b := newBalancer(r.pattern, rank, counted, r.request.Engine == Rearrangeable)
	b.rows, b.own, b.only = r.rows, r.own, chosen
	b.balance(repairEffort, func(s int32, lid int, a address) bool {
		return chosen[lid][s] && (r.request.Engine != Rearrangeable || b.isDisplaced(s, lid, a))
	})
	if spreads {
		b.only, b.wanted = nil, r.fresh
		b.balance(fullEffort, func(int32, int, address) bool { return true })
	}
	return counted
}
