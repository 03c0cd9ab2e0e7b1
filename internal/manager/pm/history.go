package pm

import (
	"encoding/json"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
)

// Counted returns what the ports counted in a span, up to the latest poll.
func (m *Manager) Counted(s history.Span) (*history.Counted, error) {
	return m.options.History.Counted(s, m.latest())
}

// Samples returns a port's course through a span, up to the latest poll.
func (m *Manager) Samples(node mad.GUID, port uint8, s history.Span) ([]history.Sample, error) {
	return m.options.History.Samples(node, port, s, m.latest())
}

func (m *Manager) latest() history.Poll {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.asPoll(m.Snapshot())
}

// asPoll takes in the ports that are away, so that what they counted before they left is in every span.
func (m *Manager) asPoll(s *Snapshot) history.Poll {
	if s.Time.IsZero() {
		return history.Poll{}
	}
	away := slices.SortedFunc(maps.Values(m.absent), func(a, b Port) int { return a.socket().Compare(b.socket()) })
	return history.Poll{Time: s.Time, HostTime: s.hostTime, Interval: m.interval(), Readings: readings(s.Ports, away)}
}

func readings(present, away []Port) iter.Seq[*history.Reading] {
	return func(yield func(*history.Reading) bool) {
		var r history.Reading
		for present, away := present, away; len(present)+len(away) > 0; {
			var p *Port
			if len(away) > 0 && (len(present) == 0 || away[0].socket().Compare(present[0].socket()) < 0) {
				p, away, r.Unread = &away[0], away[1:], true
			} else {
				p, present, r.Unread = &present[0], present[1:], present[0].Silent
			}
			if !p.readAt.IsZero() && !yield(p.describe(&r)) {
				return
			}
		}
	}
}

// The flags of a port's memo.
const (
	hasAdditional = 1 << iota
	wasZeroed
)

// describe gives the memo only differences from the counts, which stay the same until a counter is reset.
func (p *Port) describe(r *history.Reading) *history.Reading {
	r.Node, r.Number, r.Counts, r.Saturated, r.At = p.Node, p.Number, p.Totals, p.Saturated, p.readAt
	var first, forgotten history.Counts
	if p.first != nil {
		first = *p.first
	}
	for c := range forgotten {
		r.Counts[c] -= first[c]
		forgotten[c] = p.Totals[c] - p.held[c]
	}
	var flags uint64
	if p.additional {
		flags |= hasAdditional
	}
	if p.zeroed != nil {
		flags |= wasZeroed
	}
	r.Memo = history.AppendNumbers(r.Memo[:0], flags, uint64(p.Short), uint64(p.peer.Node), uint64(p.peer.Port))
	r.Memo = appendCounts(appendCounts(r.Memo, &first), &forgotten)
	if p.zeroed != nil {
		r.Memo = appendCounts(r.Memo, p.zeroed)
	}
	if r.Unread {
		r.Memo = history.AppendTime(r.Memo, p.readAt)
	}
	return r
}

// portOf is the reverse of describe.
func portOf(r *history.Reading) (Port, error) {
	d := history.NewDecoder(r.Memo)
	flags := d.Uvarint()
	p := Port{Node: r.Node, Number: r.Number, Saturated: r.Saturated, readAt: r.At, additional: flags&hasAdditional != 0,
		Short: mad.CounterSet(d.Uvarint()), peer: socket{Node: mad.GUID(d.Uvarint()), Port: uint8(d.Uvarint())}}
	first, forgotten := readCounts(d), readCounts(d)
	for c := range first {
		p.Totals[c] = first[c] + r.Counts[c]
		p.held[c] = p.Totals[c] - forgotten[c]
	}
	p.first = unlessZero(first)
	if flags&wasZeroed != 0 {
		p.zeroed = new(readCounts(d))
	}
	if r.Unread {
		p.readAt = d.Time()
	}
	return p, d.Err()
}

func unlessZero(counts history.Counts) *history.Counts {
	if counts == (history.Counts{}) {
		return nil
	}
	return new(counts)
}

func appendCounts(b []byte, counts *history.Counts) []byte {
	var present uint64
	for c, count := range counts {
		if count != 0 {
			present |= 1 << c
		}
	}
	for b = history.AppendNumbers(b, present); present != 0; present &= present - 1 {
		b = history.AppendNumbers(b, counts[bits.TrailingZeros64(present)])
	}
	return b
}

func readCounts(d *history.Decoder) (counts history.Counts) {
	present := d.Uvarint()
	for c := range counts {
		if present&(1<<c) != 0 {
			counts[c] = d.Uvarint()
		}
	}
	return counts
}

// isDue reports whether a poll that a command made is to be stored as a scheduled one is.
func (m *Manager) isDue(s *Snapshot) bool {
	return m.recorded.IsZero() || s.Time.Round(0).Sub(m.recorded).Abs() >= m.interval()
}

// record stores the latest poll, with the thresholds' windows as they are now.
func (m *Manager) record() {
	s := m.Snapshot()
	if s.Time.IsZero() {
		return
	}
	p := m.asPoll(s)
	p.Memo, _ = json.Marshal(m.storedTallies()) // they hold nothing that JSON cannot
	m.recorded, m.unrecorded = s.Time.Round(0), false
	m.options.History.RecordPoll(p)
	m.options.Recorded(s.Time)
}

// resume goes on from the history's last poll, and reports whether it has the thresholds' windows.
func (m *Manager) resume() bool {
	last, found, _ := m.options.History.LastPoll() // the history raises its own alarm
	if !found {
		return false
	}
	for r := range last.Readings {
		if p, err := portOf(r); err == nil {
			m.absent[p.socket()] = p
		}
	}
	var tallies []storedTally
	return json.Unmarshal(last.Memo, &tallies) == nil && m.restoreTallies(tallies) == nil
}

// LastRead yields what the ports held when an earlier run last read them, and when that was by the host's clock.
// It is for the time before the first poll, and yield must not call the manager.
func (m *Manager) LastRead() iter.Seq2[*Port, time.Time] {
	return func(yield func(*Port, time.Time) bool) {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, p := range m.absent {
			if !yield(&p, p.readAt) {
				return
			}
		}
	}
}
