package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Trial is a revision that undoes itself at a deadline, by the host's clock.
type Trial struct {
	Revision int
	Deadline time.Time
}

// ItsOwn is the author of the revision that undoes a trial.
const ItsOwn = "isrsh"

// undoRetry spaces the attempts to undo a trial while its revisions cannot be read.
const undoRetry = 5 * time.Second

// Resume stores what Open has made of config.toml, as soon as the disk allows. It takes up a trial that was stored
// when the last process ended, and undoes it at once if it is overdue. Call it when the watchers are in place.
func (s *Store) Resume() error {
	if s.storeBacklog() == nil {
		s.folder.Discard(draftFile) // that of a change that was cut short
	}
	if trial := s.Current().Trial; trial != nil && !time.Now().Before(trial.Deadline) {
		return s.undo(trial)
	}
	s.files.Lock()
	defer s.files.Unlock()
	s.watchTrial()
	return nil
}

// Confirm makes the revision on trial final, and returns its number.
func (s *Store) Confirm() (number int, err error) {
	err = s.retrying(func(current *Revision) error {
		if current.Trial == nil {
			return errors.New("no revision awaits confirmation; if one ran out, revisions show has it")
		}
		number = current.Trial.Revision
		if err := s.endTrial(current, false); err != nil {
			return fmt.Errorf("%w; revision %d is not confirmed", err, number)
		}
		return nil
	})
	return number, err
}

// endTrial also takes the trial out of the history's file, which may one day stand in for config.toml.
func (s *Store) endTrial(current *Revision, urgent bool) error {
	settled := *current
	settled.Trial = nil
	return s.inTurn(current, func() error {
		if err := s.store(&settled, urgent); err != nil {
			return err
		}
		s.current.Store(&settled)
		s.watchTrial()
		return nil
	})
}

// watchTrial sets the timer to match the current revision. It needs a writer's turn.
func (s *Store) watchTrial() {
	if s.timer != nil {
		s.timer.Stop()
	}
	if trial := s.Current().Trial; trial != nil {
		s.timer = time.AfterFunc(time.Until(trial.Deadline), func() { s.expire(trial) })
	}
}

func (s *Store) expire(trial *Trial) {
	if s.undo(trial) == nil {
		return
	}
	s.files.Lock()
	defer s.files.Unlock()
	if !s.closed && s.Current().Trial == trial {
		s.timer.Reset(undoRetry)
	}
}

// undo does nothing to a trial that has been confirmed meanwhile.
func (s *Store) undo(trial *Trial) error {
	return s.retrying(func(current *Revision) error {
		if current.Trial != trial {
			return nil
		}
		return s.undoTrial(current)
	})
}

// undoTrial takes back what the trial changed, except what has been changed again
// since, and what a guard forbids by now, such as a factory password on an exposed switch.
func (s *Store) undoTrial(current *Revision) error {
	number := current.Trial.Revision
	tried, err := s.Revision(number)
	if err != nil {
		return err
	}
	before, err := s.Revision(number - 1)
	if err != nil {
		return err
	}
	undo := Proposal{Author: ItsOwn, Summary: fmt.Sprintf("undo revision %d, which was not confirmed in time", number), urgent: true}
	var kept []string
	for _, change := range Diff(tried.Config, before.Config) {
		if withholds := s.undoRules.Withholds; withholds != nil && withholds(tried.Config, current.Config, change.Edit) {
			kept = append(kept, change.unit())
		} else if current.Config.Holds(Edit{change.Decl, change.Index, change.Old}) {
			undo.Edits = append(undo.Edits, change.Edit)
		}
	}
	if slices.Sort(kept); kept != nil {
		undo.Summary += fmt.Sprintf(", except for %s, changed since", strings.Join(slices.Compact(kept), " and "))
	}
	if refusal := s.checkUndo(current.Config, undo.Edits); refusal != nil {
		undo.Edits = s.allowedOf(current, undo.Edits)
		undo.Summary += fmt.Sprintf(", but only in part: %v", refusal)
	}
	after := s.outcome(current.Config, undo)
	if Same(current.Config, after, declared...) {
		return s.endTrial(current, true)
	}
	_, err = s.apply(current, after, undo, nil)
	return err
}

// unit names the edits that an undo takes or leaves together: by default those of one setting or table.
func (e Edit) unit() string {
	if e.Decl.Unit == nil {
		return e.Decl.Key
	}
	return e.Decl.Unit(e.Index)
}

// UndoRules hold for the undoing of a trial alone, at which nobody is there to be asked.
type UndoRules struct {
	// Withholds reports an edit that no longer fits, because of what has changed since the trial.
	Withholds func(tried, current Config, undo Edit) bool
	Guard     func(before, after Config) error
}

// SetUndoRules is for the time before Resume.
func (s *Store) SetUndoRules(rules UndoRules) { s.undoRules = rules }

func (s *Store) checkUndo(current Config, edits []Edit) error {
	after := current.With(edits...)
	if err := s.check(current, after); err != nil || s.undoRules.Guard == nil {
		return err
	}
	return s.undoRules.Guard(current, after)
}

// allowedOf returns the edits of those units that the guards let change.
func (s *Store) allowedOf(current *Revision, edits []Edit) (allowed []Edit) {
	var units []string
	byUnit := map[string][]Edit{}
	for _, e := range edits {
		if byUnit[e.unit()] == nil {
			units = append(units, e.unit())
		}
		byUnit[e.unit()] = append(byUnit[e.unit()], e)
	}
	for _, unit := range units {
		if more := slices.Concat(allowed, byUnit[unit]); s.checkUndo(current.Config, more) == nil {
			allowed = more
		}
	}
	return allowed
}
