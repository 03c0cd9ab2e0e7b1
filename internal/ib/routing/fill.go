package routing

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// fill routes every LID by the pattern, and reports whether any entry had to leave it.
// Where the rule leaves hosts without a route, it leaves holes.
func (p *pattern) fill(r rule, keepBoards bool) (rows [][]byte, irregular bool) {
	rows = make([][]byte, p.size())
	spread(p.size(), func() func(int) { return func(s int) { rows[s] = p.blankRow() } })
	strayed, upright := make([]bool, p.size()), p.uprightPorts(r)
	spread(p.size(), func() func(int) {
		c := p.newChooser(r, keepBoards)
		var lids []destination
		return func(job int) {
			c.aim(int32(job))
			lids = p.destinations(int32(job), lids[:0])
			for _, d := range lids {
				rows[job][d.lid] = d.port
			}
			for _, s := range c.funnel.order[1:] {
				if !c.fillRow(s, rows[s], lids, upright[s]) {
					strayed[job] = true
				}
			}
			if c.funnel.strandedBearer() != none {
				clearHosts(rows, c.funnel.order[c.funnel.legal:], lids)
			}
		}
	})
	return rows, slices.Contains(strayed, true)
}

func clearHosts(rows [][]byte, switches []int32, lids []destination) {
	for _, s := range switches {
		for _, d := range lids {
			if d.host {
				rows[s][d.lid] = mad.NoRoute
			}
		}
	}
}

// uprightPorts returns the ports of the slots of each switch whose slots are just its channels that go up in rank.
func (p *pattern) uprightPorts(r rule) [][]uint8 {
	ports := make([][]uint8, p.size())
	rank, ranked := r.(ranking)
	if !ranked {
		return ports
	}
	for s, slots := range p.slots {
		rising := 0
		for _, c := range p.out(int32(s)) {
			if rank[c.to] < rank[s] {
				rising++
			}
		}
		if rising == len(slots) && !slices.ContainsFunc(slots, func(c int32) bool { return c == none || rank[p.channels[c].to] > rank[s] }) {
			for _, c := range slots {
				ports[s] = append(ports[s], p.channels[c].port)
			}
		}
	}
	return ports
}

// fillRow is portFor for all LIDs of one destination, and reports whether all are
// regular. On a whole tree its first two cases, which check nothing, are all there is.
func (c *chooser) fillRow(s int32, row []byte, lids []destination, upright []uint8) (regular bool) {
	state := &c.funnel.state[s]
	if state.ways == 1 {
		port := c.channels[state.via].port
		for i := range lids {
			row[lids[i].lid] = port
		}
		return true
	}
	allLeadOn, divisor := c.gaps == 0 && state.number == upward && int(state.ways) == len(upright), uint32(c.divisor[s])
	regular = true
	for i := range lids {
		if d := &lids[i]; allLeadOn && d.host && !d.multiple {
			row[d.lid] = upright[uint32(d.number)/divisor%uint32(len(upright))]
		} else {
			port, own := c.portFor(s, d)
			row[d.lid], regular = port, regular && own
		}
	}
	return regular
}
