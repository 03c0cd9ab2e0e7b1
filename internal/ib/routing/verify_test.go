package routing

import (
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const ring = "A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e"

func sketch(cables string) *topology.Graph { return addressed(hardwaretest.Sketch(cables), 0) }

// shortestPaths routes with no regard for credit loops.
func shortestPaths(g *topology.Graph) Tables {
	n := newNetwork(g, nil)
	tables := make(Tables, len(g.Nodes))
	for _, node := range n.nodes {
		tables[node] = n.blankRow()
	}
	for lid, p := range n.places {
		if p.at == none {
			continue
		}
		distance := n.distances(p.at)
		tables[n.nodes[p.at]][lid] = p.port
		for _, c := range n.channels {
			if distance[c.to] < distance[c.from] {
				tables[n.nodes[c.from]][lid] = c.port
			}
		}
	}
	return tables
}

func TestVerifyFindsTheCreditLoopOfARing(t *testing.T) {
	g := sketch(ring)
	report := Verify(g, shortestPaths(g))
	if report.Err() == nil || report.Unreachable != 0 || len(report.CreditLoop) != 5 {
		t.Fatalf("report: %+v", report)
	}
	for i, out := range report.CreditLoop {
		if peer, _ := g.Port(out).Peer(); peer.Node != report.CreditLoop[(i+1)%5].Node {
			t.Errorf("%v is no circle", report.CreditLoop)
		}
	}
}

func TestLoopThatNeedsSwitchTrafficIsReportedApart(t *testing.T) {
	g := sketch("A-B B-C C-D D-E E-A A-a C-c")
	if report := Verify(g, shortestPaths(g)); report.Err() != nil || len(report.ManagementLoop) != 5 {
		t.Errorf("report: %+v", report)
	}
}

func TestVerifyCounts(t *testing.T) {
	g := sketch("A-B B-C A-a A-b C-c")
	toC := int(g.Nodes[hardwaretest.Node(g, "c")].LID())
	r := Verify(g, shortestPaths(g))
	if r.Hosts != 3 || r.Pairs != 6 || r.MaxLoad != 2 || r.MeanLoad != 2 || !slices.Equal(r.Hops, []int64{0, 2, 0, 4}) {
		t.Errorf("report: %+v", r)
	}
	for name, c := range map[string]struct {
		entryOfB uint8
		loops    bool
	}{"no route": {mad.NoRoute, false}, "port without a cable": {9, false}, "way back": {1, true}} {
		tables := shortestPaths(g)
		tables[1][toC] = c.entryOfB
		r := Verify(g, tables)
		if r.Unreachable != 2 || r.ManagementUnreachable != 1 || r.Broken[0] != (Broken{From: 0, At: 1, LID: toC, Loops: c.loops}) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
