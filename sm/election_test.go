package sm

import (
	"maps"
	"testing"
	"time"

	"isrsh/internal/ib/mad"
)

func wantStates(l *lab, master, standby *running) {
	l.Helper()
	master.wantUp()
	want(l, "the other's state", standby.Snapshot().State, mad.SMStandby)
	want(l, "whom it follows", standby.Snapshot().Master, master.Snapshot().GUID)
}

func TestElection(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, second []string
		firstWins     bool
	}{
		{"the higher priority stays", []string{"priority=9"}, nil, true},
		{"the higher priority is handed over to", nil, []string{"priority=9"}, false},
		{"the lower GUID breaks a tie", nil, nil, false},
		{"nothing is handed to another key", nil, []string{"priority=9", "sm-key=0x5"}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				winner := l.start("L1", c.first...)
				lids := l.lids()
				loser := l.start("f", c.second...)
				if !c.firstWins {
					winner, loser = loser, winner
				}
				l.pass(time.Second)
				wantStates(l, winner, loser)
				loser.tap.sets.Store(0)
				l.plug("L2", 1, false)
				l.pass(time.Minute)
				wantStates(l, winner, loser)
				want(l, "writes by the standby", loser.tap.sets.Load(), 0)
				want(l, "same LIDs", maps.Equal(l.lids(), lids), true)
			})
		})
	}
}

func TestManagersThatStartTogether(t *testing.T) {
	for range 20 {
		inSketch(t, twoSpines, func(l *lab) {
			high, low := l.prepare("L1"), l.prepare("f")
			high.Configure(high.with("priority=15"), true)
			low.Configure(low.with("priority=14"), true)
			l.pass(20 * time.Second)
			wantStates(l, high, low)
		})
	}
}

func TestTakeoverAndHandBack(t *testing.T) {
	for wait, polling := range map[time.Duration][]string{
		12 * time.Second: {"priority=14"},
		15 * time.Second: {"priority=14", "polling-interval=5", "polling-retries=3"},
	} {
		inSketch(t, twoSpines, func(l *lab) {
			first, second := l.start("L1", "priority=15"), l.start("f", polling...)
			lids := l.lids()
			first.stop()
			l.pass(wait - time.Millisecond)
			second.wantNews()
			l.pass(time.Millisecond)
			second.wantUp()
			second.wantNews("discovering*did not answer", "master", "subnet-up")

			first = l.start("L1", "priority=15")
			l.pass(rivalPause)
			wantStates(l, first, second)
			second.wantNews("standby*handed over")
			want(l, "same LIDs", maps.Equal(l.lids(), lids), true)
		})
	}
}

func TestChangeOfPriorityMovesTheMaster(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		first, second := l.start("L1", "priority=9"), l.start("f", "priority=5")
		second.set("priority=10")
		wantStates(l, second, first)
		second.set("priority=1")
		wantStates(l, first, second)
	})
}

func TestStandbyFindsAnotherWayToTheMaster(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		first, second := l.start("L1", "priority=9"), l.start("f")
		l.power("S1", false)
		l.pass(time.Minute)
		wantStates(l, first, second)
		second.wantNews()
	})
}

func TestJoinedSubnetsEndWithOneMaster(t *testing.T) {
	for _, deaf := range [][2]bool{{false, false}, {true, false}, {false, true}, {true, true}} {
		inSketch(t, "A-B A-a A-b B-c B-d", func(l *lab) {
			l.Log("deaf to traps:", deaf)
			l.plug("A", 1, false)
			high, low := l.start("a", "priority=9"), l.start("d", "sweep-interval=20")
			high.tap.deaf.Store(deaf[0])
			low.tap.deaf.Store(deaf[1])
			for range 2 {
				l.plug("A", 1, true)
				l.pass(time.Minute)
				wantStates(l, high, low)
				l.plug("A", 1, false)
				l.pass(time.Minute)
				high.wantUp()
				low.wantUp()
			}
		})
	}
}

func TestCommandsToAStandby(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		master, standby := l.start("L1", "priority=9"), l.start("f")
		for _, c := range []struct {
			key     uint64
			command uint32
			obeyed  bool
			then    mad.SMState
		}{
			{2, mad.SMDisable, false, mad.SMStandby},
			{1, mad.SMGoStandby, false, mad.SMStandby},
			{1, mad.SMDisable, true, mad.SMNotActive},
			{1, mad.SMHandover, false, mad.SMNotActive},
			{1, mad.SMGoStandby, true, mad.SMStandby},
			{1, mad.SMDiscover, true, mad.SMStandby},
		} {
			err := master.probe.Set(l.Context(), mad.Route{LID: l.lid("f")}, mad.AttrSMInfo, c.command, &mad.SMInfo{Key: c.key})
			l.pass(time.Second)
			want(l, "obeyed", err == nil, c.obeyed)
			want(l, "state", standby.Snapshot().State, c.then)
		}
	})
}
