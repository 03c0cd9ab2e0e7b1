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
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Directory names the nodes of one graph.
type Directory struct {
	Graph  *topology.Graph
	Layout *chassis.Layout
	LIDs   topology.LIDIndex
	// Home is the index of the node at which this switch's management sits.
	Home int

	given  map[mad.GUID]string
	labels map[survey.Port]string
	formal bool
	// The indexes are made when they are first used: an event about one link needs few of them.
	byPortGUID func() map[mad.GUID]topology.End
	hosts      func() hostIndex
	// Each of these maps a lower-case name to its nodes; they are tried in this order.
	byGiven, byChip, byDescription, byHost, byFirstWord, byShortName func() map[string][]int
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
	d.byHost = d.index(d.HostName)
	d.byShortName = d.index(d.bareHostName, d.SystemName, d.systemBoard, d.systemChip)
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

// WithLabels returns a directory that also knows what the front panels call the ports.
func (d *Directory) WithLabels(labels map[survey.Port]string) *Directory {
	labelled := *d
	labelled.labels = labels
	return &labelled
}

// Formal returns a directory that shortens no name, for the values that programs match: JSON, metrics and files.
func (d *Directory) Formal() *Directory {
	formal := *d
	formal.formal = true
	return &formal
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
	if given := d.Given(node); given != "" {
		if !d.formal && slices.ContainsFunc(d.byGiven()[fold(given)], func(other int) bool { return other != node && d.Given(other) == given }) {
			return given + " " + described.GUID.String()
		}
		return given
	}
	switch description, short := strings.TrimSpace(described.Description), d.shortName(node); {
	case placed:
		return d.chipName(place)
	case short != "":
		return short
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

// Handle returns the shortest word or words that Resolve takes for a node.
func (d *Directory) Handle(node int) string {
	description, label := strings.TrimSpace(d.Graph.Nodes[node].Description), ""
	if place, placed := d.Layout.Place(node); placed {
		label = d.chipLabel(place)
	}
	for _, name := range []string{d.Given(node), label, d.shortName(node), firstWord(description), description} {
		if d.isHandle(name, node) {
			return name
		}
	}
	return d.Graph.Nodes[node].GUID.String()
}

// isHandle is false for a name that is hidden by another node's, or by a LID or GUID that is spelt the same.
func (d *Directory) isHandle(name string, node int) bool {
	if nodes := d.named(name); len(nodes) != 1 || nodes[0] != node || len(d.Adapters(node)) > 1 && len(d.whole(name)) > 1 {
		return false
	}
	end, found := d.addressed(name)
	return !found || end.Node == node
}

// Handles lists the handle of each wanted node, and the names of their hosts and directors, sorted.
func (d *Directory) Handles(wanted func(*topology.Node) bool) []string {
	var handles []string
	for node := range d.Graph.Nodes {
		if !wanted(&d.Graph.Nodes[node]) {
			continue
		}
		handles = append(handles, d.Handle(node))
		if len(d.Adapters(node)) > 1 {
			handles = append(handles, d.HostName(node))
		} else if system := d.SystemName(node); system != "" {
			handles = append(handles, system)
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles)
}
