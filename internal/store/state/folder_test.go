package state

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Folder {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func content(f *Folder, name string) string {
	data, _ := f.Read(name)
	return string(data)
}

func TestLockIsHeldUntilClose(t *testing.T) {
	path := t.TempDir()
	first := open(t, path)
	if _, err := Open(path); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v, want ErrBusy", err)
	}
	must(t, first.Close())
	open(t, path)
}

func TestOnlyTheOwnerMayRead(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "new"))
	must(t, os.WriteFile(f.Path("old"), nil, 0o644), f.Write("old", nil), f.Write("sub/file", nil))
	for _, name := range []string{"", "lock", "old", "sub", "sub/file"} {
		if info, err := os.Stat(f.Path(name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q: got %v, %v", name, info, err)
		}
	}
}

func TestReaderSeesOnlyWholeFiles(t *testing.T) {
	f := open(t, t.TempDir())
	versions := []string{strings.Repeat("a", 1<<16), "b"}
	must(t, f.Write("file", []byte(versions[0])))
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 10 {
			if err := f.Write("file", []byte(versions[i%2])); err != nil {
				t.Error(err)
			}
		}
	})
	for range 500 {
		if got := content(f, "file"); got != versions[0] && got != versions[1] {
			t.Errorf("read a file of %d bytes", len(got))
		}
	}
	writer.Wait()
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	f := open(t, t.TempDir())
	must(t, f.Write("file", []byte("old")), os.Remove(f.Path(scratch)), os.WriteFile(f.Path(scratch), nil, fileMode))
	if err := f.Write("file", []byte("new")); err == nil || content(f, "file") != "old" {
		t.Errorf("got %v and %q", err, content(f, "file"))
	}
}

func TestOpenClearsOnlyItsOwnLeftovers(t *testing.T) {
	f := open(t, t.TempDir())
	must(t, f.Write("tmp/.config.toml123", nil), f.Write("tmp/notes1", nil), f.Close())
	if f = open(t, f.Path("")); f.Has("tmp/.config.toml123") || !f.Has("tmp/notes1") {
		t.Error("the wrong files were removed")
	}
}

func TestNilFolderStoresNothing(t *testing.T) {
	var f *Folder
	journal, _, err := OpenJournal[int](f, "log")
	must(t, err, journal.Append(1), journal.Close(), f.Write("a", nil), f.WriteTOML("a", "", sample{}), f.Close())
	f.Discard("a")
	if d, err := f.ReadTOML("a", 1, &sample{}); d != nil || err != nil || f.Has("a") {
		t.Errorf("got %v, %v", d, err)
	}
}
