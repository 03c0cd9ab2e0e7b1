package commands

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

var narrowingArg = nodeArg("NODES", "Only these, such as gpu[001-064]")

// narrowing is the nodes that a list is narrowed to. Its zero value stands for all.
type narrowing struct {
	names *naming.Directory
	// nodes are in the order in which they were named, and rank has the place of each, from 1.
	nodes []int
	rank  map[int]int
	// absent tells of names that nothing has. The others are listed, but the command fails: it did not see all that was asked for.
	absent error
	// incomplete has the hosts that are there, but without an adapter that they had.
	incomplete []string
}

// narrow looks up a hostlist. A command that was given none is about all nodes, but an empty one, as from an unset variable, is refused.
func (c call) narrow(names *naming.Directory, text string) (narrowing, error) {
	if text == "" && !c.Has("NODES") {
		return narrowing{}, nil
	}
	s, err := names.Select(text)
	if err != nil {
		return narrowing{}, err
	}
	n := narrowedTo(names, s.Ends...)
	n.incomplete = c.warnOfLostAdapters(names, n.nodes)
	if s.Absent != nil {
		if n.absent = c.explainAbsence(names.Refuse(s.Absent)); s.Ends == nil {
			return n, n.absent
		}
	}
	return n, nil
}

// warnOfLostAdapters goes by the alarms. A list has no row for an adapter that is gone, so its host would look sound.
func (c call) warnOfLostAdapters(names *naming.Directory, nodes []int) []string {
	hosts, latest := c.Device.LostAdapters(names, nodes)
	if hosts != nil {
		c.Warnf("not all adapters of %s are in the fabric; at %s %s", naming.Abridged(hosts), c.when(latest.Time), latest.Message)
	}
	return hosts
}

func narrowedTo(names *naming.Directory, ends ...topology.End) narrowing {
	n := narrowing{names: names, rank: map[int]int{}}
	for _, end := range ends {
		if n.rank[end.Node] == 0 {
			n.nodes = append(n.nodes, end.Node)
			n.rank[end.Node] = len(n.nodes)
		}
	}
	return n
}

func (n narrowing) isAll() bool { return n.names == nil }

func (n narrowing) has(node int) bool { return n.isAll() || n.rank[node] > 0 }

// touches includes the far end of a node's cable, where half of that cable's errors are counted.
func (n narrowing) touches(e topology.End) bool {
	if n.has(e.Node) {
		return true
	}
	peer, linked := n.names.Graph.Port(e).Peer()
	return linked && n.has(peer.Node)
}

// of returns words such as " of gpu[001-004]" for the nodes that are there, or "" for all.
func (n narrowing) of() string {
	if n.isAll() {
		return ""
	}
	return " of " + naming.Abridged(n.names.Names(n.nodes))
}

// explainAbsence adds to the refusal of a name what the event log last said of
// a node of that name: people ask most for the hosts that have just gone.
func (c call) explainAbsence(refusal error) error {
	absent, is := errors.AsType[*naming.AbsentError](refusal)
	if !is {
		return refusal
	}
	last, found := c.Device.Events.LastLinkDown(absent.Names[0])
	switch {
	case !found:
		return refusal
	case len(absent.Names) == 1:
		return fmt.Errorf("%q is not in the fabric now; at %s %s", absent.Names[0], c.when(last.Time), last.Message)
	default:
		return fmt.Errorf("%s are not in the fabric now; at %s %s", naming.Abridged(absent.Names), c.when(last.Time), last.Message)
	}
}

// narrowLog keeps the entries of a log whose words for a port or link tell of NODES, which may have left the fabric.
func narrowLog[T any](c call, entries []T, words func(T) string) ([]T, error) {
	if !c.Has("NODES") {
		return entries, nil
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	s, err := f.Select(c.text("NODES"))
	if err != nil {
		return nil, err
	}
	names, _ := f.Expand(c.text("NODES")) // as Select has
	for _, end := range s.Ends {
		names = append(names, f.Formal().Name(end.Node))
	}
	search := event.NewSearch(names...)
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry T) bool { return search.In(&event.Event{Message: words(entry)}) == nil })
	if len(kept) == 0 && s.Ends == nil {
		return nil, f.Refuse(s.Absent)
	}
	return kept, nil
}
