package routing

import (
	"cmp"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
)

// pattern is the regular way to route a fat tree, known as D-mod-k: hosts are
// numbered along the leaves, and each level picks its way up by the next digit
// of the destination's number. On a whole tree no two flows of a shift then
// meet. The slots of missing cables stay empty, so damage moves nothing else.
type pattern struct {
	*network
	roles
	level []int32
	// firstHost is the number of each switch's first compute host, and firstOther that of its first other one.
	firstHost, firstOther []int32
	// A switch goes up by slots[s][number / divisor[s] % len(slots[s])].
	slots   [][]int32
	divisor []int32
}

// maxLevels bounds the work spent on a deep graph that is no fat tree anyway.
const maxLevels = 8

func newPattern(n *network, nonCompute []mad.GUID) *pattern {
	r := findRoles(n, nonCompute)
	p := &pattern{network: n, roles: r, level: findLevels(n, r), slots: make([][]int32, n.size()), divisor: slices.Repeat([]int32{1}, n.size())}
	p.numberHosts()
	planes := components(n, func(int32) bool { return true })
	for level := range min(p.topLevel(), maxLevels) {
		above := components(n, func(s int32) bool { return p.level[s] > level })
		p.laySlots(level, planes, above)
		planes = above
	}
	return p
}

func (p *pattern) topLevel() int32 { return slices.Max(p.level) }

// numberHosts keeps the hosts of each subtree together. Non-compute hosts come last.
func (p *pattern) numberHosts() {
	var subtrees [][]int32
	for level := min(p.topLevel()-1, maxLevels); level > 0; level-- {
		subtrees = append(subtrees, components(p.network, func(s int32) bool { return p.level[s] <= level }))
	}
	p.firstHost, p.firstOther = make([]int32, p.size()), make([]int32, p.size())
	next := int32(0)
	for _, s := range sortedSwitches(p.network, func(a, b int32) int {
		if order := cmp.Compare(p.level[a], p.level[b]); order != 0 {
			return order
		}
		for _, subtree := range subtrees {
			if order := cmp.Compare(subtree[a], subtree[b]); order != 0 {
				return order
			}
		}
		return 0
	}) {
		p.firstHost[s], next = next, next+p.compute[s]
	}
	for s := range p.firstOther {
		p.firstOther[s], next = next, next+p.hosts[s]-p.compute[s]
	}
}

// laySlots lays out the ways up from one level. Taking the level away splits
// each plane into smaller ones; all switches of a plane list those in one
// order, which is what makes their choices meet at the same root.
func (p *pattern) laySlots(level int32, planes, above []int32) {
	type shape struct {
		parts []int32
		// parallels has, for each switch, its most links into one part.
		parallels []int
	}
	most := make([]int, p.size())
	shapes, ups := make([]shape, p.size()), make([][]int32, p.size())
	partOf := func(c int32) int32 { return above[p.channels[c].to] }
	all := make([]int32, 0, len(p.channels)/2)
	for s := range int32(p.size()) {
		if p.level[s] != level {
			continue
		}
		first, plane := len(all), &shapes[planes[s]]
		for c := p.first[s]; c < p.first[s+1]; c++ {
			if partOf(c) != none {
				all = append(all, c)
			}
		}
		ups[s] = all[first:]
		slices.SortStableFunc(ups[s], func(a, b int32) int {
			return cmp.Or(int(partOf(a)-partOf(b)), int(p.channels[a].to-p.channels[b].to))
		})
		for i, parallel := 0, 0; i < len(ups[s]); i++ {
			if parallel++; i == 0 || partOf(ups[s][i]) != partOf(ups[s][i-1]) {
				parallel = 1
			}
			most[s] = max(most[s], parallel)
			if at, found := slices.BinarySearch(plane.parts, partOf(ups[s][i])); !found {
				plane.parts = slices.Insert(plane.parts, at, partOf(ups[s][i]))
			}
		}
		if most[s] > 0 {
			at, _ := slices.BinarySearch(plane.parallels, most[s])
			plane.parallels = slices.Insert(plane.parallels, at, most[s])
		}
	}
	for s, ways := range ups {
		if len(ways) == 0 {
			continue
		}
		plane := &shapes[planes[s]]
		// What is usual counts, or one switch with a thick trunk would leave most slots of all others empty.
		parallel := max(most[s], plane.parallels[len(plane.parallels)/2])
		p.slots[s] = slices.Repeat([]int32{none}, len(plane.parts)*parallel)
		for _, c := range ways {
			slot, _ := slices.BinarySearch(plane.parts, partOf(c))
			for p.slots[s][slot] != none {
				slot += len(plane.parts)
			}
			p.slots[s][slot] = c
			p.divisor[p.channels[c].to] = min(p.divisor[s]*int32(len(plane.parts)), 1<<16)
		}
	}
}

// chooser applies the pattern within one funnel.
type chooser struct {
	*pattern
	funnel *funnel
	// keepBoards keeps both directions of a path with an LMC on one fabric board.
	keepBoards bool
	// home is the destination's slots, and gaps counts the empty ones.
	home []int32
	gaps int
	// For the switch waysOf, ways caches the funnel's ways out, and closed counts the slots before each that are none of them.
	ways   []int32
	closed []uint32
	waysOf int32
}

