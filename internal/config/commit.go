package config

import (
	"errors"
	"fmt"
	"time"
)

// Proposal is a set of edits to make as one revision.
type Proposal struct {
	Author, Summary string
	Edits           []Edit
	// Base, if set, is what the author saw. The proposal is refused if someone
	// has since changed a setting that it changes too.
	Base *Config
	// ConfirmWithin, if set, makes the revision undo itself unless it is confirmed in time.
	ConfirmWithin time.Duration
	// Guard, if set, is a check for this proposal alone.
	Guard func(before, after Config) error
	// Origin is handed on to the watchers.
	Origin any
	// Issues tells the store's amendment that the edits hold a secret that has just been made.
	Issues bool

	// urgent makes it take effect even if the disk refuses it.
	urgent bool
}

// errOvertaken tells that another change came between the check of one and its turn to be stored.
var errOvertaken = errors.New("the configuration has changed")

// retrying makes a change on the current revision, and again on a newer one for as long as it is overtaken.
func (s *Store) retrying(change func(current *Revision) error) error {
	for {
		if err := change(s.Current()); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// Commit checks a proposal, stores it and tells the watchers; or it changes
// nothing. One that makes no difference makes no revision.
func (s *Store) Commit(p Proposal) (applied Applied, err error) {
	err = s.retrying(func(current *Revision) error {
		if err := s.findConflict(current.Config, p); err != nil {
			return err
		}
		trial := current.Trial
		if p.ConfirmWithin > 0 {
			if trial != nil {
				return fmt.Errorf("revision %d still awaits confirmation: give confirm first, or wait until it is undone", trial.Revision)
			}
			trial = &Trial{current.Number + 1, time.Now().Add(p.ConfirmWithin)}
		}
		after := s.outcome(current.Config, p)
		if err := s.check(current.Config, after); err != nil {
			return err
		}
		if p.Guard != nil {
			if err := p.Guard(current.Config, after); err != nil {
				return err
			}
		}
		applied, err = s.apply(current, after, p, trial)
		return err
	})
	return applied, err
}

// SetAmendment names a function whose edits go with every change, an undo included. It is for the time before Resume.
func (s *Store) SetAmendment(amend func(before, after Config, issues bool) []Edit) { s.amend = amend }

func (s *Store) outcome(before Config, p Proposal) Config {
	after := before.With(p.Edits...)
	if s.amend == nil {
		return after
	}
	return after.With(s.amend(before, after, p.Issues)...)
}

// Check runs the guards on a configuration without making it current.
func (s *Store) Check(after Config) error { return s.check(s.Config(), after) }

func (s *Store) check(before, after Config) error {
	if after.size > max(maxSize, before.size) {
		return errTooLarge
	}
	s.mu.Lock()
	guards := s.guards
	s.mu.Unlock()
	for _, guard := range guards {
		if err := guard(before, after); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) findConflict(current Config, p Proposal) error {
	if p.Base == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, edit := range p.Edits {
		seen, now := p.Base.values[edit.Decl].text(edit.Index), current.values[edit.Decl].text(edit.Index)
		if by := s.changedIn[entryName{edit.Decl, edit.Index}]; now != seen && now != edit.Value && by != nil {
			return fmt.Errorf("%s was changed meanwhile by %s, in revision %d", edit.Name(), by.Author, by.Number)
		}
	}
	return nil
}

// inTurn runs write in a writer's turn, if the revision that it was checked against is still the current one.
func (s *Store) inTurn(checked *Revision, write func() error) error {
	s.files.Lock()
	defer s.files.Unlock()
	switch {
	case s.closed:
		return errClosed
	case s.Current() != checked:
		return errOvertaken
	default:
		defer s.watchBacklog()
		return write()
	}
}

func (s *Store) apply(current *Revision, after Config, p Proposal, trial *Trial) (Applied, error) {
	applied := Applied{Revision: current, Origin: p.Origin, Edits: p.Edits, Changes: Diff(current.Config, after)}
	if len(applied.Changes) > 0 {
		applied.Revision = &Revision{current.Number + 1, s.now().Truncate(time.Second), p.Author, p.Summary, after, trial}
	}
	var earlier chan struct{}
	told := make(chan struct{})
	defer close(told)
	err := s.inTurn(current, func() error {
		if len(applied.Changes) > 0 {
			if err := s.store(applied.Revision, p.urgent); err != nil {
				return err
			}
			s.advance(&applied)
		}
		earlier, s.told = s.told, told
		return nil
	})
	if err != nil {
		return Applied{}, err
	}
	<-earlier // watchers get the changes in their order
	s.mu.Lock()
	watchers := s.watchers
	s.mu.Unlock()
	for _, watcher := range watchers {
		watcher(applied)
	}
	return applied, nil
}

// advance makes a new revision the current one.
func (s *Store) advance(applied *Applied) {
	r, listed := applied.Revision, map[*Revision]bool{}
	s.mu.Lock()
	for _, change := range applied.Changes {
		name := entryName{change.Decl, change.Index}
		if last := s.changedIn[name]; last != nil && !listed[last] {
			applied.Overwritten, listed[last] = append(applied.Overwritten, last), true
		}
		s.changedIn[name] = r
	}
	s.history[r.Number] = r
	s.current.Store(r)
	s.mu.Unlock()
	s.watchTrial()
}
