package congestion

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/traffic"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func routed(g *topology.Graph) (*Network, *routing.Plan) {
	g = must(Subnet(g, topology.End{}))
	plan := must(routing.Compute(routing.Request{Graph: g, Engine: routing.Balanced}))
	return New(naming.New(g, 0, nil), plan.Tables), plan
}

// chain has switches A, B and C in a row, from port 8 to port 7, with hosts a1 to c5 on ports 1 to 5.
// Every link carries 200 Gb/s. The switches have LIDs 1 to 3, and the hosts 4 to 18.
func chain() *Network {
	g := &topology.Graph{}
	for s, name := range []string{"A", "B", "C"} {
		if g.AddSwitch(name, 8); s > 0 {
			g.Connect(topology.End{Node: s - 1, Port: 8}, topology.End{Node: s, Port: 7}, mad.Width4X, mad.HDR)
		}
	}
	for i := range 15 {
		g.AddHost(fmt.Sprintf("%c%d HCA-1", 'a'+i/5, i%5+1), i, topology.End{Node: i / 5, Port: uint8(i%5 + 1)}, mad.HDR)
	}
	n, _ := routed(g)
	return n
}

func schedule(n *Network, flows string) Pattern {
	return must(n.ReadSchedule("s", strings.NewReader(strings.ReplaceAll(flows, "|", "\n")), false))
}

func run(t *testing.T, s Study) (sum *Summary, outcomes []Outcome) {
	t.Helper()
	return must(s.Run(t.Context(), func(o *Outcome) error {
		outcomes = append(outcomes, *o)
		return nil
	})), outcomes
}

func TestBandwidthsByHand(t *testing.T) {
	const incast = "a1 b1|b3 b1|b4 b1|b5 b1|"
	n := chain()
	for _, c := range []struct{ name, flows, fractions, fair, pressed string }{
		{"opposite ways share nothing", "a1 b1|b1 a1", "1 1", "200 200", "200 200"},
		{"two on a link", "a1 b1|a2 b2", "0.5 0.5", "100 100", "100 100"},
		{"a victim of an incast", incast + "a2 b2", "0.25 0.25 0.25 0.25 0.5", "50 50 50 50 150", "50 50 50 50 50"},
		{"the victim's own buffers fill", incast + "a2 b2|a2 a3|c1 c2", "0.25 0.25 0.25 0.25 0.5 0.5 1", "50 50 50 50 100 100 200", "50 50 50 50 50 50 200"},
		{"past the blocked buffer nobody is held", incast + "a2 c2|b2 c3", "0.25 0.25 0.25 0.25 0.5 0.5", "50 50 50 50 100 100", "50 50 50 50 50 150"},
	} {
		for model, want := range map[Model]string{Fair: c.fair, BackPressure: c.pressed} {
			_, outcomes := run(t, Study{Network: n, Pattern: schedule(n, c.flows), Model: model})
			var fractions, rates []string
			for _, share := range outcomes[0].Each {
				fractions, rates = append(fractions, fmt.Sprint(share.Fraction)), append(rates, fmt.Sprint(share.Mbps/1000))
			}
			if strings.Join(rates, " ") != want || strings.Join(fractions, " ") != c.fractions {
				t.Errorf("%s, %v: Gb/s %v and fractions %v, want %s and %s", c.name, model, rates, fractions, want, c.fractions)
			}
		}
	}
}

func TestShiftsByHand(t *testing.T) {
	n := chain()
	sum, outcomes := run(t, Study{Network: n, Pattern: must(Shifts(n.Hosts(), 1, 14))})
	// Shift k takes k hosts of a switch over its link, and no more than its five.
	for i, o := range outcomes {
		if want := min(i+1, 5, 14-i); o.Degree != float64(want) {
			t.Errorf("%s has degree %g, want %d", o.Stage, o.Degree, want)
		}
	}
	if sum.Worst != 5 || sum.Mean != 50.0/14 || sum.WorstStage != "shift 5" || sum.Flows != 210 {
		t.Errorf("got %v", sum)
	}
	spots, shared, _ := sum.HotSpots(t.Context(), 1)
	if want := "A port 8 to B port 7: 5 flows in shift 5\n    a1 -> b1\n    a2 -> b2\n"; shared != 4 || !strings.HasPrefix(spots[0].String(), want) {
		t.Errorf("%d shared links, and the worst is %v", shared, spots)
	}
	if sum, _ = run(t, Study{Network: n, Pattern: must(AllToAll(n.Hosts()))}); sum.Worst != 50 || sum.Flows != 210 {
		t.Errorf("all-to-all: %v", sum)
	}
}

func TestAdaptiveRoutingByHand(t *testing.T) {
	// Two hosts on a leaf, and two spines. The tables send both flows over one.
	n, plan := routed(must(topology.FatTree(4, 2)))
	study := Study{Network: n, Pattern: schedule(n, "node001 node003|node002 node005"), Model: Fair}
	static, _ := run(t, study)
	study.Groups = plan.Groups()
	adaptive, _ := run(t, study)
	if static.Worst != 2 || static.Throughput != 200_000 || adaptive.Worst != 1 || adaptive.Throughput != 400_000 {
		t.Errorf("without:\n%vwith:\n%v", static, adaptive)
	}
}

