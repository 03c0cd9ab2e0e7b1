package routing

import (
	"math"
	"slices"
)

// The cost of a path is in hops.
const (
	hopCost = 1.0
	// entryCost is for each entry that must be written, and turnCost for each turn that
	// no route takes yet, since it leaves less room for later repairs.
	entryCost, turnCost = 0.3, 0.5
	// strainCost is for a channel at its goal. It grows with the fifteenth power of the load: a tenth more is as dear as a hop.
	strainCost = 0.25
	// leastSaving keeps a route from moving for next to nothing.
	leastSaving = 0.01
)

var unusable = math.Inf(1)

// search is room for finding one path. A path ends at the destination, or at
// the first switch that carries other traffic to it: that one's entry must stay.
type search struct {
	from  int32
	pairs float64
	// steps is a tree of paths, and open a heap of those that may yet be continued.
	steps []step
	open  []openStep
	// found is the last step of the cheapest path so far, or none, and least its cost.
	found int32
	least float64

	// at has what is known of each switch in the search with that number, and continued the last search that went on from each channel.
	at        []searchState
	continued []int
	number    int

	path, entering, passed []int32
	turns                  []turn
}

type step struct {
	channel, before int32
	cost            float64
}

type openStep struct {
	step     int32
	estimate float64
}

type searchState struct {
	number, visits int
	// rest is the cost from a switch that carries traffic, or 0 until it is known.
	rest float64
}

func newSearch(n *network) search {
	return search{at: make([]searchState, n.size()), continued: make([]int, len(n.channels))}
}

// push and pop do what container/heap would, without a call for each comparison.
func (s *search) push(step openStep) {
	i := len(s.open)
	s.open = append(s.open, step)
	for ; i > 0 && step.estimate < s.open[(i-1)/2].estimate; i = (i - 1) / 2 {
		s.open[i] = s.open[(i-1)/2]
	}
	s.open[i] = step
}

func (s *search) pop() {
	size, i := len(s.open)-1, 0
	last := s.open[size]
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && s.open[child+1].estimate < s.open[child].estimate {
			child++
		}
		if s.open[child].estimate >= last.estimate {
			break
		}
		s.open[i], i = s.open[child], child
	}
	s.open[i] = last
	s.open = s.open[:size]
}

func (s *search) state(at int32) *searchState {
	if s.at[at].number != s.number {
		s.at[at] = searchState{number: s.number}
	}
	return &s.at[at]
}

// cheapest returns a path for all that flows through a switch, or nil. It avoids
// the turns known to close a loop, and hopes for the best of the others.
func (m *mender) cheapest(s int32, onlyIfBetter bool) []int32 {
	// Going through a switch by a few ways in nearly always does. Only trying all of them shows that there is no path.
	for _, maxVisits := range []int{2, math.MaxInt} {
		m.from, m.pairs, m.steps, m.found, m.least = s, float64(m.flow[s]), m.steps[:0], none, unusable
		m.number++
		m.state(s).rest = unusable
		if onlyIfBetter {
			m.tryEntries(none, m.next[s], m.size())
			m.found, m.least = none, m.least-leastSaving
		} else if m.tryOneEntry() {
			break
		}
		if m.explore(maxVisits); m.found != none || onlyIfBetter {
			break
		}
	}
	if m.found == none {
		return nil
	}
	m.path = m.path[:0]
	for i := m.found; i != none; i = m.steps[i].before {
		m.path = append(m.path, m.steps[i].channel)
	}
	slices.Reverse(m.path)
	return m.path
}

// tryOneEntry looks for a shortest route that changes a single entry and overloads nothing. On a fat tree there mostly
// is one. An entry near the break goes first, since it also mends the routes of others that pass it.
func (m *mender) tryOneEntry() bool {
	hops := int(m.shortest(m.from))
	// Step i of the search is hop i of the route as it is.
	for last, at := int32(none), m.from; len(m.steps)+1 < hops && m.next[at] != none; at = m.channels[m.next[at]].to {
		m.findEntering(at, last)
		if last = m.extend(last, m.next[at], 0); last == none {
			break
		}
	}
	last := int32(len(m.steps) - 1)
	if m.found != none {
		last--
	}
	for ; last >= none; last-- {
		at := m.from
		if last != none {
			at = m.channels[m.steps[last].channel].to
		}
		m.found, m.least = none, unusable
		for c := m.first[at]; c < m.first[at+1]; c++ {
			m.tryEntries(last, c, hops-int(last)-1)
		}
		if m.found != none && !m.overloads(m.found) {
			return true
		}
	}
	return false
}

// overloads reports whether the path that a step ends would take a channel too far above its goal.
func (m *mender) overloads(last int32) bool {
	over := func(c int32) bool { return m.load[c]+m.pairs > tolerance*m.goal[c] }
	for c := m.next[m.channels[m.steps[last].channel].to]; c != none; c = m.next[m.channels[c].to] {
		if over(c) {
			return true
		}
	}
	for ; last != none; last = m.steps[last].before {
		if over(m.steps[last].channel) {
			return true
		}
	}
	return false
}

