package routing

import "isrsh/internal/ib/mad"

// mixer finds the turns that hosts' packets for one LID may take while its entries change.
type mixer struct {
	*transit
	old, new []byte
	// onOld and onNew mark the switches that have been passed by the old and the new entry.
	onOld, onNew []bool
	taken        []turn
	untaken      []int32
}

func (t *transit) newMixer() *mixer {
	return &mixer{transit: t, old: make([]byte, t.size()), new: make([]byte, t.size()), onOld: make([]bool, t.size()), onNew: make([]bool, t.size())}
}

func (m *mixer) load(lid int) {
	for s := range m.old {
		m.old[s], m.new[s] = entryOf(m.now[s], lid), m.final[s][lid]
	}
}

// mix relies on the order of Steps: a packet follows old entries for a while, and from the first new one only new ones.
func (m *mixer) mix(before, after []byte) []turn {
	m.taken = m.taken[:0]
	clear(m.onOld)
	clear(m.onNew)
	for _, s := range m.senders {
		for !m.onOld[s] {
			m.onOld[s] = true
			m.followNew(s, after)
			way := m.wayOut(s, before[s])
			if way.channel == none {
				break
			}
			s = way.to
			if m.take(way.channel, s, before[s]); after[s] != before[s] {
				m.take(way.channel, s, after[s])
			}
		}
	}
	return m.taken
}

func (m *mixer) followNew(s int32, column []byte) {
	for !m.onNew[s] {
		m.onNew[s] = true
		way := m.wayOut(s, column[s])
		if way.channel == none {
			return
		}
		s = way.to
		m.take(way.channel, s, column[s])
	}
}

func (m *mixer) take(in, s int32, port uint8) {
	if out := m.channelAt(s, port); out != none {
		m.taken = append(m.taken, turn{in, out})
	}
}

// advance follows a mix that was refused. It keeps those new entries whose whole route can be admitted, and reports whether that is all.
// Another must wait, mostly until the switches that send it old traffic have turned elsewhere.
func (m *mixer) advance(lid int, allowed *dependencies) (done bool) {
	if m.places[lid].at == none {
		return true
	}
	trace, waits := m.newTracer(), make([]bool, m.size())
	trace.trace(m.new, m.places[lid])
	done = true
	for _, s := range trace.order[1:] {
		m.taken = m.taken[:0]
		for c := trace.next[s]; m.onOld[s] && trace.next[m.channels[c].to] != none; c = trace.next[m.channels[c].to] {
			m.taken = append(m.taken, turn{c, trace.next[m.channels[c].to]})
		}
		for _, c := range m.out(s) {
			if m.onOld[c.to] && m.old[c.to] == m.channels[c.reverse].port {
				m.taken = append(m.taken, turn{c.reverse, trace.next[s]})
			}
		}
		if waits[s] = waits[trace.onto[s]]; !waits[s] {
			_, admitted := allowed.admit(m.taken)
			waits[s] = !admitted
		}
		if waits[s] && m.new[s] != m.old[s] {
			m.new[s], done = m.old[s], false
		}
	}
	return done
}

// blank takes away the old entries of some switches, where they are to change.
func (m *mixer) blank(wanted func(s int) bool) {
	for s := range m.old {
		if m.old[s] != m.new[s] && wanted(s) {
			m.old[s] = mad.NoRoute
		}
	}
}
