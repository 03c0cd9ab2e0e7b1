package isolation

import (
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
)

// maxRelations keeps a report on many tenants readable. Its counts stay exact.
const maxRelations = 20

// Pairs is the unordered pairs of host ports of which something is true.
type Pairs struct {
	Count     int64      `json:"pairs"`
	Relations []Relation `json:"between,omitempty"`
	Abridged  bool       `json:"abridged,omitempty"`
}

// Relation is between each of Hosts and each of Peers, or without Peers among Hosts.
type Relation struct {
	Hosts []string `json:"hosts"`
	Peers []string `json:"peers,omitempty"`

	// hosts and peers are the same for a person: a host that is there with all its adapters has one name.
	hosts, peers []string
}

func pairsWhere(f view.Fabric, classes *pkeys.Classes, holds func(a, b *pkeys.Class) bool) (p Pairs) {
	handles := func(ends []topology.End) (names []string) {
		for _, end := range ends {
			name := f.Handle(end.Node)
			if end.Port != f.Graph.Nodes[end.Node].FirstPort() {
				name += fmt.Sprintf(" port %d", end.Port)
			}
			names = append(names, name)
		}
		return slices.Sorted(slices.Values(names))
	}
	names := func(ends []topology.End) []string {
		ports := map[topology.End]bool{}
		for _, end := range ends {
			ports[end] = true
		}
		isAmong := func(node int) bool {
			for port := range f.Graph.Nodes[node].Links() {
				if !ports[topology.End{Node: node, Port: port}] {
					return false
				}
			}
			return true
		}
		var whole []string
		rest := slices.DeleteFunc(slices.Clone(ends), func(e topology.End) bool {
			all := f.Adapters(e.Node)
			if len(all) == 1 || slices.ContainsFunc(all, func(node int) bool { return !isAmong(node) }) {
				return false
			}
			whole = append(whole, f.HostName(e.Node))
			return true
		})
		return slices.Compact(slices.Sorted(slices.Values(append(whole, handles(rest)...))))
	}
	var found []pkeys.Relation
	p.Count, found, p.Abridged = classes.Pairs(maxRelations, holds)
	for _, r := range found {
		p.Relations = append(p.Relations, Relation{handles(r.Hosts), handles(r.Peers), names(r.Hosts), names(r.Peers)})
	}
	return p
}

func (p Pairs) write(w io.Writer, label string) {
	fmt.Fprintf(w, "%-30s%d\n", label+":", p.Count)
	for _, r := range p.Relations {
		if r.Peers == nil {
			fmt.Fprintf(w, "    among %s\n", spelling.Abridged(r.hosts))
		} else {
			fmt.Fprintf(w, "    %s <-> %s\n", spelling.Abridged(r.hosts), spelling.Abridged(r.peers))
		}
	}
	if p.Abridged {
		fmt.Fprintln(w, "    and others")
	}
}
