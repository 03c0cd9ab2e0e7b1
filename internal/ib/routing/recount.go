package routing

import "slices"

// Verify checks the plan's tables as the function Verify does, but looks for no
// ManagementLoop. After a repair it follows only the routes that may have changed.
// Call it before the plan is shared.
func (p *Plan) Verify() *Report {
	rows := p.net.rowsOf(p.Tables)
	counted := p.net.recount(rows, p.counted)
	report := counted.report()
	if report.CreditLoop != nil && counted.inherits {
		counted = p.net.tally(rows, nil)
		report = counted.report()
	}
	p.counted = counted
	return report
}

// changedLIDs marks the LIDs whose routes may differ between the tallied tables
// and others. It is nil if the switches differ or the tallied tables had faults.
func (t *tally) changedLIDs(n *network, rows [][]byte) []bool {
	if t == nil || t.size() != n.size() || t.Unreachable+t.ManagementUnreachable > 0 {
		return nil
	}
	changed := make([]bool, max(t.topLID, n.topLID)+1)
	for lid := range changed {
		changed[lid] = lid > min(t.topLID, n.topLID) || t.places[lid] != n.places[lid]
	}
	mark := func(lid int) { changed[min(lid, len(changed)-1)] = true }
	for s := range int32(n.size()) {
		if t.node(s).GUID != n.node(s).GUID {
			return nil
		}
		eachDifference(t.rows[s], rows[s], mark)
		for c := t.first[s]; c < t.first[s+1] && t.network != n; c++ {
			if n.sameChannel(&t.channels[c]) != none {
				continue
			}
			for lid, port := range t.rows[s] {
				if port == t.channels[c].port {
					mark(lid)
				}
			}
		}
	}
	return changed
}

// sameChannel returns the channel that another network with the same switches has as c, or none.
func (n *network) sameChannel(c *channel) int32 {
	if same := n.channelAt(c.from, c.port); same != none && n.channels[same].to == c.to {
		return same
	}
	return none
}

// recount is tally for all LIDs, at the cost of only those that have changed since
// an earlier tally. It keeps all of that one's waits, so it may see a credit loop too many.
func (n *network) recount(rows [][]byte, earlier *tally) *tally {
	changed := earlier.changedLIDs(n, rows)
	if changed == nil || !slices.Equal(earlier.hosts, n.hosts) {
		return n.tally(rows, nil)
	}
	gone, t := earlier.tally(earlier.rows, changed), n.tally(rows, changed)
	t.inherits = true
	t.Pairs += earlier.Pairs - gone.Pairs
	t.Hops = append(t.Hops, make([]int64, max(len(earlier.Hops)-len(t.Hops), 0))...)
	for passed, pairs := range earlier.Hops {
		t.Hops[passed] += pairs
	}
	for passed, pairs := range gone.Hops {
		t.Hops[passed] -= pairs
	}
	same := make([]int32, len(earlier.channels))
	for c := range same {
		same[c] = n.sameChannel(&earlier.channels[c])
	}
	// A switch is intact if it has just the channels that it had, so that the waits for them are laid out alike.
	intact := make([]bool, n.size())
	for s := range int32(n.size()) {
		intact[s] = len(n.out(s)) == len(earlier.out(s)) && !slices.Contains(same[earlier.first[s]:earlier.first[s+1]], none)
	}
	for c, now := range same {
		if now == none {
			continue
		}
		t.load[now] += earlier.load[c] - gone.load[c]
		to := earlier.channels[c].to
		if intact[to] {
			mergeWaits(t.waitsAfter(now), earlier.waitsAfter(int32(c)))
			continue
		}
		for after := earlier.first[to]; after < earlier.first[to+1]; after++ {
			if same[after] != none {
				t.waits[t.waitAt[now]+same[after]] |= earlier.waits[earlier.waitAt[c]+after]
			}
		}
	}
	return t
}
