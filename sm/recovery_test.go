package sm

import (
	"testing"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/partition"
)

func TestAMasterBehindASilentLinkIsWaitedFor(t *testing.T) {
	for _, returns := range []bool{true, false} {
		inSketch(t, twoSpines, func(l *lab) {
			l.start("a", "priority=9", "sweep-interval=0")
			l.spoil("a", hardware.AgentFault{Delay: time.Hour})
			m := l.prepare("f")
			m.set()
			l.pass(5 * time.Second)
			m.wantProblems("master at LID * may be behind a link that does not answer")
			want(l, "writes meanwhile", m.tap.sets.Load(), 0)
			final := mad.SMMaster
			if returns {
				l.spoil("a", hardware.AgentFault{})
				final = mad.SMStandby
			}
			l.pass(2 * time.Minute)
			want(l, "state", m.Snapshot().State, final)
			want(l, "the alarm", m.alarmed(event.ConfigError), false)
		})
	}
}

func TestAMasterThatWasReplacedReadsItsTablesAgain(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		frozen := l.start("a")
		l.runIPoIB("bcdf")
		nothing := new(carrier(func(*mad.Packet, func(*mad.Packet)) {}))
		frozen.set("sweep-interval=0")
		frozen.tap.incoming.Store(nothing)
		other := l.prepare("e")
		other.sweep(IgnoreSilent)
		other.set()
		l.hardware.SetIPoIB(l.node("c"), false)
		l.hardware.SetIPoIB(l.node("d"), false)
		l.pass(10 * time.Second)
		other.stop()
		frozen.tap.incoming.Store(nil)
		frozen.sweep(Light)
		l.runIPoIB("cd")
		l.pass(20 * time.Second)
		want(l, "hosts in the groups", l.served(), "bcdf")
	})
}

func TestASwitchThatTakesNoMulticastTableHoldsUpNoOther(t *testing.T) {
	for _, name := range []string{"L2", "S1", "S2"} {
		for _, fromTheStart := range []bool{false, true} {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("L1")
				l.runIPoIB("ac")
				l.spoil(name, refusing(mad.AttrMulticastTable, hardware.AnyPort))
				if fromTheStart {
					m.stop()
					m = l.start("L1")
				}
				l.plug("L2", 1, false)
				l.runIPoIB("ef")
				l.pass(time.Minute)
				if served := l.served(); served != "acef" && served != "aef" {
					l.Errorf("%s refuses, from the start %v: only %q get broadcasts", name, fromTheStart, served)
				}
				want(l, "an alarm", m.alarmed(event.SweepFailed), true)
				l.spoil(name, hardware.AgentFault{})
				l.pass(time.Minute)
				want(l, "hosts in the groups in the end", l.served(), "acef")
				m.wantProblems()
			})
		}
	}
}

func TestALostWriteIsNoUnknownKey(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "m-key-protection=1")
		m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			if p.Method() != mad.Set || p.Attr() != mad.AttrPortInfo {
				onward(p)
			}
		})))
		_ = m.Sweep(l.Context(), Reconfigure)
		m.tap.outgoing.Store(nil)
		l.plug("c", 1, false)
		l.plug("c", 1, true)
		l.pass(time.Minute)
		m.wantUp()
		m.wantProblems()
	})
}

func TestAStandbyWithoutTheKeySaysSo(t *testing.T) {
	for _, level := range []string{"m-key-protection=0", "m-key-protection=1", "m-key-protection=2"} {
		inSketch(t, twoSpines, func(l *lab) {
			master := l.start("a", "priority=9", "m-key=1", level)
			standby := l.start("f", "m-key=1", level)
			l.pass(time.Minute)
			standby.wantProblems()
			master.set("m-key=2")
			l.pass(time.Minute)
			want(l, "an alarm at "+level, standby.alarmed(event.ConfigError) || standby.alarmed(event.SweepFailed), true)
			standby.set("m-key=2")
			l.pass(time.Minute)
			want(l, "state", standby.Snapshot().State, mad.SMStandby)
			want(l, "alarms with the key", len(standby.events.Alarms()), 0)
		})
	}
}

func TestAStandbyKeepsNoAlarmOfItsSweeps(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("a")
		l.hardware.Mute(l.node("c"))
		m.sweep(Rediscover)
		want(l, "an alarm as master", m.alarmed(event.SilentNode), true)
		l.start("f", "priority=9")
		l.pass(time.Minute)
		want(l, "an alarm as standby", m.alarmed(event.SilentNode), false)
	})
}

func TestAStandbyRemindsAMasterThatDoesNotSweep(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("a")
		idle := l.prepare("f")
		idle.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			if p.Method() == mad.Set && p.Attr() == mad.AttrPortInfo {
				p.SetMethod(mad.Get)
			}
			onward(p)
		})))
		idle.set("priority=9", "sweep-interval=0")
		l.pass(time.Minute)
		m.wantProblems("the master answers, but has not swept")
		idle.tap.outgoing.Store(nil)
		l.pass(time.Minute)
		idle.wantUp()
		m.wantProblems()
	})
}

func TestHostsJoinAgainWhenTheirGroupChanges(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("a")
		l.must(l.hardware.SetRate(l.port("e", 1), mad.Width1X, 0))
		l.runIPoIB("ce")
		for _, c := range []struct {
			flags, served string
			awaited       int
		}{{"rate=2,Q_Key=0x77,sl=3", "ce", 0}, {"rate=7", "c", 1}, {"rate=2", "ce", 0}} {
			policy, err := partition.Read("conf", "Default=0x7fff,ipoib,"+c.flags+":ALL=full;", nil, nil)
			l.must(err)
			l.must(m.Apply(Settings{Partitions: policy}))
			m.sweep(0)
			l.pass(20 * time.Second)
			want(l, "hosts in the groups with "+c.flags, l.served(), c.served)
			want(l, "hosts awaited", len(m.Unjoined()), c.awaited)
		}
	})
}

func TestAHostThatTrainsTooSlowForItsGroupIsMissed(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("a")
		l.runIPoIB("ce")
		for _, c := range []struct {
			width   mad.Width
			served  string
			awaited int
		}{{mad.Width1X, "c", 1}, {mad.Width4X, "ce", 0}} {
			l.must(l.hardware.SetRate(l.port("e", 1), c.width, mad.SDR))
			l.pass(time.Minute)
			want(l, "hosts in the groups", l.served(), c.served)
			want(l, "hosts awaited", len(m.Unjoined()), c.awaited)
			want(l, "the alarm", m.alarmed(event.NotRejoined), c.awaited > 0)
		}
	})
}
