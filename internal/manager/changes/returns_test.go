package changes_test

import (
	"slices"
	"testing"
	"time"

	"isrsh/internal/device"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// skipNews passes over the events so far.
func (l *lab) skipNews() {
	l.pass(time.Minute)
	l.read = l.Events.Version() - 1
}

func TestWhatDoesNotReturnWithItsSwitch(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		inLab(t, device.Options{}, func(l *lab) {
			wait := func() {
				if l.pass(time.Minute); restarts {
					l.away(time.Hour, "")
				}
			}
			l.Run("emulator link down L2 4; alarm clear all") // given up before
			l.skipNews()
			went := l.Clock.Now()
			l.Run("emulator node down S2; emulator node down L2; emulator node down c; emulator link down L2 2")
			wait()
			l.skipNews()
			l.Run("emulator node up L2")
			l.wantNews("node-up: switch L2", "link-up*L2 port 1", "link-down*L2 port 3?")
			l.wantAlarms("link-down node-down")
			if a := l.Events.Alarms()[1]; a.Since.Sub(went).Abs() > time.Second {
				t.Errorf("it went at %v, but %+v", went, a)
			}
			wait()
			l.Run("emulator node up S2; emulator node up c")
			l.wantNews("node-up: switch S2", "link-down*L2 port 2?", "link-up*L2 port 3", "node-up: c")
			l.wantAlarms("link-down")
			l.Run("alarm clear all")
			wait()
			l.wantAlarms("")
		})
	}
}

func TestFaultsOfLinksOutlastTheManagersState(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("config sm sm-info mode set disable; emulator link width L2 1 1x; emulator node mute a; emulator node mute L3")
		l.pass(2 * time.Minute)
		l.wantAlarms("link-1x no-answer no-answer no-answer")
		raised := l.Events.Alarms()
		if slices.ContainsFunc(raised, func(a event.Alarm) bool { return a.Since.IsZero() }) {
			t.Errorf("one has no span: %v", raised)
		}
		l.skipNews()
		for _, mode := range []string{"enable", "disable"} {
			l.Run("config sm sm-info mode set " + mode)
			l.pass(2 * time.Minute)
			l.away(time.Hour, "")
			l.wantNews()
			if now := l.Events.Alarms(); !slices.EqualFunc(now, raised, func(a, b event.Alarm) bool { return a.Sequence == b.Sequence }) {
				t.Errorf("after %s the alarms are %v, not %v", mode, now, raised)
			}
		}
		l.Run("emulator link width L2 1 4x; emulator node up a; emulator node up L3")
		l.pass(time.Minute)
		l.wantAlarms("")
	})
}

func TestALinkThatSlowedUnseenHasItsSpan(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		stopped := l.Clock.Now()
		l.away(8*time.Hour, "", func() {
			l.behindTheBack(func(n *hardware.Network, node func(string) int) {
				l.Must(n.SetRate(topology.End{Node: node("L1"), Port: 1}, mad.Width4X, mad.SDR))
				l.Must(n.SetRate(topology.End{Node: node("L2"), Port: 1}, mad.Width1X, mad.SDR))
			})
		})
		l.wantAlarms("link-1x link-degraded")
		for _, a := range l.Events.Alarms() {
			if a.Since.Sub(stopped).Abs() > 30*time.Second {
				t.Errorf("stopped at %v, but %+v", stopped, a)
			}
		}
	})
}

func TestAnotherCableInAPortIsOneLinkUp(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("emulator cable remove c 1; emulator cable remove d 1")
		l.skipNews()
		l.Run("emulator cable add c 1 L2 4")
		l.wantNews("port-moved: c", "link-up*L2 port 4", "node-up: c")
		l.wantAlarms("")
	})
}

func TestAHostReplacesOneGivenUpInAnEarlierRun(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("emulator cable remove f 1; alarm clear all")
		l.away(time.Hour, "")
		l.skipNews()
		l.Run("emulator host add g L3 4")
		l.wantNews("link-up*L3 port 4", "node-up: g", "node-replaced: g*has replaced f")
	})
}

func TestTheOnlyLinkToSomeSwitchesHasItsAlarm(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("emulator link down L3 1")
		l.skipNews()
		l.Run("emulator link down L3 2")
		l.wantNews("link-down*L3 port 2*the only way to 1 switch and 2 hosts", "node-down: switch L3")
		l.away(time.Hour, "")
		l.wantAlarms("link-down link-down node-down")
		l.Run("emulator link up L3 2")
		l.wantNews("link-up*L3 port 2", "node-up: switch L3")
		l.wantAlarms("link-down")
	})
}
