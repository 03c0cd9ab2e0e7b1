package shape

import (
	"slices"

	"isrsh/internal/ib/topology"
)

// none stands for no vertex, level or block.
const none = -1

// mesh is a graph of switches. A fabric has three kinds: its chips, its boxes
// (in which a director is one vertex), and the inside of each director.
type mesh struct {
	*fabric
	vertices []vertex
	vertexOf map[int]int
	// loops has one end of each cable from a chip to itself.
	loops []topology.End
	// inside tells that the mesh is one director.
	inside bool
	top    int
	// tiers[k] has the blocks between the levels k and k+1.
	tiers [][]*block
	// oversubscribed has the switches that take in more than their uplinks carry, and have room for more.
	oversubscribed []int
	// numberedNames is filled when it is first needed.
	numberedNames []numberedName
}

// vertex is a chip, or a whole director.
type vertex struct {
	chips []int
	links []link
	// byStep has the links that lead down, sideways and up.
	byStep [3][]link
	// hosts counts the cables that leave the mesh, and family is the commonest at their far ends.
	hosts, hostMbps, family int
	cables, level           int
	// above is the block in which it is a lower switch, and below that in which it is an upper one.
	above, below *block
}

// link is all the cables from one vertex to another.
type link struct {
	to   int
	ends []topology.End
}

// newMesh makes a vertex of each group of chips, and finds the levels and blocks.
func newMesh(f *fabric, groups [][]int, inside bool) *mesh {
	m := &mesh{fabric: f, vertices: make([]vertex, len(groups)), vertexOf: make(map[int]int, len(groups)), inside: inside}
	for v, chips := range groups {
		m.vertices[v].chips = chips
		for _, chip := range chips {
			m.vertexOf[chip] = v
		}
	}
	for v := range m.vertices {
		m.connect(v)
	}
	m.findLevels()
	for v := range m.vertices {
		m.sortLinks(v)
	}
	m.findBlocks()
	return m
}

func (m *mesh) connect(v int) {
	type cable struct {
		to  int
		end topology.End
	}
	s := &m.vertices[v]
	cables := make([]cable, 0, len(m.Graph.Nodes[s.chips[0]].Ports))
	var families []int
	for _, chip := range s.chips {
		for port, peer := range m.Graph.Nodes[chip].Links() {
			end := topology.End{Node: chip, Port: port}
			switch to, within := m.vertexOf[peer.Node]; {
			case peer.Node == chip && port < peer.Port && len(s.chips) == 1:
				m.loops = append(m.loops, end)
			case within && to != v:
				cables = append(cables, cable{to, end})
			case !within && !m.isAggregator(peer.Node):
				s.hostMbps += m.Graph.Port(end).DataMbps()
				families = append(families, m.familyOf[peer.Node])
			}
		}
	}
	s.hosts, s.cables = len(families), len(cables)
	s.family, _ = commonest(families)
	slices.SortStableFunc(cables, func(a, b cable) int { return a.to - b.to })
	s.links = make([]link, 0, len(cables))
	ends, first := make([]topology.End, len(cables)), 0
	for i, c := range cables {
		ends[i] = c.end
		if i+1 == len(cables) || cables[i+1].to != c.to {
			s.links, first = append(s.links, link{c.to, ends[first : i+1]}), i+1
		}
	}
}

// between returns v's ends of the cables to another vertex.
func (m *mesh) between(v, to int) []topology.End {
	links := m.vertices[v].links
	if i, found := slices.BinarySearchFunc(links, to, func(l link, to int) int { return l.to - to }); found {
		return links[i].ends
	}
	return nil
}

// toward returns the links to the level above (step 1), the same level (0) or the level below (-1).
func (m *mesh) toward(v, step int) []link { return m.vertices[v].byStep[step+1] }

func (m *mesh) sortLinks(v int) {
	s := &m.vertices[v]
	sorted := make([]link, 0, len(s.links))
	for i := range s.byStep {
		first := len(sorted)
		for _, l := range s.links {
			if m.vertices[l.to].level == s.level+i-1 {
				sorted = append(sorted, l)
			}
		}
		s.byStep[i] = slices.Clip(sorted[first:])
	}
}

// load counts the cables whose traffic a switch passes upward.
func (m *mesh) load(v int) int { return m.vertices[v].hosts + countCables(m.toward(v, -1)) }

func (m *mesh) chip(v int) *topology.Node { return &m.Graph.Nodes[m.vertices[v].chips[0]] }

// sameModel reports whether two switches are the same hardware.
func (m *mesh) sameModel(a, b int) bool {
	return m.chip(a).DeviceID == m.chip(b).DeviceID && sockets(m.chip(a)) == sockets(m.chip(b))
}

func (m *mesh) name(v int) string {
	chips := m.vertices[v].chips
	if len(chips) > 1 {
		return m.directorOf[chips[0]].name
	}
	return m.Name(chips[0])
}

func countCables(links []link) (count int) {
	for _, l := range links {
		count += len(l.ends)
	}
	return count
}
