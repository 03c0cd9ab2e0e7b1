package pair_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/testkit"
)

// takeover is more than the standby's polls take.
const takeover = 15 * time.Second

func (s *site) wantMaster(m *member) {
	s.Helper()
	if !m.isMaster() || m.other().isMaster() {
		s.Fatalf("%s is not the one master", m.name)
	}
}

func TestAStandbyFollowsTheFabricsSettingsAlone(t *testing.T) {
	paired(t, func(s *site) {
		if warnings := s.a.set("sm.hoq=12", "sm.m-key=0x77", "names.system-name=first"); warnings != nil || !s.f.has("sm.hoq=12", "sm.m-key=0x77", "names.system-name=", "sm.priority=") {
			s.Errorf("the standby differs, with the warnings %q", warnings)
		}
		if _, err := s.f.propose(config.Proposal{Edits: s.f.edits("sm.hoq=13")}); err == nil || !strings.Contains(err.Error(), "on the master, a (") {
			s.Errorf("a change on the standby gives %v", err)
		}
		s.f.set("sm.priority=4")
		if r := s.a.pair.Load().Report(); !r.OK {
			s.Errorf("%+v", r)
		}
	})
}

func TestAManagerThatCannotCatchUpStaysStandby(t *testing.T) {
	paired(t, func(s *site) {
		s.a.stop()
		s.pass(takeover)
		s.f.wantAlarms(event.PeerSilent)
		if warnings := s.f.set("sm.hoq=12"); len(warnings) != 1 {
			s.Errorf("the warnings are %q", warnings)
		}
		s.cut.Store(true)
		s.a.start()
		s.pass(time.Minute)
		s.wantMaster(s.f)
		s.cut.Store(false)
		s.pass(takeover)
		if s.wantMaster(s.a); !s.a.has("sm.hoq=12") {
			s.Error("the change is lost")
		}
		s.a.wantAlarms()
		s.f.wantAlarms()
	})
}

func TestAMasterWhoseCablesWerePulledReturnsAsAStandby(t *testing.T) {
	paired(t, func(s *site) {
		plug := func(in bool) {
			s.must(s.hardware.SetPlugged(hardwaretest.Port(s.wiring, "a", 1), in))
			s.pass(3 * takeover)
		}
		before := s.readBack(s.a)
		s.cut.Store(true)
		plug(false)
		s.wantMaster(s.f)
		s.f.set("sm.hoq=12")
		plug(true)
		s.wantMaster(s.f)
		returned := s.readBack(s.f)
		s.cut.Store(false)
		s.pass(takeover)
		if s.wantMaster(s.a); !s.a.has("sm.hoq=12") || s.readBack(s.a) != returned || returned.lids != before.lids {
			s.Error("the fabric has changed")
		}
		s.a.wantAlarms()
	})
}

func TestAChangeThatOnlyTheDeadMasterHadComesBackWithIt(t *testing.T) {
	paired(t, func(s *site) {
		s.cut.Store(true)
		s.a.set("sm.hoq=12")
		s.a.stop()
		s.cut.Store(false)
		s.pass(takeover)
		s.a.start()
		s.pass(takeover)
		if !s.a.has("sm.hoq=12") || !s.f.has("sm.hoq=12") {
			s.Error("the change is lost")
		}
		s.a.wantAlarms()
	})
}

func TestTheMastersSettingsWinAndTheOthersStayARevision(t *testing.T) {
	paired(t, func(s *site) {
		s.f.stop()
		s.a.set("sm.hoq=12")
		lost := s.a.store.Current().Number
		s.a.stop()
		s.f.start().set("sm.slv=11")
		s.a.start()
		s.pass(takeover)
		kept, err := s.a.store.Revision(lost)
		if s.must(err); !s.a.has("sm.hoq=", "sm.slv=11") || !kept.Config.Holds(s.a.edits("sm.hoq=12")[0]) {
			s.Error("the wrong settings hold")
		}
		for _, m := range []*member{s.a, s.f} {
			m.wantAlarms(event.PairConflict)
			if a := m.log.Alarms()[0]; !strings.Contains(a.Message, fmt.Sprint("revision ", lost)) {
				s.Error(a.Message)
			}
		}
		s.f.log.Dismiss(s.f.log.Alarms()[0].Sequence, "admin")
		s.pass(takeover)
		s.f.wantAlarms()
	})
}

