// Package traps sends a switch's events as SNMP notifications, receives those
// of other devices, and writes the MIB that describes ours.
package traps

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/snmp"
)

// Origin is the switch whose events are sent. Any field may be nil: the name is then
// "isrsh", the clock the host's, and the uptime that of the Sender.
type Origin struct {
	Name func() string
	// Now is the switch's clock, and Uptime is sysUpTime.
	Now    func() time.Time
	Uptime func() time.Duration
	Engine func() (snmp.Clock, error)
}

// Sender sends to each manager from a queue of its own, so that none waits for another.
type Sender struct {
	origin  Origin
	running sync.WaitGroup

	mu        sync.Mutex
	config    config.Config
	managers  map[string]*manager
	heartbeat *time.Timer
	closed    bool
}

// NewSender returns a sender with no managers.
func NewSender(origin Origin) *Sender {
	return &Sender{origin: origin.withDefaults(), managers: map[string]*manager{}}
}

// Configure makes the managers, the filter and the heartbeat follow the settings.
func (s *Sender) Configure(c config.Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	for address, m := range s.managers {
		if _, stays := settings.TrapManagers.Get(c, address); !stays {
			m.retire()
			delete(s.managers, address)
		}
	}
	for address, how := range settings.TrapManagers.All(c) {
		m := s.managers[address]
		if m == nil {
			m = newManager(address)
			s.managers[address] = m
			s.running.Go(func() { m.run(s.origin) })
		}
		own, _ := settings.ManagerCommunities.Get(c, address)
		keys, _ := settings.SNMPUsers.Get(c, how.User)
		m.configure(target{how, cmp.Or(own, settings.Community.Get(c)), keys})
	}
	before := s.config
	if s.config = c; !config.Same(before, c, settings.Heartbeat.Decl) {
		s.scheduleHeartbeat()
	}
}

func (s *Sender) scheduleHeartbeat() {
	if s.heartbeat != nil {
		s.heartbeat.Stop()
	}
	if seconds := settings.Heartbeat.Get(s.config); seconds > 0 && !s.closed {
		s.heartbeat = time.AfterFunc(time.Duration(seconds)*time.Second, func() {
			s.Send(event.Event{Kind: event.Heartbeat, Time: s.origin.Now(), Message: "the switch is alive"})
			s.mu.Lock()
			defer s.mu.Unlock()
			s.scheduleHeartbeat()
		})
	}
}

// Send queues an event for every manager, if it passes the filter. It never waits.
func (s *Sender) Send(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(s.managers) == 0 || e.Kind != event.TestTrap && e.Kind != event.Heartbeat && !settings.Forwards(s.config, e) {
		return
	}
	for _, m := range s.managers {
		m.enqueue(&e, s.origin.Uptime())
	}
}

// Status is how notifications to one manager have fared since the switch started.
type Status struct {
	Address string `json:"address"`
	Version string `json:"version"`
	User    string `json:"user,omitempty"`
	Inform  bool   `json:"inform"`
	// Sent counts an inform once it is acknowledged.
	Sent    uint64 `json:"sent"`
	Retries uint64 `json:"retries"`
	Failed  uint64 `json:"failed"`
	// Dropped counts those that a full queue pushed out.
	Dropped uint64 `json:"dropped"`
	Queued  int    `json:"queued"`
	// Problem is why the latest attempt failed, if it did.
	Problem string `json:"problem,omitempty"`
}

// Managers returns the status of each, by address.
func (s *Sender) Managers() (all []Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, address := range slices.Sorted(maps.Keys(s.managers)) {
		all = append(all, s.managers[address].report())
	}
	return all
}

// Close sends what is queued, for two seconds at most.
func (s *Sender) Close() error {
	s.mu.Lock()
	if !s.closed {
		for _, m := range s.managers {
			m.retire()
		}
	}
	s.closed = true
	s.scheduleHeartbeat()
	s.mu.Unlock()
	s.running.Wait()
	return nil
}
