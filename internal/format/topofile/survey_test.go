package topofile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

// The samples in testdata are all of one fabric.
const (
	east, west    mad.GUID = 0xaa00000000000010, 0xaa00000000000020
	ant, bee, cat mad.GUID = 0xaa00000000000100, 0xaa00000000000203, 0xaa00000000000300

	database, netDump, linkInfo, linkInfoLines = "run/ibdiagnet2.db_csv", "run/ibdiagnet2.net_dump", "iblinkinfo.txt", "iblinkinfo-l.txt"
)

var samples = []string{database, netDump, linkInfo, linkInfoLines}

func sample(tb testing.TB, name string) string {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

func at(node mad.GUID, number uint8) survey.Port { return survey.Port{Node: node, Number: number} }

func readWhole(tb testing.TB, text string) *Contents {
	tb.Helper()
	f, err := ReadAll("f", strings.NewReader(text))
	if err != nil || len(f.Warnings) > 0 {
		tb.Fatalf("got %v and %+v", err, f)
	}
	return f
}

// cabling is what all formats tell, in no file's order.
func cabling(g *topology.Graph) string {
	var lines []string
	for i := range g.Nodes {
		n := &g.Nodes[i]
		for number, peer := range n.Links() {
			end := topology.End{Node: i, Port: number}
			lines = append(lines, fmt.Sprintln(n.Type, n.GUID, n.Description, n.PortCount(), number, g.EndPort(end).GUID, g.EndPort(end).LID,
				g.Port(end).Width, g.Port(end).Speed, g.Nodes[peer.Node].GUID, peer.Port))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestAllFormatsGiveTheSameCabling(t *testing.T) {
	want := readWhole(t, sample(t, database)).Graph
	equal(t, "census", want.Census(), topology.Census{Switches: 2, Adapters: 3, Links: 4})
	for _, name := range samples {
		f := readWhole(t, sample(t, name))
		equal(t, name, cabling(f.Graph), cabling(want))
		equal(t, name+" has an LMC", f.Survey.HasLMC, name == database)
		equal(t, name+" state", f.Survey.Links[at(west, 2)].State, mad.Init)
	}
	for _, name := range []string{linkInfo, linkInfoLines} {
		links := readWhole(t, sample(t, name)).Survey.Links
		equal(t, name, []any{links[at(bee, 1)].WidthSupported, links[at(cat, 1)].SpeedSupported, links[at(east, 3)].Phys}, []any{mad.Width4X, mad.NDR, mad.Disabled})
	}
}

func TestFolderOfIbdiagnet(t *testing.T) {
	f, err := Load(files.Local("testdata"), "run")
	if err != nil || len(f.Warnings) > 0 {
		t.Fatal(err, f)
	}
	s := f.Survey
	equal(t, "routes", f.RoutesFile, "run/ibdiagnet2.fdbs")
	equal(t, "firmware", s.Firmware, map[mad.GUID]survey.Firmware{
		east: {Version: "31.2012.1024", PSID: "XY_0000000001"}, ant: {Version: "28.40.1000", PSID: "XY_0000000002"},
		bee: {Version: "2.9.8", PSID: "XY_0000000003"}, cat: {Version: "28.39.1002"},
	})
	equal(t, "counters", s.Counters, map[survey.Port]survey.Counters{
		at(east, 1): {
			Held: [mad.CounterCount]uint64{mad.SymbolErrors: 70000, mad.LinkDowned: 3, mad.XmitData: 5e9, mad.XmitWait: 12},
			Rise: [mad.CounterCount]uint64{mad.SymbolErrors: 41, mad.XmitData: 288},
		},
		at(ant, 1): {Held: [mad.CounterCount]uint64{mad.LinkDowned: 255, mad.XmitData: 9}, Saturated: 1 << mad.LinkDowned},
	})
	equal(t, "P_Keys", s.PKeys, map[survey.Port][]uint16{at(ant, 1): {0x7fff, 0x8010}, at(bee, 1): {0xffff}})
	equal(t, "managers", s.Managers, []survey.Manager{{PortGUID: east, State: mad.SMMaster, Priority: 12}, {PortGUID: ant, State: mad.SMStandby, Priority: 5}})
	equal(t, "a port held back", s.Links[at(cat, 1)], survey.Link{
		State: mad.Init, Phys: mad.LinkUp, WidthSupported: mad.Width4X, WidthEnabled: mad.Width4X, SpeedSupported: mad.NDR, SpeedEnabled: mad.HDR, MTU: mad.MTU4096, OperationalVLs: 3,
	})
	equal(t, "an idle port", s.Links[at(east, 3)], survey.Link{State: mad.Down, Phys: mad.Disabled})
	equal(t, "temperatures", s.Temperatures, map[mad.GUID]int{east: 45})
	equal(t, "cables", s.Cables, map[survey.Port]survey.Cable{
		at(east, 1): {Vendor: "Acme, Inc.", Part: "C-1", Serial: "S-1", Length: "3 m", Celsius: 71, WarningCelsius: 70, AlarmCelsius: 80},
		at(bee, 1):  {Vendor: "Acme", Part: "C-2", Serial: "S-2"},
	})
	equal(t, "bit errors", s.BitErrors, map[survey.Port]survey.BitErrors{at(east, 1): {Raw: 2e-7, Effective: 3e-11}, at(west, 1): {Raw: 4e-6, Symbol: 6e-12}})
	equal(t, "labels", s.Labels, map[survey.Port]string{at(east, 1): "1/1/1", at(east, 4): "1/2/2"})
	equal(t, "PCI", s.PCIAddresses, map[mad.GUID]string{ant: "b8:00.0", bee: "09:00.1"})
	lmc, known := s.LMC()
	equal(t, "LMC, rise and gaps", []any{lmc, known, s.HasRise, s.Gaps},
		[]any{uint8(1), true, true, []string{"ibdiagnet2.db_csv has no counters of 6 ports, such as port 4 of 0xaa00000000000010"}})
	checkStorable(t, s)
}

func checkStorable(t *testing.T, s *survey.Survey) {
	t.Helper()
	var again survey.Survey
	content, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(content, &again)
	}
	if back, _ := json.Marshal(&again); err != nil || string(back) != string(content) && !strings.Contains(string(content), `\ufffd`) {
		t.Fatalf("%s reads back as %s, %v", content, back, err)
	}
	if !strings.Contains(string(content), `\ufffd`) && !reflect.DeepEqual(s, &again) {
		t.Fatalf("%+v reads back as %+v", s, again)
	}
}

func TestOddFolders(t *testing.T) {
	const earlier, now = "2026-01-04 10", "2026-01-05 10"
	for want, contents := range map[string]map[string]string{
		"is from another run (2026-01-04 10:00:00": {"a.db_csv": sample(t, database), "a.fdbs": swap(sample(t, "run/ibdiagnet2.fdbs"), now, earlier)},
		"a.cables: holds binary data":              {"a.db_csv": sample(t, database), "a.cables": "PK\x03\x04\x00\x00"},
		"has no db_csv, so firmware":               {"a.net_dump": sample(t, netDump)},
		"holds several runs":                       {"a.db_csv": sample(t, database), "b.db_csv": sample(t, database)},
		"not one from fabric capture or ibdiagnet": {"notes.txt": ""},
	} {
		folder := t.TempDir()
		for name, content := range contents {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		f, err := Load(files.Local(""), folder)
		if got := fmt.Sprint(err, f); !strings.Contains(got, want) || err == nil && f.RoutesFile != "" {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

// However a file is cut or thinned, the result is the whole fabric, or says that it is not.
func TestDamageIsNeverSilent(t *testing.T) {
	testkit.LongComputation(t)
	for _, name := range samples {
		text := sample(t, name)
		whole := readWhole(t, text)
		check := func(damage, damaged string) {
			f, err := ReadAll("f", strings.NewReader(damaged))
			if err != nil || len(f.Warnings) > 0 && len(f.Survey.Losses) > 0 {
				return
			}
			same := f.Graph.Fingerprint() == whole.Graph.Fingerprint()
			if name == database {
				same = reflect.DeepEqual(f.Survey, whole.Survey)
			}
			// Nothing marks the end of iblinkinfo's output, so a cut before a switch's first link to another cannot be seen.
			if !same && (f.Graph.Census().Switches > 1 || name == database || name == netDump) {
				t.Errorf("%s %s passes for whole", name, damage)
			}
		}
		for size := 0; size < len(text); size += 23 {
			check(fmt.Sprint("cut to ", size), text[:size])
		}
		lines := strings.SplitAfter(text, "\n")
		for i := range lines {
			// A net_dump has a host's link only once.
			if name != netDump || !strings.Contains(lines[i], "mlx5") {
				check(fmt.Sprint("without line ", i+1), strings.Join(slices.Delete(slices.Clone(lines), i, i+1), ""))
			}
		}
	}
}

func TestFaultsOfTheNewerFormatsAreNamed(t *testing.T) {
	db, plain := sample(t, database), sample(t, linkInfo)
	for want, text := range map[string]string{
		"has a second section NODES":                db + db,
		"the section PORTS has no column LID":       swap(db, ",LID,", ",Other,"),
		"PM_INFO has no column LinkDownedCounter":   swap(db, ",LinkDownedCounter,", ",Other,"),
		`priority "99" is no number from 0 to 15`:   swap(db, ",3,12", ",3,99"),
		"not in its fabric is left out, entries: 1": swap(db, "0xaa00000000000010,45", "0xbb,45"),
		"is in no section":                          db + plain,
		"so a heading is missing":                   swap(plain, "Switch: 0xaa00000000000010 MF0;east:MQM9700/U1:\n", "Switch: 0x30 other:\n 9 1[  ] ==( Down/ Polling)==> [  ] \"\" ( )\n"),
		"follows no switch with a heading":          swap(sample(t, netDump), "LID 2", "2"),
		"has no column NLID":                        swap(sample(t, netDump), "NLID", "Other"),
		"it lists no link":                          "Switch: 0x10 s:\n 1 2[  ] ==( Down/ Polling)==> [  ] \"\" ( )\n",
		"give the output of iblinkinfo -l":          "Switch: 0x10 s:\n 0 2[  ] ==( 4X 10.0 Gbps Initialize/ LinkUp)==> 0 1[  ] \"h\" ( )\n",
	} {
		if f, err := ReadAll("f", strings.NewReader(text)); !strings.Contains(fmt.Sprint(err, f), want) {
			t.Errorf("got %v and %v, want %q", err, f, want)
		}
	}
}

func TestDatabaseFromASpreadsheet(t *testing.T) {
	db := sample(t, database)
	padded := strings.ReplaceAll(db, "\n", ",,,\n")
	for _, text := range []string{padded, swap(padded, ",", ";", "west; ", "west, ", "Acme; ", "Acme, ")} {
		equal(t, "survey", readWhole(t, text).Survey, readWhole(t, db).Survey)
	}
}

func TestPlainDumpGivesItsAddressesAlone(t *testing.T) {
	f, err := ReadAll("f", strings.NewReader(`
		Switch 4 "S-0000000000000010" # "east" base port 0 lid 1 lmc 0
		[1] "H-0000000000000100"[1](101) # "ant" lid 77 4xQDR
		[2] "H-0000000000000200"[1](201) # "bee" lid 1 4xQDR
		[3] "twin"[1] # 4xQDR
		caguid=0x200
		Ca 1 "H-0000000000000200" # "bee"
		caguid=0x200
		Ca 1 "twin"`))
	if err != nil {
		t.Fatal(err)
	}
	lids := func(g *topology.Graph) (all []uint16) {
		for _, port := range g.EndPorts() {
			all = append(all, port.LID)
		}
		return all
	}
	equal(t, "the twin's LIDs", lids(f.Graph), []uint16{1, 77, 0, 0})
	equal(t, "the file's LIDs", lids(f.Survey.Graph), []uint16{1, 77, 1, 0})
	rest := *f.Survey
	rest.Graph, rest.Losses = nil, nil
	equal(t, "the rest", rest, survey.Survey{
		HasLMC: true, UnknownLIDs: map[survey.Port]bool{at(firstInventedGUID, 1): true},
		Duplicates: []survey.Duplicate{{GUID: 0x200, Nodes: []mad.GUID{0x200, firstInventedGUID}}},
	})
	equal(t, "a file without LIDs", readWhole(t, "Switch 2 \"s\"\n[1] \"h\"[1] # 4xQDR\nCa 1 \"h\"").Survey, &survey.Survey{})
}

func TestRealRunOfIbdiagnet(t *testing.T) {
	f, err := Load(files.Local(""), testkit.Corpus(t, "ibdiagnet2/a"))
	if err != nil || len(f.Warnings) > 0 {
		t.Fatal(err, f)
	}
	s := f.Survey
	equal(t, "census", f.Graph.Census(), topology.Census{Switches: 9, Adapters: 263, Links: 271})
	equal(t, "firmware, P_Keys, managers, temperatures, PCI addresses and counters",
		[]int{len(s.Firmware), len(s.PKeys), len(s.Managers), len(s.Temperatures), len(s.PCIAddresses), len(s.Counters)}, []int{272, 551, 1, 272, 256, 0})
	dump, err := Load(files.Local(""), testkit.Corpus(t, "ibdiagnet2/a/ibdiagnet2.net_dump.gz"))
	if err != nil || len(dump.Warnings) > 0 {
		t.Fatal(err, dump)
	}
	equal(t, "the net_dump's cabling", cabling(dump.Graph), cabling(f.Graph))
	equal(t, "its labels", dump.Survey.Labels, s.Labels)
	equal(t, "its PCI addresses", dump.Survey.PCIAddresses, s.PCIAddresses)
}
