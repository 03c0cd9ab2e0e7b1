package sm

import (
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
)

func TestSettingsReachTheHardware(t *testing.T) {
	host := func(s *discover.Subnet) *mad.PortInfo { return s.Info(hardwaretest.Port(s.Graph, "f", 1)) }
	uplink := func(s *discover.Subnet) *mad.PortInfo { return s.Info(hardwaretest.Port(s.Graph, "L3", 1)) }
	for _, c := range []struct {
		setting         string
		read            func(*discover.Subnet) uint64
		factory, wanted uint64
	}{
		{"lmc=3", func(s *discover.Subnet) uint64 { return uint64(host(s).LMC) }, 0, 3},
		{"subnet-prefix=0xfec0000000000001", func(s *discover.Subnet) uint64 { return host(s).Prefix }, 0xfe80 << 48, 0xfec0<<48 | 1},
		{"m-key=0x77", func(s *discover.Subnet) uint64 { return host(s).MKey }, 0, 0x77},
		{"hoq=9", func(s *discover.Subnet) uint64 { return uint64(uplink(s).HeadOfQueueLife) }, 16, 9},
		{"slv=20", func(s *discover.Subnet) uint64 { return uint64(s.Nodes[1].Switch.LifeTime) }, 16, 20},
		{"mopvl=vl0-1", func(s *discover.Subnet) uint64 { return uint64(mad.DataVLs(host(s).OperationalVLs)) }, 8, 2},
		{"mopvl=vl0", func(s *discover.Subnet) uint64 { return uint64(mad.DataVLs(uplink(s).OperationalVLs)) }, 8, 1},
	} {
		t.Run(c.setting, func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("L1")
				want(l, "before", c.read(m.wantUp()), c.factory)
				factory := m.settings
				m.set(c.setting)
				want(l, "after", c.read(m.wantUp()), c.wanted)
				m.settings = factory
				m.set()
				want(l, "set back", c.read(m.wantUp()), c.factory)
				m.wantNews()
			})
		})
	}
}

func TestSMInfoShowsPriorityAndGuardsTheKey(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.start("L1", "priority=11", "sm-key=0x42")
		asker := mad.NewClient(hardwaretest.Attach(l, l.hardware, "f"))
		for given, shown := range map[uint64]uint64{0x42: 0x42, 1: 0} {
			var request mad.Packet
			info := mad.SMInfo{Key: given}
			request.SMP(mad.Route{LID: l.lid("L1")}, mad.Get, mad.AttrSMInfo, 0)
			request.Store(&info)
			reply, err := asker.Query(l.Context(), &request)
			l.must(err)
			reply.Load(&info)
			want(l, "SMInfo", info, mad.SMInfo{GUID: l.guid("L1"), Key: shown, Activity: info.Activity, Priority: 11, State: mad.SMMaster})
		}
	})
}

func TestPipelineBoundsWhatIsInFlight(t *testing.T) {
	for setting, window := range map[string]int{"mads-pipeline=1": 1, "mads-pipeline=5": 5} {
		inSketch(t, twoSpines, func(l *lab) {
			m := l.start("L1", setting)
			// Each answer takes a millisecond, so requests sent at one instant are in flight together.
			sentAt, most := map[time.Time]int{}, 0
			m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
				sentAt[time.Now()]++
				most = max(most, sentAt[time.Now()])
				after(time.Millisecond, *p, onward)
			})))
			m.sweep(Rediscover)
			want(l, "in flight", most, window)
		})
	}
}

func TestDisabledManagerLeavesTheFabricAlone(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		m.Configure(m.settings, false)
		m.sweep(0)
		m.tap.sets.Store(0)
		l.plug("L2", 1, false)
		m.sweep(Reconfigure)
		l.pass(time.Minute)
		subnet, _ := m.readBack()
		want(l, "IsSM", subnet.Info(subnet.Self).Capabilities&mad.CapIsSM, 0)
		want(l, "writes", m.tap.sets.Load(), 0)
		m.set()
		m.wantUp()
		m.wantNews("not active: it was disabled", "discovering: it was enabled", "master", "link-down*S1*L2*unseen, between", "subnet-up")
	})
}

func TestMKey(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1", "m-key=0x11")
		m.set("m-key=0x22")
		l.power("L2", false)
		l.power("L2", true)
		subnet := m.wantUp()
		for end := range subnet.Graph.EndPorts() {
			want(l, "M_Key", subnet.Info(end).MKey, 0x22)
		}
		m.stop()

		stranger := l.prepare("L1")
		stranger.Configure(stranger.with("m-key=0x33", "hoq=3"), true)
		if err := stranger.Sweep(l.Context(), 0); err == nil {
			l.Error("a sweep with the wrong key succeeded")
		}
		l.pass(time.Minute)
		stranger.wantNews("discovering", "master", "sweep-failed*M_Key")
		want(l, "writes with the wrong key", stranger.tap.sets.Load(), 0)
		stranger.set("m-key=0x22")
		stranger.wantUp()
	})
}

func TestHostWithAForeignMKeyHoldsUpNobodyElse(t *testing.T) {
	// From protection 1 the key reads as zero, and from 2 nothing can be read.
	for protection, complaint := range []string{"fabric-config-error*f port 1*M_Key", "fabric-config-error*f port 1*M_Key", "no-answer*L3 port 4"} {
		inSketch(t, twoSpines, func(l *lab) {
			l.must(mad.NewClient(hardwaretest.Attach(l, l.hardware, "f")).
				Set(l.Context(), mad.Route{}, mad.AttrPortInfo, 0, &mad.PortInfo{MKey: 5, ProtectBits: uint8(protection)}))
			m := l.prepare("L1")
			m.set()
			l.pass(time.Minute)
			m.wantNews("discovering", "master", "subnet-up", complaint)
			subnet, _ := m.readBack()
			want(l, "its neighbour", subnet.Info(hardwaretest.Port(subnet.Graph, "e", 1)).State, mad.Active)
		})
	}
}

func TestEveryAlgorithmTakesOverALiveFabric(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		for _, engine := range []routing.Engine{routing.DeadlockFree, routing.UpDown, routing.Rearrangeable, routing.Balanced} {
			m.set("algorithm=" + string(engine))
			m.wantUp()
			subnet, tables := m.readBack()
			plan := m.Snapshot().Routing.Plan
			want(l, "engine", plan.Engine, engine)
			want(l, "entries unlike the plan", routing.Differences(tables, plan.TablesFor(subnet.Graph)), 0)
		}
	})
}

func TestTopologyThatDoesNotFitIsAnError(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		m.set("topology=3-stage-CLOS")
		m.wantNews()
		m.set("topology=5-stage-CLOS")
		m.wantNews("fabric-config-error*set to 5 stages*fat tree of 3")
		m.wantUp()
	})
}

func TestPreviewForetellsASweep(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		subnet, tables := m.readBack()
		f := m.Preview(subnet, tables, m.settings)
		want(l, "no change", [5]int{f.LIDs, f.Prefixes, f.Keys, f.Links, f.Entries}, [5]int{})

		change := []string{"lmc=1", "subnet-prefix=0x1", "m-key=0x1", "hoq=3"}
		f = m.Preview(subnet, tables, m.with(change...))
		m.set(change...)
		want(l, "changes", [5]int{f.LIDs, f.Prefixes, f.Keys, f.Links, f.Entries}, [5]int{6, 11, 11, 18, m.Snapshot().Routing.Written.Entries})
	})
}
