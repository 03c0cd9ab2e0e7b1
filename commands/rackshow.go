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
	// Machine is the host or director that it is part of.
	Machine string `json:"machine,omitempty"`
	short   string
}

// rackPlace is the members that are one machine in one place.
type rackPlace struct {
	rackMember
	parts, present int
}

func placesOf(members []rackMember) (places []rackPlace, absent, partly int) {
	type key struct {
		machine  string
		location int
	}
	index := map[key]int{}
	for _, m := range members {
		at := key{cmp.Or(m.Machine, m.GUID.String()), m.Location}
		if _, known := index[at]; !known {
			index[at], places = len(places), append(places, rackPlace{rackMember: m})
		}
		p := &places[index[at]]
		p.parts++
		if m.Present {
			p.present++
		}
	}
	for _, p := range places {
		if p.present == 0 {
			absent++
		} else if p.present < p.parts {
			partly++
		}
	}
	return places, absent, partly
}

func (p rackPlace) cells() []any {
	units := func(n int) string { return map[bool]string{true: strconv.Itoa(n), false: "-"}[n > 0] }
	name, guid, state := cmp.Or(p.short, p.Name, "-"), p.GUID.String(), "present"
	if p.parts > 1 {
		name, guid = p.Machine, fmt.Sprintf("%s and %d more", guid, p.parts-1)
	}
	if p.present == 0 {
		state = "absent"
	} else if p.present < p.parts {
		state = fmt.Sprintf("%d of %d present", p.present, p.parts)
	}
	return []any{"  " + units(p.Location), units(p.Height), name, guid, state}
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
	given, whole := c.Device.NamesUnder(c.config()), cmp.Or(emulated(c.login), f.Directory)
	for guid, p := range settings.RackMembers.All(c.config()) {
		m := rackMember{Rack: p.Rack, Location: p.Location, Height: p.Height, Apart: p.Apart, Name: cmp.Or(given[guid], p.Label), GUID: guid}
		m.Machine = cmp.Or(naming.MachineCalled(m.Name), naming.MachineCalled(p.Label))
		if node, known := whole.Graph.Find(guid); known {
			m.Machine = whole.Machine(node)
		}
		if node, found := f.Graph.Find(guid); found {
			m.Name, m.Type, m.Present = cmp.Or(given[guid], rackLabel(f.Directory, node)), nodeTypeWord(&f.Graph.Nodes[node]), true
			if given[guid] == "" && f.SystemName(node) != "" {
				m.short = shell.Printable(f.Name(node))
			}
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
		// Shared tells of the units that hold several machines.
		Shared []string `json:"shared_units,omitempty"`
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
		racks[i], places[name] = rack{Name: name, Members: []rackMember{}}, &racks[i]
	}
	for _, m := range members {
		if r := places[m.Rack]; r != nil {
			if r.Members = append(r.Members, m); !m.Present {
				r.Absent++
			}
		}
	}
	for i := range racks {
		racks[i].Shared = sharedUnits(racks[i].Members)
	}
	return show(racks, func(w io.Writer) {
		if len(racks) == 0 {
			fmt.Fprintln(w, "There is no rack.")
		}
		for _, r := range racks {
			machines, absent, partly := placesOf(r.Members)
			fmt.Fprintf(w, "Rack %s: %s, %d absent", r.Name, count(len(machines), "member"), absent)
			if partly > 0 {
				fmt.Fprintf(w, ", %d partly absent", partly)
			}
			fmt.Fprintln(w)
			table(machines, "  Unit\tHeight\tName\tGUID\tState", "  It is empty.", rackPlace.cells).WriteText(w)
			for _, fault := range r.Shared {
				fmt.Fprintf(w, "  Warning: %s.\n", fault)
			}
		}
	}), nil
}
