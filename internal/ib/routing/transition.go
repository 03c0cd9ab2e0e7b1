package routing

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// Transition is a way from installed tables to a plan's on which old and new routes, in flight together, make no credit loop.
type Transition struct {
	// Stages are the tables to write, each by its Steps. The last are the plan's own.
	// The packets that took one stage's routes must be gone before the next is written.
	Stages []Tables
	// Paused counts the LIDs whose working routes a stage takes away, for want of another way.
	Paused int
}

// maxWaves bounds the stages in which routes change as others make room for them.
const maxWaves = 4

// Transition works out the stages. Nearly always there is one.
func (p *Plan) Transition(before Tables) Transition {
	t := p.newTransit(before)
	if t.isDirect() {
		return Transition{Stages: []Tables{p.Tables}}
	}
	for progress := true; progress && len(t.Stages) < maxWaves && len(t.pending) > 0; {
		progress = t.addWave()
	}
	if len(t.pending) > 0 {
		t.addPause()
		t.Stages = append(t.Stages, nil)
	}
	t.Stages[len(t.Stages)-1] = p.Tables
	return t.Transition
}

// Overwrites reports whether the plan's tables can be written over others in one stage with no credit loop meanwhile.
func (p *Plan) Overwrites(before Tables) bool { return p.newTransit(before).isDirect() }

type transit struct {
	Transition
	// turnIndex is that of the network of all links.
	turnIndex
	plan       *Plan
	now, final [][]byte
	// senders are the switches whose hosts are in service.
	senders []int32
	// pending are the LIDs whose entries have yet to change, other than those of switches.
	pending []int
}

func (p *Plan) newTransit(before Tables) *transit {
	n := p.allLinks()
	t := &transit{turnIndex: n.indexTurns(), plan: p, now: n.rowsOf(before), final: n.rowsOf(p.Tables)}
	// Links become Active only after the tables are written, so a host that they do not know sends nothing yet.
	t.senders = slices.DeleteFunc(slices.Clone(n.bearers), func(s int32) bool {
		return !slices.ContainsFunc(n.targets[s], func(host target) bool {
			return host.host && slices.ContainsFunc(n.out(s), func(c channel) bool { return entryOf(t.now[c.to], host.lid) != mad.NoRoute })
		})
	})
	changed := make([]bool, n.topLID+1)
	for s := 0; s < n.size() && len(t.senders) > 0; s++ {
		eachDifference(t.now[s][:min(len(t.now[s]), len(changed))], t.final[s], func(lid int) {
			// A LID that nobody has may have been a host's, to which others still send.
			changed[lid] = n.places[lid].host || n.places[lid].at == none
		})
	}
	t.pending = marked(changed)
	return t
}

func (t *transit) finalTurns() *dependencies {
	d := newDependencies(t.turnIndex)
	if t.plan.counted != nil {
		d.include(t.plan.counted)
	} else {
		d.include(t.tally(t.final))
	}
	return d
}

func (t *transit) isDirect() bool {
	if len(t.pending) == 0 {
		return true
	}
	d := t.finalTurns()
	var mixers []*mixer
	spread(len(t.pending), func() func(int) {
		m := t.newMixer()
		mixers = append(mixers, m)
		return func(i int) {
			m.load(t.pending[i])
			for _, taken := range m.mix(m.old, m.new) {
				if at := d.at(taken.in, taken.out); !d.taken[at] {
					m.untaken = append(m.untaken, at)
				}
			}
		}
	})
	anyNew := false
	for _, m := range mixers {
		for _, at := range m.untaken {
			d.taken[at], anyNew = true, true
		}
	}
	return !anyNew || !d.hasLoop()
}

// nextStage starts from the tables as they are now, with the final routes to switches.
func (t *transit) nextStage() draft {
	d := newDraft(t.final)
	for s := range int32(t.size()) {
		for _, lid := range t.pending {
			d.set(s, lid, entryOf(t.now[s], lid))
		}
	}
	return d
}

func (t *transit) addStage(d draft) {
	t.now, t.Stages = d.rows, append(t.Stages, t.tablesOf(d.rows))
}

func (d *draft) setColumn(lid int, column []byte) {
	for s, port := range column {
		d.set(int32(s), lid, port)
	}
}

// addWave adds a stage that changes the LIDs whose new routes can be in flight with all present ones, and reports whether there are any.
func (t *transit) addWave() (progress bool) {
	m, allowed := t.newMixer(), newDependencies(t.turnIndex)
	for lid, p := range t.places {
		if _, pending := slices.BinarySearch(t.pending, lid); p.host || pending {
			m.load(lid)
			for _, taken := range m.mix(m.old, m.old) {
				allowed.taken[allowed.at(taken.in, taken.out)] = true
			}
		}
	}
	if allowed.hasLoop() {
		return false
	}
	stage := t.nextStage()
	t.pending = slices.DeleteFunc(t.pending, func(lid int) bool {
		m.load(lid)
		_, done := allowed.admit(m.mix(m.old, m.new))
		if !done {
			// Switches that the new routes leave idle follow no rule, and had better wait until the old traffic is gone.
			m.keepIdleEntries()
			if _, admitted := allowed.admit(m.mix(m.old, m.new)); !admitted || slices.Equal(m.old, m.new) {
				return false
			}
		}
		stage.setColumn(lid, m.new)
		progress = true
		return done
	})
	if progress {
		t.addStage(stage)
	}
	return progress
}

// addPause adds a stage that takes away the routes that cannot be in flight with the final ones. Those that lead nowhere go first, which costs nothing.
func (t *transit) addPause() {
	m, allowed, stage, trace := t.newMixer(), t.finalTurns(), t.nextStage(), t.newTracer()
	for _, lid := range t.pending {
		m.load(lid)
		if _, admitted := allowed.admit(m.mix(m.old, m.new)); admitted {
			continue
		}
		if t.places[lid].at != none {
			trace.trace(m.old, t.places[lid])
		}
		m.blank(func(s int) bool { return t.places[lid].at == none || trace.hops[s] < 0 })
		if _, admitted := allowed.admit(m.mix(m.old, m.new)); !admitted {
			m.blank(func(int) bool { return true })
			t.Paused++
		}
		stage.setColumn(lid, m.old)
	}
	t.addStage(stage)
}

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

// keepIdleEntries undoes the change at the switches that no new route between hosts passes.
func (m *mixer) keepIdleEntries() {
	clear(m.onNew)
	for _, s := range m.bearers {
		m.followNew(s, m.new)
	}
	for s, carries := range m.onNew {
		if !carries {
			m.new[s] = m.old[s]
		}
	}
}

// blank takes away the old entries of some switches, where they are to change.
func (m *mixer) blank(wanted func(s int) bool) {
	for s := range m.old {
		if m.old[s] != m.new[s] && wanted(s) {
			m.old[s] = mad.NoRoute
		}
	}
}
