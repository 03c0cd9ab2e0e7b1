package history

import (
	"compress/gzip"
	"io"
	"os"
	"testing"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// The file was written on an ISR 9024 whose P5 was pulled, and whose P3 counted 300 symbol errors. Never make it anew.
func TestFormat1Opens(t *testing.T) {
	r := newRig(t, true)
	packed := must(os.Open("testdata/format1.db.gz"))
	defer packed.Close()
	if err := r.folder.Write(fileName, must(io.ReadAll(must(gzip.NewReader(packed))))); err != nil {
		t.Fatal(err)
	}
	r.change(func() { r.time = time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC) })
	r.restart()
	var errors uint64
	for _, p := range must(r.Counted(Span{}, Poll{})).Ports {
		errors += p.Counts[mad.SymbolErrors]
	}
	first, _, _ := r.FabricAt(time.Unix(1, 0))
	last, _ := r.LastFabric()
	tables, _, _ := r.TablesAt(time.Time{})
	downs := 0
	for _, e := range must(r.Events(Span{})) {
		if e.Kind == event.LinkDown {
			downs++
		}
	}
	if errors != 300 || len(first.Graph.Nodes) != 25 || len(last.Graph.Nodes) != 24 || len(tables) != 1 || downs != 1 || len(must(r.Findings(Span{}))) == 0 {
		t.Errorf("%d errors, %d and %d nodes, %d tables, %d links down", errors, len(first.Graph.Nodes), len(last.Graph.Nodes), len(tables), downs)
	}
	r.wantAlarms()
}
