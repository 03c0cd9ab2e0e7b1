package routing

import (
	"math/bits"
	"slices"
)

// PortSet has a bit for each port of a switch.
type PortSet [4]uint64

// Has reports whether a port is in the set.
func (s *PortSet) Has(port uint8) bool { return s[port/64]>>(port%64)&1 != 0 }

// Ports appends the set's ports to a list.
func (s *PortSet) Ports(list []uint8) []uint8 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			list = append(list, uint8(64*i+bits.TrailingZeros64(word)))
		}
	}
	return list
}

// maxGroups is how many groups one switch holds. Destinations that would need more keep their one route.
const maxGroups = 255

// SwitchGroups is one switch's choice of ports under adaptive routing.
type SwitchGroups struct {
	// ByLID has 1 for the first of Sets, and 0 where the forwarding table decides.
	ByLID []byte
	Sets  []PortSet
}

// Ports appends to a list the ports among which a packet for a LID may choose; none if there is no choice.
func (g *SwitchGroups) Ports(lid int, list []uint8) []uint8 {
	if lid >= len(g.ByLID) || g.ByLID[lid] == 0 || int(g.ByLID[lid]) > len(g.Sets) {
		return list
	}
	return g.Sets[g.ByLID[lid]-1].Ports(list)
}

// Groups returns, by node, the first hops of the shortest routes to each host that keep to the engine's rule, as far as
// no mix of them with each other or with the tables makes a credit loop. It is nil for tables that follow no rule.
func (p *Plan) Groups() []SwitchGroups {
	n := p.net
	r := p.rule()
	if r == nil {
		return nil
	}
	counted := p.counted
	if counted == nil {
		counted = n.tally(n.rowsOf(p.Tables))
	}
	g := &grouper{
		funnel: newFunnel(n, r), rows: counted.rows, allowed: newDependencies(counted.turnIndex), allowedAfter: make([]PortSet, len(n.channels)),
		groups: make([]SwitchGroups, len(p.Graph.Nodes)), numbers: make([]map[PortSet]byte, n.size()),
		allWays: make([]PortSet, n.size()), fewerWays: make([]PortSet, n.size()), reached: make([]bool, n.size()),
	}
	g.allowed.include(counted)
	for s, node := range n.nodes {
		g.groups[node].ByLID, g.numbers[s] = make([]byte, n.topLID+1), map[PortSet]byte{}
	}
	for _, to := range n.bearers {
		g.addSwitch(to)
	}
	return g.groups
}

// rule returns the plan's Order, or for a grid that of its dimensions, or nil.
func (p *Plan) rule() rule {
	if rank := p.net.recallRanking(p.rank); rank != nil {
		return rank
	}
	if p.Engine != "" && len(p.rank) == 0 {
		if rules := p.net.gridRules(); rules != nil {
			return rules[len(rules)-1]
		}
	}
	return nil
}

type grouper struct {
	*funnel
	rows    [][]byte
	allowed *dependencies
	// allowedAfter spares asking again for the turns after a channel.
	allowedAfter []PortSet
	groups       []SwitchGroups
	numbers      []map[PortSet]byte

	// allWays has the funnel's ports out of each switch, and fewerWays those left to a LID that a repair has led out of it.
	allWays, fewerWays []PortSet
	reached            []bool
	queue, list        []int32
	turns              []turn
}

func (s *PortSet) add(port uint8) { s[port/64] |= 1 << (port % 64) }

func (s *PortSet) size() int { return countBits(s[:]) }

func (g *grouper) addSwitch(to int32) {
	g.aim(to)
	clear(g.allWays)
	for _, s := range g.order[1:g.legal] {
		g.list = g.ways(s, g.list[:0])
		for _, c := range g.list {
			g.allWays[s].add(g.channels[c].port)
		}
	}
	var regular []int
	for _, t := range g.targets[to] {
		for lid := t.lid; t.host && lid < t.lid+t.lids; lid++ {
			leaves := func(s int32) bool { return !g.allWays[s].Has(g.rows[s][lid]) }
			if g.strandedBearer() == none && !slices.ContainsFunc(g.order[1:g.legal], leaves) {
				regular = append(regular, lid)
			} else {
				g.narrow(lid)
				g.offer(g.fewerWays, lid)
			}
		}
	}
	if len(regular) > 0 {
		g.offer(g.allWays, regular...)
	}
}

// narrow leaves a LID the ways from which its entries keep to the funnel. A switch without any has only its entry.
func (g *grouper) narrow(lid int) {
	keeps := g.reached
	clear(keeps)
	keeps[g.order[0]], g.fewerWays[g.order[0]] = true, PortSet{}
	for _, s := range g.order[1:] {
		own := g.rows[s][lid]
		keeps[s], g.fewerWays[s] = g.allWays[s].Has(own) && keeps[g.wayOut(s, own).to], PortSet{}
		for _, c := range g.out(s) {
			if c.port == own || keeps[s] && keeps[c.to] && g.allWays[s].Has(c.port) {
				g.fewerWays[s].add(c.port)
			}
		}
	}
}

// offer gives LIDs a choice of ways, unless the turns among those close a loop.
func (g *grouper) offer(ways []PortSet, lids ...int) {
	clear(g.reached)
	g.queue, g.turns = append(g.queue[:0], g.bearers...), g.turns[:0]
	for _, s := range g.bearers {
		g.reached[s] = true
	}
	for i := 0; i < len(g.queue); i++ {
		s := g.queue[i]
		for in := g.first[s]; in < g.first[s+1]; in++ {
			if c := &g.channels[in]; ways[s].Has(c.port) {
				g.addTurns(in, &ways[c.to])
				if !g.reached[c.to] {
					g.reached[c.to], g.queue = true, append(g.queue, c.to)
				}
			}
		}
	}
	if _, admitted := g.allowed.admit(g.turns); !admitted {
		return
	}
	for _, t := range g.turns {
		g.allowedAfter[t.in].add(g.channels[t.out].port)
	}
	for _, s := range g.queue {
		own, set := &g.groups[g.nodes[s]], ways[s]
		if set.size() < 2 {
			continue
		}
		if g.numbers[s][set] == 0 && len(own.Sets) < maxGroups {
			own.Sets = append(own.Sets, set)
			g.numbers[s][set] = byte(len(own.Sets))
		}
		number := g.numbers[s][set]
		for _, lid := range lids {
			own.ByLID[lid] = number
		}
	}
}

func (g *grouper) addTurns(in int32, onward *PortSet) {
	for i, word := range onward {
		for word &^= g.allowedAfter[in][i]; word != 0; word &= word - 1 {
			g.turns = append(g.turns, turn{in, g.channelAt(g.channels[in].to, uint8(64*i+bits.TrailingZeros64(word)))})
		}
	}
}
