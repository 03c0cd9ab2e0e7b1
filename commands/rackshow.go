package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/shell"
)

type rackMember struct {
	Rack     string   `json:"rack"`
	Location int      `json:"location,omitempty"`
	Height   int      `json:"height,omitempty"`
	Apart    bool     `json:"apart,omitempty"`
	Name     string   `json:"name"`
	GUID     mad.GUID `json:"guid"`
	Type     string   `json:"type,omitempty"`
	Present  bool     `json:"present"`
}

func nodeTypeWord(node *topology.Node) string {
	return map[mad.NodeType]string{mad.Switch: "Switch", mad.Adapter: "HCA", mad.Router: "Router"}[node.Type]
}

// rackMembers lists them by rack, and in each from the top.
func (c call) rackMembers() (members []rackMember, err error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	given := c.Device.NamesUnder(c.config())
	for guid, p := range settings.RackMembers.All(c.config()) {
		m := rackMember{Rack: p.Rack, Location: p.Location, Height: p.Height, Apart: p.Apart, Name: cmp.Or(given[guid], p.Label), GUID: guid}
		if node, found := f.Graph.Find(guid); found {
			m.Name, m.Type, m.Present = cmp.Or(given[guid], rackLabel(f.Directory, node)), nodeTypeWord(&f.Graph.Nodes[node]), true
		}
		members = append(members, m)
	}
	slices.SortStableFunc(members, func(a, b rackMember) int {
		return cmp.Or(naming.CompareNames(a.Rack, b.Rack), b.Location-a.Location, naming.CompareNames(a.Name, b.Name))
	})
	return members, nil
}

func showRacks(c call) (shell.Result, error) {
	type rack struct {
		Name    string       `json:"name"`
		Members []rackMember `json:"members"`
		Absent  int          `json:"absent"`
	}
	members, err := c.rackMembers()
	names := rackNames(c.config())
	if c.Has("RACK") && err == nil {
		names = []string{""}
		names[0], err = c.rack()
	}
	if err != nil {
		return nil, err
	}
	racks, places := make([]rack, len(names)), map[string]*rack{}
	for i, name := range names {
		racks[i], places[name] = rack{name, []rackMember{}, 0}, &racks[i]
	}
	for _, m := range members {
		if r := places[m.Rack]; r != nil {
			if r.Members = append(r.Members, m); !m.Present {
				r.Absent++
			}
		}
	}
	units := func(n int) string { return map[bool]string{true: strconv.Itoa(n), false: "-"}[n > 0] }
	return show(racks, func(w io.Writer) {
		if len(racks) == 0 {
			fmt.Fprintln(w, "There is no rack.")
		}
		for _, r := range racks {
			fmt.Fprintf(w, "Rack %s: %s, %d absent\n", r.Name, count(len(r.Members), "member"), r.Absent)
			table(r.Members, "  Unit\tHeight\tName\tGUID\tState", "  It is empty.", func(m rackMember) []any {
				return []any{"  " + units(m.Location), units(m.Height), cmp.Or(m.Name, "-"), m.GUID, map[bool]string{true: "present", false: "absent"}[m.Present]}
			}).WriteText(w)
		}
	}), nil
}
