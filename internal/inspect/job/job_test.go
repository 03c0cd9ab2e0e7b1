package job_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/inspect/job"
	"isrsh/internal/testkit"
	"isrsh/internal/testkit/switchtest"
)

// rails has 3 units of 4 hosts. Adapter R of each is on its unit's leaf R, whose ports 5 to 8 go to the 4 spines.
func rails(adapters int) *topology.Graph {
	const units, hosts = 3, 4
	g := &topology.Graph{}
	for spine := range hosts {
		g.AddSwitch(fmt.Sprint("spine", spine), units*adapters)
	}
	for i := range units * adapters {
		unit, rail := i/adapters, i%adapters
		leaf := g.AddSwitch(fmt.Sprintf("u%d-leaf%d", unit, rail), 2*hosts)
		for h := range hosts {
			g.AddHost(fmt.Sprintf("gpu%02d mlx5_%d", unit*hosts+h+1, rail), len(g.Nodes), topology.End{Node: leaf, Port: uint8(h + 1)}, mad.QDR)
			g.Connect(topology.End{Node: leaf, Port: uint8(hosts + h + 1)}, topology.End{Node: h, Port: uint8(i + 1)}, mad.Width4X, mad.QDR)
		}
	}
	return g
}

func question(s switchtest.Switch, nodes string) job.Question {
	f, err := s.Scan(context.Background())
	s.Must(err)
	return job.Question{
		Sources: s.CheckSources(f), Nodes: nodes,
		Path:      explain.Question{Fabric: f, SA: diag.SA{Client: s.Client}, SL: -1, Switch: explain.Switch{Config: s.Config.Config(), Manages: true, Emulates: true}},
		Counters:  job.Sample(s.Client, f, func() error { time.Sleep(20 * time.Millisecond); return nil }),
		Groups:    func(uint8) []routing.SwitchGroups { return nil },
		WhyAbsent: func(string) *health.Finding { return nil },
	}
}

func ask(t *testing.T, q job.Question) (*job.Explanation, string) {
	t.Helper()
	e, err := job.Explain(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if e.WriteText(&text); strings.Count(text.String(), "\n") > 24 {
		t.Errorf("more than a screen:\n%s", &text)
	}
	return e, text.String()
}

func TestEachFaultHasItsVerdict(t *testing.T) {
	testkit.LongComputation(t)
	for _, c := range []struct {
		script, nodes, code, drop string
		want                      []string
	}{
		{"traffic clear", "", "", "", []string{"Verdict: OK", "on 12 leaves (each host is on 4)", "All-to-all: 128 of 128", "Ring:       128 of 128"}},
		{`link width "gpu03 mlx5_1" 1 1x`, "", "link-slow", "gpu03", []string{"That would gain: all-to-all and ring go from 32 to 128"}},
		{`link width "gpu03 mlx5_1" 1 1x`, "gpu[05-12]", "", "", []string{"Verdict: OK"}},
		{"link width u0-leaf2 5 1x", "", "link-slow", "", []string{"u0-leaf2 port 5", "ring from 32 to 128"}},
		{"link width u0-leaf2 5 1x", "gpu[01-04]", "", "", []string{"0 between switches"}},
		{`counter add "gpu07 mlx5_0" 1 SymbolErrorCounter 5000`, "", "port-errors", "gpu07", []string{"1 with errors"}},
		{`counter add "gpu07 mlx5_0" 1 PortXmitWait 5000`, "", "", "", []string{"only totals are known", "5000 ticks"}},
		{`counter add "gpu07 mlx5_0" 1 PortXmitWait 9000000000`, "", "", "", []string{"in what could be seen", "PortXmitWait is saturated on 1 port"}},
		{`link down "gpu06 mlx5_1" 1`, "", "adapter-missing", "gpu06", []string{"go from 96 to 128"}},
		{`cable remove u1-leaf0 2; cable remove u1-leaf1 2; cable add "gpu06 mlx5_0" 1 u1-leaf1 2; cable add "gpu06 mlx5_1" 1 u1-leaf0 2`, "", "rail-mismatch", "gpu06", nil},
		{"link down u0-leaf2 5", "", "uplinks-missing", "", []string{"u0-leaf2"}},
		{"link down u0-leaf2 5", "gpu[01-04]", "", "", nil},
		{`traffic add "gpu01 mlx5_0" "gpu05 mlx5_0"`, "", "", "", []string{"no port has waited"}},
		{`traffic add "gpu01 mlx5_0" "gpu03 mlx5_0"; traffic add "gpu02 mlx5_0" "gpu03 mlx5_0"`, "", "congested", "", []string{"up to 50% of the time", "to gpu03 mlx5_0 port 1, which is full: an incast, in which gpu[01-02] can be sending to gpu03"}},
		{`traffic add "gpu01 mlx5_0" "gpu05 mlx5_0"; traffic add "gpu02 mlx5_0" "gpu09 mlx5_0"`, "gpu01,gpu05", "congested", "", []string{"u0-leaf0 port 5", "outside the job, gpu02 can be sending"}},
		{`traffic add "gpu02 mlx5_0" "gpu09 mlx5_0"`, "gpu01,gpu05", "congested", "", []string{"others' traffic takes 100%", "busy now, with 32 Gb/s: gpu02"}},
		{`traffic add "gpu02 mlx5_0" "gpu10 mlx5_0"`, "gpu01,gpu05", "", "", []string{"busy now"}},
		{`link width "gpu05 mlx5_0" 1 1x; traffic add "gpu01 mlx5_0" "gpu05 mlx5_0"`, "", "link-slow", "gpu05", []string{"75% of the time"}},
	} {
		t.Run(c.code, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := switchtest.Start(t, rails(4))
				s.Run("emulator; " + c.script)
				s.Emulator.Hardware().Flows()
				time.Sleep(time.Millisecond)
				e, text := ask(t, question(s, cmp.Or(c.nodes, "gpu[01-12]")))
				if e.Verdict.Code != c.code || e.Verdict.Drop != c.drop || len(e.Findings) > 1 || (e.Err() == nil) != (c.code == "") ||
					slices.ContainsFunc(c.want, func(want string) bool { return !strings.Contains(text, want) }) {
					t.Errorf("%s: want %q, to drop %q, and %q in\n%s", c.script, c.code, c.drop, c.want, text)
				}
			})
		})
	}
}

