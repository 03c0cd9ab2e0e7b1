package commands

import (
	"io"
	"strings"
	"testing"

	"isrsh/shell"
)

// FuzzImports gives any file to each command that reads one, so that what parses is also applied.
func FuzzImports(f *testing.F) {
	imports := []struct{ command, seed string }{
		{"config security ssh-key import admin f", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g robot"},
		{"config sm spines import f", "0x0008f10400412c0c # spine"},
		{"config names node-name import f", `0x0002c90200200000 "db1"`},
		{"config group group import f", "Type,Id/guid,name,Rack Id\nHCA,0x0002c90200200000,db1,a"},
		{"config partition partition import f", "blue=0x12, ipoib : ALL=full ;"},
		{"config sm opensm-conf import f", "sm_priority 9"},
		{"utilities congestion show schedule f", "node001 node002"},
	}
	for i, each := range imports {
		f.Add(uint8(i), each.seed)
	}
	b := newBench(f)
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		if err := b.who.Files.Write("f", func(w io.Writer) error { _, err := io.WriteString(w, content); return err }); err != nil {
			t.Fatal(err)
		}
		chosen := imports[int(which)%len(imports)]
		var output strings.Builder
		_ = NewSession(b.who).Run(t.Context(), shell.Batch{Script: "enable\n" + chosen.command, Results: &output, Remarks: &output})
		if strings.Contains(output.String(), "% internal error") {
			t.Fatal(output.String())
		}
	})
}
