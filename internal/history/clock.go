package history

import (
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
)

var jumpsKey = []byte("clock jumps")

const (
	maxJumps = 100
	// settingError is how far off a clock that was set right may be, since it is set by the minute.
	settingError = time.Minute
)

// jump is a setting of the clock. Sequence is that of the last event before it, and host its time by the host's clock.
type jump struct {
	from, to, host time.Time
	sequence       uint64
	// begin is that of the history before it.
	begin time.Time
}

func (j jump) undoes(back jump) bool {
	isAboutAsFar := (j.to.Sub(j.from) + back.to.Sub(back.from)).Abs() < 24*time.Hour
	return isAboutAsFar && j.from.Before(back.from) && j.to.After(j.from) && j.to.After(back.from.Add(-settingError))
}

// jumps are in their order. Stored times stay as they were stamped, and are corrected when they are read.
type jumps []jump

// redate moves a time that a later jump has left in the future to the moment of that jump. If the next
// jump undid that one, it was a slip: earlier times stay, and those between the two move with the second.
func (all jumps) redate(t time.Time, isBefore func(jump) bool) time.Time {
	for i := 0; i < len(all); i++ {
		j := all[i]
		if j.to.Before(j.from) && i+1 < len(all) && all[i+1].undoes(j) {
			i++
			if next := all[i]; isBefore(j) && !t.After(j.from) {
				t = earlier(t, next.to)
			} else if isBefore(next) && !t.After(next.from) {
				t = earlier(later(t.Add(next.to.Sub(next.from)), j.from), next.to)
			}
		} else if isBefore(j) && !t.After(j.from) { // a later time is of a log that began anew
			t = earlier(t, j.to)
		}
	}
	return t
}

func (all jumps) redateEvent(e *event.Event) {
	isBefore := func(j jump) bool { return e.Sequence <= j.sequence }
	if e.Time = all.redate(e.Time, isBefore); !e.Since.IsZero() {
		e.Since = earlier(all.redate(e.Since, isBefore), e.Time)
	}
}

func (all jumps) redatePoll(p *Poll) {
	p.Time = all.redate(p.Time, func(j jump) bool { return !p.HostTime.After(j.host) })
}

// stamped widens a span to the stamps of all that may be dated within it.
func (all jumps) stamped(s Span) Span {
	for _, j := range slices.Backward(all) {
		if j.to.Before(j.from) {
			s.To = time.Time{}
		} else if !j.to.Before(s.From) {
			s.From = earlier(s.From, s.From.Add(j.from.Sub(j.to)))
		}
	}
	return s
}

// RecordClockSet notes that the clock has just been set from one time to another.
func (h *History) RecordClockSet(from, to time.Time) {
	j := jump{from, to.Truncate(time.Millisecond), time.Now(), h.options.Events.Version() - 1, time.Time{}}
	h.mu.Lock()
	j.begin = h.begin
	begin := earlier(h.begin, j.to)
	if last := len(h.jumps) - 1; last >= 0 && j.undoes(h.jumps[last]) {
		begin = earlier(h.jumps[last].begin, j.to)
	}
	all := append(slices.Clone(h.jumps[max(len(h.jumps)+1-maxJumps, 0):]), j)
	h.jumps, h.begin = all, begin
	h.mu.Unlock()
	h.enqueue(ofGap, func(tx *bolt.Tx) error {
		var b []byte
		for _, j := range all {
			b = AppendTime(AppendNumbers(AppendTime(AppendTime(AppendTime(b, j.from), j.to), j.host), j.sequence), j.begin)
		}
		if err := put(tx.Bucket(metaBucket), jumpsKey, b); err != nil {
			return err
		}
		return h.storeBegin(tx, begin)
	})
}

func readJumps(tx *bolt.Tx) (all jumps, err error) {
	sealed := tx.Bucket(metaBucket).Get(jumpsKey)
	if sealed == nil {
		return nil, nil
	}
	d := unseal(jumpsKey, sealed)
	for d.more() {
		all = append(all, jump{d.Time(), d.Time(), d.Time(), d.Uvarint(), d.Time()})
	}
	return all, d.Err()
}

func (h *History) clockJumps() jumps {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.jumps
}

// Redate gives an event the time that it has in the history, which differs if the clock has since been set back.
func (h *History) Redate(e *event.Event) { h.clockJumps().redateEvent(e) }
