package history

import (
	"cmp"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
)

// kind is that of a write.
type kind int

const (
	ofEvents kind = iota
	ofPoll
	ofFabric
	ofTables
	ofFindings
	ofGap
	forgetting
	repairing
)

// maxWaiting bounds the writes of a kind that wait for a slow disk. The latest then replaces the one before it.
func (k kind) maxWaiting() int {
	switch k {
	case ofGap, forgetting:
		return 1000
	case ofPoll, ofTables:
		return 3
	default:
		return 8
	}
}

const (
	// eventDelay lets a burst of events share one sync. The event log's own file has them meanwhile.
	eventDelay = time.Second
	retryEvery = 2 * time.Second
)

type write struct {
	kind kind
	// apply may run again, if the transaction fails.
	apply func(*bolt.Tx) error
}

// queue has what waits for the writer, which runs only while there is work.
type queue struct {
	mu      sync.Mutex
	writes  []write
	events  []event.Event
	timer   *time.Timer
	running bool
	stopped bool
	// wanted and served count the calls for the writer, and progress tells of each rise of the latter.
	wanted, served uint64
	progress       sync.Cond
}

// written is what the writer knows of the database.
type written struct {
	// digests has those of the latest values of each timeline that has been looked at.
	digests map[string]map[uint64]uint64
	// prunedTo is the horizon of the last pruning.
	prunedTo time.Time
	// limit is the size that holds for all of the write in hand. Judged by two, it could drop everything in vain.
	limit int64
}

func (h *History) enqueue(k kind, apply func(*bolt.Tx) error) {
	q := &h.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting, last := 0, 0
	for i, w := range q.writes {
		if w.kind == k {
			waiting, last = waiting+1, i
		}
	}
	if waiting >= k.maxWaiting() {
		q.writes = slices.Delete(q.writes, last, last+1)
	}
	q.writes = append(q.writes, write{k, apply})
	h.callWriter()
}

// callWriter needs the queue's lock.
func (h *History) callWriter() {
	q := &h.queue
	if q.stopped {
		return
	}
	q.wanted++
	if !q.running {
		q.running = true
		go h.writeAll()
	}
}

// callWriterAfter needs the queue's lock.
func (h *History) callWriterAfter(delay time.Duration) {
	q := &h.queue
	if q.timer != nil || q.stopped {
		return
	}
	q.timer = time.AfterFunc(delay, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.timer = nil
		h.callWriter()
	})
}

// flush returns once all that was recorded is stored, or could not be.
func (h *History) flush() {
	h.options.Events.Flush()
	q := &h.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.writes)+len(q.events) > 0 {
		h.callWriter()
	}
	for wanted := q.wanted; q.served < wanted; {
		q.progress.Wait()
	}
}

func (h *History) stopWriter() {
	q := &h.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = true
	if q.timer != nil {
		q.timer.Stop()
	}
	for q.running {
		q.progress.Wait()
	}
}

func (h *History) writeAll() {
	q := &h.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.served < q.wanted {
		wanted, writes := q.wanted, q.writes
		q.writes = nil
		q.mu.Unlock()
		// A fabric must not be stored before the events that tell how it changed, or a kill would hide the change.
		h.options.Events.Flush()
		left, err := h.store(writes)
		h.report(err)
		q.mu.Lock()
		if err != nil {
			q.writes = append(left, q.writes...)
			h.callWriterAfter(retryEvery)
		}
		q.served = wanted
		q.progress.Broadcast()
	}
	q.running = false
}

// store makes a transaction of each write, with the events that wait. It returns the writes that failed, and the first error.
func (h *History) store(writes []write) (left []write, first error) {
	for i, w := range append(writes, write{kind: ofEvents}) {
		if w.kind == ofEvents && i > 0 && left == nil {
			break // the others have taken them along
		}
		err := h.attempt(func() error {
			return h.updateWithinLimits(func(tx *bolt.Tx) error {
				if err := h.storeEvents(tx); err != nil || w.apply == nil {
					return err
				}
				return w.apply(tx)
			})
		})
		// An earlier write must not be made after one that outdates it.
		left = slices.DeleteFunc(left, func(failed write) bool {
			return failed.kind != ofGap && (failed.kind == w.kind || w.kind == forgetting)
		})
		if err != nil {
			left, first = append(left, w), cmp.Or(first, err)
		}
	}
	return slices.DeleteFunc(left, func(w write) bool { return w.kind == ofEvents }), first
}
