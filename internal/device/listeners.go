package device

import (
	"slices"
	"sync"
)

// ListenerKinds names the ways in which a switch can be reached from outside.
var ListenerKinds = []string{"telnet", "ssh", "snmp", "trap-listen", "http", "ganglia", "ibsim"}

// Listeners records where the switch listens.
type Listeners struct {
	mu        sync.Mutex
	addresses map[string][]string
}

// Add records a listener.
func (l *Listeners) Add(kind, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.addresses == nil {
		l.addresses = map[string][]string{}
	}
	l.addresses[kind] = append(l.addresses[kind], address)
}

// Of returns the addresses of one kind.
func (l *Listeners) Of(kind string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.addresses[kind])
}
