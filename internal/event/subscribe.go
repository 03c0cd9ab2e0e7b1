package event

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// So many events wait for slow subscribers. The second is more than the largest fabric makes when it all goes down.
const maxPendingNoise, maxPendingOthers = 1 << 13, 1 << 18

// delivery takes events to the subscribers on a goroutine of its own, so that
// neither a reader nor a sweep waits for their disks. The log's lock guards it.
type delivery struct {
	subscribers []*subscriber
	pending     []Event
	// noise counts that among the pending.
	noise   int
	skipped skipped
	running bool
	// queued and delivered count events, and progress tells of each rise of the latter.
	queued, delivered uint64
	progress          sync.Cond
}

// skipped are the events for which the queue had no room.
type skipped struct {
	count     int
	from, to  time.Time
	onlyNoise bool
}

type subscriber struct {
	hear func(Event)
	// after is the last event before it subscribed.
	after uint64
}

// Subscribe adds a function that gets every later event, in order and under no lock. It should
// be quick, and must call neither Flush nor cancel. Cancel first delivers the events so far.
// If the subscribers fall far behind, they miss events, and then get one that says so.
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
	noisy := e.IsNoise()
	if noisy && d.noise >= maxPendingNoise || !noisy && len(d.pending)-d.noise >= maxPendingOthers {
		d.skip(e)
		return
	}
	if noisy {
		d.noise++
	}
	d.pending = append(d.pending, e)
	d.queued++
	if !d.running {
		d.running = true
		go l.deliver()
	}
}

func (d *delivery) skip(e Event) {
	s := &d.skipped
	if s.count == 0 {
		s.from, s.onlyNoise = e.Time, true
	}
	s.count, s.to, s.onlyNoise = s.count+1, e.Time, s.onlyNoise && e.IsNoise()
}

func (l *Log) reportSkipped() {
	s := l.delivery.skipped
	if l.delivery.skipped = (skipped{}); s.count == 0 {
		return
	}
	kind, what := LogGap, "events"
	if s.onlyNoise {
		kind, what = NoiseSkipped, "logins, refusals or ports' reports"
	}
	l.add(Event{Kind: kind, Message: fmt.Sprintf("%d %s from %s to %s came too fast to be stored and forwarded",
		s.count, what, s.from.Format(time.DateTime), s.to.Format(time.DateTime))})
}

func (l *Log) deliver() {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := &l.delivery
	for len(d.pending) > 0 {
		events, subscribers := d.pending, d.subscribers
		d.pending, d.noise = nil, 0
		l.reportSkipped()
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
