package sm

import (
	"slices"
	"testing"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
)

func TestUpDownNeverTurnsAtAnEdge(t *testing.T) {
	for _, listed := range []bool{true, false} {
		inSketch(t, "S-L1 S-L2 L1-E1 L1-E2 L2-E2 L2-E3 E1-a E2-b E3-c", func(l *lab) {
			m := l.start("E1", "algorithm=up-down")
			if listed {
				m.set("spines.1=" + l.guid("S").String())
			}
			m.wantUp()
			want(l, "near", m.path("a", "b"), "E1 L1 E2")
			want(l, "far", m.path("a", "c"), "E1 L1 S L2 E3")
			plan := m.Snapshot().Routing.Plan
			want(l, "engine", plan.Engine, routing.UpDown)
			want(l, "roots", len(plan.Roots), 1)
			want(l, "root", plan.Graph.Nodes[plan.Roots[0]].Description, "S")
		})
	}
}

func TestSpineListChoosesTheRoot(t *testing.T) {
	inSketch(t, "A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e", func(l *lab) {
		m := l.start("A", "algorithm=up-down")
		for root, path := range map[string]string{"A": "C B A E", "D": "C D E"} {
			m.set("spines.1=" + l.guid(root).String())
			want(l, "path with root "+root, m.path("c", "e"), path)
		}
	})
}

// miscabled starts on a tree, and then joins two of its leaves.
func miscabled(l *lab, settings ...string) *running {
	l.plug("L1", 5, false)
	m := l.start("L2", settings...)
	m.news()
	l.plug("L1", 5, true)
	return m
}

func TestARepairTakesTurnsThatTheEngineWouldNot(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L2", "algorithm=rearrangeable", "fallback=disable")
		l.plug("L1", 2, false)
		l.plug("L3", 1, false)
		m.wantUp()
		want(l, "path between leaves with no spine in common", m.path("a", "e"), "L1 S1 L2 S2 L3")
		want(l, "problems", len(m.Snapshot().Problems), 0)
	})
}

func TestFallback(t *testing.T) {
	inSketch(t, twoSpines+" L1-L3", func(l *lab) {
		m := miscabled(l, "algorithm=rearrangeable")
		m.wantUp()
		l.pass(time.Minute)
		m.wantNews("link-up", "fabric-config-error: rearrangeable cannot route*balanced-routing takes its place")
		routes := m.Snapshot().Routing
		want(l, "engines", [2]routing.Engine{routes.Request.Engine, routes.Plan.Engine}, [2]routing.Engine{routing.Rearrangeable, routing.Balanced})

		l.plug("L1", 5, false)
		m.wantUp()
		want(l, "engine once mended", m.Snapshot().Routing.Plan.Engine, routing.Rearrangeable)
		want(l, "problems", len(m.Snapshot().Problems), 0)
	})
}

func TestWithoutFallbackTheTablesStay(t *testing.T) {
	inSketch(t, twoSpines+" L1-L3", func(l *lab) {
		m := miscabled(l, "algorithm=rearrangeable", "fallback=disable")
		l.pass(time.Minute)
		m.wantNews("link-up", "fabric-config-error*the tables stay as they are")
		l.plug("L3", 1, false)
		subnet, tables := m.readBack()
		want(l, "entries changed", routing.Differences(tables, m.Snapshot().Routing.Plan.TablesFor(subnet.Graph)), 0)
		want(l, "pairs cut off", routing.Verify(subnet.Graph, tables).Unreachable > 0, true)
		m.set("fallback=enable")
		m.wantUp()
	})
}

func TestRefusedEngineWritesNoTables(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "fallback=disable", "algorithm=up-down", "spines.1=0x0000000000000001")
		subnet, _ := m.readBack()
		want(l, "blocks", m.tap.blocks.Load(), 0)
		want(l, "host", subnet.Info(hardwaretest.Port(subnet.Graph, "a", 1)).State, mad.Init)
		m.set("algorithm=balanced-routing")
		m.wantUp()
		m.wantNews("subnet-up", "resolved*up-down cannot route")
	})
}

func TestLIDsWaitForTablesThatRouteThem(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "fallback=disable")
		m.set("algorithm=up-down", "spines.1=0x0000000000000001", "lmc=2")
		m.wantUp()
		m.set("fallback=enable")
		subnet := m.wantUp()
		want(l, "LMC", subnet.Info(hardwaretest.Port(subnet.Graph, "a", 1)).LMC, 2)
	})
}

func TestRefusalStandsUntilTheSettingIsMended(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "fallback=disable", "algorithm=up-down")
		good := m.settings
		m.set("spines.1=0x0000000000000001")
		l.plug("L2", 1, false)
		m.wantNews("fabric-config-error*spine list", "link-down")
		want(l, "problems", len(m.Snapshot().Problems), 1)
		m.settings = good
		m.set()
		m.wantUp()
		want(l, "problems once mended", len(m.Snapshot().Problems), 0)
	})
}

