package config

import (
	"slices"
)

// draftFile holds a revision on its way into the history. It takes its name only once config.toml
// has it too, so a change that was refused or cut short leaves no revision behind.
const draftFile = "revisions/draft"

// backlog is what is in force but not yet on disk. It and the unexported methods in this file need a writer's turn.
type backlog struct {
	// unrecorded are the revisions that the history has no file for, or one with a trial that is over.
	unrecorded []*Revision
	// stale tells that config.toml does not hold the current revision.
	stale bool
	// refusal is the latest error of the disk.
	refusal error
}

// write makes r the stored revision. If it fails, the stored one stays.
func (s *Store) write(r *Revision) error {
	if s.folder == nil {
		s.expireHistory(r)
		return nil
	}
	file, err := r.appendFile(s.buffer[:0])
	if err != nil {
		return err
	}
	s.buffer = file
	if err := s.folder.Write(draftFile, file); err != nil {
		return err
	}
	if err := s.folder.Write(currentFile, file); err != nil {
		// Only the sync may have failed, and then the file must be put back.
		if stored, _ := s.folder.Read(currentFile); slices.Equal(stored, file) {
			s.stale = true
		}
		s.folder.Discard(draftFile)
		return err
	}
	s.stale = false
	s.dropUnrecorded(r.Number)
	if r.Number == s.damaged {
		s.folder.Discard(draftFile)
	} else if s.refusal = s.folder.Rename(draftFile, revisionFile(r.Number)); s.refusal != nil {
		s.recordLater(r)
	} else {
		s.expireHistory(r)
	}
	return nil
}

// expireHistory drops the revision that r pushes out of the history.
func (s *Store) expireHistory(r *Revision) {
	old := r.Number - keptRevisions
	// A trial needs its own revision and the one before to undo itself.
	if old <= 0 || r.Trial != nil && (old == r.Trial.Revision || old == r.Trial.Revision-1) {
		return
	}
	s.mu.Lock()
	kept := s.kept[old] > 0
	if !kept {
		delete(s.history, old)
	}
	s.mu.Unlock()
	if !kept {
		s.folder.Discard(revisionFile(old))
	}
}

func (b *backlog) dropUnrecorded(number int) {
	b.unrecorded = slices.DeleteFunc(b.unrecorded, func(r *Revision) bool { return r.Number == number })
}

// recordLater leaves it to catchUp to give r its file in the history.
func (b *backlog) recordLater(r *Revision) {
	b.dropUnrecorded(r.Number)
	b.unrecorded = append(b.unrecorded, r)
}

// storeLater leaves it to catchUp to store r, which is about to be current.
func (b *backlog) storeLater(r *Revision) {
	b.recordLater(r)
	b.stale = true
}

// catchUp stores the backlog, oldest first.
func (s *Store) catchUp() error {
	current := s.Current()
	for len(s.unrecorded) > 0 {
		r := s.unrecorded[0]
		if s.stale && r.Number == current.Number {
			// Ahead of config.toml it would make that look like an older copy that someone had put back.
			if err := s.write(current); err != nil {
				return err
			}
			continue
		}
		if r.Number != s.damaged {
			if err := writeRevision(s.folder, revisionFile(r.Number), r); err != nil {
				return err
			}
		}
		s.unrecorded = s.unrecorded[1:]
		s.expireHistory(r)
	}
	if !s.stale {
		return nil
	}
	err := writeRevision(s.folder, currentFile, current)
	s.stale = err != nil
	return err
}

// store writes the backlog and then r, which is about to be current. If the disk refuses, an urgent r joins the backlog.
func (s *Store) store(r *Revision, urgent bool) error {
	err := s.catchUp()
	if err == nil {
		err = s.write(r)
	}
	if err == nil {
		return nil
	}
	if s.refusal = err; !urgent {
		return err
	}
	s.storeLater(r)
	return nil
}

// watchBacklog ends each turn: it tells readers of the backlog, and has the folder come back for it.
func (s *Store) watchBacklog() {
	s.unstored.Store(s.stale)
	if s.stale || len(s.unrecorded) > 0 {
		s.folder.Retry(currentFile, s.refusal, s.storeBacklog)
	}
}

// storeBacklog takes a turn of its own.
func (s *Store) storeBacklog() error {
	s.files.Lock()
	defer s.files.Unlock()
	if !s.closed {
		s.refusal = s.catchUp()
		s.watchBacklog()
	}
	return s.refusal
}

// Unstored reports whether the revision in force still waits for the disk. A restart would come to the same settings.
func (s *Store) Unstored() bool { return s.unstored.Load() }

// Keep spares revisions beyond the usual number, until release is called.
func (s *Store) Keep(numbers ...int) (release func()) {
	count := func(by int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, number := range numbers {
			s.kept[number] += by
		}
	}
	count(1)
	return func() { count(-1) }
}
