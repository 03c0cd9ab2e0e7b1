package sm

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
)

func TestEachChangeIsReportedOnce(t *testing.T) {
	for _, c := range []struct {
		name     string
		turn     func(l *lab, on bool)
		down, up []string
	}{
		{"spine link", func(l *lab, on bool) { l.plug("L2", 1, on) }, []string{"link-down*S1*L2"}, []string{"link-up*S1*L2"}},
		{"host", func(l *lab, on bool) { l.power("c", on) }, []string{"link-down*L2", "node-down: c is down"}, []string{"link-up*L2", "node-up: c is up"}},
		{"spine", func(l *lab, on bool) { l.power("S1", on) }, []string{"node-down*S1*links: 3, hosts: 0"}, []string{"node-up*S1"}},
		{"leaf", func(l *lab, on bool) { l.power("L3", on) }, []string{"node-down*L3*links: 4, hosts: 2"}, []string{"node-up*L3"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("L1", "sweep-interval=1")
				for on, events := range [][]string{c.down, c.up} {
					c.turn(l, on == 1)
					l.pass(100 * time.Second)
					m.sweep(Rediscover)
					m.wantUp()
					m.wantNews(events...)
				}
			})
		})
	}
}

func TestCableMovedDuringASweep(t *testing.T) {
	for moment := 0; moment < 110; moment += 3 {
		t.Run(fmt.Sprint("at datagram ", moment), func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("L1")
				lid := l.lid("a")
				move := m.at(moment, func() {
					l.must(l.hardware.RemoveCable(l.port("a", 1)))
					l.must(l.hardware.AddCable(l.port("a", 1), l.port("L3", 9)))
				})
				m.sweep(Rediscover)
				move()
				l.pass(time.Minute)
				m.wantUp()
				m.wantNews("port-moved*a*L1*L3")
				want(l, "LID", l.lid("a"), lid)
			})
		})
	}
}

func TestDuplicateGUIDLeavesTheOriginalInService(t *testing.T) {
	for _, c := range []struct{ original, twin string }{{"a", "f"}, {"f", "a"}, {"L2", "X"}, {"X", "L2"}} {
		t.Run(c.twin+" poses as "+c.original, func(t *testing.T) {
			g := hardwaretest.Sketch(twoSpines + " L3-X X-x")
			original, twin := &g.Nodes[hardwaretest.Node(g, c.original)], &g.Nodes[hardwaretest.Node(g, c.twin)]
			twin.GUID, twin.Ports[twin.FirstPort()].GUID = original.GUID, original.Ports[original.FirstPort()].GUID
			inLab(t, g, func(l *lab) {
				l.power(c.twin, false)
				m := l.start("L1")
				l.power(c.twin, true)
				l.pass(time.Minute)
				m.sweep(Rediscover)
				news := m.news()
				if len(news) == 0 || len(news) > 2 || !matches(news[0], "duplicate-guid*both behind*and behind") {
					l.Errorf("events: %q", news)
				}
				want(l, "the original is managed", hardwaretest.Node(m.Snapshot().Subnet.Graph, c.original) >= 0, true)
				want(l, "the twin's LID", l.lid(c.twin), 0)
				l.power(c.twin, false)
				l.pass(time.Minute)
				m.wantUp()
				want(l, "problems", len(m.Snapshot().Problems), 0)
			})
		})
	}
}

func TestSilentNode(t *testing.T) {
	for name, places := range map[string][]string{"c": {"L2*3"}, "S2": {"L1*2", "L2*2", "L3*2"}} {
		inSketch(t, twoSpines, func(l *lab) {
			l.hardware.Mute(hardwaretest.Node(l.wiring, name))
			m := l.prepare("L1")
			m.set()
			l.pass(time.Minute)
			events := []string{"discovering", "master", "subnet-up"}
			for _, place := range places {
				events = append(events, "no-answer*"+place+"*does not answer")
			}
			m.wantNews(events...)
			l.power(name, true)
			l.pass(15 * time.Second)
			m.wantUp()
			want(l, "problems", len(m.Snapshot().Problems), 0)
		})
	}
}

func TestAHungNodeIsSilentOrDownButNotBoth(t *testing.T) {
	for name, want := range map[string]struct{ silent, down string }{"c": {"[no-answer]", "[link-down]"}, "S2": {"[no-answer no-answer no-answer]", "[node-down]"}} {
		inSketch(t, twoSpines, func(l *lab) {
			m, node := l.start("L1"), hardwaretest.Node(l.wiring, name)
			wantAlarms := func(when, want string) {
				m.sweep(Rediscover)
				l.pass(time.Minute)
				kinds := []string{}
				for _, a := range m.events.Alarms() {
					if kinds = append(kinds, a.Name); !slices.Contains(a.Nodes, l.wiring.Nodes[node].GUID) {
						l.Errorf("%s %s: %q is not about it", name, when, a.Message)
					}
				}
				if fmt.Sprint(kinds) != want {
					l.Errorf("%s %s: alarms %v, want %s", name, when, kinds, want)
				}
			}
			l.hardware.Mute(node)
			wantAlarms("hung", want.silent)
			l.power(name, false)
			wantAlarms("off", want.down)
			l.power(name, true)
			l.hardware.Mute(node)
			wantAlarms("hung at its start", want.silent)
			l.power(name, true)
			wantAlarms("well", "[]")
		})
	}
}

func TestOddHardwareIsServedWithAWarning(t *testing.T) {
	g := hardwaretest.Sketch(twoSpines)
	g.Nodes[1].VendorID, g.Nodes[1].DeviceID = mad.VendorVoltaire, 0x1234
	inLab(t, g, func(l *lab) {
		m := l.prepare("L1")
		m.set()
		m.wantNews("discovering", "master", "subnet-up", "unknown-device*S1*0x1234")
		l.must(l.hardware.SetRate(l.port("c", 1), mad.Width1X, mad.SDR))
		l.pass(time.Minute)
		m.wantUp()
		m.wantNews("rate-changed*L2*slowed from 4X QDR to 1X SDR", "link-1x*L2")
	})
}

func TestDualPortHosts(t *testing.T) {
	inSketch(t, "A-a B-a A-b A-b B-c", func(l *lab) {
		m := l.start("A")
		g := m.wantUp().Graph
		want(l, "nodes", len(g.Nodes), 3)
		want(l, "LID in the other subnet", l.lid("B")+l.lid("c"), 0)
		want(l, "host ports", m.Snapshot().Routing.Report.Hosts, 3)
		l.start("B").wantUp()
		m.wantUp()
	})
}

func TestHostsThatShareADescription(t *testing.T) {
	g := hardwaretest.FatTree(14, 2)
	for i := range 89 {
		g.Nodes[len(g.Nodes)-1-i].Description = "localhost"
	}
	inLab(t, g, func(l *lab) {
		found := l.start("leaf01").wantUp().Graph
		want(l, "hosts", found.Census().Adapters, 98)
		if _, err := naming.New(found, 0, nil).Resolve("localhost"); err == nil || !matches(err.Error(), "89*0x") {
			l.Errorf("got %v, want a refusal with candidates", err)
		}
	})
}
