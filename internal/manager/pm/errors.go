package pm

import (
	"maps"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
)

// Errors sums what each port's error counters have counted since it was first read, also for the ports that have left.
// Those with none are left out.
func (m *Manager) Errors() map[settings.Socket]uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	sums := map[socket]uint64{}
	add := func(p *Port) {
		sum := uint64(0)
		for c := mad.Counter(0); c.IsError(); c++ {
			sum += p.Totals[c]
			if p.first != nil {
				sum -= p.first[c]
			}
		}
		if sum > 0 {
			sums[p.socket()] = sum
		}
	}
	for _, p := range m.absent {
		add(&p)
	}
	for i := range m.present {
		add(&m.present[i])
	}
	return sums
}

// Away returns the ports that have been read and are not in the fabric now, with their totals.
func (m *Manager) Away() map[settings.Socket]Port {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.absent)
}