func TestFairSharesAgreeWithTheEmulators(t *testing.T) {
	n, plan := routed(must(topology.FatTree(8, 3)))
	links := make([]traffic.Link, len(n.mbps))
	for i := range links {
		n.mbps[i] /= float64(1 + i%3)
		links[i].Mbps = n.mbps[i]
	}
	for _, groups := range [][]routing.SwitchGroups{nil, plan.Groups()} {
		p, stage := Study{Network: n, Groups: groups}.newPlacer(), must(Random(n.Hosts()))[0]
		var flows []traffic.Flow
		var paths [][]traffic.Hop
		for i := range stage.size {
			p.place(stage.flow(i))
			flows, paths = append(flows, traffic.Flow{Hops: p.placed(nil)}), append(paths, p.placed(nil))
		}
		if got, want := Fair.rates(n.mbps, paths), traffic.Solve(links, flows); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1 }) {
			t.Errorf("got %v\nwant %v", got, want)
		}
		used := make([]float64, len(links))
		for i, rate := range BackPressure.rates(n.mbps, paths) {
			for _, hop := range paths[i] {
				if used[hop.Link] += rate * float64(hop.Strands) / traffic.AllStrands; rate <= 0 || used[hop.Link] > n.mbps[hop.Link]+1 {
					t.Fatalf("flow %d gets %g, and link %d carries %g", i, rate, hop.Link, used[hop.Link])
				}
			}
		}
	}
}

func TestBrokenTablesAreNamed(t *testing.T) {
	for port, want := range map[byte]string{
		7: "forwarding loop for LID 14 (c1): A -> B -> A", mad.NoRoute: "has no route to LID 14 (c1)", 9: "to port 9, but has only 8",
		6: "to port 6, which has no link", 2: "to port 2, which leads to b2", 0: "takes LID 14 (c1) for its own",
	} {
		n := chain()
		n.nodes[1].table[14] = port
		sum, _ := run(t, Study{Network: n, Pattern: schedule(n, "a1 c1|b1 c1|a2 c2"), Model: BackPressure})
		if sum.Lost != 2 || len(sum.Faults) != 1 || !strings.Contains(n.Explain(sum.Faults[0]), want) || sum.Mbps.Least != 200_000 {
			t.Errorf("port %d: %v%s", port, sum, n.Explain(sum.Faults[0]))
		}
		if routes, broken, _, _ := n.CheckAll(t.Context()); routes != 3*18 || broken != 2 {
			t.Errorf("port %d: %d of %d routes are broken", port, broken, routes)
		}
	}
}

func TestSchedules(t *testing.T) {
	n := chain()
	p := schedule(n, `# a job|source,destination|a1 b1 # first|"a2 HCA-1" "b2 HCA-1"|stage ring|a1 HCA-1;b1/P1|4 -> 0x9|stage|stage|c1	c2`)
	sum, outcomes := run(t, Study{Network: n, Pattern: p})
	if sum.Flows != 5 || len(p) != 3 || p[1].Name != "stage ring" || p[2].Name != "stage 3" || outcomes[1].Degree != 2 {
		t.Errorf("got %v", outcomes)
	}
	_, err := n.ReadSchedule("s", strings.NewReader("a1 b1\na1 nobody\na1\nA b1\na1 a1\na1/P2 b1"), false)
	for _, want := range []string{`s:2: no node is called "nobody"`, "s:3: ", `s:4: "A" is no host`, "s:5: a1 sends to itself", "s:6: a1 HCA-1 port 2 has no link"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is missing from %v", want, err)
		}
	}
}

func TestOrders(t *testing.T) {
	n := chain()
	order := must(n.ReadOrder("o", strings.NewReader("c1 HCA-1\n0x0004\ta1 HCA-1\n0xFFFF\tDUMMY\nb1 slots=8\n"), false))
	var text strings.Builder
	if err := n.WriteOrder(&text, order); err != nil || text.String() != "c1\na1\n0xFFFF DUMMY\nb1\n" {
		t.Errorf("wrote %q, %v", text.String(), err)
	}
	if sum, _ := run(t, Study{Network: n, Pattern: must(Shifts(order, 1, 1))}); sum.Flows != 2 {
		t.Errorf("a gap takes part: %v", sum)
	}
	if _, err := n.ReadOrder("o", strings.NewReader("a1\nb1\nA1"), false); fmt.Sprint(err) != "o:3: a1 is on line 1 already" {
		t.Errorf("got %v", err)
	}
}

func FuzzLists(f *testing.F) {
	for _, seed := range []string{"a1 b1\nstage x\n\"a2 HCA-1\",c1/P1 # y\nA C", "a1\n0xFFFF DUMMY\nb1 slots=2", "A\nB"} {
		f.Add(seed)
	}
	n, plan := routed(chain().names.Graph)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := n.ReadSchedule("s", strings.NewReader(text), true); err == nil {
			if sum, _ := run(t, Study{Network: n, Pattern: p, Model: BackPressure, Groups: plan.Groups()}); sum.Lost > 0 || sum.Mbps.Least <= 0 {
				t.Errorf("got %v", sum)
			}
		}
		if order, err := n.ReadOrder("o", strings.NewReader(text), true); err == nil {
			var written strings.Builder
			if n.WriteOrder(&written, order) != nil || !slices.Equal(order, must(n.ReadOrder("o", strings.NewReader(written.String()), true))) {
				t.Errorf("%q reads back as another order", written.String())
			}
		}
		if roots, err := ReadRoots(n.names, "r", strings.NewReader(text)); err == nil && slices.Max(roots) > 2 {
			t.Errorf("the roots %v are not all switches", roots)
		}
	})
}
