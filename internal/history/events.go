package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
)

// Events are keyed by their time and sequence number, and gaps by their end and start.
var (
	eventsBucket = []byte("events")
	gapsBucket   = []byte("gaps")
	lastEventKey = []byte("last event")
)

// maxWaitingEvents is as many as the event log lets wait. Beyond them the history has a gap.
const maxWaitingEvents = 1 << 18

// recordEvent leaves out noise, with which a stranger could push out all else.
func (h *History) recordEvent(e event.Event) {
	q := &h.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if !e.IsNoise() && len(q.events) < maxWaitingEvents {
		q.events = append(q.events, e)
		h.callWriterAfter(eventDelay)
	}
}

// catchUp records the events that the log has and the database lacks. A log that was lost numbers on from the database.
func (h *History) catchUp(tx *bolt.Tx) error {
	sealed := tx.Bucket(metaBucket).Get(lastEventKey)
	if sealed == nil {
		return nil
	}
	d := unseal(lastEventKey, sealed)
	last := d.Uvarint()
	for _, e := range h.options.Events.Events() {
		if e.Sequence > last && d.Err() == nil {
			h.recordEvent(e)
		}
	}
	if d.Err() == nil {
		h.options.Events.NumberAfter(last)
	}
	return d.Err()
}

func (h *History) storeEvents(tx *bolt.Tx) error {
	q := &h.queue
	q.mu.Lock()
	events := q.events
	q.mu.Unlock()
	if len(events) == 0 {
		return nil
	}
	tx.OnCommit(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.events = slices.Clone(q.events[len(events):])
	})
	b := tx.Bucket(eventsBucket)
	b.FillPercent = 1
	for _, e := range events {
		encoded, err := json.Marshal(e)
		if err != nil {
			continue // only a year beyond 9999 does that
		}
		if err := put(b, key(timeOrder(e.Time), e.Sequence), encoded); err != nil {
			return err
		}
	}
	return put(tx.Bucket(metaBucket), lastEventKey, AppendNumbers(nil, events[len(events)-1].Sequence))
}

// Events returns those of a span, in their order. The event log adds what it holds, such as noise and
// events from before the history. With an error, that is all there is.
func (h *History) Events(s Span) ([]event.Event, error) {
	all := h.clockJumps()
	events, err := h.eventsStamped(all.stamped(s))
	if all == nil {
		return events, err
	}
	for i := range events {
		all.redateEvent(&events[i])
	}
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Time.Before(s.From) || e.Time.After(s.end()) }), err
}

func (h *History) eventsStamped(s Span) (events []event.Event, err error) {
	inLog := map[[2]uint64]bool{}
	h.options.Events.Flush()
	for _, e := range h.options.Events.Events() {
		if !e.Time.Before(s.From) && !e.Time.After(s.end()) {
			events, inLog[[2]uint64{timeOrder(e.Time), e.Sequence}] = append(events, e), true
		}
	}
	var stored []event.Event
	err = h.read(func(tx *bolt.Tx) error {
		c, end := tx.Bucket(eventsBucket).Cursor(), key(timeOrder(s.end())+1)
		for k, sealed := c.Seek(key(timeOrder(later(s.From, h.earliest())))); k != nil && bytes.Compare(k, end) < 0; k, sealed = c.Next() {
			if inLog[[2]uint64{number(k, 0), number(k, 1)}] {
				continue
			}
			var e event.Event
			if err := unsealJSON(unseal(k, sealed), &e); err != nil {
				return err
			}
			stored = append(stored, e)
		}
		return nil
	})
	if err != nil {
		return events, err
	}
	// Numbers give the order even if the clock was set back. They start anew only with a lost log, whose events are all older.
	events = append(stored, events...)
	if isOneSeries(events) {
		slices.SortFunc(events, func(a, b event.Event) int { return cmp.Compare(a.Sequence, b.Sequence) })
	} else {
		slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	}
	return events, nil
}

func isOneSeries(events []event.Event) bool {
	seen := make(map[uint64]bool, len(events))
	for _, e := range events {
		seen[e.Sequence] = true
	}
	return len(seen) == len(events)
}

func unsealJSON(d *Decoder, value any) error {
	if d.Err() != nil {
		return d.Err()
	}
	if err := json.Unmarshal(d.rest, value); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

// RecordGap notes a time in which nobody looked at the fabric.
func (h *History) RecordGap(s Span) {
	if s.To.IsZero() {
		s.To = h.options.Now()
	}
	h.enqueue(ofGap, func(tx *bolt.Tx) error {
		return put(tx.Bucket(gapsBucket), key(timeOrder(s.To), timeOrder(s.From)), AppendTime(AppendTime(nil, s.From), s.To))
	})
}

// Gaps returns those that reach into a span, whole and oldest first.
func (h *History) Gaps(s Span) (gaps []Span, err error) {
	err = h.read(func(tx *bolt.Tx) error {
		c := tx.Bucket(gapsBucket).Cursor()
		for k, sealed := c.Seek(key(timeOrder(s.From))); k != nil; k, sealed = c.Next() {
			d := unseal(k, sealed)
			gap := Span{d.Time(), d.Time()}
			if d.Err() != nil {
				return d.Err()
			}
			if gap.overlaps(s) {
				gaps = append(gaps, gap)
			}
		}
		return nil
	})
	return gaps, err
}