func TestWhatIsDoneToAStandbyOutsideThePairNeverReachesTheMaster(t *testing.T) {
	for name, meddle := range map[string]func(*site){
		"left": func(s *site) {
			s.f.set("ha.peers/a=")
			s.f.set("sm.hoq=")
			s.f.set("ha.peers/a=enable")
		},
		"edited": func(s *site) {
			s.f.stop()
			text, err := os.ReadFile(s.f.path + "/config.toml")
			s.must(err)
			s.must(os.WriteFile(s.f.path+"/config.toml", []byte(strings.Replace(string(text), "hoq = 12", "hoq = 3", 1)), 0o600))
			s.f.start()
		},
		"copied": func(s *site) {
			s.f.stop()
			text, err := os.ReadFile(s.a.path + "/ha.toml")
			s.must(err)
			s.must(os.WriteFile(s.f.path+"/ha.toml", text, 0o600))
			s.f.start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			paired(t, func(s *site) {
				s.a.set("sm.hoq=12")
				meddle(s)
				s.pass(takeover)
				if warnings := s.a.set("sm.slv=11"); warnings != nil || !s.a.has("sm.hoq=12") || !s.f.has("sm.hoq=12", "sm.slv=11") {
					s.Errorf("the settings differ; %q", warnings)
				}
			})
		})
	}
}

func TestATrialOutlivesItsMaster(t *testing.T) {
	for _, confirmed := range []bool{false, true} {
		paired(t, func(s *site) {
			s.a.set("sm.slv=11")
			_, err := s.a.propose(config.Proposal{Edits: s.a.edits("sm.hoq=12"), ConfirmWithin: time.Minute})
			s.must(err)
			if confirmed {
				_, err = s.a.store.Confirm()
				s.must(err)
				s.a.pair.Load().Spread(s.Context())
			}
			s.a.stop()
			s.pass(2 * time.Minute)
			s.a.start()
			s.pass(takeover)
			for _, m := range []*member{s.a, s.f} {
				if m.wantAlarms(); m.has("sm.hoq=12") != confirmed || !m.has("sm.slv=11") {
					s.Errorf("confirmed is %v, but %s has %v", confirmed, m.name, config.Diff(config.Config{}, m.store.Config()))
				}
			}
		})
	}
}

func TestATrialThatTheNextMasterConfirmsIsNoConflict(t *testing.T) {
	paired(t, func(s *site) {
		_, err := s.a.propose(config.Proposal{Edits: s.a.edits("sm.hoq=12"), ConfirmWithin: time.Minute})
		s.must(err)
		s.a.stop()
		s.pass(takeover)
		_, err = s.f.store.Confirm()
		s.must(err)
		s.pass(2 * time.Minute)
		s.a.start()
		s.pass(takeover)
		for _, m := range []*member{s.a, s.f} {
			if m.wantAlarms(); !m.has("sm.hoq=12") {
				s.Errorf("%s has lost the change", m.name)
			}
		}
	})
}

func TestAStandbyThatIsNoPeerHasAnAlarm(t *testing.T) {
	atSite(t, func(s *site) {
		s.a.start().set("sm.priority=9")
		s.f.start()
		s.pass(takeover)
		s.a.wantAlarms()
		s.a.set("sm.hoq=12")
		s.pass(takeover)
		s.a.wantAlarms(event.StandbyNoPeer)
		s.a.set("ha.key=k", "ha.peers/f=enable")
		s.f.set("ha.key=k", "ha.peers/a=enable")
		s.pass(takeover)
		s.a.wantAlarms()
		s.f.wantAlarms()
	})
}

func TestAStrangerThatOpensPartitionsSaysSo(t *testing.T) {
	atSite(t, func(s *site) {
		s.a.start().set("sm.priority=9", "partition.partitions/blue=0x10", "partition.members/Default all=limited",
			fmt.Sprintf("partition.members/blue %v=full", s.port("b")), fmt.Sprintf("partition.members/blue %v=full", s.port("c")))
		s.f.start()
		s.a.stop()
		s.pass(takeover)
		s.f.wantAlarms(event.PartitionsOpened)
		// Of 28 pairs without the new master's port, the last one's reached 7, and b reached c.
		if message := s.f.log.Alarms()[0].Message; !strings.Contains(message, "joins 20 pairs") || !strings.Contains(message, "P_Key 0x0010") {
			s.Error(message)
		}
	})
}

