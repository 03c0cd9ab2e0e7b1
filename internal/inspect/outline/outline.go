// Package outline reduces a fabric to what other programs want of it: a tree of hosts for a scheduler, and a drawing.
package outline

import (
	"slices"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/shape"
)

// Outline is a fabric with the nodes that are wanted of it.
type Outline struct {
	view.Fabric
	shape  *shape.Shape
	levels []int
	// wanted is by node, and nil for all.
	wanted []bool
}

// Of returns the outline of a whole fabric.
func Of(f view.Fabric) *Outline {
	o := &Outline{Fabric: f, shape: shape.Infer(f)}
	o.levels = o.shape.Levels
	switch o.shape.Kind {
	case "":
		o.levels = o.distances()
	case shape.Dragonfly:
		// Nothing is above the groups, but a small group's spine that lacks a leaf can look as if it were.
		o.levels = slices.Clone(o.levels)
		for node, distance := range o.distances() {
			o.levels[node] = min(o.levels[node], max(distance, 1))
		}
	}
	return o
}

// distances stand in for the levels of a fabric without a pattern: they count the cables from a switch to the nearest one with a host.
func (o *Outline) distances() []int {
	levels, seen := make([]int, len(o.Graph.Nodes)), make([]bool, len(o.Graph.Nodes))
	var reached []int
	for node := range o.Graph.Nodes {
		if o.Graph.Nodes[node].IsHost() {
			reached = append(reached, node)
		}
	}
	for level := 0; len(reached) > 0; level++ {
		reached = slices.DeleteFunc(o.switchesAt(reached), func(s int) bool { return seen[s] })
		for _, s := range reached {
			levels[s], seen[s] = level, true
		}
	}
	return levels
}

// Narrow keeps the hosts of some nodes. A switch stands for the hosts that are cabled to it.
func (o *Outline) Narrow(nodes []int) {
	o.wanted = make([]bool, len(o.Graph.Nodes))
	for _, node := range nodes {
		o.wanted[node] = true
		for _, peer := range o.Graph.Nodes[node].Links() {
			o.wanted[peer.Node] = o.wanted[peer.Node] || o.Graph.Nodes[node].IsSwitch() && o.Graph.Nodes[peer.Node].IsHost()
		}
	}
}

func (o *Outline) wants(node int) bool { return o.wanted == nil || o.wanted[node] }

func (o *Outline) hosts() []naming.Host {
	return slices.DeleteFunc(slices.Clone(o.Hosts()), func(h naming.Host) bool { return !slices.ContainsFunc(h.Nodes, o.wants) })
}

// switchesAt lists, each once, the switches that some nodes are cabled to.
func (o *Outline) switchesAt(nodes []int) (switches []int) {
	for _, node := range nodes {
		for _, peer := range o.Graph.Nodes[node].Links() {
			if o.Graph.Nodes[peer.Node].IsSwitch() {
				switches = append(switches, peer.Node)
			}
		}
	}
	slices.Sort(switches)
	return slices.Compact(switches)
}
