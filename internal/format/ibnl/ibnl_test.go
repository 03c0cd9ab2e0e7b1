package ibnl

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

// nested returns a netlist of so many levels, each with width boards of the one below.
func nested(levels, width int, bottom string) string {
	text := "SYSTEM B0\n" + bottom
	for level := 1; level <= levels; level++ {
		text += fmt.Sprintf("SYSTEM B%d\n", level)
		for i := range width {
			text += fmt.Sprintf("SUBSYSTEM B%d b%d\n", level-1, i)
		}
	}
	return text + fmt.Sprintf("TOPSYSTEM T\nSUBSYSTEM B%d b\n", levels)
}

var refused = map[string]string{
	"TOPSYSTEM T\nSUBSYSTEM T t": `f:2: "T" contains itself`,
	"SYSTEM A\nSUBSYSTEM B b\nSYSTEM B\nSUBSYSTEM A a\nTOPSYSTEM T\nSUBSYSTEM A a": `f:4: "A" contains itself`,
	nested(12, 10, "NODE SW 8 X U1\n"):                                             "too large",
	nested(12, 10, ""):                                                             "too large",
	nested(20, 1, ""):                                                              "nested more than",
	"SYSTEM A":                                                                     "has no TOPSYSTEM",
	"NODE SW 8 X U1":                                                               "f:1: \"NODE SW 8 X U1\" stands before",
	"TOPSYSTEM T\nNODE SW 255 X U1":                                                `f:2: "255" is no number of ports`,
	"TOPSYSTEM T\nNODE SW 8 X U1\n9 -> P9":                                         "f:3: U1 has ports 1 to 8",
	"TOPSYSTEM T\nNODE SW 8 X U1\n1 -> U2 1":                                       `f:3: there is no part "U2"`,
	"TOPSYSTEM T\nNODE SW 8 X U1\nNODE CA 1 X U1":                                  "f:3: \"U1\" is already",
}

func flatten(text string) (*System, error) {
	n, err := parse("f", text)
	if err != nil {
		return nil, err
	}
	return n.expand(nil, new(int))
}

func TestRefusals(t *testing.T) {
	for text, want := range refused {
		if _, err := flatten(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryInstalledTypeExpands(t *testing.T) {
	folders, _ := filepath.Glob("/usr/lib/*/ibdm*/ibnl")
	if folders == nil {
		testkit.Missing(t, "the netlists of ibutils")
	}
	installed := Folder{files.Local(""), folders[0]}
	s := shelf{Folder: installed}
	if s.index(); len(s.byType) == 0 {
		t.Fatal("no types were found")
	}
	library := NewLibrary(installed)
	for name := range s.byType {
		if system, err := library.System(name, nil); err != nil || len(system.Panel) == 0 {
			t.Errorf("%s: %v, or no front panel", name, err)
		}
	}
}

func FuzzNetlist(f *testing.F) {
	f.Add("SYSTEM B\nNODE SW 8 MT43132 U1\n1 -4x-5G-> P1\n2 -> P2\nTOPSYSTEM T\nU1=x\nSUBSYSTEM B a\nP1 -> b P1\nP2 -> F\nSUBSYSTEM B b")
	f.Add(nested(2, 2, "NODE CA 2 X U1\n"))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := flatten(text)
		if err != nil {
			return
		}
		var ends []topology.End
		for _, link := range s.Links {
			ends = append(ends, link.From, link.To)
		}
		for _, socket := range s.Panel {
			ends = append(ends, socket.End)
		}
		for _, e := range ends {
			if e.Port < 1 || int(e.Port) > s.Chips[e.Node].Ports {
				t.Fatalf("%v is no port", e)
			}
		}
	})
}
