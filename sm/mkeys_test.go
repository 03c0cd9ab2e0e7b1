package sm

import (
	"fmt"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

// peek reads a node's own PortInfo from host f, with a key.
func (l *lab) peek(path mad.Path, key uint64) string {
	client := mad.NewClient(hardwaretest.Attach(l, l.hardware, "f"))
	client.UseMKey(key)
	var info mad.PortInfo
	if client.Get(l.Context(), mad.Route{Path: path}, mad.AttrPortInfo, 0, &info) != nil {
		return "no answer"
	}
	return fmt.Sprintf("key %d, level %d, lease %d", info.MKey, info.ProtectBits, info.MKeyLease)
}

// lock gives a node a key of its own.
func (l *lab) lock(name string, old, key uint64, level uint8) {
	client := mad.NewClient(hardwaretest.Attach(l, l.hardware, name))
	client.UseMKey(old)
	var info mad.PortInfo
	l.must(client.Get(l.Context(), mad.Route{}, mad.AttrPortInfo, 0, &info))
	info = info.Unchanged()
	info.MKey, info.ProtectBits = key, level
	l.must(client.Set(l.Context(), mad.Route{}, mad.AttrPortInfo, 0, &info))
}

func TestProtectionLevels(t *testing.T) {
	for level, stranger := range []string{"key 7, level 0, lease 0", "key 0, level 1, lease 0", "no answer", "no answer"} {
		inSketch(t, twoSpines, func(l *lab) {
			m := l.start("L1", "m-key=7", fmt.Sprint("m-key-protection=", level))
			want(l, "what a stranger reads", l.peek(mad.Path{1}, 0), stranger)
			l.pass(time.Second)
			if level >= 2 {
				m.wantNews("mkey-violation: L3 refused a management datagram from f")
			}
			m.set("m-key=8", "m-key-protection=unset")
			m.sweep(Rediscover | Reconfigure)
			m.wantNews()
			want(l, "what the owner reads", l.peek(mad.Path{1}, 8), fmt.Sprintf("key 8, level %d, lease 0", level))
			m.tap.sets.Store(0)
			m.sweep(Rediscover)
			want(l, "writes at rest", m.tap.sets.Load(), 0)
		})
	}
}

func TestALeaseRunsOutOnlyWithoutAManager(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "m-key=7", "m-key-protection=2", "m-key-lease=6", "sweep-interval=0")
		m.tap.deaf.Store(true)
		for range 3 {
			want(l, "under a manager", l.peek(nil, 0), "no answer")
			l.pass(time.Minute)
		}
		m.stop()
		want(l, "at the violation", l.peek(nil, 0), "no answer")
		l.pass(6 * time.Second)
		want(l, "after the lease", l.peek(nil, 0), "key 7, level 0, lease 6")
	})
}

func TestASwitchThatMissedChangesOfKeyReturns(t *testing.T) {
	for level := range 3 {
		inSketch(t, twoSpines, func(l *lab) {
			l.useFolder()
			protection := fmt.Sprint("m-key-protection=", level)
			m := l.start("L1", "m-key=1", protection)
			l.plug("L3", 1, false)
			l.plug("L3", 2, false)
			for key := 2; key <= 4; key++ {
				m.set(fmt.Sprint("m-key=", key))
			}
			m.stop()
			m = l.start("L1", "m-key=4", protection)
			l.plug("L3", 1, true)
			l.pass(time.Minute)
			m.probe.UseMKey(4)
			m.wantUp()
			m.wantProblems()
			want(l, "the late switch", l.peek(mad.Path{1}, 4), fmt.Sprintf("key 4, level %d, lease 0", level))
		})
	}
}

func TestAKillAtAnyMomentOfAChangeOfKey(t *testing.T) {
	for moment := range 24 {
		inSketch(t, twoSpines, func(l *lab) {
			l.useFolder()
			protection := fmt.Sprint("m-key-protection=", moment%3)
			m, left := l.start("L1", "m-key=1", protection), moment/2
			m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
				if left--; left >= 0 {
					onward(p)
				}
			})))
			m.Configure(m.with("m-key=2"), true)
			l.pass(time.Millisecond)
			m.stop()
			m = l.start("L1", "m-key=2", protection)
			m.probe.UseMKey(2)
			subnet := m.wantUp()
			for end := range subnet.Graph.EndPorts() {
				want(l, "M_Key", subnet.Info(end).MKey, 2)
			}
		})
	}
}

func TestASwitchWithAnUnknownKeyIsLeftOut(t *testing.T) {
	for level, complaint := range []string{"switch S1 *unknown M_Key", "switch S1 *unknown M_Key", "does not answer"} {
		inSketch(t, twoSpines, func(l *lab) {
			m := l.start("L1", "m-key=1")
			l.lock("S1", 1, 99, uint8(level))
			m.sweep(Rediscover)
			if problems := m.Snapshot().Problems; len(problems) == 0 || !matches(problems[0], complaint) {
				l.Errorf("level %d: the problems are %q", level, problems)
			}
			l.must(l.hardware.AddHost("newcomer", l.port("L2", 9)))
			l.pass(time.Minute)
			report := m.Snapshot().Routing.Report
			want(l, "switches, hosts and pairs without a route", fmt.Sprint(m.Snapshot().Subnet.Graph.Census().Switches, report.Hosts, report.Unreachable), "4 7 0")
			m.set("m-key=99")
			l.pass(time.Minute)
			m.probe.UseMKey(99)
			m.wantUp()
			m.wantProblems()
		})
	}
}
