package outline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/format/slurmconf"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/testkit"
)

// viewOf stands for a scan, of a graph that need not be connected.
func viewOf(g *topology.Graph) view.Fabric {
	subnet := &discover.Subnet{Graph: g, Nodes: make([]discover.Node, len(g.Nodes))}
	for node := range g.Nodes {
		subnet.Nodes[node].Ports = make([]mad.PortInfo, len(g.Nodes[node].Ports))
	}
	return view.Of(subnet, nil)
}

// spell writes a tree with brackets.
func spell(g *slurmconf.Group) string {
	if g.Children == nil {
		return naming.Hostlist(g.Hosts)
	}
	var children []string
	for _, child := range g.Children {
		children = append(children, spell(child))
	}
	return "(" + strings.Join(children, " ") + ")"
}

func groupsOf(t *testing.T, g *topology.Graph) string {
	t.Helper()
	root, _, err := Of(viewOf(g)).Tree()
	if err != nil {
		t.Fatal(err)
	}
	return spell(root)
}

type builder struct{ *topology.Graph }

func (b builder) switches(count int) (added []int) {
	for range count {
		added = append(added, b.AddSwitch(fmt.Sprint("sw", len(b.Nodes)), 36))
	}
	return added
}

func (b builder) mesh(lower, upper []int) {
	for _, low := range lower {
		for _, up := range upper {
			b.Connect(hardwaretest.FreePort(b.Graph, low), hardwaretest.FreePort(b.Graph, up), mad.Width4X, mad.QDR)
		}
	}
}

// unit adds a leaf for each rail, with four hosts across them.
func (b builder) unit(number, rails int) []int {
	leaves := b.switches(rails)
	for rail, leaf := range leaves {
		for host := range 4 {
			b.AddHost(fmt.Sprintf("h%d mlx5_%d", 4*number+host+1, rail), len(b.Nodes), hardwaretest.FreePort(b.Graph, leaf), mad.QDR)
		}
	}
	return leaves
}

// tiers has a unit at height 0, and two of the height below under each set of four switches.
func (b builder) tiers(height, rails int, units *int) []int {
	if height == 0 {
		*units++
		return b.unit(*units-1, rails)
	}
	lower, upper := slices.Concat(b.tiers(height-1, rails, units), b.tiers(height-1, rails, units)), b.switches(4)
	b.mesh(lower, upper)
	return upper
}

func tiered(height, rails int) *topology.Graph {
	b := builder{&topology.Graph{}}
	b.tiers(height, rails, new(0))
	return b.Graph
}

func dragonfly() *topology.Graph {
	b, units := builder{&topology.Graph{}}, 0
	var groups [][]int
	for range 4 {
		spines := b.tiers(1, 1, &units)
		for _, other := range groups {
			for i := range spines {
				b.mesh(spines[i:i+1], other[i:i+1])
			}
		}
		groups = append(groups, spines)
	}
	return b.Graph
}

var patterns = map[string]struct {
	build func() *topology.Graph
	want  string
}{
	"rails":       {func() *topology.Graph { return tiered(1, 4) }, "(h[1-4] h[5-8])"},
	"two rails":   {func() *topology.Graph { return tiered(2, 2) }, "((h[1-4] h[5-8]) (h[9-12] h[13-16]))"},
	"four levels": {func() *topology.Graph { return tiered(3, 3) }, "(((h[1-4] h[5-8]) (h[9-12] h[13-16])) ((h[17-20] h[21-24]) (h[25-28] h[29-32])))"},
	"dragonfly+":  {dragonfly, "((h[1-4] h[5-8]) (h[9-12] h[13-16]) (h[17-20] h[21-24]) (h[25-28] h[29-32]))"},
	"fat tree": {func() *topology.Graph { return hardwaretest.FatTree(4, 3) },
		"((node[001-002] node[003-004]) (node[005-006] node[007-008]) (node[009-010] node[011-012]) (node[013-014] node[015-016]))"},
	"director": {chassis.Model{Number: 9096}.Build, "(node[001-006,013-018] node[007-012,019-024] node[025-030,037-042] node[031-036,043-048] " +
		"node[049-054,061-066] node[055-060,067-072] node[073-078,085-090] node[079-084,091-096])"},
}

// spareCables lists those without which no host leaves the fabric.
func spareCables(g *topology.Graph) (cables []topology.End) {
	names := naming.New(g, 0, nil)
	for a, b := range g.Cables() {
		spare := func(e topology.End) bool { return g.Nodes[e.Node].IsSwitch() || len(names.Adapters(e.Node)) > 1 }
		if spare(a) && spare(b) {
			cables = append(cables, a)
		}
	}
	return cables
}

