// Package topodiff compares the plan of a fabric with what was discovered, and
// reports each thing to put right as one difference. It does no I/O.
package topodiff

import (
	"cmp"
	"slices"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Options say where matching starts, beside the GUIDs and names that both sides share.
type Options struct {
	Start *Start
	// FromEdges knows switches by their cables alone, inward from the hosts.
	FromEdges bool
	// Names has the names that users gave, by node GUID.
	Names map[mad.GUID]string
}

// Kind is a kind of difference.
type Kind string

// The kinds, in the order of a report.
const (
	MissingNode   Kind = "missing node"
	ExtraNode     Kind = "extra node"
	ReplacedNode  Kind = "replaced node"
	SwappedCables Kind = "swapped cables"
	MovedCable    Kind = "moved cable"
	MissingCable  Kind = "missing cable"
	ExtraCable    Kind = "extra cable"
	DegradedCable Kind = "degraded cable"
)

var kinds = []Kind{MissingNode, ExtraNode, ReplacedNode, SwappedCables, MovedCable, MissingCable, ExtraCable, DegradedCable}

// Difference is one thing that differs, as the plan has it and as it was found.
type Difference struct {
	Kind    Kind `json:"kind"`
	Planned Side `json:"planned,omitzero"`
	Found   Side `json:"found,omitzero"`
}

// Side is what a difference concerns in one of the two fabrics.
type Side struct {
	// Nodes has one node, or the chips of one board or system.
	Nodes []Node `json:"nodes,omitempty"`
	// Behind has the nodes that can be reached only through Nodes.
	Behind []Node  `json:"behind,omitempty"`
	Cables []Cable `json:"cables,omitempty"`
}

// Node names a node. A GUID that was made up is left out.
type Node struct {
	Name string   `json:"name"`
	GUID mad.GUID `json:"guid,omitempty"`
}

// Port is one end of a cable.
type Port struct {
	Node
	Port  uint8  `json:"port"`
	Panel string `json:"panel,omitempty"`
	// Discovered is the node's name in the fabric, if the plan calls it otherwise.
	Discovered string `json:"discovered_as,omitempty"`
}

// Cable is a link and its rate.
type Cable struct {
	From  Port      `json:"from"`
	To    Port      `json:"to"`
	Width mad.Width `json:"width"`
	Speed mad.Speed `json:"speed"`
}

// Pair is a planned node and the found one that stands in its place.
type Pair struct {
	Planned Node `json:"planned"`
	Found   Node `json:"found"`
}

// Report is the outcome of a comparison.
type Report struct {
	Differences   []Difference `json:"findings"`
	PlannedNodes  int          `json:"planned_nodes"`
	MatchedNodes  int          `json:"matched_nodes"`
	PlannedCables int          `json:"planned_cables"`
	MatchedCables int          `json:"matched_cables"`
	// Pairs is filled in by ListPairs.
	Pairs []Pair `json:"pairs,omitempty"`
	// OfThePast makes the text speak of an earlier fabric, and not of a plan.
	OfThePast bool `json:"-"`

	of *comparison
}

type comparison struct {
	*matching
	options       Options
	planned, seen side
	*Report
}

// side is one fabric, with names for its parts.
type side struct {
	*naming.Directory
	panels  map[topology.End]string
	partner []int
}

// Compare fails only if the options do not fit the fabrics.
func Compare(plan, found *topofile.Contents, options Options) (*Report, error) {
	m, err := match(unplugged(plan.Graph), unplugged(found.Graph), options)
	if err != nil {
		return nil, err
	}
	c := &comparison{matching: m, options: options, Report: &Report{Differences: []Difference{}},
		planned: side{naming.New(m.plan, none, options.Names).Formal(), plan.Panels, m.toFound},
		seen:    side{naming.New(m.found, none, options.Names).Formal(), found.Panels, m.toPlan}}
	c.of = c
	for _, lost := range c.planned.unpaired(c.plannedCable) {
		c.Differences = append(c.Differences, Difference{Kind: MissingNode, Planned: lost})
	}
	for _, added := range c.seen.unpaired(c.foundCable) {
		c.Differences = append(c.Differences, Difference{Kind: ExtraNode, Found: added})
	}
	c.compareNodes()
	c.compareCables()
	slices.SortStableFunc(c.Differences, func(a, b Difference) int {
		return cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind))
	})
	return c.Report, nil
}

// builtIn reports an aggregation node. It is part of its switch, so no plan lists it and no hand can move it.
func builtIn(n *topology.Node) bool { return !n.IsSwitch() && !n.IsHost() }

// unplugged returns g without the links of built-in nodes.
func unplugged(g *topology.Graph) *topology.Graph {
	g = g.Clone()
	for node := range g.Nodes {
		if builtIn(&g.Nodes[node]) {
			for _, far := range g.Nodes[node].Links() {
				g.Disconnect(far)
			}
		}
	}
	return g
}

// ListPairs adds to the report which node was taken for which.
func (r *Report) ListPairs() {
	r.Pairs = nil
	for p, f := range r.of.toFound {
		if f != none {
			r.Pairs = append(r.Pairs, Pair{r.of.planned.node(p), r.of.seen.node(f)})
		}
	}
}

func (s side) node(index int) Node {
	n, described := Node{Name: s.Name(index)}, &s.Graph.Nodes[index]
	if !topofile.Invented(described.GUID) {
		n.GUID = described.GUID
	} else if _, placed := s.Layout.Place(index); placed && len(s.panels) > 0 && len(s.Layout.Chassis) > 1 {
		n.Name = described.Description // an IBDM plan names its chassis, which says more than a number
	}
	return n
}

func (s side) port(e topology.End) Port {
	return Port{Node: s.node(e.Node), Port: e.Port, Panel: cmp.Or(s.panels[e], s.Panel(e))}
}

// plannedPort goes by the plan's words, since those are on the labels, and adds what discovery knows.
func (c *comparison) plannedPort(e topology.End) Port {
	port := c.planned.port(e)
	if f := c.toFound[e.Node]; f != none {
		seen := c.seen.port(c.image(e))
		port.GUID, port.Panel = seen.GUID, cmp.Or(port.Panel, seen.Panel)
		if seen.Name != port.Name && (c.seen.Given(f) != "" || !c.sameName(e.Node, f)) {
			port.Discovered = seen.Name
		}
	}
	return port
}

func (c *comparison) foundPort(e topology.End) Port {
	if c.toPlan[e.Node] == none {
		return c.seen.port(e)
	}
	return c.plannedPort(c.origin(e))
}

func (c *comparison) plannedCable(e topology.End) Cable { return cableAt(c.plan, e, c.plannedPort) }

func (c *comparison) foundCable(e topology.End) Cable { return cableAt(c.found, e, c.foundPort) }

func cableAt(g *topology.Graph, e topology.End, name func(topology.End) Port) Cable {
	port := g.Port(e)
	far, _ := port.Peer()
	return Cable{name(e), name(far), port.Width, port.Speed}
}