func TestNoJobOnASoundFabricHasAFault(t *testing.T) {
	s := switchtest.Start(t, rails(2))
	q := question(s, "")
	for seed := range uint64(50) {
		random, names := rand.New(rand.NewPCG(seed, 0)), []string{}
		for _, i := range random.Perm(12)[:1+random.IntN(12)] {
			names = append(names, fmt.Sprintf("gpu%02d", i+1))
		}
		q.Nodes = naming.Hostlist(names)
		e, text := ask(t, q)
		if e.Err() != nil || slices.ContainsFunc(e.Patterns, func(p job.Pattern) bool { return p.Gbps > p.BestGbps || p.BestGbps != p.LineGbps }) {
			t.Errorf("%s:\n%s", q.Nodes, text)
		}
	}
}

func TestAHoleInATableBetweenRailsIsFound(t *testing.T) {
	s := switchtest.Start(t, rails(2))
	f := s.Fabric()
	lid, route := f.Graph.Port(s.End(f.Directory, "gpu09 mlx5_1")).LID, f.Subnet.Route(s.End(f.Directory, "u0-leaf0"))
	table, err := discover.LinearTable(t.Context(), s.Client, route, mad.LinearBlockSize-1)
	s.Must(err)
	table[lid] = mad.NoRoute
	s.Must(s.Client.Run(t.Context(), 1, func(_ int, request *mad.Packet) {
		request.SMP(route, mad.Set, mad.AttrLinearTable, 0)
		copy(request.Data(), table)
	}, func(int, *mad.Packet, error) {}))
	if e, text := ask(t, question(s, "gpu[01-12]")); e.Verdict.Outcome != job.Fails || e.Verdict.Drop != "gpu09" || !strings.Contains(text, "4 of the 552 pairs") {
		t.Error(text)
	}
}

func TestASmallFaultDoesNotHideCrowdedRoutes(t *testing.T) {
	s := switchtest.Start(t, rails(1))
	s.Run("config pm pm disable; emulator counter add gpu01 1 SymbolErrorCounter 5000")
	e, text := ask(t, question(s, "gpu[01-05,09]"))
	if !strings.HasPrefix(text, "Verdict: SLOW: all-to-all would get 62% of the hosts' rate: its routes crowd") || !strings.Contains(text, "Also:       the link from gpu01") || e.Err() == nil {
		t.Error(text)
	}
}

func TestCountersAreAnInput(t *testing.T) {
	s := switchtest.Start(t, rails(1))
	q := question(s, "gpu[01-04]")
	stalled, _ := q.Sources.Fabric.Graph.Port(s.End(q.Sources.Fabric.Directory, "gpu02")).Peer()
	q.Counters = func(_ context.Context, ports []topology.End) (map[topology.End]*job.Counted, error) {
		counted := map[topology.End]*job.Counted{}
		for _, port := range ports {
			c := &job.Counted{Span: time.Hour, TickBytes: 128}
			if counted[port] = c; port == stalled {
				c.Held[mad.XmitWait], c.Rise[mad.XmitWait] = 3600*25_000_000, 3600*25_000_000
			}
		}
		return counted, nil
	}
	if e, text := ask(t, q); e.Verdict.Drop != "gpu02" || !strings.Contains(text, "up to 80% of the time") || !strings.Contains(text, "PCIe") {
		t.Error(text)
	}
}
