package naming

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/topology"
)

// Selection is what a hostlist stands for in a fabric.
type Selection struct {
	// Ends has each port once, in the order of the list. A host gives the first port of each of its adapters.
	Ends []topology.End
	// Absent has the names that no node answers to, each once.
	Absent []string
}

// Select looks up a hostlist such as "gpu[001-064,070],login1". A name that nothing has is no error, but an ambiguous one is.
func (d *Directory) Select(text string) (Selection, error) {
	names, err := d.Expand(text)
	if err != nil {
		return Selection{}, err
	}
	var s Selection
	seenNames, seenEnds := map[string]bool{}, map[topology.End]bool{}
	for _, name := range names {
		if seenNames[name] {
			continue
		}
		seenNames[name] = true
		ends, err := d.LookUp(name)
		if err != nil {
			return Selection{}, err
		}
		if ends == nil {
			s.Absent = append(s.Absent, name)
		}
		for _, end := range ends {
			if !seenEnds[end] {
				s.Ends, seenEnds[end] = append(s.Ends, end), true
			}
		}
	}
	return s, nil
}

// ResolveAll is Select for a list of which every name must be in the fabric. If one is not, the error is an *AbsentError.
func (d *Directory) ResolveAll(text string) ([]topology.End, error) {
	s, err := d.Select(text)
	if err != nil {
		return nil, err
	}
	if s.Absent != nil {
		return nil, d.Refuse(s.Absent)
	}
	return s.Ends, nil
}

// AbsentError refuses names that no node answers to.
type AbsentError struct {
	Names []string
	text  string
}

func (e *AbsentError) Error() string { return e.text }

// Refuse returns the *AbsentError for one or more names.
func (d *Directory) Refuse(absent []string) error {
	if len(absent) == 1 {
		return &AbsentError{absent, d.whyUnknown(absent[0])}
	}
	return &AbsentError{absent, fmt.Sprintf("no node is called %q; %d names of the list are not in the fabric: %s", absent[0], len(absent), Abridged(absent))}
}

// Abridged is Hostlist, cut to what fits in a message.
func Abridged(names []string) string {
	const most = 200
	list := []rune(Hostlist(names))
	if len(list) > most {
		return string(list[:most]) + "..."
	}
	return string(list)
}

// LookUp returns all that one name or address stands for, which may be nothing.
func (d *Directory) LookUp(name string) (ends []topology.End, err error) {
	if end, found := d.addressed(name); found {
		return []topology.End{end}, nil
	}
	nodes := d.whole(name)
	if nodes == nil {
		if nodes = d.named(name); len(nodes) == 0 {
			return nil, nil
		}
		end, err := d.only(name, nodes)
		return []topology.End{end}, err
	}
	for _, node := range nodes {
		ends = append(ends, d.firstPort(node))
	}
	return ends, nil
}

// whole returns the nodes of the host, the director or the board that a name stands for, or nil if it is no such name.
func (d *Directory) whole(text string) []int {
	nodes, name := d.exactly(text, d.named(text)), fold(text)
	if len(nodes) == 0 {
		return nil
	}
	first, host := nodes[0], d.soleHost(nodes)
	if fold(d.Given(first)) == name {
		// A name that was given hides the description of another machine.
		own := d.Graph.Nodes[first].Description
		if host != nil && fold(host.Name) == name && (IsFactory(own) || fold(firstWord(own)) == name) {
			return host.Nodes
		}
		if slices.ContainsFunc(nodes, func(node int) bool { return d.Given(node) != d.Given(first) }) {
			return nil
		}
		return d.inOrder(nodes)
	}
	switch {
	case host != nil && (fold(host.Name) == name || fold(d.bareHostName(first)) == name):
		return host.Nodes
	case host != nil && fold(firstWord(d.Graph.Nodes[first].Description)) == name: // it has been renamed
		return d.inOrder(nodes)
	case len(nodes) > 1 && d.isOneSystem(nodes):
		return d.inOrder(nodes)
	default:
		return nil
	}
}

func (d *Directory) inOrder(nodes []int) []int {
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b int) int {
		return CompareNames(d.Graph.Nodes[a].Description, d.Graph.Nodes[b].Description)
	})
}