func without(g *topology.Graph, cable topology.End) *topology.Graph {
	g = g.Clone()
	g.Disconnect(cable)
	return g
}

func TestNoMissingCableChangesTheGroups(t *testing.T) {
	testkit.LongComputation(t)
	for name, p := range patterns {
		g := p.build()
		if got := groupsOf(t, g); got != p.want {
			t.Fatalf("%s: got %s, want %s", name, got, p.want)
		}
		for _, cable := range spareCables(g) {
			if got := groupsOf(t, without(g, cable)); got != p.want {
				t.Errorf("%s without %s: got %s", name, naming.New(g, 0, nil).Link(cable), got)
			}
		}
	}
}

// TestSwappedCablesDoNotChangeTheGroups swaps the upper ends of two cables of one level.
func TestSwappedCablesDoNotChangeTheGroups(t *testing.T) {
	testkit.LongComputation(t)
	for _, name := range []string{"rails", "four levels", "dragonfly+"} {
		whole, random := patterns[name].build(), rand.New(rand.NewPCG(1, 2))
		levels, cables := Of(viewOf(whole)).levels, spareCables(whole)
		height := func(e topology.End) int {
			if !whole.Nodes[e.Node].IsSwitch() {
				return -1
			}
			return levels[e.Node]
		}
		pick := func() (low, high topology.End) {
			low = cables[random.IntN(len(cables))]
			if high, _ = whole.Port(low).Peer(); height(high) < height(low) {
				return high, low
			}
			return low, high
		}
		for range 150 {
			lowA, highA := pick()
			lowB, highB := pick()
			if lowA == lowB || height(lowA) != height(lowB) || height(highA) != height(highB) {
				continue
			}
			g := without(without(whole, lowA), lowB)
			g.Connect(lowA, highB, mad.Width4X, mad.QDR)
			g.Connect(lowB, highA, mad.Width4X, mad.QDR)
			if got, names := groupsOf(t, g), naming.New(g, 0, nil); got != patterns[name].want {
				t.Errorf("%s with %s and %s: got %s", name, names.Link(lowA), names.Link(lowB), got)
			}
		}
	}
}

func TestNoMissingCableChangesARealClustersGroups(t *testing.T) {
	testkit.LongComputation(t)
	for name, tries := range map[string]int{"selene-compute.txt": 4, "topograph-example.txt": 20} {
		file, err := os.Open(testkit.Corpus(t, "ibnetdiscover/"+name))
		if err != nil {
			t.Fatal(err)
		}
		g, _, err := topofile.Read(name, file)
		if file.Close(); err != nil {
			t.Fatal(err)
		}
		want, cables, random := groupsOf(t, g), spareCables(g), rand.New(rand.NewPCG(3, 4))
		for range tries {
			cable := cables[random.IntN(len(cables))]
			if got := groupsOf(t, without(g, cable)); got != want {
				t.Errorf("%s without %s:\n got %s\nwant %s", name, naming.New(g, 0, nil).Link(cable), got, want)
			}
		}
	}
}

func TestOddHosts(t *testing.T) {
	b := builder{tiered(1, 1)}
	leaves, spine := []int{0, 5}, len(b.Nodes)-1
	for _, host := range []struct {
		description string
		at          int
	}{
		{"login.example.org HCA-1", spine}, {"store HCA-1", leaves[0]}, {"store HCA-2", leaves[1]}, {"twin.a", leaves[0]}, {"twin.b", leaves[0]},
		{"H-1/U1", leaves[1]}, {"H-1/U2", leaves[1]}, {"x,y[1-9]", leaves[0]}, {"MT4129 ConnectX7   Mellanox Technologies", leaves[0]},
	} {
		b.AddHost(host.description, len(b.Nodes), hardwaretest.FreePort(b.Graph, host.at), mad.QDR)
	}
	root, warnings, err := Of(viewOf(b.Graph)).Tree()
	if want := "(H-1,h[5-8] h[1-4],store,twin.a,twin.b login)"; err != nil || spell(root) != want {
		t.Errorf("got %s and %v, want %s", spell(root), err, want)
	}
	if all := strings.Join(warnings, "\n"); !strings.Contains(all, "1 adapter with a factory") || !strings.Contains(all, `does not take: "x,y[1-9]"`) {
		t.Errorf("warnings:\n%s", all)
	}
}
