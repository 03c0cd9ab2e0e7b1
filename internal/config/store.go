package config

import (
	"errors"
	"fmt"
	"slices"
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

// Store holds the current configuration and its history.
type Store struct {
	folder  *state.Folder
	now     func() time.Time
	current atomic.Pointer[Revision]

	// mu lets one change through at a time; readers do not need it.
	mu        sync.Mutex
	history   map[int]*Revision // those read or made so far
	changedIn map[string]*Revision
	guards    []func(before, after Config) error
	watchers  []func(Applied)
	timer     *time.Timer
	closed    bool
	// unrecorded is the revision found at the start, until the history has a file for it.
	unrecorded *Revision
}

// Applied tells a watcher of a change that has been stored.
type Applied struct {
	Revision *Revision
	// Edits is what was asked for, and Changes the part of it that made a difference.
	Edits   []Edit
	Changes []Change
	// Overwritten has the revisions since the store was opened whose values this one replaces.
	Overwritten []*Revision
}

// Open reads the stored configuration. Revisions get their time from now.
func Open(folder *state.Folder, now func() time.Time) (*Store, error) {
	s := &Store{folder: folder, now: now, changedIn: map[string]*Revision{}}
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

// Guard adds a check that every change must pass.
func (s *Store) Guard(guard func(before, after Config) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.guards = append(s.guards, guard)
}

// Watch adds a function to call after each change, in order. It must not change the configuration.
func (s *Store) Watch(watcher func(Applied)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, watcher)
}

// Proposal is a set of edits to make as one revision.
type Proposal struct {
	Author, Summary string
	Edits           []Edit
	// Base, if set, is what the author saw. The proposal is refused if someone
	// has since changed a setting that it changes too.
	Base *Config
	// ConfirmWithin, if set, makes the revision undo itself unless it is confirmed in time.
	ConfirmWithin time.Duration
}

// Commit checks a proposal, stores it and tells the watchers; or it changes
// nothing. One that makes no difference makes no revision.
func (s *Store) Commit(p Proposal) (Applied, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.Current()
	if p.Base != nil {
		if err := s.findConflict(*p.Base, p.Edits); err != nil {
			return Applied{}, err
		}
	}
	trial := current.Trial
	if p.ConfirmWithin > 0 {
		if trial != nil {
			return Applied{}, fmt.Errorf("revision %d still awaits confirmation: give confirm first, or wait until it is undone", trial.Revision)
		}
		trial = &Trial{current.Number + 1, time.Now().Add(p.ConfirmWithin)}
	}
	if err := s.check(current.Config.With(p.Edits...)); err != nil {
		return Applied{}, err
	}
	return s.apply(p, trial)
}

// Check runs the guards on a configuration without making it current.
func (s *Store) Check(after Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.check(after)
}

func (s *Store) check(after Config) error {
	for _, guard := range s.guards {
		if err := guard(s.Config(), after); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) findConflict(base Config, edits []Edit) error {
	for _, edit := range edits {
		seen, now := base.values[edit.Decl][edit.Index], s.Config().values[edit.Decl][edit.Index]
		if by := s.changedIn[edit.Name()]; now != seen && now != edit.Value && by != nil {
			return fmt.Errorf("%s was changed meanwhile by %s, in revision %d", edit.Name(), by.Author, by.Number)
		}
	}
	return nil
}

func (s *Store) apply(p Proposal, trial *Trial) (Applied, error) {
	if s.closed {
		return Applied{}, errClosed
	}
	current := s.Current()
	after := current.Config.With(p.Edits...)
	applied := Applied{Revision: current, Edits: p.Edits, Changes: Diff(current.Config, after)}
	if len(applied.Changes) > 0 {
		r := &Revision{current.Number + 1, s.now().Truncate(time.Second), p.Author, p.Summary, after, trial}
		if err := s.store(r); err != nil {
			return Applied{}, err
		}
		for _, change := range applied.Changes {
			if last := s.changedIn[change.Name()]; last != nil && !slices.Contains(applied.Overwritten, last) {
				applied.Overwritten = append(applied.Overwritten, last)
			}
			s.changedIn[change.Name()] = r
		}
		applied.Revision = r
		s.watchTrial()
	}
	for _, watcher := range s.watchers {
		watcher(applied)
	}
	return applied, nil
}

// store writes the history first: a revision beyond the current one is never
// read, so a crash between the two files leaves the old state whole.
func (s *Store) store(r *Revision) error {
	if found := s.unrecorded; found != nil {
		if err := writeRevision(s.folder, revisionFile(found.Number), found); err != nil {
			return err
		}
		s.unrecorded = nil
	}
	if err := writeRevision(s.folder, revisionFile(r.Number), r); err != nil {
		return err
	}
	if err := writeRevision(s.folder, currentFile, r); err != nil {
		return err
	}
	s.history[r.Number] = r
	s.current.Store(r)
	// A trial needs its own revision and the one before to undo itself.
	if old := r.Number - keptRevisions; old > 0 && (r.Trial == nil || old != r.Trial.Revision && old != r.Trial.Revision-1) {
		delete(s.history, old)
		s.folder.Discard(revisionFile(old))
	}
	return nil
}

// Revision returns a revision by its number.
func (s *Store) Revision(number int) (*Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision(number)
}

func (s *Store) revision(number int) (*Revision, error) {
	current := s.Current()
	switch {
	case number == current.Number:
		return current, nil
	case number < 0 || number > current.Number:
		return nil, fmt.Errorf("there is no revision %d: the newest is %d", number, current.Number)
	case s.history[number] != nil:
		return s.history[number], nil
	}
	r, err := readRevision(s.folder, revisionFile(number))
	if r == nil && err == nil {
		err = fmt.Errorf("revision %d is gone: only the last %d are kept, and 0, the factory's", number, keptRevisions)
	}
	if err == nil {
		s.history[number] = r
	}
	return r, err
}

// Revisions lists those that can be read, oldest first.
func (s *Store) Revisions() []*Revision {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := []*Revision{s.history[0]}
	for number := max(s.Current().Number-keptRevisions, 0) + 1; number <= s.Current().Number; number++ {
		if r, err := s.revision(number); err == nil {
			list = append(list, r)
		}
	}
	return list
}

// Close refuses further changes. A trial stays stored, and runs out after the next start.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.timer != nil {
		s.timer.Stop()
	}
}
