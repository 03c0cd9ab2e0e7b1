package routing

import (
	"cmp"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// BreakKind is how a route fails.
type BreakKind int

// The kinds of Break.
const (
	// NoEntry is a switch that discards the packets.
	NoEntry BreakKind = iota
	// WrongPort is a switch that sends them out of a port that leads neither to a switch nor to their destination.
	WrongPort
	// Circle is a switch that they come back to.
	Circle
	// Forgotten is the switch of a destination for which most others have no entry.
	Forgotten
)

// Break is the entries of one switch at which routes fail in one way.
type Break struct {
	Kind BreakKind
	// At has a port only for WrongPort.
	At   topology.End
	LIDs []int
	// Pairs counts the routes between hosts that fail there. Without any, only management is hurt.
	Pairs int64
}

// Breaks blames each route that Verify finds missing on an entry, and groups those. Like Verify,
// it passes over routes from a switch without hosts to a LID that is no host's.
func Breaks(g *topology.Graph, tables Tables) (breaks []Break) {
	n := newNetwork(g, nil)
	rows := n.rowsOf(tables)
	var parts []blame
	n.traceAll(rows, nil, func() func(*tracer, int, place) {
		parts = append(parts, blame{rows, map[breakKey]*Break{}, map[int32]int64{}})
		return parts[len(parts)-1].add
	})
	all := map[breakKey]Break{}
	for _, part := range parts {
		for key, b := range part.breaks {
			all[key] = Break{key.kind, key.at, append(all[key].LIDs, b.LIDs...), all[key].Pairs + b.Pairs}
		}
	}
	for b := range maps.Values(all) {
		slices.Sort(b.LIDs)
		b.LIDs = slices.Compact(b.LIDs)
		breaks = append(breaks, b)
	}
	slices.SortFunc(breaks, func(a, b Break) int {
		return cmp.Or(a.At.Node-b.At.Node, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.At.Port, b.At.Port))
	})
	return breaks
}

type breakKey struct {
	kind BreakKind
	at   topology.End
}

// blame is one core's share of the breaks.
type blame struct {
	rows   [][]byte
	breaks map[breakKey]*Break
	// pairs has the routes to the LID at hand that fail, by the switch at fault.
	pairs map[int32]int64
}

func (b blame) add(t *tracer, lid int, p place) {
	if len(t.order) == t.size() {
		return
	}
	clear(b.pairs)
	for s, fate := range t.hops {
		if fate >= 0 || !p.host && t.hosts[s] == 0 {
			continue
		}
		sources := int64(t.hosts[s])
		if !p.host {
			sources = 0
		} else if int32(s) == p.at {
			sources--
		}
		b.pairs[t.culprit(int32(s))] += sources
	}
	blank := 0
	for s := range b.pairs {
		if t.hosts[s] > 0 && entryOf(b.rows[s], lid) == mad.NoRoute {
			blank++
		}
	}
	for s, pairs := range b.pairs {
		key := breakKey{NoEntry, topology.End{Node: t.nodes[s]}}
		switch port := entryOf(b.rows[s], lid); {
		case t.next[s] != none:
			key.kind = Circle
		case port != mad.NoRoute:
			key.kind, key.at.Port = WrongPort, port
		case 2*blank > max(len(t.bearers), 2):
			key.kind, key.at.Node = Forgotten, t.nodes[p.at]
		}
		found := b.breaks[key]
		if found == nil {
			found = &Break{}
			b.breaks[key] = found
		}
		if len(found.LIDs) == 0 || found.LIDs[len(found.LIDs)-1] != lid {
			found.LIDs = append(found.LIDs, lid)
		}
		found.Pairs += pairs
	}
}

// culprit returns the switch at which a failing route ends. Of a circle it returns the
// switch with the most hosts: a leaf that sends packets back up is likelier wrong than its spine.
func (t *tracer) culprit(s int32) int32 {
	for steps := 0; t.next[s] != none && steps < t.size(); steps++ {
		s = t.onto[s]
	}
	chosen := s
	for at := t.onto[s]; t.next[s] != none && at != s; at = t.onto[at] {
		if cmp.Or(cmp.Compare(t.hosts[at], t.hosts[chosen]), cmp.Compare(chosen, at)) > 0 {
			chosen = at
		}
	}
	return chosen
}
