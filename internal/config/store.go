package config

import (
	"errors"
	"fmt"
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
	folder  *state.Folder
	now     func() time.Time
	current atomic.Pointer[Revision]

	// mu guards the lists and maps, and is held for nothing else.
	mu        sync.Mutex
	history   map[int]*Revision // those read or made so far
	changedIn map[string]*Revision
	guards    []func(before, after Config) error
	watchers  []func(Applied)

	// files is a writer's turn at the files and at the fields below. No reader needs it.
	files  sync.Mutex
	timer  *time.Timer
	closed bool
	// unrecorded is the revision found at the start, until the history has a file for it.
	unrecorded *Revision
	// told is closed once the watchers have had the latest change.
	told chan struct{}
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

// Open reads the stored configuration. Revisions get their time from now.
func Open(folder *state.Folder, now func() time.Time) (*Store, error) {
	s := &Store{folder: folder, now: now, changedIn: map[string]*Revision{}, told: make(chan struct{})}
	close(s.told)
	s.history = map[int]*Revision{0: {Summary: "factory settings"}}
	current, err := readRevision(folder, currentFile)
	if err != nil {
		return nil, err
	}
	if current == nil {
		current = s.history[0]
	}
	s.adopt(current)
	return s, nil
}

// adopt makes the stored revision current. If the file was edited, that counts
// as a revision of its own, so that no undo or rollback loses the edit unasked.
func (s *Store) adopt(r *Revision) {
	recorded, err := s.history[0], error(nil)
	if r.Number > 0 {
		recorded, err = readRevision(s.folder, revisionFile(r.Number))
	}
	switch {
	case err != nil: // a damaged file is never overwritten
	case recorded == nil:
		s.unrecorded = r
	case len(Diff(recorded.Config, r.Config)) > 0:
		r = &Revision{r.Number + 1, s.now().Truncate(time.Second), "isrsh", currentFile + " was edited", r.Config, r.Trial}
		s.unrecorded = r
	}
	if r.Number > 0 {
		s.history[r.Number] = r
	}
	s.current.Store(r)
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && number > s.Current().Number-keptRevisions {
		s.history[number] = r
	}
	return r, err
}

// Revisions lists those that can be read, oldest first.
func (s *Store) Revisions() []*Revision {
	factory, _ := s.Revision(0)
	list, newest := []*Revision{factory}, s.Current().Number
	for number := max(newest-keptRevisions, 0) + 1; number <= newest; number++ {
		if r, err := s.Revision(number); err == nil {
			list = append(list, r)
		}
	}
	return list
}

// Close refuses further changes, and waits for the watchers. A trial stays stored, and runs out after the next start.
func (s *Store) Close() {
	s.files.Lock()
	s.closed = true
	if s.timer != nil {
		s.timer.Stop()
	}
	told := s.told
	s.files.Unlock()
	<-told
}
