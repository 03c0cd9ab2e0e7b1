package config

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/store/state"
)

// pass moves the fake clock on, and lets the timers finish.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func try(t *testing.T, s *Store, words string) {
	t.Helper()
	_, err := s.Commit(Proposal{Edits: edits(words), ConfirmWithin: time.Minute})
	must(t, err)
}

// onTrial returns a store whose revision 2 has a minute to be confirmed.
func onTrial(t *testing.T) (*Store, *state.Folder) {
	t.Helper()
	folder := newFolder(t)
	s := start(t, folder)
	commit(t, s, "level=5")
	try(t, s, "level=9 title=a")
	return s, folder
}

func TestTrialUndoesItselfAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		_, err := s.Commit(Proposal{Edits: edits("level=1"), ConfirmWithin: time.Hour})
		expectError(t, err, "revision 2 still awaits confirmation")
		pass(time.Minute - 1)
		expect(t, s, 2, "level=9 title=a")
		pass(1)
		expect(t, s, 3, "level=5")
		expect(t, start(t, folder), 3, "level=5")
		_, err = s.Confirm()
		expectError(t, err, "no revision awaits confirmation")
	})
}

func TestConfirmedTrialStays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		if number, err := s.Confirm(); number != 2 || err != nil {
			t.Errorf("got %d, %v", number, err)
		}
		pass(time.Hour)
		expect(t, s, 2, "level=9 title=a")
		expect(t, start(t, folder), 2, "level=9 title=a")
	})
}

func TestUndoSparesLaterChanges(t *testing.T) {
	for later, want := range map[string]struct {
		number int
		words  string
	}{"level=7 power=disable": {4, "level=7 power=disable"}, "level=7 title=b": {3, "level=7 title=b"}} {
		synctest.Test(t, func(t *testing.T) {
			s, _ := onTrial(t)
			commit(t, s, later)
			pass(time.Minute)
			if expect(t, s, want.number, want.words); s.Current().Trial != nil {
				t.Error("the trial goes on")
			}
		})
	}
}

func TestTrialRunsOnAcrossARestart(t *testing.T) {
	for _, down := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			s, folder := onTrial(t)
			s.Close()
			_, err := s.Confirm()
			expectError(t, err, "shutting down")
			pass(down)
			if s = start(t, folder); down < time.Minute {
				expect(t, s, 2, "level=9 title=a")
				pass(time.Minute - down)
			}
			expect(t, s, 3, "level=5")
		})
	}
}

func TestUndoReturnsToAnEditedFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		pass(time.Minute)
		s.Close()
		editFile(t, folder, "level = 5", "level = 6")
		s = start(t, folder)
		try(t, s, "title=b")
		s.Close()
		pass(time.Minute)
		expect(t, start(t, folder), 6, "level=6")
	})
}

func TestUndoWaitsForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		mend := breakDisk(t, folder)
		pass(2 * time.Minute)
		expect(t, s, 2, "level=9 title=a")
		mend()
		pass(undoRetry)
		expect(t, s, 3, "level=5")
	})
}

func TestTrialOutlivesTheKeptHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, nil)
		commit(t, s, "level=5")
		try(t, s, "level=9")
		for n := range keptRevisions + 1 {
			commit(t, s, fmt.Sprint("title=", n))
		}
		pass(time.Minute)
		expect(t, s, keptRevisions+4, "level=5 title=100")
	})
}
