package capture

import (
	"errors"
	"strings"
	"testing"

	"isrsh/internal/text/textfile"
)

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
