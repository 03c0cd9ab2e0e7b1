package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/store/state"
)

func expectHistory(t *testing.T, s *Store, want ...string) {
	t.Helper()
	if got := history(s)[1:]; !slices.Equal(got, want) {
		t.Errorf("got history %q, want %q", got, want)
	}
}

func expectWarning(t *testing.T, s *Store, want string) {
	t.Helper()
	if got := s.Found().Warning; !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got the warning %q, want %q", got, want)
	}
}

// threeRevisions returns a folder in which the level went from 5 to 7.
func threeRevisions(t *testing.T) *state.Folder {
	t.Helper()
	folder := newFolder(t)
	s := start(t, folder)
	for _, words := range []string{"level=5", "level=6", "level=7"} {
		commit(t, s, words)
	}
	s.Close()
	return folder
}

func TestNewestRevisionStandsInForALostFile(t *testing.T) {
	for _, content := range []string{"missing", "", " \r\n\t\n", "\ufeff# only\n  # comments", "\x00\x00\x00\x00", "# The conf\x00\x00", "\xff\xfe#\x00\n\x00"} {
		folder, how := threeRevisions(t), "empty"
		must(t, folder.Write(currentFile, []byte(content)))
		if content == "missing" {
			how = content
			folder.Discard(currentFile)
		}
		expectWarning(t, start(t, folder), "config.toml is "+how+"; revision 3, the newest, is in force")
		s := start(t, folder)
		expectWarning(t, s, "")
		commit(t, s, "level=8")
		expectHistory(t, start(t, folder), "1:level=5", "2:level=6", "3:level=7", "4:level=8")
	}
}

func TestDamagedRevisionsKeepTheirNumbers(t *testing.T) {
	folder := threeRevisions(t)
	must(t, folder.Write(currentFile, nil), folder.Write(revisionFile(3), []byte("torn")))
	s := start(t, folder)
	expectWarning(t, s, "revision 2, the newest that can be read, are in force as revision 4")
	commit(t, s, "level=8")
	expectHistory(t, start(t, folder), "1:level=5", "2:level=6", "4:level=6", "5:level=8")
	if got, _ := folder.Read(revisionFile(3)); string(got) != "torn" {
		t.Errorf("the damaged file became %q", got)
	}
}

func TestNoStartWithFactorySettingsBesideRevisions(t *testing.T) {
	folder := newFolder(t)
	must(t, folder.Write(revisionFile(7), []byte("torn")))
	_, err := Open(folder, time.Now)
	expectError(t, err, "config.toml is missing, and no revision can be read")

	folder = threeRevisions(t)
	must(t, folder.Write(currentFile, []byte("format = 1\n\x00\x00")))
	_, err = Open(folder, time.Now)
	expectError(t, err, "holds binary data")
}

func TestLaggingFileOverwritesNoRevision(t *testing.T) {
	for file, want := range map[string]struct{ warning, later string }{
		"demo.level = 5\nrevision.number = 1":  {"is a copy of revision 1, but the newest is 3", "4:level=5 5:level=9"},
		"demo.level = 6\nrevision.number = 2":  {"is a copy of revision 2, but the newest is 3", "4:level=6 5:level=9"},
		"demo.level = 4":                       {"names no revision, but the newest is 3", "4:level=4 5:level=9"},
		"demo.level = 7":                       {"names no revision, but has the settings of revision 3", "4:level=9"},
		"":                                     {"names no revision", "4: 5:level=9"},
		"demo.level = 4\nrevision.number = 3":  {"", "4:level=4 5:level=9"},
		"demo.level = 4\nrevision.number = 10": {"", "10:level=4 11:level=9"},
	} {
		folder := threeRevisions(t)
		must(t, folder.Write(currentFile, []byte("format = 1\n"+file)))
		expectWarning(t, start(t, folder), want.warning)
		s := start(t, folder)
		if s.Found().Edited != nil {
			t.Errorf("%q counts as an edit twice", file)
		}
		commit(t, s, "level=9")
		expectHistory(t, start(t, folder), strings.Fields("1:level=5 2:level=6 3:level=7 "+want.later)...)
	}
}

func TestEditsInARowAreAllKept(t *testing.T) {
	folder := threeRevisions(t)
	for n := 7; n < 9; n++ {
		editFile(t, folder, fmt.Sprint("level = ", n), fmt.Sprint("level = ", n+1))
		expectWarning(t, start(t, folder), "")
	}
	expectHistory(t, start(t, folder), "1:level=5", "2:level=6", "3:level=7", "4:level=8", "5:level=9")
}

func TestCrashBeforeTheDraftIsNamedLosesNothing(t *testing.T) {
	for _, lost := range []bool{false, true} {
		folder := threeRevisions(t)
		must(t, folder.Rename(revisionFile(3), draftFile))
		if lost {
			folder.Discard(currentFile)
		}
		if s := start(t, folder); s.Found().Edited != nil || folder.Has(draftFile) {
			t.Errorf("found %+v, or the draft stays", s.Found())
		}
		expectHistory(t, start(t, folder), "1:level=5", "2:level=6", "3:level=7")
	}
}

func TestChangeThatOnlyTheDraftHadRoomForLeavesNoRevision(t *testing.T) {
	folder := threeRevisions(t)
	s := start(t, folder)
	path := folder.Path(currentFile)
	must(t, os.Remove(path), os.Mkdir(path, 0o700))
	_, err := s.Commit(Proposal{Edits: edits("level=8")})
	expectError(t, err, "cannot store")
	must(t, os.Remove(path))
	expect(t, start(t, folder), 3, "level=7")
}
