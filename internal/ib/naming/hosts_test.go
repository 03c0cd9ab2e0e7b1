package naming

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// described has a node for each text. One with a semicolon is a switch, and what follows "=" is a given name.
func described(texts ...string) *Directory {
	g, given := &topology.Graph{}, map[mad.GUID]string{}
	g.AddSwitch("leaf", 64)
	for i, text := range texts {
		description, name, _ := strings.Cut(text, "=")
		if strings.Contains(description, ";") {
			g.AddSwitch(description, 4)
		} else {
			g.AddHost("h", i+1, topology.End{Port: uint8(i + 1)}, mad.QDR)
			g.Nodes[i+1].Description = description
		}
		given[g.Nodes[i+1].GUID] = name
	}
	return New(g, 0, given)
}

func cluster() *Directory {
	return described("gpu1 mlx5_10", "gpu1 mlx5_2", "gpu1 mlx5_0=boot", "gpu2 mlx5_2", "gpu2 mlx5_0", // 1 to 5
		"MT4129 ConnectX7", "MT4129 ConnectX7", "MT4129 ConnectX7=gpu2 mlx5_3", "localhost HCA-1", "localhost HCA-2", // 6 to 10
		"Mellanox Technologies Aggregation Node", "Mellanox Technologies Aggregation Node", "bluefield2 HCA-1", "db.example.org HCA-1", "db.example.org HCA-2", // 11 to 15
		"MF0;edge-a:MQM8700/U1", "MF0;core1:CS7500/L01/U1", "MF0;core1:CS7500/L01/U2", "MF0;core1:CS7500/S01/U1", // 16 to 19
		"MF0;switch:MQM8700/U1", "MF0;switch:MSB7700/U1", "MF0;gpu1:MQM8700/U1", "a HCA-1=rack 3 db", "b HCA-1=rack 4 db", "io", "io HCA-2") // 20 to 26
}

