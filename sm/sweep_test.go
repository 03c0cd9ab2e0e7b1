package sm

import (
	"fmt"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func TestBringsUp(t *testing.T) {
	looped := hardwaretest.Sketch("A-B A-a")
	looped.Connect(topology.End{Port: 7}, topology.End{Port: 8}, mad.Width4X, mad.QDR)
	backToBack := hardwaretest.Sketch("S-a S-b")
	backToBack.Disconnect(hardwaretest.Port(backToBack, "a", 1))
	backToBack.Disconnect(hardwaretest.Port(backToBack, "b", 1))
	backToBack.Connect(hardwaretest.Port(backToBack, "a", 1), hardwaretest.Port(backToBack, "b", 1), mad.Width4X, mad.QDR)
	for _, c := range []struct {
		name            string
		graph           *topology.Graph
		at              int
		switches, hosts int
	}{
		{"ISR 9024", chassis.Model{Number: 9024}.Build(), 0, 1, 24},
		{"ISR 9096", chassis.Model{Number: 9096}.Build(), 0, 12, 96},
		{"ISR 9288", chassis.Model{Number: 9288, DDR: true}.Build(), 0, 36, 288},
		{"two levels", hardwaretest.FatTree(8, 2), 0, 12, 32},
		{"three levels, from a host", hardwaretest.FatTree(6, 3), 60, 45, 54},
		{"ring", hardwaretest.Sketch("A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e"), 0, 5, 5},
		{"cable from a switch to itself", looped, 0, 2, 1},
		{"no switch", backToBack, 1, 0, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			inLab(t, c.graph, func(l *lab) {
				m := l.prepare(l.wiring.Nodes[c.at].Description)
				m.set()
				m.wantUp()
				m.wantNews("sm-state*discovering", "sm-state*master", fmt.Sprintf("subnet-up*switches %d, adapters %d,", c.switches, c.hosts))

				m.tap.sets.Store(0)
				m.sweep(Rediscover)
				m.sweep(Reconfigure)
				l.pass(time.Minute)
				want(l, "writes to a fabric at rest", m.tap.sets.Load(), 0)
				want(l, "events at rest", len(m.news()), 0)
			})
		})
	}
}

func TestTrapStartsASweep(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "sweep-interval=0")
		l.plug("L1", 1, false)
		m.wantUp()
		want(l, "paths", m.path("a", "c")+", "+m.path("d", "b"), "L1 S2 L2, L2 S2 L1")
	})
}

func TestLightSweepMakesUpForALostTrap(t *testing.T) {
	for _, c := range []struct {
		interval     string
		quiet, until time.Duration
		events       []string
	}{
		{"15", 14 * time.Second, time.Second, []string{"link-down"}},
		{"100", 99 * time.Second, time.Second, []string{"link-down"}},
		{"0", time.Hour, time.Hour, nil},
	} {
		inSketch(t, twoSpines, func(l *lab) {
			m := l.start("L1", "sweep-interval="+c.interval)
			m.tap.deaf.Store(true)
			l.plug("L3", 1, false)
			l.pass(c.quiet)
			m.wantNews()
			l.pass(c.until)
			m.wantNews(c.events...)
		})
	}
}

func TestManagerOnAHostWatchesItsOwnLink(t *testing.T) {
	inSketch(t, "S-a S-b", func(l *lab) {
		l.must(l.hardware.RemoveCable(l.port("a", 1)))
		l.must(l.hardware.RemoveCable(l.port("b", 1)))
		m := l.start("a")
		l.must(l.hardware.AddCable(l.port("a", 1), l.port("b", 1)))
		for range 2 {
			l.pass(15 * time.Second)
			want(l, "nodes", len(m.wantUp().Nodes), 2)
			l.plug("a", 1, false)
			l.plug("a", 1, true)
		}
	})
}

func TestStoppedManagerRefusesOrders(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		m.stop()
		want(l, "error", m.Sweep(l.Context(), Light), errStopped)
	})
}
