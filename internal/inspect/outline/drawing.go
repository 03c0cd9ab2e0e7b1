package outline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/format/graphviz"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// Drawing has a box for each host and switch, and a line for each set of like cables between two.
// Aggregation nodes are parts of their switches, and are not drawn.
func (o *Outline) Drawing() graphviz.Drawing {
	var d graphviz.Drawing
	boxOf := map[int]int{}
	add := func(label string, row int, nodes ...int) {
		for _, node := range nodes {
			boxOf[node] = len(d.Boxes)
		}
		d.Boxes = append(d.Boxes, graphviz.Box{Label: label, Row: row})
	}
	for _, host := range o.hosts() {
		add(host.Name, 0, host.Nodes...)
	}
	byName := o.nodesByName()
	for _, node := range byName {
		if n := &o.Graph.Nodes[node]; o.wants(node) && o.HostName(node) == "" && (n.IsHost() || n.Type == mad.Router) {
			add(o.Name(node), 0, node)
		}
	}
	hosts, shown := len(d.Boxes), o.switchesAbove(slices.Collect(maps.Keys(boxOf)))
	for _, node := range byName {
		if o.Graph.Nodes[node].IsSwitch() && (shown[node] || o.wants(node)) {
			add(o.Name(node), o.levels[node]+1, node)
		}
	}
	d.Title = spelling.Count(hosts, "host") + " and " + spelling.Count(len(d.Boxes)-hosts, "switch")
	d.Lines = o.lines(boxOf)
	return d
}

func (o *Outline) nodesByName() []int {
	nodes, names := make([]int, len(o.Graph.Nodes)), make([]string, len(o.Graph.Nodes))
	for node := range nodes {
		nodes[node], names[node] = node, o.Name(node)
	}
	slices.SortFunc(nodes, func(a, b int) int { return naming.CompareNames(names[a], names[b]) })
	return nodes
}

// switchesAbove returns the switches of some adapters, and all that lie upward of those.
func (o *Outline) switchesAbove(adapters []int) map[int]bool {
	reached := map[int]bool{}
	for queue := o.switchesAt(adapters); len(queue) > 0; queue = queue[1:] {
		if reached[queue[0]] {
			continue
		}
		reached[queue[0]] = true
		for _, next := range o.switchesAt(queue[:1]) {
			if o.levels[next] > o.levels[queue[0]] {
				queue = append(queue, next)
			}
		}
	}
	return reached
}

func (o *Outline) lines(boxOf map[int]int) (lines []graphviz.Line) {
	counts, slow := map[graphviz.Line]int{}, map[topology.End]bool{}
	for end := range o.shape.Slow {
		slow[end] = true
	}
	for a, b := range o.Graph.Cables() {
		from, hasFrom := boxOf[a.Node]
		to, hasTo := boxOf[b.Node]
		if port := o.Graph.Port(a); hasFrom && hasTo {
			rate := strings.ToUpper(port.Width.String()) + " " + port.Speed.String()
			counts[graphviz.Line{From: max(from, to), To: min(from, to), Rate: rate, Slow: slow[a] || slow[b]}]++
		}
	}
	for line, count := range counts {
		line.Cables = count
		lines = append(lines, line)
	}
	slices.SortFunc(lines, func(a, b graphviz.Line) int {
		if a.From != b.From || a.To != b.To {
			return cmp.Or(a.From-b.From, a.To-b.To)
		}
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	return lines
}
