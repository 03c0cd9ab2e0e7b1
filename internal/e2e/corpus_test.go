package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func TestRealClustersComeUp(t *testing.T) {
	for file, fabric := range map[string]string{
		"selene-compute.txt": "666 switches, 4341 adapters",
		"psmn-x5.txt":        "switches",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			shown := isrsh(t, "--fabric", testkit.Corpus(t, "ibnetdiscover/"+file), "-c", "enable; utilities; route verify")
			wantAll(t, shown, fabric, "host pairs are reachable", "none between hosts")
		})
	}
}

func TestEveryCorpusTopologyIsRouted(t *testing.T) {
	var files []string
	for _, pattern := range []string{"ibnetdiscover/*", "ibnetdiscover-ports/*", "ibsim-net/*", "routes/*.lst"} {
		found, _ := filepath.Glob(filepath.Join(testkit.Corpus(t, ""), pattern))
		files = append(files, found...)
	}
	for _, file := range files {
		if name := filepath.Base(file); name != "selene-compute.txt" {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				o := finish(t, isrshCommand(t, "--fabric", file, "-c", "enable; utilities route verify"))
				if refused := name == "topograph-example-bad.txt"; refused != (o.status == statusUnusable) || o.status == statusFailed {
					t.Errorf("status %d\n%s%s", o.status, o.stdout, o.stderr)
				}
			})
		}
	}
}

const statusFailed, statusUnusable = 1, 2

// sortedLines makes two listings comparable whatever their order. Comment lines are left out.
func sortedLines(text string) []string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	slices.Sort(lines)
	return lines
}

func wantSameLines(tb testing.TB, got, want string) {
	tb.Helper()
	a, b := append(sortedLines(got), "(the end)"), append(sortedLines(want), "(the end)")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			tb.Fatalf("the listings differ, first in:\n got %q\nwant %q", a[i], b[i])
		}
	}
}

func TestOwnDumpLoadsBack(t *testing.T) {
	const discover = "enable; utilities ibnetdiscover"
	want := isrsh(t, "--model", "9288D", "-c", discover)
	for _, flag := range []string{"", " -g"} {
		dump := writeFile(t, "dump.txt", isrsh(t, "--model", "9288D", "-c", discover+flag))
		wantSameLines(t, isrsh(t, "--fabric", dump, "-c", discover), want)
	}
}
