package topofile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

const boxNetlist = `SYSTEM LEAF,LEAF:4x
NODE SW 4 MT43132 U1
  1 -5G-> UP
  2 -> P1
SYSTEM LEAF:12x
NODE SW 4 MT43132 U1
  1 -> UP
  2 -12x-> WIDE
SYSTEM SPINE
NODE SW 4 MT43132 U1
  1 -> A
  2 -> B
TOPSYSTEM Box, Crate
SUBSYSTEM SPINE spine
SUBSYSTEM LEAF leaf1
  UP -10G-> spine A
  P1 -> L1/P1
SUBSYSTEM LEAF leaf2
  UP -> spine B
  P1 -> L2/P1
  WIDE -> L2/W
`

// topoCases has, for each file, its cables or the error.
var topoCases = map[string]string{
	"SW4 s # a comment\n P1 -> MT4123 a P2\n p2 -1X-10G-> HCA b P1\n P3->MT23108 c P1": "s:1 a:2 4x HDR; s:2 b:1 1x QDR; s:3 c:1 4x SDR",
	"MTS400 s\n P4 -> MTS800 t P8\nBuffalo t\n P8 -> SW4 s P4":                         "s:4 t:8 4x SDR",
	"ISR9024D s":                  "",
	"Crate x\n L2/P1 -> HCA h P1": "x/spine/U1:1 x/leaf1/U1:1 4x DDR; x/spine/U1:2 x/leaf2/U1:1 4x DDR; x/leaf2/U1:2 h:1 4x SDR",
	"HCA h\n P1 -12x-> Box x L2/W\nBox x CFG: leaf1=R, leaf2=12x": "h:1 x/leaf2/U1:2 12x SDR; x/spine/U1:2 x/leaf2/U1:1 4x SDR",
	"SW4 s\n P5 -> HCA h P1":                  `f.topo:2: "s", of type "SW4", has no port "P5"`,
	"SW4 s\n P1 -3G-> HCA h P1":               `f.topo:2: "3G" is neither`,
	"SW4 s\nSW4 t u\n P1 -> HCA h P1":         "f.topo:3: no line TYPE NAME",
	"SW4 s\n P1 -> HCA h P1\n P2 -> SW8 h P2": `f.topo:3: "h" is of type "HCA" at line 2`,
	"SW4 s\n P1 -> ../box h P1":               `f.topo:2: the system type "../box" is not known`,
	"SW999 s\n P1 -> HCA h P1":                "1 to 254 ports",
	"Box x CFG: leaf9=R":                      `f.topo:1: type "Box": CFG names the board "leaf9"`,
	"Box x CFG: leaf1=8x":                     `box.ibnl:15: no SYSTEM "LEAF:8X"`,
	"Box x CFG: leaf1":                        "is no modifier",
	"ISR9096 x CFG: L1=12x":                   "can only be removed",
}

func folderWith(t *testing.T, contents map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestTopo(t *testing.T) {
	for file, want := range topoCases {
		f, err := Load(files.Confined(folderWith(t, map[string]string{"f.topo": file, "box.ibnl": boxNetlist, "bad.ibnl": "?"})), "f.topo")
		if err != nil || len(f.Warnings) > 0 {
			if got := fmt.Sprint(err, f); want == "" || !strings.Contains(got, want) {
				t.Errorf("%q: got %s, want %s", file, got, want)
			}
			continue
		}
		g := f.Graph
		checkSound(t, g)
		var cables []string
		for a, b := range g.Cables() {
			cables = append(cables, fmt.Sprintf("%s:%d %s:%d %v %v", g.Nodes[a.Node].Description, a.Port, g.Nodes[b.Node].Description, b.Port, g.Port(a).Width, g.Port(a).Speed))
		}
		if got := strings.Join(cables, "; "); got != want {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}

func TestTopoISR(t *testing.T) {
	g, warnings, err := Read("f", strings.NewReader("ISR9288 core CFG: leaf12=R,S4=R\n L3/P14 -> HCA h P1"))
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	socket, _ := g.Nodes[len(g.Nodes)-1].Ports[1].Peer()
	layout := chassis.Recognize(g)
	if place, _ := layout.Place(socket.Node); place.Slot != 3 || layout.FrontPort(socket) != 14 || g.Census() != (topology.Census{Switches: 31, Adapters: 1, Links: 22*9 + 1}) {
		t.Errorf("the host is at %v port %d of %+v", place, socket.Port, g.Census())
	}
}

func TestNetlistSearchPath(t *testing.T) {
	outside, home := folderWith(t, map[string]string{"box.ibnl": boxNetlist}), folderWith(t, map[string]string{"f.topo": "Box x\n L1/P1 -> HCA h P1"})
	if err := os.Symlink(filepath.Join(outside, "box.ibnl"), filepath.Join(home, "box.ibnl")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(files.Confined(home), "f.topo"); err == nil {
		t.Error("a confined login followed a link out of its folder")
	}
	t.Setenv("IBDM_IBNL_PATH", filepath.Join(home, "none")+":"+outside)
	if f, err := Load(files.Confined(home), "f.topo"); err != nil || f.Panels[topology.End{Node: 1, Port: 2}] != "x L1/P1" {
		t.Errorf("got %v, %v", f, err)
	}
}

// TestTopoCorpus has the node counts that ibdmtr prints, but for credit-loops, whose type MTS400 it lacks.
func TestTopoCorpus(t *testing.T) {
	if installed, _ := filepath.Glob("/usr/lib/*/ibdm*/ibnl"); installed == nil {
		testkit.Missing(t, "the netlists of ibutils")
	}
	for name, nodes := range map[string]int{
		"12-node-spaced": 20, "4-ary-2-tree-diff-num-pgroups": 24, "4-ary-2-tree-links-at-same-rank-1": 24, "4-ary-2-tree-missing-sw-link": 22,
		"4-ary-2-tree": 24, "Buffalo8": 20, "IS3-128": 145, "IS3-loop": 47, "PartialGazelle": 123, "RhinoBased10K": 12520, "RhinoDDR": 162,
		"RhinoReindeer1100": 1216, "SingleRhino": 162, "credit-loops": 36, "network": 145,
	} {
		f, err := Load(files.Local(""), testkit.Corpus(t, "ibdm-topo/"+name+".topo"))
		if err != nil || len(f.Warnings) > 0 || len(f.Graph.Nodes) != nodes {
			t.Fatalf("%s: got %v, %.300v; want %d nodes", name, err, fmt.Sprint(f), nodes)
		}
		checkSound(t, f.Graph)
	}
}

func FuzzTopo(f *testing.F) {
	for file := range topoCases {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if g, _, err := Read("f", strings.NewReader(file)); err == nil {
			checkSound(t, g)
		}
	})
}
