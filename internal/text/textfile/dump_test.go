package textfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
)

// sources gives a text as a file and as a pipe, each plain and packed.
func sources(text string) map[string]io.Reader {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	begun := strings.NewReader("read already" + text)
	_, _ = begun.Seek(int64(len("read already")), io.SeekStart)
	return map[string]io.Reader{
		"file": begun, "packed file": bytes.NewReader(packed.Bytes()),
		"pipe": struct{ io.Reader }{strings.NewReader(text)}, "packed pipe": &packed,
	}
}

func TestALargeDumpGivesTheLinesOfASmallOne(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	text := "\ufeff" + strings.Repeat(" one\u00a0line \r\n\r\n", 9000) + "the last"
	plain, _ := Read("f", strings.NewReader(text), DumpLimit)
	for name, r := range sources(text) {
		d, err := openDump("f", r, 1000, len(plain))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for range 2 {
			if !maps.Equal(maps.Collect(d.Lines()), maps.Collect(Lines(plain))) || d.Err() != nil || d.held != "" {
				t.Errorf("%s: the lines differ, or are held: %v", name, d.Err())
			}
		}
		if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
			t.Errorf("%s: a kill would leave %v", name, left)
		}
		d.Close()
	}
}

func TestAnOversizedDumpIsNotHeld(t *testing.T) {
	const limit = 8 << 20
	for name, r := range sources(strings.Repeat("1234567\n", limit/8) + "x") {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := openDump("f", r, 64<<10, limit)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; fmt.Sprint(err) != "f: is larger than the limit of 8 MiB" || used > limit/8 {
			t.Errorf("%s: %v, with %d bytes allocated", name, err, used)
		}
	}
}

func TestAPipeWithNowhereToWait(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	if _, err := openDump("f", sources("a\nb\n")["pipe"], 1, 1<<20); !strings.Contains(fmt.Sprint(err), "give it as a file") {
		t.Error(err)
	}
}
