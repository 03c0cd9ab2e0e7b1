package topodiff

import (
	"container/heap"
	"slices"

	"isrsh/internal/ib/topology"
)

const none = -1

// identityWeight is how many cables it takes to outweigh a switch's GUID or name.
const identityWeight = 2

// matching pairs the nodes of a plan with those that were found.
type matching struct {
	plan, found     *topology.Graph
	toFound, toPlan []int
	// known marks the planned nodes that were paired by GUID or name; fixed ones are never paired anew.
	known, fixed []bool
	offers       offers
	made         int
}

func newMatching(plan, found *topology.Graph) *matching {
	return &matching{plan: plan, found: found, known: make([]bool, len(plan.Nodes)), fixed: make([]bool, len(plan.Nodes)),
		toFound: slices.Repeat([]int{none}, len(plan.Nodes)), toPlan: slices.Repeat([]int{none}, len(found.Nodes))}
}

func (m *matching) alike(p, f int) bool {
	return m.plan.Nodes[p].IsSwitch() == m.found.Nodes[f].IsSwitch()
}

func (m *matching) free(p, f int) bool {
	return m.toFound[p] == none && m.toPlan[f] == none && m.alike(p, f)
}

func (m *matching) pair(p, f int) { m.toFound[p], m.toPlan[f] = f, p }

func (m *matching) empty() bool {
	return !slices.ContainsFunc(m.toFound, func(f int) bool { return f != none })
}

// peer is Port.Peer for a port that the node may not have.
func peer(g *topology.Graph, e topology.End) (topology.End, bool) {
	if e.Node == none || int(e.Port) > g.Nodes[e.Node].PortCount() {
		return topology.End{}, false
	}
	return g.Port(e).Peer()
}

// image returns where a planned port is in the found fabric.
func (m *matching) image(e topology.End) topology.End {
	return topology.End{Node: m.toFound[e.Node], Port: e.Port}
}

// origin returns where a found port is in the plan.
func (m *matching) origin(e topology.End) topology.End {
	return topology.End{Node: m.toPlan[e.Node], Port: e.Port}
}

// laid reports whether a planned cable was found.
func (m *matching) laid(a, b topology.End) bool {
	far, linked := peer(m.found, m.image(a))
	return linked && far == m.image(b)
}

// support weighs what speaks for a planned node's present partner.
func (m *matching) support(p int) (weight int) {
	if p == none || m.toFound[p] == none {
		return 0
	}
	for port, far := range m.plan.Nodes[p].Links() {
		if m.laid(topology.End{Node: p, Port: port}, far) {
			weight++
		}
	}
	if m.known[p] {
		weight += identityWeight
	}
	return weight
}

// offer proposes a pair. Gain is the weight that the matching would win by it.
type offer struct{ p, f, gain, serial int }

// offers yields the surest first, and of equals the oldest, so that a doubtful pair is put right before much is built on it.
type offers []offer

func (o offers) Len() int      { return len(o) }
func (o offers) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o offers) Less(i, j int) bool {
	return o[i].gain > o[j].gain || o[i].gain == o[j].gain && o[i].serial < o[j].serial
}
func (o *offers) Push(x any) { *o = append(*o, x.(offer)) }
func (o *offers) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

// best lets each paired neighbour of p vote for the node at the end of its own cable.
// With anyPort a cable may arrive at another port than planned, but only free nodes are paired.
func (m *matching) best(p int, anyPort bool) offer {
	best := offer{p: p, f: none}
	if m.fixed[p] || anyPort && m.toFound[p] != none {
		return best
	}
	var room [topology.MaxPorts]int
	votes := room[:0]
	for port, neighbour := range m.plan.Nodes[p].Links() {
		far, linked := peer(m.found, m.image(neighbour))
		if linked && neighbour.Node != p && far.Node != m.toFound[p] && m.alike(p, far.Node) && (anyPort || far.Port == port) {
			votes = append(votes, far.Node)
		}
	}
	if len(votes) == 0 {
		return best
	}
	slices.Sort(votes)
	own := m.support(p)
	for len(votes) > 0 {
		f, rival := votes[0], m.toPlan[votes[0]]
		n, _ := slices.BinarySearch(votes, f+1)
		if votes = votes[n:]; n-own <= best.gain || rival != none && (anyPort || m.fixed[rival]) {
			continue
		}
		if gain := n - own - m.support(rival); gain > best.gain {
			best.f, best.gain = f, gain
		}
	}
	return best
}

func (m *matching) consider(p int, anyPort bool) {
	if o := m.best(p, anyPort); o.f != none {
		m.made++
		o.serial = m.made
		heap.Push(&m.offers, o)
	}
}

// grow pairs nodes by their cables. It ends, since each step raises the total weight or pairs two free nodes.
func (m *matching) grow() {
	for _, anyPort := range []bool{false, true, false} {
		for p := range m.plan.Nodes {
			m.consider(p, anyPort)
		}
		for len(m.offers) > 0 {
			old := heap.Pop(&m.offers).(offer)
			if now := m.best(old.p, anyPort); now.f != none && now.gain >= old.gain {
				m.accept(now, anyPort)
			} else {
				m.consider(old.p, anyPort)
			}
		}
	}
}

func (m *matching) accept(o offer, anyPort bool) {
	former, rival := m.toFound[o.p], m.toPlan[o.f]
	if former != none {
		m.toPlan[former] = none
	}
	if rival != none {
		m.toFound[rival], m.known[rival] = none, false
	}
	m.pair(o.p, o.f)
	m.known[o.p] = false
	if rival != none {
		m.consider(rival, anyPort)
	}
	for _, neighbour := range m.plan.Nodes[o.p].Links() {
		m.consider(neighbour.Node, anyPort)
	}
}
