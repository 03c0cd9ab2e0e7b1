package shape

import "slices"

// The kinds of shape.
const (
	FatTree      = "fat tree"
	Dragonfly    = "dragonfly+"
	SingleSwitch = "single switch"
	SwitchPair   = "pair of switches"
)

// kind tells the pattern that most of the mesh follows, or "".
func (m *mesh) kind() string {
	switch {
	case len(m.vertices) == 1:
		return SingleSwitch
	case len(m.vertices) == 2:
		return SwitchPair
	case m.top == 0 || len(m.tiers[0]) == 0:
		return ""
	}
	switch c := m.count(); {
	case 5*c.onLeaves <= 3*c.hosts:
		return ""
	case c.tolerates(c.sideways) && m.isDragonfly():
		return Dragonfly
	case c.tolerates(c.sideways+c.global) && m.narrows():
		return FatTree
	default:
		return ""
	}
}

// counts are those of a mesh's hosts, and of the ends of its cables.
type counts struct {
	switches, hosts, onLeaves          int
	cables, sideways, global, crossing int
	loose                              bool
}

func (m *mesh) count() counts {
	c := counts{switches: len(m.vertices)}
	for v, s := range m.vertices {
		c.hosts, c.cables, c.loose = c.hosts+s.hosts, c.cables+s.cables, c.loose || s.above != nil && s.above.loose
		if s.level == 0 {
			c.onLeaves += s.hosts
		}
		for _, l := range s.links {
			switch step := m.vertices[l.to].level - s.level; {
			case m.isGlobal(v, l.to):
				c.global += len(l.ends)
			case step != 1 && step != -1:
				c.sideways += len(l.ends)
			case step == 1 && m.vertices[l.to].below != s.above:
				c.crossing += 2 * len(l.ends)
			}
		}
	}
	return c
}

// tolerates reports whether a pattern holds with so many ends astray. The less the hosts
// show which switches are the leaves, the better the cables must fit: any small graph looks somewhat like a tree.
func (c counts) tolerates(astray int) bool {
	switch {
	case c.hosts < c.switches:
		return 30*(astray+c.crossing) <= c.cables
	case c.loose || 5*c.onLeaves < 4*c.hosts:
		return 20*astray <= c.cables
	default:
		return 10*astray <= c.cables || astray <= 8 && 4*astray <= c.cables
	}
}

// narrows reports whether most switches join several below them, over all and at each level above the pods.
func (m *mesh) narrows() bool {
	balance := make([]int, m.top+1)
	for v, s := range m.vertices {
		if len(m.toward(v, -1)) >= 2 {
			balance[s.level]++
		} else {
			balance[s.level]--
		}
	}
	return sum(balance[1:]) >= 0 && !slices.ContainsFunc(balance[2:], func(joining int) bool { return joining < 0 })
}

// isGlobal reports whether two switches are spines of different pods.
func (m *mesh) isGlobal(a, b int) bool {
	p, q := &m.vertices[a], &m.vertices[b]
	return p.level == 1 && q.level == 1 && p.below != q.below && p.below != nil && q.below != nil
}

// isDragonfly reports whether most pairs of pods are cabled spine to spine, and not through a level above.
func (m *mesh) isDragonfly() bool {
	groups, direct, upward := m.tiers[0], 0, 0
	pairs := map[[2]*block]bool{}
	for v, s := range m.vertices {
		if s.level != 1 {
			continue
		}
		upward += countCables(m.toward(v, 1))
		for _, l := range s.links {
			if m.isGlobal(v, l.to) {
				pairs[[2]*block{s.below, m.vertices[l.to].below}] = true
				direct += len(l.ends)
			}
		}
	}
	return !groups[0].loose && direct > upward && 3*len(pairs) >= 2*len(groups)*(len(groups)-1)
}
