package event

import (
	"slices"
	"sync"
)

// delivery takes events to the subscribers on a goroutine of its own, so that
// neither a reader nor a sweep waits for their disks. The log's lock guards it.
type delivery struct {
	subscribers []*subscriber
	pending     []Event
	running     bool
	// queued and delivered count events, and progress tells of each rise of the latter.
	queued, delivered uint64
	progress          sync.Cond
}

type subscriber struct {
	hear func(Event)
	// after is the last event before it subscribed.
	after uint64
}

// Subscribe adds a function that gets every later event, in order and under no lock. It should
// be quick, and must call neither Flush nor cancel. Cancel first delivers the events so far.
func (l *Log) Subscribe(hear func(Event)) (cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := &subscriber{hear, l.last}
	l.delivery.subscribers = append(slices.Clip(l.delivery.subscribers), added)
	return func() {
		l.Flush()
		l.mu.Lock()
		l.delivery.subscribers = slices.DeleteFunc(slices.Clone(l.delivery.subscribers), func(s *subscriber) bool { return s == added })
		l.mu.Unlock()
		l.Flush()
	}
}

// Flush returns once the subscribers have had every event so far.
func (l *Log) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for wanted := l.delivery.queued; l.delivery.delivered < wanted; {
		l.delivery.progress.Wait()
	}
}

func (l *Log) queue(e Event) {
	d := &l.delivery
	if len(d.subscribers) == 0 {
		return
	}
	d.pending = append(d.pending, e)
	d.queued++
	if !d.running {
		d.running = true
		go l.deliver()
	}
}

func (l *Log) deliver() {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := &l.delivery
	for len(d.pending) > 0 {
		events, subscribers := d.pending, d.subscribers
		d.pending = nil
		l.mu.Unlock()
		for _, e := range events {
			for _, s := range subscribers {
				if e.Sequence > s.after {
					s.hear(e)
				}
			}
		}
		l.mu.Lock()
		d.delivered += uint64(len(events))
		d.progress.Broadcast()
	}
	d.running = false
}
