package config

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Trial is a revision that undoes itself at a deadline, by the host's clock.
type Trial struct {
	Revision int
	Deadline time.Time
}

// ItsOwn is the author of the revision that undoes a trial.
const ItsOwn = "isrsh"

// undoRetry spaces the attempts to undo a trial while the disk refuses.
const undoRetry = 5 * time.Second

// Resume takes up a trial that was stored when the last process ended, and
// undoes it at once if it is overdue. Call it when the watchers are in place.
func (s *Store) Resume() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if trial := s.Current().Trial; trial != nil && !time.Now().Before(trial.Deadline) {
		return s.undoTrial()
	}
	s.watchTrial()
	return nil
}

// Confirm makes the revision on trial final, and returns its number.
func (s *Store) Confirm() (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	trial := s.Current().Trial
	if trial == nil {
		return 0, errors.New("no revision awaits confirmation; if one ran out, revisions show has it")
	}
	return trial.Revision, s.endTrial()
}

func (s *Store) endTrial() error {
	if s.closed {
		return errClosed
	}
	settled := *s.Current()
	settled.Trial = nil
	if err := writeRevision(s.folder, currentFile, &settled); err != nil {
		return err
	}
	s.current.Store(&settled)
	s.watchTrial()
	return nil
}

// watchTrial sets the timer to match the current revision.
func (s *Store) watchTrial() {
	if s.timer != nil {
		s.timer.Stop()
	}
	if trial := s.Current().Trial; trial != nil {
		s.timer = time.AfterFunc(time.Until(trial.Deadline), func() { s.expire(trial) })
	}
}

func (s *Store) expire(trial *Trial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && s.Current().Trial == trial && s.undoTrial() != nil {
		s.timer.Reset(undoRetry)
	}
}

// undoTrial takes back what the trial changed, except what has been changed again
// since, and what a guard forbids by now, such as a factory password on an exposed switch.
func (s *Store) undoTrial() error {
	number := s.Current().Trial.Revision
	tried, err := s.revision(number)
	if err != nil {
		return err
	}
	before, err := s.revision(number - 1)
	if err != nil {
		return err
	}
	undo := Proposal{Author: ItsOwn, Summary: fmt.Sprintf("undo revision %d, which was not confirmed in time", number)}
	for _, change := range Diff(tried.Config, before.Config) {
		if s.Config().values[change.Decl][change.Index] == change.Old {
			undo.Edits = append(undo.Edits, change.Edit)
		}
	}
	if refusal := s.check(s.Config().With(undo.Edits...)); refusal != nil {
		undo.Edits = s.allowedOf(undo.Edits)
		undo.Summary += fmt.Sprintf(", but only in part: %v", refusal)
	}
	if len(undo.Edits) == 0 {
		return s.endTrial()
	}
	_, err = s.apply(undo, nil)
	return err
}

// allowedOf returns the edits of those settings and tables that the guards let change.
func (s *Store) allowedOf(edits []Edit) (allowed []Edit) {
	for _, d := range declared {
		own := slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Decl != d })
		if more := slices.Concat(allowed, own); len(own) > 0 && s.check(s.Config().With(more...)) == nil {
			allowed = more
		}
	}
	return allowed
}
