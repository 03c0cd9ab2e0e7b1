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
}

type step struct {
	At    time.Time `json:"at"`
	Count uint64    `json:"count"`
}

// stepsPerWindow bounds a tally: counts that are closer together share a step.
const stepsPerWindow = 32

// tally notes what the i-th port of a round counted since the reading before.
func (m *Manager) tally(r *round, i int, rules map[rule]settings.Threshold, counted *[mad.CounterCount]uint64, took time.Duration) {
	p := &r.Ports[i]
	for rule, threshold := range rules {
		count, window := counted[rule.Counter], threshold.Window()
		if took > window {
			// Nothing says when they came, so the window gets its share.
			count = uint64(float64(count) * window.Seconds() / took.Seconds())
		}
		if count == 0 {
			continue
		}
		key := tallyKey{p.socket(), rule}
		t := m.tallies[key]
		if t == nil {
			t = &tally{}
			m.tallies[key] = t
		}
		if t.Link == "" || t.Peer != p.peer {
			t.Peer, t.Link = p.peer, m.linkWords(r, i)
		}
		if last := len(t.Steps) - 1; last >= 0 && p.readAt.Sub(t.Steps[last].At) < window/stepsPerWindow {
			t.Steps[last].Count += count
		} else {
			t.Steps = append(t.Steps, step{p.readAt, count})
		}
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

// sumSince drops the steps before a time, and adds up the others.
func (t *tally) sumSince(start time.Time) (sum uint64) {
	t.Steps = slices.DeleteFunc(t.Steps, func(s step) bool { return s.At.Before(start) })
	for _, s := range t.Steps {
		sum += s.Count
	}
	return sum
}
