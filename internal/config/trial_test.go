package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/store/state"
)

// storeRetry is long enough for the folder to try again.
const storeRetry = 5 * time.Second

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

func TestUndoDoesNotWaitForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		var told []int
		s.Watch(func(a Applied) { told = append(told, a.Revision.Number) })
		mend := breakDisk(t, folder)
		_, err := s.Confirm()
		expectError(t, err, "revision 2 is not confirmed")
		pass(time.Minute)
		expect(t, s, 3, "level=5")

		pass(time.Minute)
		_, err = s.Confirm()
		expectError(t, err, "no revision awaits confirmation")
		_, err = s.Commit(Proposal{Edits: edits("level=6")})
		expectError(t, err, "cannot store")
		if expect(t, s, 3, "level=5"); !s.Unstored() || !slices.Equal(told, []int{3}) {
			t.Errorf("unstored is %v, and the watcher was told of %v", s.Unstored(), told)
		}

		mend()
		pass(storeRetry)
		stored, err := readRevision(folder, currentFile)
		if must(t, err); stored.Number != 3 || stored.Trial != nil || s.Unstored() {
			t.Errorf("config.toml has %+v, and unstored is %v", stored, s.Unstored())
		}
		expectHistory(t, start(t, folder), "1:level=5", "2:level=9 title=a", "3:level=5")
	})
}

func TestUnstoredUndoIsStoredFirst(t *testing.T) {
	for want, next := range map[string]func(*Store){
		"4:level=6": func(s *Store) { _, _ = s.Commit(Proposal{Edits: edits("level=6")}) },
		"":          (*Store).Close,
	} {
		synctest.Test(t, func(t *testing.T) {
			s, folder := onTrial(t)
			mend := breakDisk(t, folder)
			pass(time.Minute)
			mend()
			next(s)
			again, err := Open(folder, time.Now)
			must(t, err)
			expectHistory(t, again, append([]string{"1:level=5", "2:level=9 title=a", "3:level=5"}, strings.Fields(want)...)...)
		})
	}
}

func TestStartWithAnOverdueTrialOnAFullDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		s.Close()
		editFile(t, folder, "level = 9", "level = 9\npower = 'disable'")
		mend := breakDisk(t, folder)
		pass(time.Hour)
		for range 2 {
			s = start(t, folder)
			expect(t, s, 4, "level=5 power=disable")
			s.Close()
		}
		start(t, folder)
		mend()
		pass(storeRetry)
		expectHistory(t, start(t, folder), "1:level=5", "2:level=9 title=a", "3:level=9 title=a power=disable", "4:level=5 power=disable")
	})
}

func TestTrialWithNothingToUndoEndsOnAFullDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder := onTrial(t)
		commit(t, s, "level=7 title=b")
		mend := breakDisk(t, folder)
		pass(time.Minute)
		_, err := s.Confirm()
		expectError(t, err, "no revision awaits confirmation")
		mend()
		pass(storeRetry)
		if stored, err := readRevision(folder, currentFile); err != nil || stored.Trial != nil {
			t.Errorf("config.toml has %+v, %v", stored, err)
		}
	})
}

// Whatever becomes of config.toml, a confirmed change stays, and an unconfirmed one goes.
func TestTrialOutlivesTheFile(t *testing.T) {
	for name, spoil := range map[string]func(during string) string{
		"empty":            func(string) string { return "" },
		"copied meanwhile": func(during string) string { return during },
		"without its table": func(during string) string {
			settings, _, _ := strings.Cut(during, "[revision]")
			return settings
		},
	} {
		for _, confirmed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, confirmed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s, folder := onTrial(t)
					during, err := folder.Read(currentFile)
					number, want := 3, "level=5"
					if confirmed {
						number, err = s.Confirm()
						want = "level=9 title=a"
					}
					s.Close()
					must(t, err, folder.Write(currentFile, []byte(spoil(string(during)))))
					pass(time.Hour)
					expect(t, start(t, folder), number, want)
				})
			})
		}
	}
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
