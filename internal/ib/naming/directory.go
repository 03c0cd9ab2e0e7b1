// Package naming turns what people call nodes and ports into places in a
// graph, and places into words by which a person can find the cable.
package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// Directory names the nodes of one graph.
type Directory struct {
	Graph  *topology.Graph
	Layout *chassis.Layout
	LIDs   topology.LIDIndex
	// Home is the index of the node at which this switch's management sits.
	Home int

	given map[mad.GUID]string
	// The indexes are made when they are first used: an event about one link needs few of them.
	byPortGUID func() map[mad.GUID]topology.End
	hosts      func() []Host
	// Each of these maps a lower-case name to its nodes; they are tried in this order.
	byGiven, byChip, byDescription, byFirstWord func() map[string][]int
}

// New indexes a graph. Given has the names that users gave, by node GUID.
func New(g *topology.Graph, home int, given map[mad.GUID]string) *Directory {
	d := &Directory{Graph: g, Layout: chassis.Recognize(g), LIDs: g.IndexLIDs(), Home: home, given: given}
	d.byPortGUID = sync.OnceValue(func() map[mad.GUID]topology.End {
		ports := make(map[mad.GUID]topology.End, len(g.Nodes))
		for end, port := range g.EndPorts() {
			if _, taken := ports[port.GUID]; !taken && port.GUID != 0 {
				ports[port.GUID] = end
			}
		}
		return ports
	})
	d.hosts = sync.OnceValue(d.findHosts)
	d.byGiven = d.index(d.Given)
	d.byDescription = d.index(func(node int) string { return g.Nodes[node].Description })
	d.byFirstWord = d.index(func(node int) string { return firstWord(g.Nodes[node].Description) })
	ofChip := func(name func(chassis.Place) string) func(int) string {
		return func(node int) string {
			if place, placed := d.Layout.Place(node); placed {
				return name(place)
			}
			return ""
		}
	}
	d.byChip = d.index(ofChip(d.chipLabel), ofChip(d.chipName))
	return d
}

func (d *Directory) index(names ...func(node int) string) func() map[string][]int {
	return sync.OnceValue(func() map[string][]int {
		index, nodes := map[string][]int{}, make([]int, len(d.Graph.Nodes))
		for node := range nodes {
			nodes[node] = node
			for _, nameOf := range names {
				switch name := fold(nameOf(node)); {
				case name == "":
				case index[name] == nil:
					index[name] = nodes[node : node+1 : node+1] // most names are one node's, and need no memory of their own
				default:
					index[name] = append(index[name], node)
				}
			}
		}
		return index
	})
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func firstWord(description string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(description), " ")
	return word
}

// Given returns the name that a user gave a node, or "".
func (d *Directory) Given(node int) string { return d.given[d.Graph.Nodes[node].GUID] }

// Description returns what infiniband-diags prints for a node: its given name or its description.
func (d *Directory) Description(node int) string {
	return cmp.Or(d.Given(node), d.Graph.Nodes[node].Description)
}

// Name returns words that tell a node from all others.
func (d *Directory) Name(node int) string {
	described := &d.Graph.Nodes[node]
	place, placed := d.Layout.Place(node)
	switch description := strings.TrimSpace(described.Description); {
	case d.Given(node) != "":
		return d.Given(node)
	case placed:
		return d.chipName(place)
	case len(d.byDescription()[fold(description)]) == 1:
		return description
	default:
		return strings.TrimSpace(description + " " + described.GUID.String())
	}
}

// homeChassis returns the chassis whose boards need no chassis number, or nil.
func (d *Directory) homeChassis() *chassis.Chassis {
	if len(d.Layout.Chassis) == 1 {
		return d.Layout.Chassis[0]
	}
	place, _ := d.Layout.Place(d.Home)
	return place.Chassis
}

func (d *Directory) chipName(place chassis.Place) string {
	if place.Chassis == d.homeChassis() {
		return place.String()
	}
	return fmt.Sprintf("Chassis %d %v", place.Chassis.Number, place)
}

// boardLabel is "L3" or "S1", behind "C2/" in a chassis other than the home one.
func (d *Directory) boardLabel(place chassis.Place) string {
	label := fmt.Sprintf("%c%d", place.Role[0], place.Slot)
	if place.Chassis == d.homeChassis() {
		return label
	}
	return fmt.Sprintf("C%d/%s", place.Chassis.Number, label)
}

func (d *Directory) chipLabel(place chassis.Place) string {
	return fmt.Sprintf("%s/C%d", d.boardLabel(place), place.Chip)
}

// Panel returns a port's front-panel label, such as "L3/P14", or "" if it has none.
func (d *Directory) Panel(e topology.End) string {
	if front := d.Layout.FrontPort(e); front != 0 {
		place, _ := d.Layout.Place(e.Node)
		return fmt.Sprintf("%s/P%d", d.boardLabel(place), front)
	}
	if e.Node == d.Home && e.Port != 0 && d.Layout.ModelOf(e.Node).Number == 9024 {
		return fmt.Sprintf("P%d", e.Port)
	}
	return ""
}

// Port returns words for a port, such as "Line 3 Chip 1 port 23 (L3/P14)".
func (d *Directory) Port(e topology.End) string {
	words := fmt.Sprintf("%s port %d", d.Name(e.Node), e.Port)
	if d.Layout.FrontPort(e) != 0 {
		words += " (" + d.Panel(e) + ")"
	}
	return words
}

// Link returns words for both ends of a port's cable.
func (d *Directory) Link(e topology.End) string {
	if peer, linked := d.Graph.Port(e).Peer(); linked {
		return d.Port(e) + " to " + d.Port(peer)
	}
	return d.Port(e)
}

// Handle returns the shortest word or words that Resolve takes for a node.
func (d *Directory) Handle(node int) string {
	description, label := strings.TrimSpace(d.Graph.Nodes[node].Description), ""
	if place, placed := d.Layout.Place(node); placed {
		label = d.chipLabel(place)
	}
	for _, name := range []string{d.Given(node), label, firstWord(description), description} {
		// A name may be hidden by another node's, or by a LID or GUID that is spelt the same.
		if nodes := d.named(name); len(nodes) == 1 && nodes[0] == node {
			if end, found := d.addressed(name); !found || end.Node == node {
				return name
			}
		}
	}
	return d.Graph.Nodes[node].GUID.String()
}

// Handles lists the handle of each wanted node, sorted.
func (d *Directory) Handles(wanted func(*topology.Node) bool) []string {
	var handles []string
	for node := range d.Graph.Nodes {
		if wanted(&d.Graph.Nodes[node]) {
			handles = append(handles, d.Handle(node))
		}
	}
	slices.Sort(handles)
	return handles
}

// Panels lists every front-panel label.
func (d *Directory) Panels() []string {
	var labels []string
	for node := range d.Graph.Nodes {
		for port := range d.Graph.Nodes[node].Ports {
			if label := d.Panel(topology.End{Node: node, Port: uint8(port)}); label != "" {
				labels = append(labels, label)
			}
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// Spell returns the two words by which a command names a port.
func (d *Directory) Spell(e topology.End) string {
	return fmt.Sprintf("%s %d", spelling.Quote(d.Handle(e.Node)), e.Port)
}
