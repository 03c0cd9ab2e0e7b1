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

// Chassis is one modular switch found in a graph.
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
			board := partOf(&nodes[spine.Node])
			if board.role != Spine || partOf(&nodes[line.Node]).role != Line {
				continue
			}
			spinePlace, fromLine := board.spineAt(line.Port)
			linePlace, fromSpine := board.lineAt(spine.Port)
			if !fromLine || !fromSpine {
				continue
			}
			if _, placed := l.places[peer.Node]; !placed {
				queue = append(queue, peer.Node)
			}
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

// FrontPort returns the number on a board's panel of a chip's port, or 0.
func (l *Layout) FrontPort(e topology.End) int {
	place := l.places[e.Node]
	return FrontPortOf(place.Board, place.Chip, int(e.Port))
}

// AtFront returns the chip port behind a front port of a line board.
func (l *Layout) AtFront(c *Chassis, slot, front int) (topology.End, bool) {
	for _, chip := range c.Chips {
		if place := l.places[chip]; place.Role != Line || place.Slot != slot {
			continue
		}
		for port := 1; port <= l.graph.Nodes[chip].PortCount(); port++ {
			if end := (topology.End{Node: chip, Port: uint8(port)}); front != 0 && l.FrontPort(end) == front {
				return end, true
			}
		}
	}
	return topology.End{}, false
}
