package chassis

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Role is what a chip does in its chassis.
type Role string

// The roles, spelt as the switch's own listings spell them.
const (
	Line  Role = "Line"
	Spine Role = "Spine"
)

// Place is where a chip sits in a modular chassis.
type Place struct {
	Chassis    *Chassis
	Role       Role
	Board      string // the board's type, such as "sLB-24"
	Slot, Chip int
}

// String returns the place as ibnetdiscover -g prints it, such as "Line 3 Chip 1".
func (p Place) String() string { return fmt.Sprintf("%s %d Chip %d", p.Role, p.Slot, p.Chip) }

// Chassis is one ISR 9096 or 9288 found in a graph.
type Chassis struct {
	Number int // from 1, in the order of GUIDs
	GUID   mad.GUID
	Model  Model
	// Chips are node indexes: spines and then lines, each by slot and chip.
	Chips []int
}

// Layout is what Recognize found.
type Layout struct {
	Chassis []*Chassis
	graph   *topology.Graph
	places  map[int]Place
}

// part describes a Voltaire device id.
type part struct {
	model Model
	role  Role
	board string
}

var parts = map[uint16]part{
	deviceFCRouter: {},
	deviceIPRouter: {},
	deviceAdapter:  {},
	deviceSW6IB4:   {},
	device9024:     {model: Model{9024, false}},
	device9024DDR:  {model: Model{9024, true}},
	device4036:     {model: Model{4036, false}},
	deviceSFB12:    {Model{9288, false}, Spine, "sFB-12"},
	deviceSFB12DDR: {Model{9288, true}, Spine, "sFB-12"},
	deviceSFB4:     {Model{9096, false}, Spine, "sFB-4"},
	deviceSFB4DDR:  {Model{9096, true}, Spine, "sFB-4"},
	deviceSLB24:    {role: Line, board: "sLB-24"},
	deviceSLB24DDR: {role: Line, board: "sLB-24"},
	deviceSLB8:     {role: Line, board: "sLB-8-12"},
}

func partOf(node *topology.Node) part {
	if node.VendorID != mad.VendorVoltaire || !node.IsSwitch() {
		return part{}
	}
	return parts[node.DeviceID]
}

// IsUnknownDevice reports a Voltaire switch whose device id is not known here.
// It is treated as a plain switch.
func IsUnknownDevice(node *topology.Node) bool {
	_, known := parts[node.DeviceID]
	return node.IsSwitch() && node.VendorID == mad.VendorVoltaire && !known
}

// Recognize finds the modular chassis in g. No chip knows its own slot, but
// the midplane is fixed, so the port at the far end of any one link tells it.
func Recognize(g *topology.Graph) *Layout {
	l := &Layout{graph: g, places: map[int]Place{}}
	for index := range g.Nodes {
		if _, placed := l.places[index]; !placed && partOf(&g.Nodes[index]).role == Spine {
			l.explore(index)
		}
	}
	slices.SortFunc(l.Chassis, func(a, b *Chassis) int { return cmp.Compare(a.GUID, b.GUID) })
	for i, c := range l.Chassis {
		c.Number = i + 1
	}
	return l
}

// explore follows the midplane from one spine chip to all the others of its chassis.
func (l *Layout) explore(first int) {
	nodes := l.graph.Nodes
	c := &Chassis{Model: partOf(&nodes[first]).model}
	place := func(index int, at Place) {
		if _, placed := l.places[index]; !placed {
			at.Chassis, at.Board = c, partOf(&nodes[index]).board
			l.places[index] = at
			c.Chips = append(c.Chips, index)
		}
	}
	for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
		for port, peer := range nodes[queue[0]].Links() {
			spine, line := topology.End{Node: queue[0], Port: port}, peer
			if partOf(&nodes[spine.Node]).role == Line {
				spine, line = line, spine
			}
			if partOf(&nodes[spine.Node]).role != Spine || partOf(&nodes[line.Node]).role != Line || line.Port > fabricPorts {
				continue
			}
			if _, placed := l.places[peer.Node]; !placed {
				queue = append(queue, peer.Node)
			}
			spinePlace, linePlace := c.Model.placesOf(spine.Port, line.Port)
			place(spine.Node, spinePlace)
			place(line.Node, linePlace)
		}
	}
	if len(c.Chips) == 0 {
		return
	}
	slices.SortFunc(c.Chips, func(a, b int) int {
		p, q := l.places[a], l.places[b]
		return cmp.Or(cmp.Compare(q.Role, p.Role), p.Slot-q.Slot, p.Chip-q.Chip)
	})
	c.GUID = nodes[c.Chips[0]].GUID - mad.GUID(l.places[c.Chips[0]].Chip)
	l.Chassis = append(l.Chassis, c)
}

// placesOf inverts midplane: it places the two chips of one link by its port numbers.
func (m Model) placesOf(spinePort, linePort uint8) (spine, line Place) {
	link, position := int(linePort)-1, int(spinePort)-1
	spine = Place{Role: Spine, Slot: link/linksToEachBoard + 1, Chip: link%linksToEachBoard + 1}
	if m.Number == 9096 {
		spine.Chip, position = 1, position/linksToEachBoard
	}
	return spine, Place{Role: Line, Slot: position/chipsOnLineBoard + 1, Chip: position%chipsOnLineBoard + 1}
}

// Place returns where a node sits, if that is in a modular chassis.
func (l *Layout) Place(node int) (Place, bool) {
	place, found := l.places[node]
	return place, found
}

// ModelOf returns the model of the switch that a chip belongs to.
func (l *Layout) ModelOf(node int) Model {
	if place, found := l.places[node]; found {
		return place.Chassis.Model
	}
	return partOf(&l.graph.Nodes[node]).model
}

// FrontPort returns the number on a line board's front panel of a chip's port, or 0.
func (l *Layout) FrontPort(e topology.End) int {
	place := l.places[e.Node]
	if place.Role != Line || e.Port <= fabricPorts || e.Port > chipPorts {
		return 0
	}
	return int(frontPorts[place.Board][place.Chip-1][e.Port-fabricPorts-1])
}

// AtFront returns the chip port behind a front port of a line board.
func (l *Layout) AtFront(c *Chassis, slot, front int) (topology.End, bool) {
	for _, chip := range c.Chips {
		for port := fabricPorts + 1; port <= l.graph.Nodes[chip].PortCount() && l.places[chip].Slot == slot; port++ {
			if end := (topology.End{Node: chip, Port: uint8(port)}); front != 0 && l.FrontPort(end) == front {
				return end, true
			}
		}
	}
	return topology.End{}, false
}

// CanAdapt reports whether a node is a switch that may do adaptive routing. The 24-port chip of the ISR models cannot.
func CanAdapt(node *topology.Node) bool {
	p := partOf(node)
	return node.IsSwitch() && (p == part{} || p.model.Number == 4036)
}
