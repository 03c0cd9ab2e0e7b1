package routing

import (
	"cmp"
	"errors"
	"slices"
)

var errNoSafeWay = errors.New("some hosts have no route that is free of credit loops")

// complete fills the holes in tables whose routes between hosts make no credit loop.
func (n *network) complete(rows [][]byte) error {
	counted := n.tally(rows)
	if counted.loop() != nil {
		return errNoSafeWay
	}
	m := newMender(counted, counted, n, rows)
	if !m.mend(nil) {
		return errNoSafeWay
	}
	m.relieve(patientWork)
	m.mendIdle()
	copy(rows, m.rows)
	return nil
}

// draft is tables being changed. Rows are shared with others until they are written.
type draft struct {
	rows  [][]byte
	owned []bool
}

func newDraft(rows [][]byte) draft { return draft{slices.Clone(rows), make([]bool, len(rows))} }

func (d *draft) set(s int32, lid int, port uint8) {
	if d.rows[s][lid] == port {
		return
	}
	if !d.owned[s] {
		d.rows[s], d.owned[s] = slices.Clone(d.rows[s]), true
	}
	d.rows[s][lid] = port
}

// mender gives hosts new routes, one LID and one switch at a time. It takes any
// turn that closes no loop with the turns really in use, whatever rule the engine had.
type mender struct {
	*network
	draft
	// installed is what the switches hold. An entry that differs from it costs a write.
	installed [][]byte
	changed   int
	broken    []int

	// allowed is on the network of all links, since an avoided one carries old routes; cabled translates channels to it.
	allowed *dependencies
	cabled  []int32
	refused []bool
	// whileWritten also counts the turns from an installed entry into a new one.
	whileWritten bool

	// load is the pairs on each channel, and goal is the load that is good enough for it.
	load, goal []float64
	// scale times its goal is the load at which a channel's strain is as dear as a quarter of a hop.
	scale float64
	work  int

	// The LID at hand: its switch, each switch's channel out, and the hosts whose traffic passes it.
	lid        int
	to         int32
	next, flow []int32
	// carried has the channel, of the network of all links, by which each switch's installed entry sends on hosts' traffic, or none.
	carried []int32
	tracer  *tracer
	column  []byte

	distance map[int32][]int32
	search
}

// newMender starts from counted tables. The loads of the reference are those to stay near.
func newMender(counted, reference *tally, allLinks *network, installed [][]byte) *mender {
	n, turns := counted.network, counted.turnIndex
	if allLinks != n {
		turns = allLinks.indexTurns()
	}
	m := &mender{
		network: n, draft: newDraft(counted.rows), installed: installed, broken: counted.brokenLIDs,
		allowed: newDependencies(turns), cabled: n.likenessIn(allLinks).channels, refused: make([]bool, turns.turns),
		load: make([]float64, len(n.channels)), goal: n.goals(reference), scale: 1,
		flow: make([]int32, n.size()), carried: make([]int32, n.size()), tracer: n.newTracer(), column: make([]byte, n.size()),
		distance: map[int32][]int32{}, search: newSearch(n),
	}
	m.next = m.tracer.next
	m.allowed.include(counted)
	for c, pairs := range counted.load {
		m.load[c] = float64(pairs)
	}
	return m
}

// mend routes the hosts that lack a route, and reports false if some have no safe one to the LID at hand. Some LIDs may go first.
func (m *mender) mend(first []int) bool {
	var waiting []int32
	lids := slices.Concat(first, slices.DeleteFunc(slices.Clone(m.broken), func(lid int) bool { return slices.Contains(first, lid) }))
	columns := columnReader{rows: m.rows, lids: lids}
	for i, lid := range lids {
		if !m.places[lid].host {
			continue
		}
		m.focusOn(lid, columns.column(i))
		waiting = waiting[:0]
		for _, s := range m.bearers {
			if m.tracer.hops[s] < 0 {
				waiting = append(waiting, s)
			}
		}
		if 4*len(waiting) > len(m.bearers) {
			m.distancesFrom(m.to)
		}
		slices.SortStableFunc(waiting, func(a, b int32) int { return cmp.Compare(m.shortest(a), m.shortest(b)) })
		if !m.placeAll(waiting) {
			return false
		}
	}
	return true
}

