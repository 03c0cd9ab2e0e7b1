package routing

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"isrsh/internal/ib/topology"
)

// Report is the verdict on a set of tables. With an LMC, each LID of a
// destination counts as a pair of its own.
type Report struct {
	// Hosts counts host ports; Pairs the ordered pairs of them, and Unreachable those without a route.
	Hosts              int
	Pairs, Unreachable int64
	// ManagementUnreachable counts the missing routes from a switch to any LID,
	// beyond those that Unreachable has.
	ManagementUnreachable int64
	// BetweenSwitches counts those of them that start at a switch without hosts
	// and lead to no host. Some managers' fat-tree engines leave these out.
	BetweenSwitches int64
	// Broken has the first few missing routes, those between switches aside.
	Broken []Broken
	// Hops counts the pairs by the number of switches that their route passes.
	Hops []int64
	// MaxLoad is the most pairs on one direction of a link between switches,
	// which leaves by Busiest. MeanLoad is over all such directions.
	MaxLoad  int64
	MeanLoad float64
	Busiest  topology.End
	// CreditLoop is a circle of output ports that routes between hosts make wait on each other.
	CreditLoop []topology.End
	// ManagementLoop is such a circle that needs routes from or to switches or
	// aggregation nodes as well. Those carry too little to fill its buffers.
	ManagementLoop []topology.End
}

// Broken is a route that does not arrive.
type Broken struct {
	// From is the switch at which it starts, and At the last that it reaches.
	From, At, LID int
	Loops         bool
}

const maxBroken = 10

// Err says what is wrong with the tables, or is nil if they are safe to use.
func (r *Report) Err() error {
	switch {
	case r.Unreachable > 0:
		return fmt.Errorf("%d of %d host pairs have no route", r.Unreachable, r.Pairs)
	case r.CreditLoop != nil:
		return fmt.Errorf("routes between hosts make a credit loop of %d links", len(r.CreditLoop))
	case r.ManagementUnreachable > 0:
		return fmt.Errorf("%d routes from or to switches are missing", r.ManagementUnreachable)
	default:
		return nil
	}
}

// Verify follows the tables from every switch to every LID, taking all traffic to share one lane.
func Verify(g *topology.Graph, tables Tables) *Report {
	n := newNetwork(g, nil)
	t := n.tally(n.rowsOf(tables), nil)
	report := t.report()
	if report.CreditLoop == nil {
		report.ManagementLoop = t.findLoop(anyWait)
	}
	return report
}

// tally follows the routes to the wanted LIDs, or with nil to all.
func (n *network) tally(rows [][]byte, wanted []bool) *tally {
	var parts []*tally
	n.traceAll(rows, wanted, func() func(*tracer, int, place) {
		parts = append(parts, newTally(n))
		return parts[len(parts)-1].count
	})
	for _, part := range parts[1:] {
		parts[0].add(part)
	}
	parts[0].rows = rows
	return parts[0]
}

// tally is the sums behind a Report, or one core's share of them.
type tally struct {
	*network
	rows [][]byte
	// inherits marks one that has the waits of earlier tables too.
	inherits bool
	Report
	flow []int32
	load []int64
	// waits has a byte for each channel and each channel out of the switch it leads to.
	waits  []uint8
	waitAt []int32
}

// The bits of tally.waits: whose routes take the one channel after the other.
const (
	hostWait = 1 << iota
	anyWait
)

func newTally(n *network) *tally {
	t := &tally{network: n, flow: make([]int32, n.size()), load: make([]int64, len(n.channels)), waitAt: make([]int32, len(n.channels))}
	size := int32(0)
	for c := range n.channels {
		to := n.channels[c].to
		t.waitAt[c] = size - n.first[to]
		size += int32(len(n.out(to)))
	}
	t.waits = make([]uint8, size)
	for _, hosts := range n.hosts {
		t.Hosts += int(hosts)
	}
	return t
}

// waitsAfter returns a channel's byte for each channel out of the switch that it leads to.
func (t *tally) waitsAfter(c int32) []uint8 {
	to := t.channels[c].to
	return t.waits[t.waitAt[c]+t.first[to] : t.waitAt[c]+t.first[to+1]]
}

func (t *tally) count(trace *tracer, lid int, p place) {
	flow, next := t.flow, trace.next
	if copy(flow, t.hosts); !p.host {
		clear(flow)
	}
	for i := len(trace.order) - 1; i > 0; i-- {
		s := trace.order[i]
		c, to, wait := next[s], trace.onto[s], uint8(anyWait)
		if flow[s] > 0 {
			t.load[c] += int64(flow[s])
			flow[to] += flow[s]
			wait |= hostWait
		}
		if next[to] != none {
			t.waits[t.waitAt[c]+next[to]] |= wait
		}
	}
	if p.host {
		t.countPairs(trace, p)
	}
	if len(trace.order) < t.size() {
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
			continue
		}
		for passed >= len(t.Hops) {
			t.Hops = append(t.Hops, 0)
		}
		t.Hops[passed] += sources
	}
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
	t.Broken = append(t.Broken, part.Broken...)
	t.Hops = append(t.Hops, make([]int64, max(len(part.Hops)-len(t.Hops), 0))...)
	for passed, pairs := range part.Hops {
		t.Hops[passed] += pairs
	}
	for c, pairs := range part.load {
		t.load[c] += pairs
	}
	mergeWaits(t.waits, part.waits)
}

// mergeWaits takes eight at a time.
func mergeWaits(into, from []uint8) {
	word := binary.NativeEndian
	for ; len(from) >= 8; into, from = into[8:], from[8:] {
		word.PutUint64(into, word.Uint64(into)|word.Uint64(from))
	}
	for i, wait := range from {
		into[i] |= wait
	}
}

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
	r.CreditLoop = t.findLoop(hostWait)
	return &r
}

// findLoop searches the waits of one kind, depth first, for a circle.
func (t *tally) findLoop(kind uint8) []topology.End {
	const unseen, onPath, cleared = 0, 1, 2
	state := make([]uint8, len(t.channels))
	var path []int32
	var visit func(c int32) bool
	visit = func(c int32) bool {
		state[c], path = onPath, append(path, c)
		first := t.first[t.channels[c].to]
		for i, wait := range t.waitsAfter(c) {
			switch after := first + int32(i); {
			case wait&kind == 0:
			case state[after] == onPath:
				path = path[slices.Index(path, after):]
				return true
			case state[after] == unseen && visit(after):
				return true
			}
		}
		state[c], path = cleared, path[:len(path)-1]
		return false
	}
	for c := range int32(len(t.channels)) {
		if state[c] == unseen && visit(c) {
			loop := make([]topology.End, len(path))
			for i, member := range path {
				loop[i] = t.end(member)
			}
			return loop
		}
	}
	return nil
}