func TestWhatANameStandsFor(t *testing.T) {
	d := cluster()
	for text, want := range map[string]string{
		"gpu1": "[3 2 1]", "GPU2": "[5 4 8]", "gpu1 mlx5_2": "[2]", "boot": "[3]", "gpu[2,1] mlx5_2, boot,gpu1": "[4 2 3 1]", "bluefield2": "[13]", "db": "[14 15]", "io": "[25 26]",
		"edge-a": "[16]", "MF0;edge-a:MQM8700/U1": "[16]", "core1": "[17 18 19]", "core1/l01": "[17 18]", "core1/L01/U2": "[18]",
		"MT4129": "ambiguous", "localhost": "ambiguous", "Mellanox": "ambiguous", "switch": "ambiguous", "rack": "no node",
	} {
		ends, err := d.ResolveAll(text)
		var nodes []int
		for _, end := range ends {
			nodes = append(nodes, end.Node)
		}
		if got := fmt.Sprint(nodes, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if _, err := d.Resolve("gpu2"); !strings.Contains(fmt.Sprint(err), `such as "gpu2 mlx5_0"`) {
		t.Errorf("one node of a host: %v", err)
	}
	for node := range d.Graph.Nodes {
		if ends, err := d.ResolveAll(d.Handle(node)); len(ends) != 1 || ends[0].Node != node {
			t.Errorf("the handle %q of node %d stands for %v, %v", d.Handle(node), node, ends, err)
		}
	}
}

func TestAbsentNamesAreToldApart(t *testing.T) {
	d := cluster()
	if s, err := d.Select("gpu[1-4],gpu4,login"); len(s.Ends) != 6 || !slices.Equal(s.Absent, []string{"gpu3", "gpu4", "login"}) {
		t.Errorf("got %v, %v", s, err)
	}
	_, err := d.ResolveAll("gpu[1-4]")
	if absent, is := errors.AsType[*AbsentError](err); !is || len(absent.Names) != 2 || !strings.HasSuffix(err.Error(), "gpu[3-4]") {
		t.Errorf("got %v", err)
	}
}

func TestShortNamesAreShownOnlyIfUnique(t *testing.T) {
	d := cluster()
	for node, want := range map[int]string{16: "edge-a", 18: "core1/L01/U2", 20: "MF0;switch:MQM8700/U1", 22: "gpu1/U1"} {
		if d.Name(node) != want || d.Formal().Name(node) != d.Graph.Nodes[node].Description {
			t.Errorf("node %d is %q, formally %q; want %q", node, d.Name(node), d.Formal().Name(node), want)
		}
	}
	if got := []string{d.Machine(1), d.Machine(6), d.Machine(18), d.Machine(20)}; !slices.Equal(got, []string{"gpu1", "", "core1", ""}) {
		t.Errorf("the machines are %q", got)
	}
	if got := d.Names([]int{1, 2, 3, 4, 16}); !slices.Equal(got, []string{"gpu1", "gpu2 mlx5_2", "edge-a"}) {
		t.Errorf("the names are %q", got)
	}
}

func TestLabels(t *testing.T) {
	d := cluster()
	at := func(node int, port uint8) survey.Port {
		return survey.Port{Node: d.Graph.Nodes[node].GUID, Number: port}
	}
	d = d.WithLabels(map[survey.Port]string{at(16, 1): "1/1/1", at(16, 4): "1/2/2", at(16, 3): "\x1b[2J", at(17, 2): "2", at(1, 1): "1/1"})
	if end, err := d.ResolveLabel(16, "1/2/2"); err != nil || d.Port(end) != "edge-a port 4 (1/2/2)" {
		t.Errorf("got %s, %v", d.Port(end), err)
	}
	for node, want := range map[int]string{16: "its labels run from 1/1/1 to 1/2/2", 17: "gives no labels", 1: "gives no labels"} {
		if _, err := d.ResolveLabel(node, "1/1"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("node %d: got %v, want %q", node, err, want)
		}
	}
}

func TestPairsKeepToRails(t *testing.T) {
	d := cluster()
	for _, c := range [][3]string{
		{"gpu1", "gpu2", "3-5 2-4 1-8"}, {"gpu1 mlx5_2", "gpu2", "2-4"}, {"gpu1", "gpu2 mlx5_2", "2-4"},
		{"bluefield2", "gpu2", "13-5 13-4 13-8"}, {"db", "gpu2", "14-5 15-4 14-8"}, {"bluefield2", "edge-a", "13-16"},
	} {
		from, _ := d.ResolveHost(c[0])
		to, _ := d.ResolveHost(c[1])
		var got []string
		for _, pair := range d.Pairs(from, to) {
			got = append(got, fmt.Sprint(pair[0].Node, "-", pair[1].Node))
		}
		if strings.Join(got, " ") != c[2] {
			t.Errorf("%q: got %v", c, got)
		}
	}
	db, _ := d.ResolveHost("db")
	for word, want := range map[string]int{"hca-2": 15, "mlx5_0": 14, "ib1": 15, "ib2": 0, "mlx5_2": 0} {
		if end, err := d.Pick(db, word); end.Node != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v", word, end, err)
		}
	}
}

func TestAHostlistExpandsToItsNames(t *testing.T) {
	d, random := described(), rand.New(rand.NewPCG(18, 1))
	for range 200 {
		names := make([]string, 1+random.IntN(30))
		for i := range names {
			names[i] = fmt.Sprintf("%s%0*d", []string{"n", "r1n", "gpu-"}[random.IntN(3)], random.IntN(4), 5+random.IntN(10))
		}
		got, err := d.Expand(Hostlist(names))
		slices.Sort(got)
		if slices.Sort(names); !slices.Equal(got, slices.Compact(names)) {
			t.Fatalf("%s gives %v, %v", Hostlist(names), got, err)
		}
	}
}

func FuzzSelect(f *testing.F) {
	for _, seed := range []string{"gpu[1-2]", "r[1-2]n[01-02],core1", "gpu[", "]", " ", "gpu1 mlx5_[0-10]", "0x1,7"} {
		f.Add(seed)
	}
	d := cluster()
	f.Fuzz(func(t *testing.T, text string) {
		s, err := d.Select(text)
		if err == nil && (len(s.Ends)+len(s.Absent) == 0 || len(s.Absent) > topology.MaxNodes) {
			t.Errorf("%q gives %d ends and %d absent names", text, len(s.Ends), len(s.Absent))
		}
		if s.Absent != nil && d.Refuse(s.Absent).Error() == "" {
			t.Errorf("%q is refused without a word", text)
		}
	})
}
