package topofile

import (
	"slices"
	"strings"
	"testing"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

func FuzzRead(f *testing.F) {
	for _, c := range slices.Concat(netOddities, portsOddities, lstOddities) {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		g, _, err := Read("f", strings.NewReader(file))
		if err != nil {
			return
		}
		checkSound(t, g)
		for _, grouped := range []bool{false, true} {
			again, _, err := Read("f", strings.NewReader(written(g, NetOptions{Grouped: grouped})))
			if err != nil || again.Fingerprint() != g.Fingerprint() {
				t.Fatalf("grouped %v: got %v or another fabric from\n%s", grouped, err, sketch(g))
			}
		}
	})
}

func FuzzReadWithSurvey(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, file string) {
		if contents, err := ReadAll("f", strings.NewReader(file)); err == nil {
			checkSound(t, contents.Graph)
			checkStorable(t, contents.Survey)
		}
	})
}

func FuzzReadModules(f *testing.F) {
	g := readWhole(f, sample(f, database)).Graph
	f.Add(sample(f, "run/ibdiagnet2.cables"))
	f.Add(sample(f, "run/ibdiagnet2.net_dump_ext"))
	f.Fuzz(func(t *testing.T, text string) {
		s, file := &survey.Survey{}, ibdiagnet.File{Lines: textfile.Lines(text), Tell: func(ibdiagnet.Harm, int, string, ...any) {}}
		ibdiagnet.ReadCables(file, g, s)
		ibdiagnet.ReadBitErrors(file, g, s)
		checkStorable(t, s)
	})
}

// checkSound checks what the emulator takes for granted.
func checkSound(t *testing.T, g *topology.Graph) {
	t.Helper()
	for i, node := range g.Nodes {
		if found, _ := g.Find(node.GUID); found != i || node.GUID == 0 || node.Type < mad.Adapter || node.Type > mad.Router || node.PortCount() < 1 {
			t.Fatalf("node %d is %+v", i, node)
		}
		for number, peer := range node.Links() {
			if back, _ := g.Port(peer).Peer(); back != (topology.End{Node: i, Port: number}) || g.Port(peer).DataMbps() == 0 {
				t.Fatalf("the cable at %v is %+v", peer, g.Port(peer))
			}
		}
	}
	guids, lids := map[mad.GUID]bool{0: true}, g.IndexLIDs()
	for end, port := range g.EndPorts() {
		if owner, _ := lids.Owner(int(port.LID)); guids[port.GUID] || port.LID != 0 && owner != end {
			t.Fatalf("%v shares an address: %+v", end, port)
		}
		guids[port.GUID] = true
	}
}

func FuzzReadNames(f *testing.F) {
	f.Add(namesFile)
	f.Fuzz(func(t *testing.T, file string) {
		names, _, _ := ReadNames("f", strings.NewReader(file))
		var text strings.Builder
		_ = WriteNames(&text, names)
		again, odd, err := ReadNames("f", strings.NewReader(text.String()))
		// The format has no way to write a quote within a name.
		same := func(a, b Named) bool { return a.GUID == b.GUID && (a.Name == b.Name || strings.Contains(a.Name, `"`)) }
		if err != nil || len(odd) > 0 || !slices.EqualFunc(names, again, same) {
			t.Fatalf("%v reads back as %v, %v, %v", names, again, odd, err)
		}
	})
}
