package pm

import (
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
)

// rule is a threshold on a counter. LinkDownedCounter may have two: its own, and that of flapping.
type rule struct {
	Counter  mad.Counter `json:"counter"`
	Flapping bool        `json:"flapping,omitzero"`
}

// rules returns the thresholds in force, of which a disabled manager has none.
func (m *Manager) rules() map[rule]settings.Threshold {
	now, rules := m.options.Config(), map[rule]settings.Threshold{}
	add := func(r rule, t settings.Threshold) {
		if t.Count > 0 && settings.PMMode.Get(now) {
			rules[r] = t
		}
	}
	add(rule{mad.LinkDowned, true}, settings.Flapping.Get(now))
	for c := range mad.Counter(mad.CounterCount) {
		add(rule{Counter: c}, settings.ThresholdOf(now, c))
	}
	return rules
}

type tallyKey struct {
	socket
	rule
}

// tally is what one port has counted within the window of one rule.
type tally struct {
	Steps []step `json:"steps"`
	// Reached tells that the threshold was reached when the tally was last judged.
	Reached bool `json:"reached,omitzero"`
	// Peer and Link are the far end and the words for both ends, kept for when the link is down.
	Peer socket `json:"peer"`
	Link string `json:"link"`

	// outdated tells that its alarm is about counts that left the window unseen, and must give way to one about the new.
	outdated bool
}

type step struct {
	At    time.Time `json:"at"`
	Count uint64    `json:"count"`
	// Unseen is how long the port went unread before, if that was no mere wait for the next poll.
	Unseen time.Duration `json:"unseen,omitzero"`
	// Saturated tells that the counter stopped, so that the true count may be any higher.
	Saturated bool `json:"saturated,omitzero"`
}

// stepsPerWindow bounds a tally: counts that are closer together share a step.
const stepsPerWindow = 32

// beyondRange returns the counters with a threshold that they cannot hold.
func beyondRange(rules map[rule]settings.Threshold) (set mad.CounterSet) {
	for rule, threshold := range rules {
		if threshold.Exceeds(rule.Counter) {
			set |= 1 << rule.Counter
		}
	}
	return set
}

// tally notes what the i-th port of a round counted since the reading before, which was so long ago.
func (m *Manager) tally(r *round, i int, rules map[rule]settings.Threshold, counted *[mad.CounterCount]uint64, took time.Duration) {
	p := &r.Ports[i]
	isUnseen := p.readAt.Add(-took).Before(m.started) || took > settings.MaxPollWait(m.options.Config())
	for rule, threshold := range rules {
		key, window := tallyKey{p.socket(), rule}, threshold.Window()
		t, next := m.tallies[key], step{At: p.readAt}
		if took > 0 {
			next.Count = counted[rule.Counter]
		}
		// One that was saturated from the first raises an alarm only if nothing else ever could.
		next.Saturated = p.Saturated.Has(rule.Counter) && (next.Count > 0 || threshold.Exceeds(rule.Counter) && (t == nil || !t.Reached))
		switch {
		case isUnseen && rule.Counter.IsError() && next.Count > 0:
			next.Unseen = took // they may all have come in one minute
		case took > window:
			// Nothing says when they came, so the window gets its share.
			next.Count = uint64(float64(next.Count) * window.Seconds() / took.Seconds())
		}
		if next.Count == 0 && !next.Saturated {
			continue
		}
		if t == nil {
			t = &tally{}
			m.tallies[key] = t
		}
		if t.Link == "" || t.Peer != p.peer {
			t.Peer, t.Link = p.peer, m.linkWords(r, i)
		}
		t.add(next, window)
	}
}

func (t *tally) add(next step, window time.Duration) {
	if next.Unseen > 0 {
		t.outdated = t.Reached && t.since(next.At.Add(-window)).Count == 0
	}
	if last := len(t.Steps) - 1; last >= 0 && next.Unseen == 0 && next.At.Sub(t.Steps[last].At) < window/stepsPerWindow {
		t.Steps[last].Count += next.Count
		t.Steps[last].Saturated = t.Steps[last].Saturated || next.Saturated
	} else {
		t.Steps = append(t.Steps, next)
	}
}

// linkWords names both ends of a port's link, even if that has gone down since the poll before.
func (m *Manager) linkWords(r *round, i int) string {
	if before := m.Snapshot().Fabric; before.Subnet != nil && !r.Fabric.Graph.Port(r.ends[i]).Linked() {
		if end, present := r.Ports[i].socket().In(before.Graph); present {
			return before.Link(end)
		}
	}
	return r.Fabric.Formal().Link(r.ends[i])
}

// since drops the steps before a time, and adds up the others. At and Unseen are those of the last that came unseen.
func (t *tally) since(start time.Time) (sum step) {
	t.Steps = slices.DeleteFunc(t.Steps, func(s step) bool { return s.At.Before(start) })
	for _, s := range t.Steps {
		sum.Count, sum.Saturated = sum.Count+s.Count, sum.Saturated || s.Saturated
		if s.Unseen > 0 {
			sum.At, sum.Unseen = s.At, s.Unseen
		}
	}
	return sum
}
