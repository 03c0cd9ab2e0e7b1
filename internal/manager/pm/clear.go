package pm

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
)

// ClearedEntry is what a port held before this switch cleared its counters.
type ClearedEntry struct {
	Time time.Time `json:"time"`
	By   string    `json:"by"`
	Port string    `json:"port"`
	// Counters has those that were not zero, by name.
	Counters map[string]uint64 `json:"counters"`
}

// ClearedLog returns the latest entries, oldest first.
func (m *Manager) ClearedLog() []ClearedEntry { return m.clearedLog.all() }

// Clear logs what ports held, and then clears their counters. Name gives the words for the i-th.
func (m *Manager) Clear(ctx context.Context, by string, clearings []counters.Clearing, name func(i int) string) error {
	var traffic, faults []ClearedEntry
	for i, c := range clearings {
		values, faulty := map[string]uint64{}, false
		for counter := range mad.Counter(mad.CounterCount) {
			if value := c.Cleared(counter); value != 0 {
				values[counter.String()], faulty = value, faulty || counter.IsError()
			}
		}
		switch {
		case faulty:
			faults = append(faults, ClearedEntry{m.options.Now(), by, name(i), values})
		case len(values) > 0:
			traffic = append(traffic, ClearedEntry{m.options.Now(), by, name(i), values})
		}
	}
	m.clearedLog.add(slices.Concat(traffic, faults)...) // the log is bounded, and keeps the last
	return counters.Clear(ctx, m.options.Client, clearings)
}

// clear clears the counters that which returns for each port of a round, and returns the ports at which that worked.
func (m *Manager) clear(ctx context.Context, r *round, by string, which func(i int) mad.CounterSet) (done []int, err error) {
	var clearings []counters.Clearing
	var ports []int
	for i := range r.Ports {
		if set := which(i); set != 0 && !r.Ports[i].Silent {
			clearings, ports = append(clearings, r.readings[i].Clearing(set)), append(ports, i)
		}
	}
	if err := m.Clear(ctx, by, clearings, func(i int) string { return r.Fabric.Port(r.ends[ports[i]]) }); err != nil {
		return nil, err
	}
	for i, c := range clearings {
		if c.Err == nil {
			r.Ports[ports[i]].noteCleared(c.Select)
			done, r.worthStoring = append(done, ports[i]), true
		}
	}
	return done, nil
}

// nearlyFull returns the counters that are past three quarters of their range.
func nearlyFull(r *counters.Reading) (set mad.CounterSet) {
	for c := range mad.Counter(mad.CounterCount) {
		if r.Basic[c] > c.Max()-c.Max()/4 {
			set |= 1 << c
		}
	}
	return set &^ r.Wide()
}

// Zero clears counters of the wanted ports, restarts their Count and ends their alarms.
// It returns at how many ports that worked, and at how many it did not.
func (m *Manager) Zero(ctx context.Context, by string, which mad.CounterSet, wanted func(node mad.GUID, port uint8) bool) (cleared, failed int, err error) {
	_, err = m.poll(ctx, func(r *round) error {
		done, err := m.clear(ctx, r, by, func(i int) mad.CounterSet {
			if !wanted(r.Ports[i].Node, r.Ports[i].Number) {
				return 0
			}
			failed++
			return which
		})
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, i := range done {
			r.Ports[i].restart(which)
		}
		for key := range m.tallies {
			if which.Has(key.Counter) && wanted(key.Node, key.Port) {
				delete(m.tallies, key)
			}
		}
		cleared, failed = len(done), failed-len(done)
		return err
	})
	return cleared, failed, err
}
