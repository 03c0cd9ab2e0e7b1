package commands

import (
	"errors"
	"fmt"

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
	if s.Absent != nil {
		if n.absent = c.explainAbsence(names.Refuse(s.Absent)); s.Ends == nil {
			return n, n.absent
		}
	}
	return n, nil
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
