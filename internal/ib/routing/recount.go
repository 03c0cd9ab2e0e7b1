package routing

import "slices"

// Verify checks the plan's tables as the function Verify does, but looks for no ManagementLoop.
// After a repair it has followed only the routes that changed. Call it before the plan is shared.
func (p *Plan) Verify() *Report {
	if p.counted == nil || len(p.counted.brokenLIDs) > 0 {
		p.counted = p.net.tally(p.net.rowsOf(p.Tables))
	}
	return p.counted.report()
}

// walk appends to a path the channels of a switch's route to a LID, and reports whether it arrives.
func (n *network) walk(rows [][]byte, s int32, lid int, path []int32) ([]int32, bool) {
	for range n.size() {
		port := entryOf(rows[s], lid)
		if p := n.places[lid]; s == p.at && port == p.port {
			return path, true
		}
		way := n.wayOut(s, port)
		if way.channel == none {
			break
		}
		s, path = way.to, append(path, way.channel)
	}
	return path, false
}

// recount is tally at the cost of only the routes that differ from those of an earlier one.
// Of routes that do not arrive it notes only their LIDs.
func (n *network) recount(rows [][]byte, earlier *tally) *tally {
	if earlier == nil || len(earlier.brokenLIDs) > 0 {
		return n.tally(rows)
	}
	r := recounter{was: earlier, same: earlier.likenessIn(n), seen: make([]bool, earlier.size())}
	changes := r.findChanges(n, rows)
	if changes == nil {
		return n.tally(rows)
	}
	x := n.indexTurns()
	r.tally = &tally{turnIndex: x, rows: rows, load: make([]int64, len(n.channels)), turning: earlier.carryTurns(&x, r.same)}
	r.Hosts, r.Hops = n.hostCount(), slices.Clone(earlier.Hops)
	for c, now := range r.same.channels {
		if now != none {
			r.load[now] = earlier.load[c]
		}
	}
	known := make([]bool, n.size())
	for _, now := range r.same.switches {
		if now != none {
			known[now] = true
		}
	}
	for s := range known {
		if !known[s] {
			r.arrivals = append(r.arrivals, int32(s))
		}
	}
	for lid, changed := range changes {
		r.recountLID(lid, changed)
	}
	return r.tally
}

type recounter struct {
	*tally
	was  *tally
	same likeness
	// arrivals are the switches that the earlier tally lacks.
	arrivals []int32
	seen     []bool
	path     []int32
}

func (n *network) placeOf(lid int) place {
	if lid >= len(n.places) {
		return place{at: none}
	}
	return n.places[lid]
}

// findChanges lists for each LID the earlier switches at which a route may now go another way
// or start with other hosts. It is nil if they are so many that a full count is quicker.
func (r *recounter) findChanges(n *network, rows [][]byte) [][]int32 {
	was := r.was
	changes := make([][]int32, max(was.topLID, n.topLID)+1)
	left := 1000 + n.size()*len(changes)/64
	for s := int32(0); int(s) < was.size() && left > 0; s++ {
		mark := func(lid int) {
			if lid < len(changes) {
				changes[lid], left = append(changes[lid], s), left-1
			}
		}
		if now := r.same.switches[s]; now != none && was.hosts[s] == n.hosts[now] {
			eachDifference(was.rows[s], rows[now], mark)
		} else {
			for lid := range changes {
				mark(lid)
			}
			continue
		}
		for c := was.first[s]; c < was.first[s+1]; c++ {
			for lid := 0; r.same.channels[c] == none && lid < len(was.rows[s]); lid++ {
				if was.rows[s][lid] == was.channels[c].port {
					mark(lid)
				}
			}
		}
	}
	for lid := 0; lid < len(changes) && left > 0; lid++ {
		before, now := was.placeOf(lid), n.placeOf(lid)
		if before == now && now.at == none {
			continue
		}
		if before.at == none || now.at == none || (place{r.same.switches[before.at], before.port, before.host}) != now {
			changes[lid], left = changes[lid][:0], left-was.size()
			for s := range int32(was.size()) {
				changes[lid] = append(changes[lid], s)
			}
		}
	}
	if left <= 0 {
		return nil
	}
	return changes
}

func (r *recounter) recountLID(lid int, changed []int32) {
	before, now, whole := r.was.placeOf(lid), r.placeOf(lid), true
	for _, s := range r.upstream(lid, changed) {
		if before.host && r.was.hosts[s] > 0 {
			r.path, _ = r.was.walk(r.was.rows, s, lid, r.path[:0])
			for i, c := range r.path {
				r.path[i] = r.same.channels[c]
			}
			r.countPath(-int64(r.was.hosts[s]))
		}
		if now.at != none && r.same.switches[s] != none {
			whole = r.countRoute(r.same.switches[s], lid) && whole
		}
	}
	for i := 0; i < len(r.arrivals) && now.at != none; i++ {
		whole = r.countRoute(r.arrivals[i], lid) && whole
	}
	if !whole {
		r.brokenLIDs = append(r.brokenLIDs, lid)
	}
	if now.host {
		r.Pairs += int64(r.Hosts - 1)
	}
}

// upstream returns, each once, the switches whose earlier route to a LID passed one of the given.
func (r *recounter) upstream(lid int, switches []int32) []int32 {
	found := switches[:0]
	for _, s := range switches {
		if !r.seen[s] {
			r.seen[s], found = true, append(found, s)
		}
	}
	for i := 0; i < len(found) && len(found) < r.was.size(); i++ {
		for _, c := range r.was.out(found[i]) {
			if !r.seen[c.to] && entryOf(r.was.rows[c.to], lid) == r.was.channels[c.reverse].port {
				r.seen[c.to], found = true, append(found, c.to)
			}
		}
	}
	for _, s := range found {
		r.seen[s] = false
	}
	return found
}

func (r *recounter) countRoute(s int32, lid int) (arrives bool) {
	r.path, arrives = r.walk(r.rows, s, lid, r.path[:0])
	if arrives && r.places[lid].host && r.hosts[s] > 0 {
		r.countPath(int64(r.hosts[s]))
	}
	return arrives
}

// countPath adds the routes of so many hosts along the path, or takes them away. It may have gaps.
func (r *recounter) countPath(hosts int64) {
	for i, c := range r.path {
		if c == none {
			continue
		}
		r.load[c] += hosts
		if i > 0 && r.path[i-1] != none {
			r.turning[r.at(r.path[i-1], c)] += uint32(hosts)
		}
	}
	if len(r.path) == 0 { // one of these hosts is the destination
		hosts -= max(min(hosts, 1), -1)
	}
	r.countHops(len(r.path)+1, hosts)
}
