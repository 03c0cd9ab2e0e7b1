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
const maxWaves = 12

// Transition works out the stages. Nearly always there is one.
func (p *Plan) Transition(before Tables) Transition {
	t := p.newTransit(before)
	if t.isDirect() {
		return Transition{Stages: []Tables{p.Tables}}
	}
	for {
		progress := t.addWave()
		if len(t.pending) == 0 {
			t.Stages[len(t.Stages)-1] = p.Tables
			return t.Transition
		}
		if stage, paused := t.pause(); paused == 0 || !progress || len(t.Stages) == maxWaves {
			t.addStage(stage)
			return Transition{append(t.Stages, p.Tables), paused}
		}
	}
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
	t.senders = slices.DeleteFunc(slices.Clone(n.bearers), func(s int32) bool { return !t.isInService(s) })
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

// isInService reports whether a switch and some other have a route to one of its hosts. If not, the hosts
// or the switch have only just come, and send nothing yet: links become Active after the tables are written.
func (t *transit) isInService(s int32) bool {
	for _, host := range t.targets[s] {
		for other := 0; host.host && entryOf(t.now[s], host.lid) != mad.NoRoute && other < t.size(); other++ {
			if other != int(s) && entryOf(t.now[other], host.lid) != mad.NoRoute {
				return true
			}
		}
	}
	return false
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

// addWave adds a stage that changes the entries whose new routes can be in flight with all present ones, and reports whether there are any.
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
			done = m.advance(lid, allowed)
		}
		stage.setColumn(lid, m.new)
		progress = progress || !slices.Equal(m.old, m.new)
		return done
	})
	if progress {
		t.addStage(stage)
	}
	return progress
}

// pause returns a stage without the routes that cannot be in flight with the final ones, and
// the number of LIDs that lose working routes by that. To take away one that leads nowhere costs nothing.
func (t *transit) pause() (stage draft, paused int) {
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
			paused++
		}
		stage.setColumn(lid, m.old)
	}
	return stage, paused
}