func (p *pattern) newChooser(r rule, keepBoards bool) *chooser {
	return &chooser{pattern: p, funnel: newFunnel(p.network, r), keepBoards: keepBoards}
}

func (c *chooser) aim(destination int32) {
	c.funnel.aim(destination)
	c.waysOf, c.home, c.gaps = none, c.slots[destination], 0
	for _, slot := range c.home {
		if slot == none {
			c.gaps++
		}
	}
}

// fewGaps tells a destination that has lost cables from one that was built with fewer.
func (c *chooser) fewGaps() bool { return 4*c.gaps <= len(c.home) }

// isOpen reports whether a switch's slot leads on. Where the destination has lost one of some
// parallel cables, that slot is closed for all leaves, or the cable that is left would carry double.
func (c *chooser) isOpen(s int32, slot uint32) bool {
	slots := c.slots[s]
	if c.gaps > 0 && c.fewGaps() && len(c.home) == len(slots) && c.home[slot] == none && c.level[s] == c.level[c.funnel.order[0]] {
		return false
	}
	return slots[slot] != none && c.funnel.leadsOn(slots[slot])
}

// address is one LID of a host: the host's number, and which of its LIDs it is.
type address struct {
	number, offset int32
	multiple       bool
}

// choose returns the channel out of s for a host's LID, and whether that is
// the pattern's own rather than a stand-in for one that leads nowhere.
func (c *chooser) choose(s int32, a address) (channel int32, regular bool) {
	state := &c.funnel.state[s]
	if state.ways == 1 {
		return state.via, true
	}
	digit := uint32(a.number)/uint32(c.divisor[s]) + uint32(a.offset)
	slots := c.slots[s]
	climbs := len(slots) > 0 && c.level[c.channels[state.via].to] > c.level[s]
	if c.gaps > 0 && (!climbs || !c.fewGaps()) {
		// Displaced hosts pass the same switches as others with their digit.
		digit += uint32(a.number) % uint32(c.divisor[s])
	}
	if climbs {
		way := int32(none)
		if slot := digit % uint32(len(slots)); c.isOpen(s, slot) {
			way = slots[slot]
		}
		if a.multiple && c.keepBoards {
			way = c.onBoard(s, a, way)
		}
		if way != none {
			return way, true
		}
	}
	if c.waysOf != s {
		c.listWays(s)
	}
	if climbs {
		// The displaced take the ways in turn. They are spread by source too, or all would take the same way down.
		round, slot := digit/uint32(len(slots)), digit%uint32(len(slots))
		digit = round*max(c.closed[len(slots)], 1) + c.closed[slot] + uint32(s) + uint32(a.offset)
	}
	return c.ways[digit%uint32(len(c.ways))], !climbs && c.gaps == 0
}

func (c *chooser) listWays(s int32) {
	c.ways, c.closed, c.waysOf = c.funnel.ways(s, c.ways[:0]), append(c.closed[:0], 0), s
	for i := range c.slots[s] {
		c.closed = append(c.closed, c.closed[i])
		if !c.isOpen(s, uint32(i)) {
			c.closed[i+1]++
		}
	}
}

// onBoard picks a line chip's way up by fabric board. The board follows from
// the sum of the two chips' numbers, which is the same seen from either end,
// and moves on with each further LID. Other switches keep the usual slot.
func (c *chooser) onBoard(s int32, a address, usual int32) int32 {
	const boards, linksToEach = 4, 3
	if place, _ := c.layout.Place(c.nodes[s]); place.Role != chassis.Line || place.Chassis.Model.ChipPorts() != 2*boards*linksToEach {
		return usual
	}
	board := (s + c.funnel.order[0] + a.offset) % boards
	for try := range int32(linksToEach) {
		link := (a.number + a.offset/boards + try) % linksToEach
		if slot := c.channelAt(s, uint8(board*linksToEach+link+1)); slot != none && c.funnel.leadsOn(slot) {
			return slot
		}
	}
	return none
}

// destination is one LID at a switch. Only a host's has a meaningful address.
type destination struct {
	address
	lid  int
	port uint8
	host bool
}

// destinations appends to list every LID at a switch.
func (p *pattern) destinations(s int32, list []destination) []destination {
	compute, other := p.firstHost[s], p.firstOther[s]
	for _, t := range p.targets[s] {
		number := &compute
		if p.listed[t.lid] {
			number = &other
		}
		for offset := range t.lids {
			list = append(list, destination{address{*number, int32(offset), t.lids > 1}, t.lid + offset, t.port, t.host})
		}
		if t.host {
			*number++
		}
	}
	return list
}

// portFor is choose for any LID. Those of switches carry too little to balance, and are
// only spread, so that no one link's failure moves many.
func (c *chooser) portFor(s int32, d *destination) (port uint8, regular bool) {
	a := d.address
	if !d.host {
		a = address{offset: s + c.funnel.order[0]}
	}
	channel, regular := c.choose(s, a)
	return c.channels[channel].port, regular || !d.host
}
