package recap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
)

// Narrow keeps what concerns the nodes of a hostlist, which may have left the fabric. It returns the names that nothing is known of.
func (r *Report) Narrow(hostlist string) (unknown []string, err error) {
	if len(r.atlas.fabrics) == 0 {
		return nil, errors.New("neither the fabric nor the history has any node")
	}
	names, err := r.atlas.fabrics[len(r.atlas.fabrics)-1].Expand(hostlist)
	if err != nil {
		return nil, err
	}
	wanted := map[mad.GUID]bool{}
	for _, name := range names {
		nodes, err := r.atlas.lookUp(name)
		if err != nil {
			return nil, err
		}
		if nodes == nil {
			unknown = append(unknown, name)
		}
		for _, guid := range nodes {
			wanted[guid] = true
		}
	}
	isWanted := func(guid mad.GUID) bool { return wanted[guid] }
	// Of a node that left before the history began, only the words of its alarm remain.
	search, mentioned, all := event.NewSearch(unknown...), map[string]bool{}, len(r.Entries)
	r.Entries = slices.DeleteFunc(r.Entries, func(e *Entry) bool {
		var found []string
		if unknown != nil {
			found = search.In(&event.Event{Subject: event.Subject{Source: e.Where, CutOff: e.cutOff}})
		}
		for _, name := range found {
			mentioned[name] = true
		}
		return found == nil && !slices.ContainsFunc(e.Nodes, isWanted) && !slices.ContainsFunc(e.hosts.adapters, isWanted) && !slices.ContainsFunc(e.behind, isWanted)
	})
	r.Elsewhere = all - len(r.Entries)
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Nodes != nil && !slices.ContainsFunc(f.Nodes, isWanted) })
	if unknown = slices.DeleteFunc(unknown, func(name string) bool { return mentioned[name] }); len(unknown) == len(names) {
		return nil, fmt.Errorf("%w, and the history has no such node either", r.atlas.fabrics[0].Refuse(unknown))
	}
	return unknown, nil
}

// FormerNodes returns what the history has under some names, as Narrow finds it.
func FormerNodes(h *history.History, present view.Fabric, names []string) map[string][]mad.GUID {
	if len(names) == 0 {
		return nil
	}
	found := map[string][]mad.GUID{}
	a, _ := readAtlas(Sources{History: h, Fabric: present}, time.Time{}) // the history raises its own alarm
	for _, name := range names {
		if nodes, _ := a.lookUp(name); nodes != nil {
			found[name] = nodes
		}
	}
	return found
}

// lookUp returns all that a name stands or stood for. A LID is only that of its latest owner.
func (a *atlas) lookUp(name string) (nodes []mad.GUID, err error) {
	isLID := strings.Trim(name, "0123456789") == ""
	for _, names := range a.fabrics {
		found, ambiguous := lookUpIn(names, name)
		nodes, err = append(nodes, found...), cmp.Or(err, ambiguous)
		if isLID && nodes != nil {
			break
		}
	}
	if nodes != nil {
		return nodes, nil
	}
	return nil, err
}

func lookUpIn(names *naming.Directory, name string) (nodes []mad.GUID, err error) {
	ends, err := names.LookUp(name)
	if err != nil {
		return nil, err
	}
	for _, end := range ends {
		nodes = append(nodes, names.Graph.Nodes[end.Node].GUID)
	}
	return nodes, nil
}
