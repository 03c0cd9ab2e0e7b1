package emulator

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/store/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func newFolder(t *testing.T) *state.Folder {
	t.Helper()
	folder, err := state.Open(t.TempDir())
	must(t, err)
	t.Cleanup(func() { folder.Close() })
	return folder
}

func open(t *testing.T, options Options) *Emulator {
	t.Helper()
	e, err := Open(options)
	must(t, err)
	return e
}

func sketch(cables string) *Source { return &Source{Graph: hardwaretest.Sketch(cables), Label: cables} }

func change(e *Emulator, rewires bool, hands func(*hardware.Network) error) error {
	return e.Change(nil, rewires, func(f *hardware.Network, _ *naming.Directory) error { return hands(f) })
}

// home asks through the emulator's port where that is.
func home(t *testing.T, client *mad.Client) string {
	t.Helper()
	var description mad.NodeDescription
	must(t, client.Get(t.Context(), mad.Route{}, mad.AttrNodeDescription, 0, &description))
	return string(description)
}

// describe lists nodes, cables and faults in a form that does not depend on their order.
func describe(e *Emulator) string {
	g, faults := e.Hardware().Wiring(), e.Hardware().Faults()
	lines := []string{e.Label(), g.Fingerprint()}
	for index, node := range g.Nodes {
		lines = append(lines, fmt.Sprint(node.GUID, node.Description, slices.Contains(faults.Off, index), slices.Contains(faults.Mute, index)))
		for number, peer := range node.Links() {
			port := node.Ports[number]
			unplugged := slices.Contains(faults.Unplugged, peer) || slices.Contains(faults.Unplugged, topology.End{Node: index, Port: number})
			lines = append(lines, fmt.Sprint(node.GUID, number, port.GUID, port.Width, port.Speed, unplugged))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestChangesSurviveARestart(t *testing.T) {
	folder, random := newFolder(t), rand.New(rand.NewPCG(1, 1))
	e := open(t, Options{Folder: folder, Fallback: sketch("A-B A-C B-C A-a B-b C-c C-d D-A")})
	at := func(f *hardware.Network, name string, port uint8) topology.End {
		return hardwaretest.Port(f.Wiring(), name, port)
	}
	changes := []func(*hardware.Network) error{
		func(f *hardware.Network) error { return f.AddHost(`new "host" #1`, at(f, "B", 9)) },
		func(f *hardware.Network) error { return f.SetRate(at(f, "A", 1), mad.Width1X, mad.FDR10) },
		func(f *hardware.Network) error { return f.RemoveCable(at(f, "d", 1)) },
		func(f *hardware.Network) error { return f.RemoveCable(at(f, "D", 1)) },
		func(f *hardware.Network) error { return f.AddCable(at(f, "d", 2), at(f, "A", 9)) },
		func(f *hardware.Network) error { f.Mute(at(f, "c", 1).Node); return nil },
	}
	for range 20 {
		changes = append(changes, func(f *hardware.Network) error { t.Log(hardwaretest.Disturb(random, f, -1)); return nil })
	}
	for i, hands := range changes {
		must(t, change(e, true, hands))
		before := describe(e)
		if e = open(t, Options{Folder: folder}); describe(e) != before {
			t.Fatalf("after change %d:\n%s\nwant:\n%s", i, describe(e), before)
		}
	}
	if wirings, _ := filepath.Glob(folder.Path("fabric-*.net")); len(wirings) != 1 {
		t.Errorf("stored wirings: %v", wirings)
	}
}

func TestAnotherFabricIsRefused(t *testing.T) {
	folder := newFolder(t)
	e := open(t, Options{Folder: folder, Source: sketch("A-a A-b")})
	must(t, change(e, true, func(f *hardware.Network) error { return f.AddHost("c", topology.End{Port: 9}) }))
	_, err := Open(Options{Folder: folder, Source: sketch("A-a")})
	wantError(t, err, "holds another fabric (A-a A-b)")
	for _, options := range []Options{{Folder: folder, Source: sketch("A-a A-b")}, {Folder: folder, Fallback: sketch("A-a")}} {
		if describe(open(t, options)) != describe(e) {
			t.Errorf("%+v does not give the stored fabric", options)
		}
	}
}

func TestAttachAndReplace(t *testing.T) {
	folder := newFolder(t)
	_, err := Open(Options{Folder: folder, Source: sketch("A-a"), Attach: "nobody"})
	if wantError(t, err, "--attach"); IsStored(folder) {
		t.Error("a refused start left a fabric behind")
	}
	open(t, Options{Folder: folder, Source: sketch("A-a"), Attach: "a"})
	e := open(t, Options{Folder: folder})
	client := mad.NewClient(e)
	places := home(t, client)
	must(t, e.Replace(sketch("X-x")))
	places += home(t, client) + home(t, mad.NewClient(open(t, Options{Folder: folder, Source: sketch("X-x")})))
	if places != "aXX" {
		t.Errorf("attached at %q", places)
	}
}

func TestFabricWithoutASwitchIsEnteredAtAHost(t *testing.T) {
	g := &topology.Graph{}
	g.AddHost("b", 1, topology.End{Node: g.Add(topology.Node{Type: mad.Adapter, GUID: 8, Description: "a"}, 1), Port: 1}, mad.QDR)
	if at := home(t, mad.NewClient(open(t, Options{Source: &Source{Graph: g}}))); at != "a" {
		t.Errorf("attached at %q", at)
	}
}

func TestColdStartHasNoLIDs(t *testing.T) {
	folder, source := newFolder(t), sketch("A-a")
	source.Graph.Nodes[0].Ports[0].LID = 7
	open(t, Options{Folder: folder, Source: source})
	for cold, want := range map[bool]uint16{false: 7, true: 0} {
		if got := open(t, Options{Folder: folder, Cold: cold}).Hardware().Wiring().Nodes[0].LID(); got != want {
			t.Errorf("cold %v: LID %d, want %d", cold, got, want)
		}
	}
}

func TestDamagedStoreIsRefusedAndKept(t *testing.T) {
	for _, c := range []struct{ old, replacement, complaint string }{
		{`wiring = "`, `wiring = "x`, "missing or damaged"},
		{`attach = "0x0002`, `attach = "0x0003`, "has no node"},
		{"port = 1", "port = 99", "no cable at port 99"},
		{"format = 1", "format = 2", recordFile},
	} {
		folder := newFolder(t)
		e := open(t, Options{Folder: folder, Source: sketch("A-a")})
		must(t, change(e, false, func(f *hardware.Network) error { return f.SetPlugged(topology.End{Port: 1}, false) }))
		stored, _ := folder.Read(recordFile)
		damaged := strings.Replace(string(stored), c.old, c.replacement, 1)
		must(t, folder.Write(recordFile, []byte(damaged)))
		_, err := Open(Options{Folder: folder, Fallback: sketch("A-a")})
		wantError(t, err, c.complaint)
		if stored, _ = folder.Read(recordFile); string(stored) != damaged {
			t.Errorf("the damaged record was overwritten")
		}
	}
}

func TestRewiringThatCouldNotBeStoredIsStoredWithTheNextChange(t *testing.T) {
	folder, added := newFolder(t), topology.End{Port: 9}
	e := open(t, Options{Folder: folder, Source: sketch("A-a")})
	// Nothing can be renamed over a folder.
	must(t, os.Remove(folder.Path(recordFile)))
	must(t, os.Mkdir(folder.Path(recordFile), 0o700))
	wantError(t, change(e, true, func(f *hardware.Network) error { return f.AddHost("b", added) }), "a restart will undo it")
	must(t, os.Remove(folder.Path(recordFile)))
	must(t, change(e, false, func(f *hardware.Network) error { return f.SetPlugged(added, false) }))
	if describe(open(t, Options{Folder: folder})) != describe(e) {
		t.Error("the stored fabric differs")
	}
}

func TestFindFatTree(t *testing.T) {
	for name, complaint := range map[string]string{"fattree:4": "RADIX:LEVELS", "fattree:3:2": "even number", "fattree:4:9": "2 or 3 levels"} {
		_, err := Find(name, files.Files{})
		wantError(t, err, complaint)
	}
	source, err := Find("fattree:4:2", files.Files{})
	if must(t, err); source.Graph.Census().Adapters != 8 {
		t.Errorf("got %+v", source.Graph.Census())
	}
}
