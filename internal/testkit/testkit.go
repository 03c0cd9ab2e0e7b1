// Package testkit finds what tests need from outside the project. A test whose
// need is missing skips and says so; in CI it fails instead.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that lacks something.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s is missing, and CI must have it", what)
	}
	tb.Skipf("skipped: %s is missing", what)
}

// Program returns the path of a program that we did not write.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(tb, "the program "+name)
	return ""
}

// Root returns the top folder of the checkout.
func Root() string { return root }

// root is found before a test can leave its package's folder. Under -trimpath the path of this file would not tell it.
var root = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Corpus returns the path of a file or folder among the dumps of real
// clusters, which are other people's and so not part of the project. They are
// looked for in $ISRSH_CORPUS, or else in shared/corpus beside the checkout.
func Corpus(tb testing.TB, name string) string {
	tb.Helper()
	folder := os.Getenv("ISRSH_CORPUS")
	if folder == "" {
		folder = filepath.Join(Root(), "..", "shared", "corpus")
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "the corpus file "+name)
	}
	return path
}
