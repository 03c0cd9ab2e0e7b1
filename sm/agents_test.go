package sm

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/qos"
)

func (l *lab) spoil(name string, fault hardware.AgentFault) {
	l.hardware.ChangeAgent(l.node(name), func(f *hardware.AgentFault) { *f = fault })
}

func refusing(attr mad.Attr, port int) hardware.AgentFault {
	return hardware.AgentFault{Refused: []hardware.Refusal{{Attr: attr, Port: port}}}
}

func TestASlowMasterIsNotOverlooked(t *testing.T) {
	for _, delay := range []time.Duration{400 * time.Millisecond, 2 * time.Second} {
		inSketch(t, twoSpines, func(l *lab) {
			master := l.start("a", "priority=9")
			l.spoil("a", hardware.AgentFault{Delay: delay})
			m := l.prepare("f")
			m.set()
			l.pass(5 * time.Minute)
			m.wantNews("discovering", "standby")
			want(l, "writes of the standby", m.tap.sets.Load(), 0)
			want(l, "the first", master.Snapshot().State, mad.SMMaster)
		})
	}
}

func TestASilentMasterIsSucceededOnlyAfterItsPolls(t *testing.T) {
	for _, forced := range []bool{false, true} {
		inSketch(t, twoSpines, func(l *lab) {
			hung := l.start("a", "sweep-interval=0")
			hung.tap.incoming.Store(new(carrier(func(*mad.Packet, func(*mad.Packet)) {})))
			m := l.prepare("f")
			if forced {
				m.sweep(IgnoreSilent)
			}
			m.set()
			if !forced {
				l.pass(10 * time.Second)
				m.wantNews("discovering", "standby: a port 1 is the ports' master, and does not answer")
				l.pass(15 * time.Second)
			}
			m.wantUp()
			m.wantProblems("a port 1 announces a subnet manager that does not answer")

			m.set("sweep-interval=0")
			l.pass(5 * time.Second)
			pulled := time.Now()
			l.plug("L2", 2, false)
			want(l, "the wait for new routes", fmt.Sprint(m.Snapshot().Subnet.Graph.Census().Links, time.Since(pulled)), "11 0s")
			hung.stop()
			l.pass(time.Minute)
			m.wantProblems()
		})
	}
}

func TestAHandoverIsAcknowledgedAsStandby(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		first := l.start("a")
		var states []string
		first.tap.incoming.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			var info mad.SMInfo
			if p.Load(&info); p.Attr() == mad.AttrSMInfo && p.Method() == mad.Set && p.Modifier() == mad.SMAcknowledge {
				states = append(states, info.State.String())
			}
			onward(p)
		})))
		l.start("f", "priority=9")
		l.pass(time.Minute)
		want(l, "acknowledgements", fmt.Sprint(states), "[standby]")
	})
}

func TestARefusedAttributeCostsNoSwitch(t *testing.T) {
	for name, c := range map[string]struct {
		node  string
		fault hardware.AgentFault
	}{
		"a port between switches": {"S1", refusing(mad.AttrPortInfo, 2)},
		"a port with a host":      {"L2", refusing(mad.AttrPortInfo, 3)},
		"a port without a cable":  {"L2", refusing(mad.AttrPortInfo, 9)},
		"the switch's own port":   {"L2", refusing(mad.AttrPortInfo, 0)},
		"a host's port":           {"c", refusing(mad.AttrPortInfo, hardware.AnyPort)},
		"SwitchInfo":              {"L2", refusing(mad.AttrSwitchInfo, hardware.AnyPort)},
		"a description":           {"L2", refusing(mad.AttrNodeDescription, hardware.AnyPort)},
	} {
		t.Run(name, func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("L1")
				l.spoil(c.node, c.fault)
				m.sweep(Rediscover)
				l.pass(time.Minute)
				m.wantNews("sweep-failed: " + c.node + " does not give")
				want(l, "links", m.Snapshot().Subnet.Graph.Census().Links, 12)
				l.plug("L3", 1, false)
				m.wantNews("link-down")
				l.spoil(c.node, hardware.AgentFault{})
				l.pass(time.Minute)
				m.wantUp()
				m.wantProblems()
			})
		})
	}
}

