package routing

import "slices"

// proposeHomes asks the engine where it would send the LIDs that have no home.
func (r *repair) proposeHomes() (err error) {
	if rank := r.recallRanking(r.earlier.rank); r.computed == nil && len(r.homeless) > 0 {
		if rank != nil {
			r.proposed = r.byPattern(rank)
			return nil
		}
		if r.computed, err = Compute(r.request); err != nil {
			return err
		}
	}
	if r.computed != nil {
		r.proposed = r.rowsOf(r.computed.Tables)
	}
	return nil
}

// byPattern routes the homeless LIDs, which is much quicker than a full computation.
func (r *repair) byPattern(rank ranking) [][]byte {
	p, d := newPattern(r.network, r.request.NonCompute), newDraft(r.installed)
	newcomers := r.numberNewcomers(p)
	d.rewrite(r.homeless, func() func(int, []byte) {
		c, aimed := p.newChooser(rank, r.request.Engine == Rearrangeable), int32(none)
		return func(lid int, column []byte) {
			if to := r.places[lid].at; to != aimed {
				c.aim(to)
				aimed = to
			}
			wanted := newcomers[lid]
			for _, s := range c.funnel.order[1:] {
				column[s], _ = c.portFor(s, &wanted)
			}
		}
	})
	return d.rows
}

// numberNewcomers returns the homeless LIDs as destinations. The others were numbered when other hosts were
// there, so a newcomer's own number may be taken: it gets the nearest whose way down to its leaf carries least.
func (r *repair) numberNewcomers(p *pattern) map[int]destination {
	newcomers, load := make(map[int]destination, len(r.homeless)), make([]int64, len(r.channels))
	for c, was := range r.likenessIn(r.was.network).channels {
		if was != none {
			load[c] = r.was.load[was]
		}
	}
	for _, first := range r.homeless {
		if _, done := newcomers[first]; done {
			continue
		}
		to := r.places[first].at
		for _, d := range p.destinations(to, nil) {
			if _, isNew := slices.BinarySearch(r.homeless, d.lid); !isNew {
				continue
			}
			if d.host && !d.multiple && p.divisor[to] == 1 {
				d.number = p.takeLightestSlot(to, d.number, load)
			}
			newcomers[d.lid] = d
		}
	}
	return newcomers
}

func (p *pattern) takeLightestSlot(leaf, number int32, load []int64) int32 {
	slots, lightest, down := p.slots[leaf], number, int32(none)
	count := int32(len(slots))
	for i := range count {
		slot := (number + i) % count
		if up := slots[slot]; up != none && (down == none || load[p.channels[up].reverse] < load[down]) {
			lightest, down = number-number%count+slot, p.channels[up].reverse
		}
	}
	if down != none {
		load[down] += int64(p.hostCount())
	}
	return lightest
}

// withProposals returns tables with the engine's entries for the LIDs and the switches that have no home.
func (r *repair) withProposals(rows [][]byte) [][]byte {
	d := newDraft(rows)
	for s := 0; s < r.size() && r.proposed != nil; s++ {
		if r.homeRows[s] == nil {
			d.rows[s] = r.proposed[s]
		}
		for _, lid := range r.homeless {
			d.set(int32(s), lid, r.proposed[s][lid])
		}
	}
	return d.rows
}
