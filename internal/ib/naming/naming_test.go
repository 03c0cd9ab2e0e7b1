package naming

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Host n of a built 9288 is node firstHost+n-1, and every node has its index plus one for a LID.
const firstHost = 36

func host(number int) topology.End { return topology.End{Node: firstHost + number - 1, Port: 1} }

func directory(descriptions, names map[int]string) *Directory {
	g := chassis.Model{Number: 9288}.Build()
	for end, port := range g.EndPorts() {
		port.LID = uint16(end.Node + 1)
	}
	given := map[mad.GUID]string{}
	for number, description := range descriptions {
		g.Nodes[host(number).Node].Description = description
	}
	for number, name := range names {
		given[g.Nodes[host(number).Node].GUID] = name
	}
	return New(g, 0, given)
}

// awkward has names that could be taken for something else.
func awkward() *Directory {
	return directory(map[int]string{
		10: "io HCA-1", 11: "io HCA-2", 12: "Gpu", 13: "gpu", 14: "7 west", 15: "9000 east", 16: "rack[1-2]",
		17: "", 18: "L1/C1", 19: "H-19 adapter", 20: "  padded  ", 21: "0x1 low",
	}, map[int]string{5: "storage", 6: "node007", 8: "twin", 9: "twin"})
}

func TestResolve(t *testing.T) {
	d := awkward()
	line3 := topology.End{Node: 16}
	for text, want := range map[string]topology.End{
		"37": host(1), "0x25": host(1), "0x0002c90200200000": host(1), "0x0002c90200200005": host(2), "H-0002c90200200004": host(2),
		"node003": host(3), "NODE003 hca-1": host(3), "Storage": host(5), "node005": host(5), "node007": host(6),
		"io HCA-2": host(11), "Gpu": host(12), "gpu": host(13), "7": {Node: 6}, "9000": host(15), "H-19": host(19), "padded": host(20),
		"l3/c1": line3, "Line 3 Chip 1": line3, "S2/C3": {Node: 5},
	} {
		if got, err := d.Resolve(text); got != want || err != nil {
			t.Errorf("Resolve(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestResolveRefuses(t *testing.T) {
	d := awkward()
	for text, want := range map[string]string{
		"": `no node is called ""`, "0": "no port has LID 0", "65573": "no port has LID 65573",
		"0xabcdef": "no node or port has GUID 0x0000000000abcdef", "H-25": "no node is called",
		"storge": `did you mean "storage"?`, "GPU": "it fits 2 nodes", "io HCA-3": "io has HCA-[1-2]",
		"node[287-291]": "3 names of the list are not in the fabric: node[289-291]", "node[001-004": "is no range", "node[]": "is no range",
		"node[3-1]": `"3-1" is no range`, "node[1-]": "is no range", "node[287-289]": `"node289"`,
		"n[1-999][1-999]": "more than the limit", "n[0-4294967295]": "more than the limit",
		"37,storge": `did you mean "storage"?`, ",": "no node is called", strings.Repeat("node[101-288],", 400): "more than the limit",
	} {
		if got, err := d.ResolveAll(text); got != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("ResolveAll(%q) = %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestRanges(t *testing.T) {
	d := awkward()
	for text, want := range map[string][]topology.End{
		"node001":           {host(1)},
		"node[099-101,070]": {host(99), host(100), host(101), host(70)},
		"node[1-2]0[1,3]":   {host(101), host(103), host(201), host(203)},
		"io HCA-[1-2]":      {host(10), host(11)},
		"[37-38]":           {host(1), host(2)},
		"io,io HCA-2,twin":  {host(10), host(11), host(8), host(9)},
		"node007":           {host(6)},
		"rack[1-2]":         {host(16)},
		"storage,37":        {host(5), host(1)},
		"node00[1,3],38":    {host(1), host(3), host(2)},
	} {
		if got, err := d.ResolveAll(text); !slices.Equal(got, want) {
			t.Errorf("ResolveAll(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestEveryHandleResolvesToItsNode(t *testing.T) {
	d := awkward()
	for node := range d.Graph.Nodes {
		if got, err := d.Resolve(d.Handle(node)); got.Node != node || err != nil {
			t.Errorf("handle %q of node %d resolves to %v, %v", d.Handle(node), node, got, err)
		}
	}
	for number, want := range map[int]string{1: "node001", 5: "storage", 7: "node007 HCA-1", 8: "node008", 10: "io HCA-1", 14: "7 west"} {
		if got := d.Handle(host(number).Node); got != want {
			t.Errorf("host %d has handle %q, want %q", number, got, want)
		}
	}
}

func TestSharedDescriptionIsRefusedWithCandidates(t *testing.T) {
	descriptions := map[int]string{}
	for number := range 89 {
		descriptions[number+1] = "plain adapter"
	}
	d := directory(descriptions, nil)
	_, err := d.Resolve("plain adapter")
	lines := strings.Split(fmt.Sprint(err), "\n")
	if len(lines) != 10 || lines[0] != `"plain adapter" is ambiguous: it fits 89 nodes; give a LID or GUID` ||
		lines[1] != "  0x0002c90200200000  lid 37    plain adapter" || lines[9] != "  and 81 more" {
		t.Errorf("got %v", err)
	}
	if got := d.Name(firstHost); got != "plain adapter 0x0002c90200200000" {
		t.Errorf("one of them is named %q", got)
	}
}

func TestPanels(t *testing.T) {
	modular, single := awkward(), New(chassis.Model{Number: 9024}.Build(), 0, nil)
	for _, c := range []struct {
		d           *Directory
		label, want string
	}{
		{modular, "l3/p14", "Line 3 Chip 1 port 23 (L3/P14) to node062 HCA-1 port 1"},
		{modular, "C1/L12/P24", "Line 12 Chip 2 port 16 (L12/P24) to node288 HCA-1 port 1"},
		{modular, "L13/P1", "the ISR9288 has no front port 1 on a line board in slot 13"},
		{modular, "L1/P0", "the ISR9288 has no front port 0 on a line board in slot 1"},
		{modular, "C2/L1/P1", "C2/L1/P1 names no chassis: the fabric has 1 with line boards"},
		{modular, "P3", "this switch has line boards: name one, as in L1/P3"},
		{modular, "L3", `"L3" is no front-panel label such as L3/P14`},
		{single, "P24", "ISR9024 Voltaire port 24 to node024 HCA-1 port 1"},
		{single, "P25", "ISR9024 Voltaire has no port 25: its ports are 1 to 24"},
		{single, "L1/P1", "L1/P1 names no chassis: the fabric has 0 with line boards"},
	} {
		end, err := c.d.ResolvePanel(c.label)
		got := fmt.Sprint(err)
		if err == nil {
			got = c.d.Link(end)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.label, got, c.want)
		}
	}
	for d, count := range map[*Directory]int{modular: 288, single: 24} {
		if len(d.Panels()) != count {
			t.Errorf("got %d labels, want %d", len(d.Panels()), count)
		}
		for _, label := range d.Panels() {
			if end, err := d.ResolvePanel(label); err != nil || !IsPanel(label) || d.Panel(end) != label {
				t.Errorf("%s leads to %v, %v", label, end, err)
			}
		}
	}
}
