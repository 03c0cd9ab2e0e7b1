package pm

import (
	"slices"
	"time"
)

// Departed returns the ports that are not in the fabric, and were last read within some time. They have their totals and no rates.
func (m *Manager) Departed(within time.Duration) (ports []Port) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.absent {
		if time.Since(p.readAt) <= within {
			clear(p.Rates[:])
			ports = append(ports, p)
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return a.socket().Compare(b.socket()) })
	return ports
}