func TestLoadedTablesAreKeptAndJudged(t *testing.T) {
	const ring = "ABCDE"
	inSketch(t, "A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e", func(l *lab) {
		m := l.start("A")
		subnet, tables := m.readBack()
		g := subnet.Graph
		// The shortest way to the host two switches on is always round the same way.
		for i := range len(ring) {
			node, next := hardwaretest.Node(g, ring[i:i+1]), hardwaretest.Node(g, string(ring[(i+1)%5]))
			for port, peer := range g.Nodes[node].Links() {
				if peer.Node == next {
					tables[node][l.lid(string("abcde"[(i+2)%5]))] = port
				}
			}
			var request mad.Packet
			request.SMP(subnet.NodeRoute(node), mad.Set, mad.AttrLinearTable, 0)
			copy(request.Data(), tables[node])
			_, err := m.probe.Query(l.Context(), &request)
			l.must(err)
		}
		m.sweep(KeepTables)
		l.pass(time.Minute)
		subnet, tables = m.readBack()
		want(l, "loop in the switches", len(routing.Verify(subnet.Graph, tables).CreditLoop), 5)
		want(l, "loop reported", len(m.Snapshot().Routing.Report.CreditLoop), 5)
		m.sweep(Reconfigure)
		m.wantUp()
	})
}

func TestLeafThatWasAbsentAtFirst(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.power("L3", false)
		m := l.start("L1")
		l.power("L3", true)
		m.wantUp()
		want(l, "pairs", m.Snapshot().Routing.Report.Pairs, 30)
	})
}

// watchTables follows the blocks that a manager writes, and fails the test if the tables ever hold a credit loop.
func watchTables(m *running) (stop func()) {
	subnet, tables := m.readBack()
	var watch carrier = func(p *mad.Packet, onward func(*mad.Packet)) {
		onward(p)
		if p.Method() != mad.Set || p.Attr() != mad.AttrLinearTable {
			return
		}
		for _, node := range subnet.Switches() {
			var probe mad.Packet
			if probe.SMP(subnet.NodeRoute(node), mad.Set, mad.AttrLinearTable, 0); slices.Equal(probe.InitialPath(), p.InitialPath()) {
				copy(tables[node], p.Data())
			}
		}
		if loop := routing.Verify(subnet.Graph, tables).CreditLoop; loop != nil {
			m.lab.Errorf("the half-written tables hold the loop %v", loop)
		}
	}
	m.tap.outgoing.Store(&watch)
	return func() {
		m.tap.outgoing.Store(nil)
		_, now := m.readBack()
		want(m.lab, "entries that were not seen to be written", routing.Differences(tables, now), 0)
	}
}

func TestADrainInARingPausesAndSaysSo(t *testing.T) {
	inSketch(t, "A-B B-C C-D D-E E-F F-A A-a B-b C-c D-d E-e F-f", func(l *lab) {
		m := l.start("A", "algorithm=up-down", "spines.1="+l.guid("A").String())
		drain := "drained." + l.guid("A").String() + " 1=enable"
		subnet, tables := m.readBack()
		coming := m.Preview(subnet, tables, m.with(drain))
		other := m.Preview(subnet, tables, m.with("spines.1="+l.guid("D").String()))
		want(l, "a drain pauses, and makes no loop", coming.Paused > 0 && !coming.MayLoop, true)
		want(l, "another root may make a loop, and does not pause", other.MayLoop && other.Paused == 0, true)

		stop := watchTables(m)
		m.set(drain)
		stop()
		want(l, "path", m.path("a", "b"), "A F E D C B")
		want(l, "LIDs paused", m.Snapshot().Routing.Paused, coming.Paused)
		want(l, "event", slices.ContainsFunc(m.news(), func(line string) bool { return matches(line, "rerouted*stages*paused") }), true)
	})
}

func TestRoutesReturnAfterARestart(t *testing.T) {
	for _, whileAway := range []bool{false, true} {
		inLab(t, hardwaretest.FatTree(8, 2), func(l *lab) {
			l.useFolder()
			m := l.start("node001 HCA-1")
			usual, drain := m.Snapshot().Routing.Report.MaxLoad, "drained."+l.guid("leaf02").String()+" 6=enable"
			m.set(drain)
			want(l, "the drain raises the load", m.Snapshot().Routing.Report.MaxLoad > usual, true)
			m.stop()
			if m = l.prepare("node001 HCA-1"); !whileAway {
				m.set(drain)
				want(l, "blocks written at the restart", m.tap.blocks.Load(), 0)
				m.settings = config.Config{}
			}
			m.set()
			m.wantUp()
			want(l, "load once undrained", m.Snapshot().Routing.Report.MaxLoad, usual)
		})
	}
}
