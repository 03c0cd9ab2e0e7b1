package event

import (
	"slices"
	"sync"
	"time"

	"isrsh/internal/mad"
)

// kept is how many events the log holds at least.
const kept = 10_000

// Event is one thing that happened.
type Event struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	Kind
	Message string `json:"message"`
	// Nodes are those that it concerns.
	Nodes []mad.GUID `json:"nodes,omitempty"`
}

// Log holds the latest events and tells subscribers of each new one.
type Log struct {
	now func() time.Time

	mu          sync.Mutex
	events      []Event
	subscribers []func(Event)
}

// NewLog returns a log that goes on from earlier events.
func NewLog(now func() time.Time, earlier []Event) *Log { return &Log{now: now, events: earlier} }

// Subscribe adds a function that gets every later event, in order. It must be
// quick, and must not use the log.
func (l *Log) Subscribe(subscriber func(Event)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.subscribers = append(l.subscribers, subscriber)
}

// Add records an event.
func (l *Log) Add(kind Kind, message string, nodes ...mad.GUID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := Event{Sequence: 1, Time: l.now().Truncate(time.Millisecond), Kind: kind, Message: message, Nodes: slices.Clone(nodes)}
	if len(l.events) > 0 {
		e.Sequence = l.events[len(l.events)-1].Sequence + 1
	}
	if len(l.events) >= 2*kept {
		l.events = slices.Clone(l.events[len(l.events)-kept:])
	}
	l.events = append(l.events, e)
	for _, subscriber := range l.subscribers {
		subscriber(e)
	}
}

// Events returns what the log holds, oldest first. The caller must not change it.
func (l *Log) Events() []Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.events)
}
