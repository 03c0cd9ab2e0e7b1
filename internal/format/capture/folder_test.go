package capture

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

func TestPortTablesAreCountedFirst(t *testing.T) {
	const text = "format 1\n# a remark\n\none\ntwo\n"
	if at, beyond := countPorts("f", strings.NewReader(text), 2), countPorts("f", strings.NewReader(text), 1); at != nil || fmt.Sprint(beyond) != "f:5: more than the limit of 1 tables" {
		t.Errorf("got %v and %v", at, beyond)
	}
}

func TestAFolderOfTablesHasOneLimitAndIsNotHeld(t *testing.T) {
	folder := t.TempDir()
	for file := range 3 {
		var text strings.Builder
		for i := range 3000 { // 141 MiB of entries
			fmt.Fprintf(&text, "dump_ucast_routes: Switch 0x%d%04d\n0xbfff : 001\n", file+1, i)
		}
		if err := os.WriteFile(fmt.Sprint(folder, "/", file), []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := LoadRoutes(files.Local(""), folder)
	runtime.ReadMemStats(&after)
	if kept := int64(after.HeapSys) - int64(before.HeapSys); !strings.Contains(fmt.Sprint(err), "limit of 400 MiB") || kept > 64<<20 {
		t.Errorf("%v, and the heap grew by %d bytes", err, kept)
	}
}

func FuzzPorts(f *testing.F) {
	f.Add("format 1\n# a remark\n0x0008f10400412c0c 1 pkeys 0 0xffff\n0x0008f10400412c0c 1 sl2vl -1 0x\n")
	f.Add("format 2")
	f.Fuzz(func(t *testing.T, text string) {
		var tables Tables
		if err := tables.readPorts("f", strings.NewReader(text)); err != nil {
			if note, ok := errors.AsType[textfile.Note](err); !ok || note.File != "f" {
				t.Errorf("%v names no file", err)
			}
			return
		}
		for _, table := range tables.Ports {
			if tableNames[table.Attr] == "" || len(table.Data) > 64 {
				t.Errorf("took %+v", table)
			}
		}
	})
}