// ordeal changes the fabric and its settings at random, and kills and parts the managers.
type ordeal struct {
	*site
	random *rand.Rand
	pulled map[string]uint8
	// agreed is the last configuration that a commit said both have.
	agreed config.Config
}

func (o *ordeal) master() *member {
	if o.f.isMaster() {
		return o.f
	}
	return o.a
}

func (o *ordeal) changeSettings() {
	m, host := o.master(), o.port(string(rune('a'+o.random.IntN(9))))
	leaf := o.wiring.Nodes[hardwaretest.Node(o.wiring, "L2")].GUID
	choices := []string{
		fmt.Sprintf("partition.members/blue %v=%s", host, []string{"full", "limited", ""}[o.random.IntN(3)]),
		fmt.Sprintf("sm.drained/%v 1=%s", leaf, []string{"enable", ""}[o.random.IntN(2)]),
		fmt.Sprintf("sm.m-key=%d", 1+o.random.IntN(1000)),
	}
	if warnings := m.set(choices[o.random.IntN(len(choices))]); warnings != nil {
		o.Fatalf("%q", warnings)
	}
	o.agreed = m.store.Config()
}

// moveCable keeps at most one uplink of each leaf out, and never one that may be drained.
func (o *ordeal) moveCable() {
	leaf := fmt.Sprint("L", 1+o.random.IntN(3))
	port, isOut := o.pulled[leaf]
	if delete(o.pulled, leaf); !isOut {
		port = 3
		o.pulled[leaf] = port
	}
	o.must(o.hardware.SetPlugged(hardwaretest.Port(o.wiring, leaf, port), isOut))
	o.pass(time.Second)
}

func (o *ordeal) round() {
	if o.random.IntN(2) == 0 {
		o.changeSettings()
	}
	o.cut.Store(o.random.IntN(3) == 0)
	for range o.random.IntN(3) {
		o.moveCable()
	}
	o.pass(time.Duration(o.random.IntN(1500)) * time.Millisecond)
	before, victim := o.readBack(o.master()), o.master()
	if o.random.IntN(5) == 0 {
		victim = victim.other()
	}
	check := func(when string) {
		o.Helper()
		m := o.master()
		o.wantMaster(m)
		if now := o.readBack(m); now != before || !config.SameIn(config.Fabric, m.store.Config(), o.agreed) {
			o.Fatalf("%s %s (cut: %v), %s has\n%v\nin place of\n%v", when, victim.name, o.cut.Load(), m.name, now, before)
		}
		if slices.ContainsFunc(m.log.Alarms(), func(a event.Alarm) bool { return a.Severity == event.Critical }) {
			o.Fatalf("%s %s, the alarms are %v", when, victim.name, m.log.Alarms())
		}
		if joining, all := o.hardware.Joining(); joining > 0 || all == 0 {
			o.Fatalf("%s %s, %d of %d hosts lack their groups", when, victim.name, joining, all)
		}
	}
	victim.stop()
	if o.random.IntN(4) > 0 {
		o.pass(5 * time.Second)
		check("without")
	}
	victim.start()
	o.pass(5 * time.Second)
	check("after the return of")
	if o.cut.Swap(false) {
		o.pass(12 * time.Second)
		check("after the cut and the return of")
	}
	if r := o.master().pair.Load().Report(); !r.OK {
		o.Fatalf("%+v", r)
	}
}

func undergo(t *testing.T, seed uint64, rounds int) {
	t.Helper()
	paired(t, func(s *site) {
		for node := range s.wiring.Nodes {
			s.hardware.SetIPoIB(node, !s.wiring.Nodes[node].IsSwitch())
		}
		s.f.set("sm.polling-retries=2")
		s.a.set("sm.polling-retries=2", "partition.partitions/blue=0x10 ipoib", "sm.m-key-protection=2",
			"partition.members/Default all=limited", "partition.members/blue self=full")
		o := &ordeal{site: s, random: rand.New(rand.NewPCG(seed, 1)), pulled: map[string]uint8{}, agreed: s.a.store.Config()}
		for range rounds {
			o.round()
		}
	})
}

func TestAFailoverChangesNothing(t *testing.T) { undergo(t, 0, 15) }

func TestAThousandFailoversChangeNothing(t *testing.T) {
	testkit.LongComputation(t)
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed", seed+1), func(t *testing.T) {
			t.Parallel()
			undergo(t, seed+1, 100)
		})
	}
}
