package state

import (
	"fmt"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
)

type sample struct {
	Format int      `toml:"format"`
	Name   string   `toml:"name"`
	GUID   mad.GUID `toml:"guid"`
	Part   struct {
		Count uint8 `toml:"count"`
	} `toml:"part"`
}

func TestTOMLReadsBack(t *testing.T) {
	f := open(t, t.TempDir())
	for name, want := range map[string]string{"plain": "plain", "\"\\\n\x00\x1b\x7f": "\"\\\n\x00\x1b\x7f", "caf\xe9": "caf\ufffd"} {
		must(t, f.WriteTOML("f", "A sample.", sample{Format: 1, Name: name, GUID: 1<<64 - 1}))
		var got sample
		if _, err := f.ReadTOML("f", 1, &got); err != nil || got.Name != want || got.GUID != 1<<64-1 {
			t.Errorf("%q reads back as %+v, %v", name, got, err)
		}
	}
}

func TestUnreadableTOMLIsNotStored(t *testing.T) {
	f := open(t, t.TempDir())
	if err := f.WriteTOML("f", "", map[string]uint64{"key": 1 << 63}); err == nil || f.Has("f") {
		t.Errorf("got %v and %q", err, content(f, "f"))
	}
}

func TestBadTOMLIsReportedWithItsLine(t *testing.T) {
	f := open(t, t.TempDir())
	for file, want := range map[string]string{
		"":                                    ":1: the format version is missing",
		"\x00\x00\x00\x00":                    ": holds binary data",
		"\nformat = 0":                        ":2: there is no format 0",
		"\nformat = 'one'":                    ":2: ",
		"name = 5\nother = 1\nformat = 3":     ":3: format 3 was written by a newer isrsh; this one reads up to format 2",
		"format = 1\nname = \"cut":            ":2: ",
		"format = 1\n\nname = 5":              ":3: ",
		"format = 1\nguid = 'x'":              `:2: "x" is no GUID`,
		"format = 1\n[part]\ncount = 256":     ":3: 256 is out of range",
		"format = 1\r\n[part]\r\n\r\nsum = 1": ":4: unknown key part.sum",
		"format = 1\n\n[other]\nkey = 1":      ":3: unknown key other",
		"format = 1\n\nother.key = 1":         ":3: unknown key other.key",
	} {
		must(t, f.Write("f", []byte(file)))
		if _, err := f.ReadTOML("f", 2, &sample{}); !strings.HasPrefix(fmt.Sprint(err), f.Path("f")+want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}

func TestUnknownKeyInAnArrayOfTablesHasItsLine(t *testing.T) {
	f := open(t, t.TempDir())
	must(t, f.Write("f", []byte("format = 1\n[[host]]\nname = 'a'\n[[host]]\nnick = 'b'\n[[host]]\nname = 'c'\n")))
	var into struct {
		Format int
		Host   []struct{ Name string }
	}
	if _, err := f.ReadTOML("f", 1, &into); fmt.Sprint(err) != f.Path("f")+":5: unknown key host.nick" {
		t.Errorf("got %v", err)
	}
}
