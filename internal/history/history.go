// Package history is the fabric's memory: its counters, nodes, tables, findings and events over time,
// in a bbolt database. Whoever records never waits for the disk, and a fault of the database ends in an alarm.
package history

import (
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

// Options are what a history works with.
type Options struct {
	// Folder is nil for a history in memory.
	Folder *state.Folder
	Events *event.Log
	// Now is the switch's clock, by which all is dated.
	Now    func() time.Time
	Limits func() Limits
}

// Limits bound a history.
type Limits struct {
	Days  int
	Bytes int64
}

// History is an open database with the goroutine that writes it.
type History struct {
	options     Options
	unsubscribe func()
	queue       queue

	// swapping is held to replace db, and shared by readers. The writer alone replaces it.
	swapping sync.RWMutex
	db       *bolt.DB
	file     databaseFile
	// written belongs to the writer.
	written written

	// mu guards the rest.
	mu sync.Mutex
	// begin is the time before which nothing is kept.
	begin      time.Time
	lastFabric Fabric
	jumps      jumps
	// fault says why nothing is being stored.
	fault error
}

// Open never fails: a history that cannot be used is set aside or tried again, with an alarm.
func Open(options Options) *History {
	h := &History{options: options}
	h.setBegin(options.Now())
	h.queue.progress.L = &h.queue.mu
	h.unsubscribe = options.Events.Subscribe(h.recordEvent)
	if options.Folder.Has(fileName) || options.Folder.Has(markName) {
		h.report(h.attempt(h.resume))
	}
	return h
}

// resume reads what the next look at the fabric is compared with, and takes the events that a kill kept from it.
func (h *History) resume() error {
	return h.db.View(func(tx *bolt.Tx) (err error) {
		last, err := readFabric(tx, endOfTime)
		if err != nil {
			return err
		}
		if last.Time, err = readTime(tx, lastLookKey); err != nil {
			return err
		}
		all, err := readJumps(tx)
		if err != nil {
			return err
		}
		h.mu.Lock()
		h.lastFabric, h.jumps = last, all
		h.mu.Unlock()
		return h.catchUp(tx)
	})
}

// Close stores what waits, if the disk takes it.
func (h *History) Close() error {
	h.unsubscribe()
	h.flush()
	h.stopWriter()
	h.swapping.Lock()
	defer h.swapping.Unlock()
	if h.db == nil {
		return nil
	}
	db := h.db
	h.db = nil
	return db.Close()
}

// Forget drops all but the events, for the fabric is now another.
func (h *History) Forget() {
	h.mu.Lock()
	h.lastFabric = Fabric{}
	h.mu.Unlock()
	h.enqueue(forgetting, func(tx *bolt.Tx) error {
		for _, name := range [][]byte{pollsBucket, countersBucket, memos.bucket, nodes.bucket, tables.bucket, findings.bucket} {
			if err := tx.DeleteBucket(name); err != nil {
				return err
			}
		}
		clear(h.written.digests)
		return createBuckets(tx)
	})
}

// Status is how a history stands.
type Status struct {
	// Begin is the earliest time that can be asked for.
	Begin time.Time
	// Bytes is the size of the file, and Polls how many it holds.
	Bytes int64
	Polls int
	// InMemory tells that all is lost at a stop.
	InMemory bool
	// Fault says why nothing is being stored, or is nil.
	Fault error
}

// Status returns how the history stands.
func (h *History) Status() Status {
	s := Status{InMemory: h.options.Folder == nil}
	err := h.read(func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		s.Polls, s.Bytes = len(frames), h.file.size()
		return err
	})
	if s.Begin, s.Fault = h.earliest(), h.Fault(); s.Fault == nil {
		s.Fault = err
	}
	return s
}

// Fault says why nothing is being stored, or is nil. It does not wait for the disk.
func (h *History) Fault() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.fault
}

// Remind raises the alarm of a fault that stands, after someone has cleared it.
func (h *History) Remind() { h.report(h.Fault()) }
