package topodiff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event/health"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

type end = topology.End

func compare(tb testing.TB, plan, found *topology.Graph, options Options) *Report {
	tb.Helper()
	report, err := Compare(&topofile.Contents{Graph: plan}, &topofile.Contents{Graph: found}, options)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

func text(r *Report) string {
	var b strings.Builder
	r.WriteText(&b)
	return b.String()
}

func fatTree(tb testing.TB, radix, levels int) *topology.Graph {
	tb.Helper()
	g, err := topology.FatTree(radix, levels)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// stripped is a plan without GUIDs, and with names only for the nodes that named picks.
func stripped(g *topology.Graph, named func(*topology.Node) bool) *topology.Graph {
	g = g.Clone()
	for i := range g.Nodes {
		if g.SetGUID(i, mad.GUID(0x0200000000000100+i<<8)); !named(&g.Nodes[i]) && !builtIn(&g.Nodes[i]) {
			g.Nodes[i].Description = fmt.Sprint("planned-", i)
		}
	}
	return g
}

func nobody(*topology.Node) bool { return false }

// shuffled has the kept nodes in another order, so that indexes tell nothing.
func shuffled(g *topology.Graph, gone map[int]bool, random *rand.Rand) *topology.Graph {
	out, index := &topology.Graph{}, map[int]int{}
	for _, i := range random.Perm(len(g.Nodes)) {
		if !gone[i] {
			index[i] = out.Add(g.Nodes[i], g.Nodes[i].PortCount())
			for n, port := range g.Nodes[i].Ports {
				out.Nodes[index[i]].Ports[n].GUID = port.GUID
			}
		}
	}
	for a, b := range g.Cables() {
		if !gone[a.Node] && !gone[b.Node] {
			out.Connect(end{Node: index[a.Node], Port: a.Port}, end{Node: index[b.Node], Port: b.Port}, g.Port(a).Width, g.Port(a).Speed)
		}
	}
	return out
}

// vandal makes faults that touch no common node, and notes the line that each must cause.
type vandal struct {
	*topology.Graph
	random        *rand.Rand
	touched, gone map[int]bool
	want          map[Kind]int
}

// cable picks one between untouched nodes, from its switch's end.
func (v *vandal) cable(toHost bool) (a, b end) {
	for {
		a.Node = v.random.IntN(len(v.Nodes))
		a.Port = uint8(1 + v.random.IntN(v.Nodes[a.Node].PortCount()))
		b, linked := v.Port(a).Peer()
		if linked && v.Nodes[a.Node].IsSwitch() && v.Nodes[b.Node].IsSwitch() != toHost && !builtIn(&v.Nodes[b.Node]) && !v.touched[a.Node] && !v.touched[b.Node] {
			v.touched[a.Node], v.touched[b.Node] = true, true
			return a, b
		}
	}
}

func (v *vandal) strike(kind Kind, toHost bool) {
	v.want[kind]++
	a, b := v.cable(toHost)
	link := *v.Port(a)
	switch kind {
	case MissingCable:
		v.Disconnect(a)
	case DegradedCable:
		v.Connect(a, b, mad.Width1X, link.Speed)
	case SwappedCables:
		c, d := v.cable(toHost)
		v.Connect(a, d, link.Width, link.Speed)
		v.Connect(c, b, link.Width, link.Speed)
	case MovedCable:
		v.Disconnect(a)
		v.Connect(a, end{Node: b.Node, Port: 2}, link.Width, link.Speed)
	case ExtraCable:
		_, d := v.cable(true)
		v.Connect(end{Node: b.Node, Port: 2}, end{Node: d.Node, Port: 2}, link.Width, link.Speed)
	case ReplacedNode:
		v.SetGUID(b.Node, v.Nodes[b.Node].GUID+1<<40)
		for i := range v.Nodes[b.Node].Ports {
			if port := &v.Nodes[b.Node].Ports[i]; port.GUID != 0 {
				port.GUID += 1 << 40
			}
		}
	case MissingNode:
		v.gone[b.Node] = true
		for _, far := range v.Nodes[b.Node].Links() {
			v.gone[far.Node] = !v.Nodes[far.Node].IsSwitch() || v.gone[far.Node]
		}
	}
}

func TestRandomFaultsAreFoundExactly(t *testing.T) {
	testkit.LongComputation(t)
	fabrics := map[string]*topology.Graph{"two levels": fatTree(t, 24, 2), "three levels": fatTree(t, 8, 3), "ISR9288": chassis.Model{Number: 9288}.Build()}
	for name, whole := range fabrics {
		plans := map[string]*topology.Graph{"GUIDs": whole, "host names": stripped(whole, (*topology.Node).IsHost), "nothing": stripped(whole, nobody)}
		for knows, plan := range plans {
			t.Run(name+", "+knows, func(t *testing.T) {
				for seed := range uint64(150) {
					v := vandal{whole.Clone(), rand.New(rand.NewPCG(seed, 1)), map[int]bool{}, map[int]bool{}, map[Kind]int{}}
					for range seed % 6 {
						either := v.random.IntN(2) == 0
						switch kind := kinds[v.random.IntN(len(kinds))]; {
						case kind == ExtraNode, kind == ReplacedNode && knows != "GUIDs":
							v.strike(SwappedCables, false)
						case kind == MissingNode && v.want[kind] > 0: // two chips of a board would be one finding
							v.strike(MissingCable, false)
						case kind == MovedCable, kind == ExtraCable, kind == ReplacedNode && v.want[kind] > 0:
							v.strike(kind, true)
						default: // nameless hosts cannot be told apart
							v.strike(kind, either && kind != MissingCable && (kind != SwappedCables || knows != "nothing"))
						}
					}
					report, got := compare(t, plan, shuffled(v.Graph, v.gone, v.random), Options{FromEdges: knows != "nothing" && seed%4 == 0}), map[Kind]int{}
					for _, f := range report.Differences {
						got[f.Kind]++
						for _, cable := range slices.Concat(f.Found.Cables, f.Planned.Cables) {
							from, _ := v.Find(cable.From.GUID)
							to, _ := v.Find(cable.To.GUID)
							if f.Kind != MissingNode && (!v.touched[from] || !v.touched[to]) {
								t.Fatalf("seed %d: nothing was done to %v", seed, cable)
							}
						}
					}
					if !maps.Equal(got, v.want) {
						t.Fatalf("seed %d: want %v, got\n%.2000s", seed, v.want, text(report))
					}
				}
			})
		}
	}
}

func TestWording(t *testing.T) {
	plan := chassis.Model{Number: 9096}.Build()
	host := func(name string) end { return end{Node: Named(plan, name)[0], Port: 1} }
	socket := func(name string) end { e, _ := plan.Port(host(name)).Peer(); return e }
	found, gone := plan.Clone(), map[int]bool{socket("node073").Node: true, socket("node079").Node: true}
	for serial := 73; serial <= 96; serial++ {
		gone[host(fmt.Sprintf("node%03d", serial)).Node] = true
	}
	found.Connect(host("node001"), socket("node026"), mad.Width4X, mad.SDR)
	found.Connect(host("node026"), socket("node001"), mad.Width4X, mad.SDR)
	found.Connect(host("node003"), socket("node003"), mad.Width1X, mad.SDR)
	found.Nodes[host("node004").Node].Description = "spare HCA-1"
	found = shuffled(found, gone, rand.New(rand.NewPCG(1, 1)))
	want := `missing node: Line 4 Chip 1 and Line 4 Chip 2, with 24 cables; behind it node078 HCA-1 and 23 more
replaced node: node004 HCA-1 is now spare HCA-1 0x0002c9020020000c, at Line 1 Chip 1 port 15 (L1/P4)
swapped cables:
    planned  Line 1 Chip 1 port 19 (L1/P1) to node001 HCA-1 port 1
    planned  node026 HCA-1 port 1 to Line 2 Chip 1 port 20 (L2/P2)
    found    Line 1 Chip 1 port 19 (L1/P1) to node026 HCA-1 port 1
    found    node001 HCA-1 port 1 to Line 2 Chip 1 port 20 (L2/P2)
degraded cable: Line 1 Chip 1 port 21 (L1/P3) to node003 HCA-1 port 1 runs at 1x SDR, not 4x SDR
4 differences; 82 of 108 nodes and 142 of 192 cables are in place.
`
	nameless := stripped(plan, func(*topology.Node) bool { return true })
	if got := text(compare(t, nameless, found, Options{})); got != want {
		t.Errorf("got\n%s", got)
	}
	if back := compare(t, found, nameless, Options{}).Differences[0]; back.Kind != ExtraNode || len(back.Found.Behind) != 24 {
		t.Errorf("the other way round: %v", back)
	}
}

func TestSwitchesThatChangedPlacesAreNoCascade(t *testing.T) {
	plan := fatTree(t, 12, 2)
	found := plan.Clone()
	a, b := &found.Nodes[0], &found.Nodes[1]
	a.GUID, b.GUID, a.Ports[0], b.Ports[0], a.Description, b.Description = b.GUID, a.GUID, b.Ports[0], a.Ports[0], b.Description, a.Description
	if r := compare(t, plan, found, Options{}); len(r.Differences) != 2 || r.Differences[1].Kind != ReplacedNode {
		t.Errorf("got\n%s", text(r))
	}
}

func TestStartAndEdges(t *testing.T) {
	found := fatTree(t, 8, 3)
	plan, host := stripped(found, nobody), len(found.Nodes)-1
	if r := compare(t, plan, found, Options{Start: &Start{host, host}}); len(r.Differences) != 0 {
		t.Errorf("from the right start:\n%s", text(r))
	}
	if r := compare(t, plan, found, Options{Start: &Start{host, host - 1}}); !strings.Contains(text(r), "found    planned-207 [node127 HCA-1] port 1 to planned-59 [pod08-leaf04] port 3") {
		t.Errorf("from its neighbour:\n%s", text(r))
	}
	for want, options := range map[string]Options{"only one is a switch": {Start: &Start{0, host}}, "no edge": {FromEdges: true}} {
		if _, err := Compare(&topofile.Contents{Graph: plan}, &topofile.Contents{Graph: found}, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGivenNamesMatchThePlan(t *testing.T) {
	found := fatTree(t, 4, 2)
	plan, given := stripped(found, nobody), map[mad.GUID]string{}
	for i := range found.Nodes {
		given[found.Nodes[i].GUID] = plan.Nodes[i].Description
	}
	last := len(found.Nodes) - 1
	a, b := found.Nodes[last].GUID, found.Nodes[last-1].GUID
	given[a], given[b] = given[b], given[a]
	if r := compare(t, plan, found, Options{Names: given}); len(r.Differences) != 1 || r.Differences[0].Kind != SwappedCables {
		t.Errorf("got\n%s", text(r))
	}
}

func TestAggregationNodesAreNoExtras(t *testing.T) {
	plan := fatTree(t, 4, 2)
	found := plan.Clone()
	socket, _ := found.Nodes[len(found.Nodes)-1].Ports[1].Peer()
	found.Disconnect(socket)
	plan.Disconnect(socket)
	found.AddHost("Mellanox Technologies Aggregation Node", 99, socket, mad.HDR)
	if r := compare(t, plan, found, Options{}); len(r.Differences) != 0 {
		t.Errorf("got\n%s", text(r))
	}
}

func TestMissingChassisIsOneFinding(t *testing.T) {
	const edge = "SW8 edge\n P1 -> HCA h P1\n"
	plan, _, err := topofile.Read("plan", strings.NewReader(edge+" P2 -> ISR9096 core L1/P1\n P3 -> ISR9096 core L2/P1"))
	found, _, foundErr := topofile.Read("found", strings.NewReader(edge))
	if err != nil || foundErr != nil {
		t.Fatal(err, foundErr)
	}
	if r := compare(t, plan, found, Options{}); len(r.Differences) != 1 || len(r.Differences[0].Planned.Nodes)+len(r.Differences[0].Planned.Behind) != 12 {
		t.Errorf("got\n%s", text(r))
	}
}

func selene(tb testing.TB) *topology.Graph {
	tb.Helper()
	file, err := os.Open(testkit.Corpus(tb, "ibnetdiscover/selene-compute.txt"))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	g, _, err := topofile.Read("selene", file)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func oneSwap(g *topology.Graph) *topology.Graph {
	v := vandal{g.Clone(), rand.New(rand.NewPCG(1, 1)), map[int]bool{}, nil, map[Kind]int{}}
	v.strike(SwappedCables, false)
	return shuffled(v.Graph, nil, v.random)
}

func TestSeleneByStructureAlone(t *testing.T) {
	testkit.LongComputation(t)
	g := selene(t)
	if r := compare(t, stripped(g, nobody), oneSwap(g), Options{}); len(r.Differences) != 1 || r.Differences[0].Kind != SwappedCables {
		t.Errorf("got\n%.2000s", text(r))
	}
}

func BenchmarkCompare(b *testing.B) {
	for name, g := range map[string]*topology.Graph{"11664 hosts": fatTree(b, 36, 3), "Selene": selene(b)} {
		found := oneSwap(g)
		for knows, plan := range map[string]*topology.Graph{"GUIDs": g, "host names": stripped(g, (*topology.Node).IsHost), "nothing": stripped(g, nobody)} {
			b.Run(name+", "+knows, func(b *testing.B) {
				for b.Loop() {
					if r := compare(b, plan, found, Options{}); len(r.Differences) != 1 {
						b.Fatalf("%.2000s", text(r))
					}
				}
			})
		}
	}
}

func TestADifferenceIsAFinding(t *testing.T) {
	g := hardwaretest.FatTree(8, 2)
	findings := compare(t, g, oneSwap(g), Options{}).Findings()
	if len(findings) != 1 || findings[0].Code != health.LinkMisplaced || len(findings[0].Nodes) < 3 || !strings.HasPrefix(findings[0].Cause, "swapped cables:") {
		t.Errorf("got %+v", findings)
	}
}
