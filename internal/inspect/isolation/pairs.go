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
	var found []pkeys.Relation
	p.Count, found, p.Abridged = classes.Pairs(maxRelations, holds)
	for _, r := range found {
		p.Relations = append(p.Relations, Relation{handles(r.Hosts), handles(r.Peers)})
	}
	return p
}

func (p Pairs) write(w io.Writer, label string) {
	fmt.Fprintf(w, "%-30s%d\n", label+":", p.Count)
	for _, r := range p.Relations {
		if r.Peers == nil {
			fmt.Fprintf(w, "    among %s\n", spelling.Abridged(r.Hosts))
		} else {
			fmt.Fprintf(w, "    %s <-> %s\n", spelling.Abridged(r.Hosts), spelling.Abridged(r.Peers))
		}
	}
	if p.Abridged {
		fmt.Fprintln(w, "    and others")
	}
}
