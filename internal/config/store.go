package config

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/store/state"
)

// keptRevisions is how far back a rollback can go.
const keptRevisions = 100

var errClosed = errors.New("the switch is shutting down")

// Revision is the configuration as one change left it. Number 0 is the factory's.
type Revision struct {
	Number          int
	Time            time.Time
	Author, Summary string
	Config          Config
	// Trial is set while some revision awaits confirmation.
	Trial *Trial
}

// Store holds the current configuration and its history. Guards and watchers run under no lock.
type Store struct {
	folder    *state.Folder
	now       func() time.Time
	current   atomic.Pointer[Revision]
	undoRules UndoRules
	amend     func(before, after Config, issues bool) []Edit
	// unstored mirrors the backlog's stale, for readers.
	unstored atomic.Bool
	found    Start
	// damaged is the revision that config.toml held at the start, if its file in the history is damaged. That is never overwritten.
	damaged int

	// mu guards the lists and maps, and is held for nothing else.
	mu        sync.Mutex
	history   map[int]*Revision // those read or made so far
	kept      map[int]int       // how many callers of Keep need each
	changedIn map[entryName]*Revision
	guards    []func(before, after Config) error
	watchers  []func(Applied)

	// files is a writer's turn at the files and at the fields below. No reader needs it.
	files  sync.Mutex
	timer  *time.Timer
	closed bool
	backlog
	buffer []byte
	// told is closed once the watchers have had the latest change.
	told chan struct{}
}

type entryName struct {
	decl  *Decl
	index string
}

// Applied tells a watcher of a change that has been stored.
type Applied struct {
	Revision *Revision
	// Edits is what was asked for, and Changes the part of it that made a difference.
	Edits   []Edit
	Changes []Change
	// Overwritten has the revisions since the store was opened whose values this one replaces.
	Overwritten []*Revision
	// Origin is that of the proposal.
	Origin any
}

// Current returns the revision in force.
func (s *Store) Current() *Revision { return s.current.Load() }

// Config returns the configuration in force.
func (s *Store) Config() Config { return s.Current().Config }

// Guard adds a check that every change must pass, also one that is under way.
func (s *Store) Guard(guard func(before, after Config) error) {
	s.files.Lock()
	defer s.files.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.guards = append(s.guards, guard)
	s.current.Store(new(*s.Current())) // a change that was checked against the old pointer is checked again
}

// Watch adds a function to call after each change, in order. It must not change the configuration.
func (s *Store) Watch(watcher func(Applied)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, watcher)
}

// Revision returns a revision by its number.
func (s *Store) Revision(number int) (*Revision, error) {
	s.mu.Lock()
	current, known := s.Current(), s.history[number]
	s.mu.Unlock()
	switch {
	case number == current.Number:
		return current, nil
	case number < 0 || number > current.Number:
		return nil, fmt.Errorf("there is no revision %d: the newest is %d", number, current.Number)
	case known != nil:
		return known, nil
	}
	r, err := readRevision(s.folder, revisionFile(number))
	if r == nil && err == nil {
		err = fmt.Errorf("revision %d is gone: only the last %d are kept, and 0, the factory's", number, keptRevisions)
	}
	if err != nil {
		return nil, err
	}
	r.Number, r.Config = number, r.Config.sharing(current.Config)
	s.mu.Lock()
	defer s.mu.Unlock()
	if number > s.Current().Number-keptRevisions {
		s.history[number] = r
	}
	return r, nil
}

// History lists the revisions that are kept, oldest first, without their settings: Revision reads those.
func (s *Store) History() (list []Revision) {
	current := s.Current()
	s.mu.Lock()
	known := maps.Clone(s.history)
	s.mu.Unlock()
	known[current.Number] = current
	numbers := []int{0}
	for number := max(current.Number-keptRevisions, 0) + 1; number <= current.Number; number++ {
		numbers = append(numbers, number)
	}
	for _, number := range numbers {
		r := known[number]
		if r == nil {
			r = readHeading(s.folder, revisionFile(number))
		}
		if r != nil {
			list = append(list, Revision{Number: number, Time: r.Time, Author: r.Author, Summary: r.Summary})
		}
	}
	return list
}

// Close refuses further changes, and waits for the watchers. A trial stays stored, and runs out after the next start.
func (s *Store) Close() {
	if s.Unstored() {
		_ = s.storeBacklog() // what the disk still refuses, the next start works out again
	}
	s.files.Lock()
	s.closed = true
	if s.timer != nil {
		s.timer.Stop()
	}
	told := s.told
	s.files.Unlock()
	<-told
}