// tryEntries continues a path by a channel and then by the entries as they are, if those arrive within so many hops.
func (m *mender) tryEntries(last, c int32, maxHops int) {
	at := m.channels[c].to
	for hops := 1; at != m.to; hops++ {
		if at == m.from || m.next[at] == none || hops >= maxHops {
			return
		}
		at = m.channels[m.next[at]].to
	}
	for {
		m.findEntering(m.channels[c].from, last)
		if last = m.extend(last, c, 0); last == none {
			return
		}
		c = m.next[m.channels[c].to]
	}
}

// explore is an A* search.
func (m *mender) explore(maxVisits int) {
	distance := m.distancesFrom(m.to)
	m.open = append(m.open[:0], openStep{step: none})
	for len(m.open) > 0 && m.open[0].estimate < m.least {
		last, at := m.open[0].step, m.from
		m.pop()
		if last != none {
			in := m.steps[last].channel
			at = m.channels[in].to
			if m.continued[in] == m.number || m.state(at).visits >= maxVisits {
				continue
			}
			m.continued[in] = m.number
			m.state(at).visits++
		}
		m.findEntering(at, last)
		m.findPassed(last)
		for c := m.first[at]; c < m.first[at+1]; c++ {
			to := m.channels[c].to
			if m.continued[c] == m.number || m.state(to).visits >= maxVisits || slices.Contains(m.passed, to) {
				continue
			}
			rest := hopCost * float64(distance[to])
			if step := m.extend(last, c, rest); step != none {
				m.push(openStep{step, m.steps[step].cost + rest})
			}
		}
	}
}

// findPassed lists the switches to which a path must not return.
func (m *mender) findPassed(last int32) {
	m.passed = append(m.passed[:0], m.from)
	for ; last != none && m.steps[last].before != none; last = m.steps[last].before {
		m.passed = append(m.passed, m.channels[m.steps[last].channel].from)
	}
}

// extend returns the step that continues a path by a channel, or none if the path ends there or cannot
// be the cheapest, given that the rest costs at least so much. findEntering must have been called for its switch.
func (m *mender) extend(last, c int32, leastRest float64) int32 {
	m.work++
	ch := &m.channels[c]
	cost := hopCost
	if last != none {
		cost += m.steps[last].cost
	}
	if cost+leastRest >= m.least {
		return none
	}
	if cost += m.strain(c); m.installed[ch.from][m.lid] != ch.port {
		cost += entryCost
	}
	for _, in := range m.entering {
		cost += m.turnCost(in, c)
	}
	ends := ch.to == m.to || m.flow[ch.to] > 0
	if ends && ch.to != m.to {
		leastRest = m.turnCost(m.cabled[c], m.next[ch.to]) + m.restFrom(ch.to)
	}
	if cost+leastRest >= m.least {
		return none
	}
	m.steps = append(m.steps, step{c, last, cost})
	if ends {
		m.found, m.least = int32(len(m.steps)-1), cost+leastRest
		return none
	}
	return int32(len(m.steps) - 1)
}

// restFrom is the cost of the route from a switch that carries traffic.
func (m *mender) restFrom(s int32) float64 {
	if s == m.to {
		return 0
	}
	state := m.state(s)
	if state.rest == 0 {
		state.rest = hopCost + m.strain(m.next[s]) + m.restFrom(m.channels[m.next[s]].to)
	}
	return state.rest
}

func (m *mender) strain(c int32) float64 {
	unit := 1 / (m.goal[c] * m.scale)
	before, after := strainOf(m.load[c]*unit), strainOf((m.load[c]+m.pairs)*unit)
	return strainCost / 16 * (after*after - before*before) / (m.pairs * unit)
}

// turnCost takes the first channel as one of the network of all links.
func (m *mender) turnCost(in, out int32) float64 {
	switch i := m.allowed.at(in, m.cabled[out]); {
	case m.allowed.taken[i]:
		return 0
	case m.refused[i] || m.allowed.channels[in].from == m.channels[out].to: // a turn back would close the way to most others
		return unusable
	default:
		return turnCost
	}
}

// findEntering lists the channels, of the network of all links, by which traffic for the LID enters a switch after a step.
func (m *mender) findEntering(s, last int32) {
	m.entering = m.entering[:0]
	if last != none {
		m.entering = append(m.entering, m.cabled[m.steps[last].channel])
	} else {
		for _, c := range m.out(s) {
			if m.next[c.to] == c.reverse && m.flow[c.to] > 0 {
				m.entering = append(m.entering, m.cabled[c.reverse])
			}
		}
	}
	if !m.whileWritten {
		return
	}
	for _, c := range m.allowed.out(s) {
		if m.carried[c.to] == c.reverse && !slices.Contains(m.entering, c.reverse) {
			m.entering = append(m.entering, c.reverse)
		}
	}
}

// turnsOf lists the turns that the path just found needs.
func (m *mender) turnsOf(path []int32) []turn {
	m.turns = m.turns[:0]
	for i := m.found; i != none; i = m.steps[i].before {
		c := m.steps[i].channel
		m.findEntering(m.channels[c].from, m.steps[i].before)
		for _, in := range m.entering {
			m.turns = append(m.turns, turn{in, m.cabled[c]})
		}
	}
	slices.Reverse(m.turns)
	if last := path[len(path)-1]; m.channels[last].to != m.to {
		m.turns = append(m.turns, turn{m.cabled[last], m.cabled[m.next[m.channels[last].to]]})
	}
	return m.turns
}
