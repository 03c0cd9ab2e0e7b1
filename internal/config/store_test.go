package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"isrsh/internal/store/state"
)

func history(s *Store) (list []string) {
	for _, listed := range s.History() {
		if r, err := s.Revision(listed.Number); err == nil && r.Summary == listed.Summary && r.Time.Equal(listed.Time) {
			list = append(list, fmt.Sprintf("%d:%s", r.Number, spelt(r.Config)))
		}
	}
	return list
}

// breakDisk makes every write fail, until the function that it returns is called.
func breakDisk(t *testing.T, folder *state.Folder) (mend func()) {
	t.Helper()
	scratch := folder.Path("tmp")
	must(t, os.Remove(scratch), os.WriteFile(scratch, nil, 0o600))
	return func() { must(t, os.Remove(scratch), os.Mkdir(scratch, 0o700)) }
}

func editFile(t *testing.T, folder *state.Folder, from, to string) {
	t.Helper()
	file, err := folder.Read(currentFile)
	must(t, err, folder.Write(currentFile, []byte(strings.Replace(string(file), from, to, 1))))
}

func TestRevisionsSurviveARestart(t *testing.T) {
	folder := newFolder(t)
	s := start(t, folder)
	var told []int
	s.Watch(func(a Applied) { told = append(told, len(a.Changes)) })
	for _, words := range []string{"level=5 title=a", "level=5", "level=3"} {
		commit(t, s, words)
	}
	s = start(t, folder)
	if want := []string{"0:", "1:level=5 title=a", "2:title=a"}; !slices.Equal(history(s), want) || !slices.Equal(told, []int{2, 0, 1}) {
		t.Errorf("got history %q, and the watcher was told of %v changes", history(s), told)
	}
	for _, number := range []int{-1, 3} {
		_, err := s.Revision(number)
		expectError(t, err, "the newest is 2")
	}
}

func TestOldRevisionsAreDropped(t *testing.T) {
	folder := newFolder(t)
	must(t, folder.Write(revisionFile(1), []byte("format = 1")),
		folder.Write(currentFile, fmt.Appendf(nil, "format = 1\nrevision.number = %d", keptRevisions)))
	s := start(t, folder)
	commit(t, s, "level=5")
	_, err := s.Revision(1)
	expectError(t, err, "revision 1 is gone")
	if want := []string{"0:", "100:", "101:level=5"}; !slices.Equal(history(start(t, folder)), want) {
		t.Errorf("got %q", history(s))
	}
}

func TestRefusedChangeAltersNothing(t *testing.T) {
	for want, hinder := range map[string]func(*Store, *state.Folder){
		"too high":      func(s *Store, _ *state.Folder) { s.Guard(func(_, _ Config) error { return errors.New("too high") }) },
		"cannot store":  func(_ *Store, folder *state.Folder) { breakDisk(t, folder) },
		"shutting down": func(s *Store, _ *state.Folder) { s.Close() },
	} {
		folder := newFolder(t)
		s := start(t, folder)
		commit(t, s, "level=5")
		s.Watch(func(Applied) { t.Error("a watcher was told") })
		hinder(s, folder)
		_, err := s.Commit(Proposal{Edits: edits("level=9")})
		expectError(t, err, want)
		expect(t, s, 1, "level=5")
		expect(t, start(t, folder), 1, "level=5")
	}
}

func TestCrashBetweenTheTwoFilesLeavesTheOldState(t *testing.T) {
	folder := newFolder(t)
	s := start(t, folder)
	commit(t, s, "level=5")
	old, err := folder.Read(currentFile)
	commit(t, s, "level=6")
	must(t, err, folder.Write(currentFile, old), folder.Rename(revisionFile(2), draftFile))
	commit(t, start(t, folder), "title=a")
	if got := history(start(t, folder)); !slices.Equal(got, []string{"0:", "1:level=5", "2:level=5 title=a"}) {
		t.Errorf("got %q", got)
	}
}

func TestEditedFileIsARevisionOfItsOwn(t *testing.T) {
	folder := newFolder(t)
	must(t, folder.Write(currentFile, []byte("format = 1\ndemo.level = 4")))
	commit(t, start(t, folder), "level=5")
	editFile(t, folder, "level = 5", "level = 6")
	expect(t, start(t, folder), 3, "level=6")
	commit(t, start(t, folder), "level=7")
	if got := history(start(t, folder)); !slices.Equal(got, []string{"0:", "1:level=4", "2:level=5", "3:level=6", "4:level=7"}) {
		t.Errorf("got %q", got)
	}
}

func TestDamagedHistoryIsLeftAlone(t *testing.T) {
	folder := newFolder(t)
	commit(t, start(t, folder), "level=5")
	must(t, folder.Write(revisionFile(1), []byte("torn")))
	commit(t, start(t, folder), "level=6")
	_, err := start(t, folder).Revision(1)
	expectError(t, err, revisionFile(1)+":1: ")
}

func TestConflicts(t *testing.T) {
	for words, want := range map[string]string{
		"level=5": "<nil>", "title=a notes.b=y": "<nil>",
		"title=a level=6": "demo.level was changed meanwhile by ann, in revision 1",
		"notes.a=y":       "demo.notes.a was changed meanwhile by ann, in revision 1",
	} {
		s := start(t, nil)
		base := s.Config()
		commit(t, s, "level=5 notes.a=x")
		if _, err := s.Commit(Proposal{Base: &base, Edits: edits(words)}); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", words, err, want)
		} else if err != nil {
			expect(t, s, 1, "level=5 notes.a=x")
		}
	}
}

func TestConcurrentCommitsLoseNothing(t *testing.T) {
	s := start(t, nil)
	var authors sync.WaitGroup
	for n := range 20 {
		authors.Go(func() { _, _ = s.Commit(Proposal{Edits: edits(fmt.Sprintf("notes.%d=x", n))}) })
	}
	authors.Wait()
	if got := len(Diff(Config{}, s.Config())); got != 20 || s.Current().Number != 20 {
		t.Errorf("revision %d has %d entries", s.Current().Number, got)
	}
}

func TestGuardsAndWatchersRunUnderNoLock(t *testing.T) {
	s, err := Open(nil, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	var checkedAgainst, heard []int
	s.Guard(func(_, _ Config) error {
		checkedAgainst = append(checkedAgainst, len(s.History())-1)
		if len(checkedAgainst) == 1 {
			_, err := s.Commit(Proposal{Edits: edits("level=5")})
			return err
		}
		return nil
	})
	s.Watch(func(Applied) { heard = append(heard, len(s.History())-1) })
	applied, err := s.Commit(Proposal{Edits: edits("title=a")})
	if err != nil || applied.Revision.Number != 2 || !slices.Equal(checkedAgainst, []int{0, 0, 1}) || !slices.Equal(heard, []int{1, 2}) {
		t.Errorf("%v: an overtaken change was checked against %v, and the watcher saw %v", err, checkedAgainst, heard)
	}
}
