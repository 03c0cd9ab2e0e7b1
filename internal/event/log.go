package event

import (
	"slices"
	"sync"
	"time"

	"isrsh/internal/ib/mad"
)

// Event is one thing that happened.
type Event struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	// Since is set if nobody saw it happen: it did so between Since and Time, and the message ends by saying so.
	Since time.Time `json:"since,omitzero"`
	Kind
	Subject
	Message string `json:"message"`
	// Nodes are those that it concerns.
	Nodes []mad.GUID `json:"nodes,omitempty"`
	// Raises tells that it starts an alarm. Clears, Restates and Acknowledges hold the id of an earlier one.
	Raises       bool   `json:"raises,omitempty"`
	Clears       uint64 `json:"clears,omitempty"`
	Cleared      Kind   `json:"cleared,omitzero"`
	Restates     uint64 `json:"restates,omitempty"`
	Acknowledges uint64 `json:"acknowledges,omitempty"`
	User         string `json:"user,omitempty"`
}

// Log holds the latest events and tells subscribers of each new one.
type Log struct {
	now func() time.Time

	mu        sync.Mutex
	events    Recent[Event]
	last      uint64
	alarms    map[alarmKey]Alarm
	alarmKeys map[uint64]alarmKey
	delivery  delivery
}

// Checkpoint is the alarms as they stood after one event. They may be older than any event still in the log.
type Checkpoint struct {
	Sequence uint64  `json:"sequence"`
	Alarms   []Alarm `json:"alarms"`
}

// NewLog returns a log that goes on from earlier events, with the alarms that they leave standing.
func NewLog(now func() time.Time, earlier []Event) *Log {
	l := &Log{now: now}
	for _, e := range earlier {
		l.events.Restore(e, e.IsNoise())
	}
	l.delivery.progress.L = &l.mu
	l.Resume(Checkpoint{})
	return l
}

// Resume takes the alarms from a checkpoint and the events after it. It is for a log that is not yet in use.
func (l *Log) Resume(from Checkpoint) {
	l.last, l.alarms, l.alarmKeys = from.Sequence, map[alarmKey]Alarm{}, map[uint64]alarmKey{}
	for _, a := range from.Alarms {
		l.stand(a)
	}
	for _, e := range l.events.All() {
		if e.Sequence > l.last {
			l.last = e.Sequence
			l.follow(e)
		}
	}
}

// Skip leaves out the numbers of events that an earlier run told of but could not store. It is for a log that is not yet in use.
func (l *Log) Skip(count int) { l.last += uint64(count) }

// NumberAfter lets the next event follow one that is known from elsewhere, as when the log's own file was lost.
func (l *Log) NumberAfter(sequence uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = max(l.last, sequence)
}

// Checkpoint returns the alarms as they stand.
func (l *Log) Checkpoint() Checkpoint {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Checkpoint{l.last, l.standing()}
}

// Add records an event that raises no alarm.
func (l *Log) Add(kind Kind, message string, nodes ...mad.GUID) {
	l.AddAbout(kind, Subject{}, message, nodes...)
}

// AddBy is Add for something that a user did.
func (l *Log) AddBy(kind Kind, user, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(Event{Kind: kind, Message: message, User: user})
}

// AddAbout is Add for an event with a subject.
func (l *Log) AddAbout(kind Kind, about Subject, message string, nodes ...mad.GUID) {
	l.Since(time.Time{}).AddAbout(kind, about, message, nodes...)
}

func (l *Log) add(e Event) {
	l.last++
	e.Sequence, e.Time, e.Nodes = l.last, l.now().Truncate(time.Millisecond), slices.Clone(e.Nodes)
	e.markSpan()
	if e.IsNoise() {
		e.Source, e.Message = ClipNoise(e.Source), ClipNoise(e.Message)
	}
	l.events.Add(e, e.IsNoise())
	l.follow(e)
	l.queue(e)
}

// Version is never 0, and rises whenever the events or the alarms change.
func (l *Log) Version() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return 1 + l.last
}

// Events returns what the log holds, oldest first. The caller must not change it.
func (l *Log) Events() []Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.events.All()
}
