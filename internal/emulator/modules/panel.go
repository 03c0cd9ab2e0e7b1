package modules

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Light is what a port shows.
type Light string

// The lights. Dark is a port of a chip that does not answer.
const (
	Active   Light = "active"
	Narrow   Light = "1x"
	Linked   Light = "link, not active"
	Down     Light = "down"
	Disabled Light = "disabled"
	Dark     Light = "no answer"
)

// Lane is a chip's port behind a front port.
type Lane struct {
	Light Light `json:"light"`
	// Status is nil while the lane is Dark.
	Status *view.PortStatus `json:"status,omitempty"`
}

// Port is a connector. One that is 12X has three lanes.
type Port struct {
	Number  int    `json:"number"`
	Label   string `json:"label"`
	Optical bool   `json:"optical,omitempty"`
	Lanes   []Lane `json:"lanes"`
}

// Face is a slot as seen from the front.
type Face struct {
	Module
	Ports   []Port   `json:"ports,omitempty"`
	Routers []Module `json:"routers,omitempty"`
}

// Front returns the front slots from the top, with their ports as a view of the fabric has them.
func (v Inventory) Front(f view.Fabric) []Face {
	faces := []Face{}
	for _, m := range v.Modules {
		if m.Rear || m.Parent != "" {
			continue
		}
		face := Face{Module: m, Routers: slices.DeleteFunc(v.Of(Router), func(r Module) bool { return r.Parent != m.Name })}
		if m.IsBoard() && m.Present() {
			face.Ports = v.ports(m, f)
		}
		faces = append(faces, face)
	}
	return faces
}

func (v Inventory) ports(m Module, f view.Fabric) (ports []Port) {
	guids := m.Chips
	for chip, index := range m.nodes {
		node, found := 0, false
		if index != absent {
			node, found = f.Graph.Find(guids[0])
			guids = guids[1:]
		}
		last := v.Model.ChipPorts()
		if m.Kind == SwitchBoard && found {
			last = f.Graph.Nodes[node].PortCount()
		}
		for number := 1; number <= last; number++ {
			port := Port{Number: number, Label: fmt.Sprint("P", number)}
			if m.Kind == LineBoard {
				port.Number = chassis.FrontPortOf(m.Type, chip+1, number)
				port.Label = fmt.Sprintf("%s/P%d", m.Name, port.Number)
			}
			if port.Number == 0 {
				continue
			}
			if !slices.ContainsFunc(ports, func(p Port) bool { return p.Number == port.Number }) {
				_, port.Optical = v.named(port.Label)
				ports = append(ports, port)
			}
			lane := Lane{Light: Dark}
			if found && number <= f.Graph.Nodes[node].PortCount() {
				lane = laneOf(f.Status(topology.End{Node: node, Port: uint8(number)}))
			}
			latest := &ports[len(ports)-1] // the lanes of a port are neighbours on the chip
			latest.Lanes = append(latest.Lanes, lane)
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Compare(a.Number, b.Number) })
	return ports
}

func laneOf(status view.PortStatus) Lane {
	lane := Lane{Active, &status}
	switch {
	case status.Phys == mad.Disabled:
		lane.Light = Disabled
	case status.State <= mad.Down:
		lane.Light = Down
	case status.State != mad.Active:
		lane.Light = Linked
	case status.Width == mad.Width1X:
		lane.Light = Narrow
	}
	return lane
}
