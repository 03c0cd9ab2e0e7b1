package routing

import (
	"cmp"
	"slices"
)

// tally is the sums behind a Report, or one core's share of them. It counts only routes that arrive.
type tally struct {
	turnIndex
	rows [][]byte
	Report
	// load and turning count the pairs of hosts on each channel and in each turn.
	load    []int64
	turning []uint32
	// anyTurning, if wanted, marks the turns of all routes.
	anyTurning []bool
	// brokenLIDs are those to which some switch has no route, in order.
	brokenLIDs []int
	flow       []int32
}

// tally follows the routes to all LIDs.
func (n *network) tally(rows [][]byte) *tally { return n.countAll(rows, false) }

func (n *network) countAll(rows [][]byte, anyTurns bool) *tally {
	x := n.indexTurns()
	newTally := func() *tally {
		t := &tally{turnIndex: x, rows: rows, flow: make([]int32, n.size()), load: make([]int64, len(n.channels)), turning: make([]uint32, x.turns)}
		if t.Hosts = n.hostCount(); anyTurns {
			t.anyTurning = make([]bool, x.turns)
		}
		return t
	}
	var parts []*tally
	n.traceAll(rows, nil, func() func(*tracer, int, place) {
		parts = append(parts, newTally())
		return parts[len(parts)-1].count
	})
	for _, part := range parts[1:] {
		parts[0].add(part)
	}
	slices.Sort(parts[0].brokenLIDs)
	return parts[0]
}

func (n *network) hostCount() (count int) {
	for _, hosts := range n.hosts {
		count += int(hosts)
	}
	return count
}

func (t *tally) count(trace *tracer, lid int, p place) {
	flow, next := t.flow, trace.next
	copy(flow, t.hosts)
	for i := len(trace.order) - 1; i > 0 && p.host; i-- {
		if s := trace.order[i]; flow[s] > 0 {
			c, to := next[s], trace.onto[s]
			t.load[c] += int64(flow[s])
			flow[to] += flow[s]
			if next[to] != none {
				t.turning[t.at(c, next[to])] += uint32(flow[s])
			}
		}
	}
	for i := 1; i < len(trace.order) && t.anyTurning != nil; i++ {
		if s := trace.order[i]; next[trace.onto[s]] != none {
			t.anyTurning[t.at(next[s], next[trace.onto[s]])] = true
		}
	}
	if p.host {
		t.countPairs(trace, p)
	}
	if len(trace.order) < t.size() {
		t.brokenLIDs = append(t.brokenLIDs, lid)
		t.countBroken(trace, lid, p)
	}
}

func (t *tally) countPairs(trace *tracer, p place) {
	t.Pairs += int64(t.Hosts - 1)
	for _, s := range t.bearers {
		sources, passed := int64(t.hosts[s]), int(trace.hops[s])+1
		if s == p.at {
			sources--
		}
		if passed <= 0 {
			t.Unreachable += sources
		} else {
			t.countHops(passed, sources)
		}
	}
}

func (t *tally) countHops(passed int, pairs int64) {
	for passed >= len(t.Hops) {
		t.Hops = append(t.Hops, 0)
	}
	t.Hops[passed] += pairs
}

func (t *tally) countBroken(trace *tracer, lid int, p place) {
	for s, fate := range trace.hops {
		if fate >= 0 {
			continue
		}
		if alone := int32(s) == p.at && t.hosts[s] == 1; !p.host || t.hosts[s] == 0 || alone {
			t.ManagementUnreachable++
		}
		if !p.host && t.hosts[s] == 0 {
			t.BetweenSwitches++
			continue
		}
		if len(t.Broken) == maxBroken {
			continue
		}
		at := int32(s)
		for steps := 0; trace.next[at] != none && steps < t.size(); steps++ {
			at = t.channels[trace.next[at]].to
		}
		t.Broken = append(t.Broken, Broken{t.nodes[s], t.nodes[at], lid, fate == looping})
	}
}

func (t *tally) add(part *tally) {
	t.Pairs += part.Pairs
	t.Unreachable += part.Unreachable
	t.ManagementUnreachable += part.ManagementUnreachable
	t.BetweenSwitches += part.BetweenSwitches
	t.Broken, t.brokenLIDs = append(t.Broken, part.Broken...), append(t.brokenLIDs, part.brokenLIDs...)
	for passed, pairs := range part.Hops {
		t.countHops(passed, pairs)
	}
	for c, pairs := range part.load {
		t.load[c] += pairs
	}
	for i, pairs := range part.turning {
		t.turning[i] += pairs
	}
	for i, taken := range part.anyTurning {
		t.anyTurning[i] = t.anyTurning[i] || taken
	}
}

// loop returns a credit loop of routes between hosts, or nil.
func (t *tally) loop() []int32 { return findLoop(&t.turnIndex, t.turning) }

func (t *tally) report() *Report {
	r := t.Report
	slices.SortStableFunc(r.Broken, func(a, b Broken) int { return cmp.Compare(a.LID, b.LID) })
	r.Broken = r.Broken[:min(len(r.Broken), maxBroken)]
	for len(r.Hops) > 0 && r.Hops[len(r.Hops)-1] == 0 {
		r.Hops = r.Hops[:len(r.Hops)-1]
	}
	sum := int64(0)
	for c, pairs := range t.load {
		if sum += pairs; pairs > r.MaxLoad {
			r.MaxLoad, r.Busiest = pairs, t.end(int32(c))
		}
	}
	r.MeanLoad = float64(sum) / float64(max(len(t.load), 1))
	r.CreditLoop = t.ends(t.loop())
	return &r
}
