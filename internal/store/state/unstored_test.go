package state

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// block makes every replacement of a file fail until mend is called.
func block(t *testing.T, f *Folder) (mend func()) {
	t.Helper()
	must(t, os.Remove(f.Path(scratch)), os.WriteFile(f.Path(scratch), nil, fileMode))
	return func() {
		must(t, os.Remove(f.Path(scratch)))
		awaitRetry()
	}
}

func awaitRetry() {
	time.Sleep(retryEvery)
	synctest.Wait()
}

func watch(f *Folder) (heard func() []string) {
	var mu sync.Mutex
	var lines []string
	hear := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, line)
	}
	f.Watch(Watcher{Fault: func(err error) { hear(strings.TrimPrefix(fmt.Sprint(err), f.Path("")+"/")) }, SetAside: hear})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(lines)
	}
}

func TestOneFaultStandsUntilAllIsStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		heard, mend := watch(f), block(t, f)
		for _, err := range []error{
			f.Write("refused", []byte("x")), f.Stream("streamed", func(io.Writer) error { return nil }),
			f.Keep("kept", []byte("old")), f.Keep("kept", []byte("new")), f.Write("kept", []byte("refused")), f.Keep("discarded", nil),
		} {
			if err == nil {
				t.Error("a write did not fail")
			}
		}
		f.Discard("discarded")
		awaitRetry()
		want := []string{"<nil>", "refused cannot be written: not a directory"}
		if !slices.Equal(heard(), want) {
			t.Errorf("heard %q", heard())
		}
		mend()
		if !slices.Equal(heard(), append(want, "<nil>")) || content(f, "kept") != "new" || slices.ContainsFunc([]string{"refused", "discarded", ".probe"}, f.Has) {
			t.Errorf("heard %q, and kept %q", heard(), content(f, "kept"))
		}
	})
}

func TestKeptContentNeverOvertakesNewer(t *testing.T) {
	f := open(t, t.TempDir())
	block(t, f)
	_ = f.Keep("file", []byte("old"))
	must(t, os.Remove(f.Path(scratch)), f.Write("file", []byte("new")), f.Close())
	if got := content(f, "file"); got != "new" {
		t.Errorf("got %q", got)
	}
}

func TestCloseNamesWhatIsLost(t *testing.T) {
	f := open(t, t.TempDir())
	block(t, f)
	_, _ = f.Keep("kept", nil), f.Write("refused", nil)
	if err := f.Close(); !strings.HasSuffix(fmt.Sprint(err), "lacks the latest of kept: not a directory") {
		t.Errorf("got %v", err)
	}
}

func TestAFailedSourceIsNoFaultOfTheDisk(t *testing.T) {
	f := open(t, t.TempDir())
	heard := watch(f)
	if err := f.Stream("file", func(io.Writer) error { return io.ErrUnexpectedEOF }); !errors.Is(err, io.ErrUnexpectedEOF) || len(heard()) != 1 {
		t.Errorf("got %v, and heard %q", err, heard())
	}
}

func TestOnlyDamagedFilesAreSetAside(t *testing.T) {
	f := open(t, t.TempDir())
	read := func(name, text string) error {
		must(t, f.Write(name, []byte(text)))
		_, err := f.ReadJSON(name, 1, new(any))
		if name == "toml" {
			_, err = f.ReadTOML(name, 1, &sample{})
		}
		return f.SetAside(name, err, "so be it")
	}
	must(t, read("json", "{"), read("json", "["), read("toml", "="))
	if read("json", `{"format":2}`) == nil || read("toml", "format = 2") == nil || !f.Has("json") || !f.Has("toml") {
		t.Error("a newer format was not left alone")
	}
	heard := watch(f)()
	if content(f, "json.damaged")+content(f, "json.damaged.2") != "{[" || len(heard) != 4 || !strings.HasPrefix(heard[0], "json is set aside as json.damaged, and so be it: ") {
		t.Errorf("heard %q", heard)
	}
}

// stuckJournal has one record, and cannot rotate until mend is called.
func stuckJournal(t *testing.T, f *Folder) (j *Journal[entry], gaps *[]Gap, mend func()) {
	t.Helper()
	j, _, err := OpenJournal[entry](f, "logs/j")
	must(t, err, j.Append(entry{0, strings.Repeat("x", journalLimit)}), os.Mkdir(f.Path("logs/j.1"), folderMode))
	gaps = new([]Gap)
	j.OnGap(func(g Gap) { *gaps = append(*gaps, g) })
	return j, gaps, func() { must(t, os.Remove(f.Path("logs/j.1"))) }
}

func TestJournalCatchesUpAfterAFailedRotation(t *testing.T) {
	for _, c := range []struct {
		pad, count int
		late       bool
		stored     []int
	}{{0, 5, true, []int{0, 1, 2, 3, 4, 5, 6}}, {maxBacklog * 2 / 5, 3, false, []int{0, 4, 5, 6}}} {
		synctest.Test(t, func(t *testing.T) {
			f, start := open(t, t.TempDir()), time.Now()
			j, gaps, mend := stuckJournal(t, f)
			for n := 1; n <= 5; n++ {
				if j.Append(entry{n, strings.Repeat("x", c.pad)}) == nil {
					t.Error("the append did not fail")
				}
				time.Sleep(time.Minute)
			}
			synctest.Wait()
			mend()
			awaitRetry()
			must(t, j.Append(entry{N: 6}), j.Close())
			want := Gap{start, start.Add(time.Duration(c.count-1) * time.Minute), c.count, c.late}
			if got := reopen(t, f); !slices.Equal(got, c.stored) || !slices.Equal(*gaps, []Gap{want}) || f.OpenMemo("logs/j").Text() != "" {
				t.Errorf("stored %v, with the gaps %v", got, *gaps)
			}
		})
	}
}

func TestTheNextStartIsToldOnceOfAGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, start := open(t, t.TempDir()), time.Now()
		j, _, mend := stuckJournal(t, f)
		_ = j.Append(entry{N: 1})
		time.Sleep(time.Hour)
		_, _, _ = j.Append(entry{N: 2}), j.Close(), f.Close()
		mend()
		f = open(t, f.Path(""))
		var told []string
		for range 2 {
			j, _, err := OpenJournal[entry](f, "logs/j")
			j.OnGap(func(g Gap) { told = append(told, g.Describe(start.Add(25*time.Hour).UTC())) }) // the switch's clock is a day ahead
			must(t, err, j.Close())
		}
		if !slices.Equal(told, []string{"2 entries from 2000-01-02 00:00:00 to 2000-01-02 01:00:00"}) {
			t.Errorf("told %q", told)
		}
	})
}