// placeAll routes the waiting switches. Where the routes of others leave one no way, it lifts all and lets that one go first.
func (m *mender) placeAll(waiting []int32) bool {
	const maxRounds = 8
	var first []int32
	for range maxRounds {
		stuck := slices.IndexFunc(waiting, func(s int32) bool { return !m.place(s) && !m.placeInStages(s) })
		if stuck < 0 {
			return true
		}
		if len(first) > 0 && first[0] == waiting[stuck] {
			break
		}
		first = append([]int32{waiting[stuck]}, slices.DeleteFunc(first, func(s int32) bool { return s == waiting[stuck] })...)
		for s, hosts := range m.flow {
			if hosts > 0 && int32(s) != m.to {
				m.load[m.next[s]] -= float64(hosts)
			}
		}
		clear(m.flow)
		others := slices.DeleteFunc(slices.Clone(m.bearers), func(s int32) bool { return s == m.to || slices.Contains(first, s) })
		slices.SortStableFunc(others, func(a, b int32) int { return cmp.Compare(m.shortest(a), m.shortest(b)) })
		waiting = slices.Concat(first, others)
	}
	return false
}

// focus makes a LID the one at hand.
func (m *mender) focus(lid int) {
	for s, row := range m.rows {
		m.column[s] = row[lid]
	}
	m.focusOn(lid, m.column)
}

func (m *mender) focusOn(lid int, column []byte) {
	t := m.tracer
	m.lid, m.to = lid, m.places[lid].at
	t.trace(column, m.places[lid])
	clear(m.flow)
	for i := len(t.order) - 1; i > 0; i-- {
		s := t.order[i]
		m.flow[s] += m.hosts[s]
		m.flow[t.onto[s]] += m.flow[s]
	}
	m.work += m.size()
	if m.whileWritten {
		m.findCarried()
	}
}

func (m *mender) findCarried() {
	for s := range m.carried {
		m.carried[s] = none
	}
	for _, s := range m.bearers {
		for s != none && m.carried[s] == none {
			way := m.allowed.wayOut(s, m.installed[s][m.lid])
			m.carried[s], s = way.channel, way.to
		}
	}
}

// place gives the hosts of a switch, which have no route, the cheapest one.
func (m *mender) place(s int32) bool {
	m.shift(s, -m.flow[s])
	m.flow[s] += m.hosts[s]
	if m.steer(s, false) {
		m.shift(s, m.flow[s])
		return true
	}
	m.flow[s] -= m.hosts[s]
	m.shift(s, m.flow[s])
	return false
}

// placeInStages lets the route turn where the old traffic could not: that must then be led away first.
func (m *mender) placeInStages(s int32) bool {
	if !m.whileWritten {
		return false
	}
	m.whileWritten = false
	defer func() { m.whileWritten = true }()
	return m.place(s)
}

// improve moves all that flows through a switch to a cheaper route, if there is one.
func (m *mender) improve(s int32) (moved bool) {
	m.shift(s, -m.flow[s])
	moved = m.steer(s, true)
	m.shift(s, m.flow[s])
	return moved
}

// shift adds hosts to the route onward from a switch.
func (m *mender) shift(s, hosts int32) {
	for s != m.to && hosts != 0 {
		c := m.next[s]
		s = m.channels[c].to
		m.load[c] += float64(hosts)
		m.flow[s] += hosts
	}
}

// steer points the entries along the cheapest path whose turns can be allowed.
func (m *mender) steer(s int32, onlyIfBetter bool) bool {
	for !m.isExhausted() {
		path := m.cheapest(s, onlyIfBetter)
		if path == nil {
			return false
		}
		closing, admitted := m.allowed.admit(m.turnsOf(path))
		if !admitted {
			m.refused[m.allowed.at(closing.in, closing.out)] = true
			continue
		}
		for _, c := range path {
			ch := &m.channels[c]
			if m.rows[ch.from][m.lid] != ch.port {
				m.changed++
			}
			m.next[ch.from] = c
			m.set(ch.from, m.lid, ch.port)
		}
		return true
	}
	return false
}

// isExhausted bounds a search that finds turn after turn closed. A full computation is then quicker.
func (m *mender) isExhausted() bool { return m.spent() > patientWork+4*m.size()*m.topLID }

func (m *mender) spent() int { return m.work + m.allowed.work/4 }

// distancesFrom keeps what it finds, since a failure displaces many routes from or to few switches.
func (m *mender) distancesFrom(s int32) []int32 {
	const maxKept = 512
	if m.distance[s] == nil {
		if len(m.distance) == maxKept {
			clear(m.distance)
		}
		m.distance[s] = m.distances(s)
		m.work += len(m.channels) / 4
	}
	return m.distance[s]
}

// shortest returns the fewest hops from a switch to the LID at hand.
func (m *mender) shortest(s int32) int32 {
	if known := m.distance[m.to]; known != nil {
		return known[s]
	}
	return m.distancesFrom(s)[m.to]
}

func (m *mender) addLoad(pairs []float64, factor float64) {
	for c, more := range pairs {
		m.load[c] += factor * more
	}
}
