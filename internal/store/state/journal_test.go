package state

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type entry struct {
	N   int
	Pad string `json:",omitempty"`
}

// reopen appends entries, and returns the numbers that the journal held before.
func reopen(t *testing.T, f *Folder, entries ...entry) (numbers []int) {
	t.Helper()
	journal, earlier, err := OpenJournal[entry](f, "logs/j")
	must(t, err)
	for _, e := range entries {
		must(t, journal.Append(e))
	}
	must(t, journal.Close(), journal.Append(entry{N: -1}))
	for _, e := range earlier {
		numbers = append(numbers, e.N)
	}
	return numbers
}

func TestJournalPassesOverTornLines(t *testing.T) {
	const header = `{"format":1}` + "\n"
	for file, want := range map[string][]int{
		"":                                   {9},
		`{"form`:                             {9},
		header + `{"N":1}` + "\n" + `{"N":2`: {1, 9},
		header + `{"N":1}`:                   {1, 9},
		header + "\x00\x00\n" + `{"N":2}`:    {2, 9},
	} {
		f := open(t, t.TempDir())
		must(t, f.Write("logs/j", []byte(file)))
		reopen(t, f, entry{N: 9})
		if got := reopen(t, f); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", file, got, want)
		}
	}
}

func TestJournalKeepsTwoFiles(t *testing.T) {
	f := open(t, t.TempDir())
	var entries []entry
	for n := range 5 {
		entries = append(entries, entry{n, strings.Repeat("x", journalLimit/2)})
	}
	reopen(t, f, entries...)
	if got := reopen(t, f); !slices.Equal(got, []int{2, 3, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestNewerJournalIsLeftAlone(t *testing.T) {
	const file = `{"format":2}`
	f := open(t, t.TempDir())
	must(t, f.Write("j", []byte(file)))
	_, _, err := OpenJournal[entry](f, "j")
	if !strings.HasPrefix(fmt.Sprint(err), f.Path("j")+":1: format 2 was written by a newer isrsh") || content(f, "j") != file {
		t.Errorf("got %v and %q", err, content(f, "j"))
	}
}