func TestALinkThatCannotBeBroughtUpGetsNoRoutes(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.spoil("S1", refusing(mad.AttrPortInfo, 2))
		m := l.start("L1")
		m.wantProblems("S1 does not give the PortInfo of port 2")
		want(l, "switches and links", fmt.Sprint(m.Snapshot().Subnet.Graph.Census().Switches, m.Snapshot().Subnet.Graph.Census().Links), "5 11")
		want(l, "paths", m.path("a", "c")+", "+m.path("b", "d"), "L1 S2 L2, L1 S2 L2")
	})
}

func TestASwitchThatTakesNoTableIsRoutedRound(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.spoil("S1", refusing(mad.AttrLinearTable, hardware.AnyPort))
		m := l.start("L1")
		m.wantProblems("switch S1 behind L1 port 1 takes no forwarding table")
		l.runIPoIB("ace")
		want(l, "hosts in the groups", l.served(), "ace")
		l.pass(time.Minute)
		m.wantNews()
		l.spoil("S1", hardware.AgentFault{})
		l.pass(time.Minute)
		m.wantUp()
		m.wantProblems()
	})
}

func TestAFifthOfAllDatagramsLost(t *testing.T) {
	for seed := range *seeds {
		inLab(t, chassis.Model{Number: 9096}.Build(), func(l *lab) {
			l.hardware.SetLoss(20, seed)
			m := l.prepare(l.wiring.Nodes[0].Description)
			m.set()
			l.must(l.hardware.SetPlugged(topology.End{Node: 1, Port: 1}, false))
			l.pass(5 * time.Minute)
			l.hardware.SetLoss(0, 0)
			m.wantUp()
			m.wantNews("discovering", "master", "subnet-up: *switches 12, adapters 96, links 192", "link-down")
		})
	}
}

func TestASmallVL15BufferNeverOverflows(t *testing.T) {
	// Parallel cables lead the first look at a switch to it many times over.
	inSketch(t, "A-B A-B A-B A-B A-B A-B A-B A-B B-C A-a B-b C-c", func(l *lab) {
		for _, name := range []string{"A", "B", "C"} {
			l.spoil(name, hardware.AgentFault{Buffer: mad.MaxPerNode})
		}
		m := l.start("a", "mads-pipeline=64", "lmc=7")
		m.sweep(Rediscover | Reconfigure)
		m.wantUp()
		_, ports := l.hardware.Activity()
		want(l, "drops", slices.ContainsFunc(ports, func(p hardware.PortActivity) bool { return p.Basic[mad.VL15Dropped] > 0 }), false)
	})
}

func TestASwitchThatFailsTheOptimizedSetGetsPlainOnes(t *testing.T) {
	inSketch(t, "A-a A-b", func(l *lab) {
		m := l.prepare("A")
		m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			if p.Attr() != mad.AttrSLToVL || p.Modifier()&allInputPorts == 0 {
				onward(p)
			}
		})))
		l.must(m.Apply(Settings{Values: map[string]string{}, QoS: qos.Policy{}}))
		m.sweep(0)
		m.wantUp()
		m.wantProblems()
		want(l, "switches on plain Sets", len(m.term.plainLaneMaps), 1)
	})
}

func TestTrapsOfFailingLinksAndKeysAreEvents(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m, sender := l.start("L1"), hardwaretest.Attach(l, l.hardware, "L2")
		for _, number := range []uint16{129, 130, 131, 258, 129, 999} {
			var trap mad.Packet
			notice := mad.Notice{Generic: true, Trap: number, IssuerLID: l.lid("L2")}
			if notice.Details[4] = 3; number == mad.TrapBadQKey {
				notice.Details = [54]byte{3: byte(l.lid("f")), 9: 0x42}
			}
			trap.Request(l.lid("L1"), mad.ClassSubnet, mad.Trap, mad.AttrNotice, 0)
			trap.Store(&notice)
			l.must(sender.Send(&trap))
		}
		l.pass(time.Second)
		m.wantNews("link-integrity-trap: L2 port 3", "buffer-overrun-trap: L2 port 3", "flow-control-trap: L2 port 3", "qkey-violation: L2 *from f *0x00000042")
	})
}
