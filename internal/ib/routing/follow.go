package routing

// freedom is which entries may leave the pattern to even out the load.
type freedom bool

const (
	everyEntry    freedom = true
	displacedOnly freedom = false
)

// follow routes within a rule. Where that leaves hosts without a route, the rows have holes.
func (p *pattern) follow(r rule, free freedom) routes {
	rows, irregular := p.fill(r, free == displacedOnly)
	rank, _ := r.(ranking)
	result := routes{rows: rows, rank: rank}
	if free == displacedOnly && !irregular {
		return result
	}
	counted := p.tally(rows)
	b := newBalancer(p, r, counted, free == displacedOnly)
	switch {
	case len(p.bearers) < 2:
	case free == displacedOnly || rank != nil && p.treeStages() > 0:
		b.balanceTree(irregular, free)
	default:
		b.balance(fullEffort, anyEntry)
	}
	if len(b.moves) == 0 {
		result.counted = counted
	}
	return result
}

func (p *pattern) count(r *routes) *tally {
	if r.counted == nil {
		r.counted = p.tally(r.rows)
	}
	return r.counted
}

// fillHoles gives the hosts that a rule has stranded whatever safe way is left.
func (p *pattern) fillHoles(r *routes) error {
	if counted := p.count(r); counted.Unreachable+counted.ManagementUnreachable == 0 {
		return nil
	}
	r.counted = nil
	return p.complete(r.rows)
}

// busiest returns the most pairs for each Mb/s of a channel.
func (p *pattern) busiest(r *routes) (most float64) {
	for c, pairs := range p.count(r).load {
		most = max(most, float64(pairs)/float64(p.channels[c].mbps))
	}
	return most
}
