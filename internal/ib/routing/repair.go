package routing

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// Repair routes a fabric that has changed since an earlier plan, and changes as little as it can.
// Routes that are whole stay, unless a link would be overloaded, and those that had to move go back when they may.
func Repair(request Request, earlier *Plan) (*Plan, error) {
	n, err := routable(request)
	if err != nil {
		return nil, err
	}
	if n.size() == 0 || earlier.net.size() == 0 {
		return Compute(request)
	}
	r := newRepair(n, request, earlier)
	if r.fresh {
		if r.computed, err = Compute(request); err != nil || r.isGentle(r.computed) {
			return r.computed, err
		}
	}
	if err := r.proposeHomes(); err != nil {
		return nil, err
	}
	switch plan := r.bestRepair(); {
	case plan == nil:
		return r.startAfresh()
	case r.fresh && !r.hasNewHosts() && r.beats(r.computed, plan):
		return r.computed, nil
	default:
		return plan, nil
	}
}

type repair struct {
	*network
	allLinks *network
	request  Request
	earlier  *Plan
	// was is the tally of the earlier plan, and installed its tables, fitted to the LIDs that there are now.
	was       *tally
	installed [][]byte
	homeRows  [][]byte

	// fresh tells of cables that no route has its home on, lost of some that are gone, and returned of some that are back.
	fresh, lost, returned bool
	// homeless are the LIDs that are new, or at a new place, and proposed has the engine's entries for them.
	homeless []int
	proposed [][]byte
	// computed is a full computation, if one was needed.
	computed *Plan
	// exhausted tells that a search has used up its work, so that no other is begun.
	exhausted bool
	// spent is the work of all reliefs so far.
	spent int
	// hardest are the LIDs at which searches have failed.
	hardest []int
}

func newRepair(n *network, request Request, earlier *Plan) *repair {
	r := &repair{network: n, allLinks: n.withAvoided(request), request: request, earlier: earlier, was: earlier.counted, fresh: earlier.home.lacksCables(n)}
	if r.was == nil {
		r.was = earlier.net.tally(earlier.net.rowsOf(earlier.Tables))
	}
	r.lost = slices.Contains(earlier.net.likenessIn(n).channels, none)
	r.returned = slices.Contains(n.likenessIn(earlier.net).channels, none)
	r.homeRows = earlier.home.rowsIn(n)
	for lid, p := range n.places {
		if p.at != none && entryOf(r.homeRows[p.at], lid) != p.port {
			r.homeless = append(r.homeless, lid)
		}
	}
	r.installed = n.fit(n.rowsOf(earlier.TablesFor(n.graph)))
	return r
}

// fit returns tables with an entry for every LID up to the highest, none for a LID that nobody has, and the right one at each LID's own switch.
func (n *network) fit(rows [][]byte) [][]byte {
	var unused []int
	for lid, p := range n.places {
		if p.at == none {
			unused = append(unused, lid)
		}
	}
	d := newDraft(rows)
	for s, row := range rows {
		if len(row) != n.topLID+1 {
			d.rows[s], d.owned[s] = n.blankRow(), true
			copy(d.rows[s], row)
		}
		for _, lid := range unused {
			d.set(int32(s), lid, mad.NoRoute)
		}
	}
	for lid, p := range n.places {
		if p.at != none {
			d.set(p.at, lid, p.port)
		}
	}
	return d.rows
}

func (r *repair) hasNewHosts() bool { return r.hostCount() > r.was.Hosts }

// isGentle reports whether a full computation is the best way to take in new cables: if
// it moves few entries and no host is new, or if most of the fabric is new anyway.
func (r *repair) isGentle(computed *Plan) bool {
	const gentleShare = 20 // one entry in so many
	if r.hostCount() > 2*r.was.Hosts || r.size() > 2*r.was.size() {
		return true
	}
	moved := Differences(r.earlier.TablesFor(r.graph), computed.Tables)
	return !r.hasNewHosts() && moved*gentleShare <= r.size()*(r.topLID+1) && !r.pauses(computed)
}

// bestRepair returns nil if it finds no way to repair.
func (r *repair) bestRepair() *Plan {
	if !r.returned {
		return r.repairFrom(r.installed)
	}
	home := r.fit(r.homeRows)
	back := r.repairFrom(r.homeward(home))
	if back == nil {
		back = r.repairFrom(home)
	}
	if back != nil && back.counted.topLevel() <= tolerance*r.was.topLevel() && !r.pauses(back) {
		return back
	}
	if stay := r.repairFrom(r.installed); stay != nil && (back == nil || !r.beats(back, stay)) {
		return stay
	}
	return back
}

func (r *repair) pauses(plan *Plan) bool {
	return plan.Transition(r.earlier.TablesFor(r.graph)).Paused > 0
}

// beats reports whether a plan is worth the further entries that it moves, and the pause that it may need.
func (r *repair) beats(plan, gentler *Plan) bool {
	const worthAPause = 1.1
	plan.Verify()
	load, other := plan.counted.topLevel(), gentler.counted.topLevel()
	return worthAPause*load < other || tolerance*load < other && !r.pauses(plan)
}

func (r *repair) planOf(rows [][]byte) *Plan {
	rank := r.earlier.rank
	if r.computed != nil && r.recallRanking(rank) == nil {
		rank = r.computed.rank
	} else if r.returned && r.recallRanking(r.earlier.home.rank) != nil && r.isHome(rows) {
		rank = r.earlier.home.rank
	}
	plan := r.newPlan(r.request, rank, rows)
	plan.counted, plan.Stages = r.recount(rows, r.was), r.earlier.Stages
	if r.fresh || r.size() != r.was.size() {
		plan.Stages = newPattern(r.network, r.request.NonCompute).treeStages()
	}
	r.settle(plan)
	return plan
}

// startAfresh is the last resort. The routes keep their home.
func (r *repair) startAfresh() (plan *Plan, err error) {
	if plan = r.computed; plan == nil {
		plan, err = Compute(r.request)
	}
	if err == nil && !r.fresh {
		r.settle(plan)
	}
	return plan, err
}
