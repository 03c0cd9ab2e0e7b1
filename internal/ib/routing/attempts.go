package routing

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// repairFrom mends tables, or returns nil. It keeps clear of loops with the installed routes too if it can, since they then need no pause.
func (r *repair) repairFrom(start [][]byte) *Plan {
	for _, prepare := range []func([][]byte) [][]byte{r.withProposals, r.withoutNewRoutes} {
		counted := r.recount(prepare(start), r.was)
		for _, whileWritten := range []bool{true, false} {
			if m := r.mendHardestFirst(counted, whileWritten); m != nil {
				m = r.lighten(m, counted)
				m.mendIdle()
				return r.planOf(m.rows)
			}
		}
		if counted.loop() == nil && len(r.homeless) == 0 {
			break
		}
	}
	return nil
}

// mendHardestFirst tries again when the detours to other LIDs have left one no way, and lets that one go first.
func (r *repair) mendHardestFirst(counted *tally, whileWritten bool) *mender {
	const maxTries = 5
	for range maxTries {
		known := len(r.hardest)
		if m := r.mendFrom(counted, whileWritten, nil); m != nil || len(r.hardest) == known {
			return m
		}
	}
	return nil
}

// lighten tries again after a grave overload: the first detours may have taken turns that rule out those
// that would relieve it. Each try sees the overloads of those before from its start.
func (r *repair) lighten(best *mender, counted *tally) *mender {
	const maxTries = 3
	foreseen := make([]float64, len(best.load))
	for try, last := 0, best; try < maxTries && last != nil && !r.returned && best.changed > 0 && r.spent < 2*patientWork && best.topRatio() > grave; try++ {
		for c, pairs := range last.load {
			foreseen[c] += max(pairs-last.goal[c], 0)
		}
		if last = r.mendFrom(counted, best.whileWritten, foreseen); last != nil && last.topRatio() < best.topRatio() {
			best = last
		}
	}
	return best
}

func (r *repair) mendFrom(counted *tally, whileWritten bool, foreseen []float64) *mender {
	reference, spreads := r.was, r.fresh && !r.hasNewHosts()
	if spreads {
		r.computed.Verify()
		reference = r.computed.counted
	} else if r.returned { // the load that a failure forced is no longer good enough
		reference = r.usual()
	}
	m := newMender(counted, reference, r.allLinks, r.installed)
	if m.whileWritten = whileWritten; whileWritten {
		m.allowed.include(r.was)
	}
	m.addLoad(foreseen, 1)
	if r.exhausted || m.allowed.hasLoop() {
		return nil
	}
	if !m.mend(r.hardest) {
		r.exhausted = m.isExhausted()
		if !slices.Contains(r.hardest, m.lid) {
			r.hardest = append(r.hardest, m.lid)
		}
		return nil
	}
	m.addLoad(foreseen, -1)
	switch {
	case r.lost && slices.Contains(r.was.likenessIn(r.allLinks).channels, none):
		m.relieve(m.urgentWork())
	case spreads || r.lost || r.returned && !r.fresh && !r.isHome(m.rows):
		m.relieve(patientWork)
	}
	r.spent += m.spent()
	return m
}

// withoutNewRoutes is for when those close a loop. They are the routes to homeless
// LIDs and those from switches that had no hosts, whose entries were free of any rule.
func (r *repair) withoutNewRoutes(rows [][]byte) [][]byte {
	d := newDraft(rows)
	forget := func(s int32, lid int) {
		if p := r.places[lid]; p.host && p.at != s {
			d.set(s, lid, mad.NoRoute)
		}
	}
	for s, was := range r.likenessIn(r.was.network).switches {
		for _, lid := range r.homeless {
			forget(int32(s), lid)
		}
		for lid := 0; r.hosts[s] > 0 && (was == none || r.was.hosts[was] == 0) && lid <= r.topLID; lid++ {
			forget(int32(s), lid)
		}
	}
	return d.rows
}
