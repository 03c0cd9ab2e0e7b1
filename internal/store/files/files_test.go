package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// read returns a file's content, or else the error's text.
func read(f Files, name string) string {
	var content strings.Builder
	err := f.Read(name, func(r io.Reader) error {
		_, err := io.Copy(&content, r)
		return err
	})
	if err != nil {
		return err.Error()
	}
	return content.String()
}

func TestConfinedStaysInItsFolder(t *testing.T) {
	outside := t.TempDir()
	inside, f := filepath.Join(outside, "files"), Confined(filepath.Join(outside, "files"))
	must(t, Local(outside).Write("private", text("kept")), f.MakeFolder("sub"),
		os.Symlink("../private", filepath.Join(inside, "relative")),
		os.Symlink(filepath.Join(outside, "private"), filepath.Join(inside, "absolute")),
		os.Symlink("../new", filepath.Join(inside, "dangling")),
		os.Symlink("..", filepath.Join(inside, "up")))
	for _, name := range []string{
		"..", "../private", "sub/../../private", filepath.Join(outside, "private"), "relative", "absolute", "dangling", "up", "up/private", "up/new",
	} {
		if got := read(f, name); !strings.HasPrefix(got, name+": ") {
			t.Errorf("reading %s gives %q", name, got)
		}
		if f.Write(name, text("lost")) == nil || f.MakeFolder(name+"/made") == nil || f.IsFolder(name) {
			t.Errorf("%s can be written or listed", name)
		}
	}
	if names, _ := Local(outside).List("."); !slices.Equal(names, []string{"files/", "private"}) || read(Local(outside), "private") != "kept" || f.Exists("up/private") {
		t.Errorf("the outside was reached, and holds %v", names)
	}
	if got := read(Confined(""), "x"); !strings.Contains(got, "without a state folder") {
		t.Errorf("with no folder got %q", got)
	}
}

func TestLocalNames(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	f := Local(folder)
	for name, path := range map[string]string{"a": folder + "/a", "~/b": home + "/b", home + "/c": home + "/c"} {
		must(t, f.Write(name, text(name)))
		if got, err := os.ReadFile(path); string(got) != name || !f.Exists(name) {
			t.Errorf("%s holds %q, %v", path, got, err)
		}
	}
}

func eachKind(t *testing.T, test func(f Files, folder string)) {
	t.Helper()
	for name, kind := range map[string]func(string) Files{"local": Local, "confined": Confined} {
		t.Log(name)
		folder := t.TempDir()
		must(t, kind(folder).Write("file", text("old")), os.Symlink("file", filepath.Join(folder, "link")))
		test(kind(folder), folder)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	eachKind(t, func(f Files, _ string) {
		failure := fmt.Errorf("while exporting: %w", &fs.PathError{Op: "open", Path: "other", Err: fs.ErrNotExist})
		for _, name := range []string{"file", "link", "new"} {
			err := f.Write(name, func(w io.Writer) error { return errors.Join(text(strings.Repeat("x", 10_000))(w), failure) })
			if names, _ := f.List("."); !errors.Is(err, failure) || read(f, "file") != "old" || !slices.Equal(names, []string{"file", "link"}) {
				t.Errorf("%s: got %v, and the folder holds %v", name, err, names)
			}
		}
		if err := f.Read("file", func(io.Reader) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("a reader's own error became %v", err)
		}
	})
}

func TestWriteKeepsModesAndLinks(t *testing.T) {
	eachKind(t, func(f Files, folder string) {
		path := filepath.Join(folder, "file")
		for _, mode := range []fs.FileMode{0o600, 0o666} {
			must(t, os.Chmod(path, mode), f.Write("file", text("longer text")), f.Write("link", text("new")))
			if info, err := os.Stat(path); err != nil || info.Mode() != mode || read(f, "file") != "new" {
				t.Errorf("mode %v: got %v, %v and %q", mode, info, err, read(f, "file"))
			}
		}
	})
}

func TestErrorsUseTheNameAsGiven(t *testing.T) {
	eachKind(t, func(f Files, _ string) {
		must(t, f.MakeFolder("a/b"))
		for want, got := range map[string]any{
			"none: no such file or directory":   read(f, "none"),
			"a/b: is a folder":                  read(f, "a/b"),
			"none/x: no such file or directory": f.Write("none/x", text("")),
			"a: is a directory":                 f.Write("a", text("")),
		} {
			if fmt.Sprint(got) != want {
				t.Errorf("got %v, want %s", got, want)
			}
		}
	})
}
