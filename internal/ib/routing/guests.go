package routing

// guests keeps a balancer from undoing what the pattern does for jobs. The load of all
// pairs is as even if a whole leaf's hosts move to one link, but a job on that leaf
// then has only that link. So a channel takes only a few from each run of hosts.
type guests struct {
	// limit is how many, or 0 for any number.
	limit  int
	counts map[visitors]int
	// lineRate is the load for each Mb/s below which a channel holds no host back. It is 0 except on a tree.
	lineRate float64
}

// visitors are a run of as many hosts as the pattern spreads over the ways out of a channel's switch.
type visitors struct {
	channel     int32
	run, offset uint16
}

func (b *balancer) visitorsOf(c int32, d destination) visitors {
	s := b.channels[c].from
	return visitors{c, uint16(d.number / (b.divisor[s] * int32(max(len(b.slots[s]), 1)))), uint16(d.offset)}
}

func (b *balancer) hasRoom(c int32, d destination) bool {
	return b.limit == 0 || b.counts[b.visitorsOf(c, d)] < b.limit
}

func (b *balancer) noteMove(from, to int32, d destination) {
	if b.limit == 0 {
		return
	}
	if left := b.visitorsOf(from, d); b.counts[left] > 0 {
		b.counts[left]--
	}
	b.counts[b.visitorsOf(to, d)]++
}
