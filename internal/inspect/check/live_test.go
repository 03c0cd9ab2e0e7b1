package check_test

import (
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/check"
)

type liveCase struct {
	name  string
	plant func(*lab)
	want  []string
}

func runLive(t *testing.T, cables string, changes []func(*check.Sources), cases []liveCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			l := sketch(t, cables)
			c.plant(l)
			want(t, own(l.check(changes...)), c.want...)
		})
	}
}

func script(commands string) func(*lab) { return func(l *lab) { l.Run(commands) } }

func lines(all ...string) []string { return all }

func TestBesideAnotherManager(t *testing.T) {
	runLive(t, small, []func(*check.Sources){foreign}, []liveCase{
		{"no LID", func(l *lab) { l.setPort(l.at("h3", 1), func(p *mad.PortInfo) { p.LID = 0 }) }, lines("critical no-lid|h3 port 1")},
		{"LID twice", func(l *lab) { l.setPort(l.at("h3", 1), func(p *mad.PortInfo) { p.LID = uint16(l.lid("h1")) }) }, lines("critical lid-duplicate|h1 port 1, h3 port 1|guid2lid")},
		{"another master's LID", func(l *lab) { l.setPort(l.at("h3", 1), func(p *mad.PortInfo) { p.SMLID = 99 }) }, lines("warning master-unknown|h3 port 1")},
		{"MTU", func(l *lab) { l.setPort(l.at("h3", 1), func(p *mad.PortInfo) { p.NeighborMTU = 3 }) }, lines("critical mtu-mismatch|1024|port-manage -r B 1")},
		{"lanes", func(l *lab) { l.setPort(l.at("B", 3), func(p *mad.PortInfo) { p.OperationalVLs = 1 }) }, lines("warning lanes-mismatch|B port 3")},

		{"no key", func(l *lab) { l.setHostKeys(l.at("h3", 1)) }, lines("critical not-member|h3 port 1 has no P_Key")},
		{"no default key", func(l *lab) { l.setHostKeys(l.at("h3", 1), 0x8001) }, lines("critical not-member|h3 port 1 has no default")},
		{"filtered key", func(l *lab) { l.setKeys(l.at("B", 1), 0x8001) }, lines("critical pkey-table-wrong|h3 port 1|0xffff|B port 1 drops")},
		{"spare key", func(l *lab) { l.setKeys(l.at("B", 1), 0xffff, 0x8001) }, lines("info pkey-table-wrong|h3|virtual functions")},
		{"tenants apart", func(l *lab) { l.giveKeys([]uint16{0x7fff, 0x8001}, []uint16{0x7fff, 0x8002}) }, nil},
		{"one partition for all", func(l *lab) { l.giveKeys([]uint16{0xffff, 0x8001}, []uint16{0xffff, 0x8001}) }, nil},
		{"tenant exposed", func(l *lab) { l.giveKeys([]uint16{0x7fff, 0x8001}, []uint16{0xffff}) }, lines("warning not-isolated|0x0001|2 host ports from 2 others|partitions.conf")},
		{"limited tenants", func(l *lab) { l.giveKeys([]uint16{0x7fff, 0x0001}, []uint16{0x7fff, 0x8002}) }, lines("warning not-member|2 hosts of partition 0x0001")},
		{"all limited", func(l *lab) { l.giveKeys([]uint16{0x7fff}, []uint16{0x7fff}) }, lines("warning not-member|4 hosts of partition 0x7fff")},

		{"SL 0 dropped", func(l *lab) { l.setLanes(l.at("B", 3), mad.SLToVL{15}) }, lines("critical lane-blocked|B port 3 maps SL 0 to a lane that drops")},
		{"SL 0 starved", func(l *lab) {
			l.set(l.at("h1", 1), mad.AttrVLArbitration, mad.LowArbitration<<16, &mad.ArbitrationBlock{{VL: 1, Weight: 4}})
		}, lines("critical lane-blocked|h1 port 1 maps SL 0 to a lane without a weight")},
		{"odd map", func(l *lab) { l.setLanes(l.at("B", 3), mad.SLToVL{0, 1}) }, lines("warning qos-differs|B port 3 has")},

		{"no entry", func(l *lab) { l.route("B", "h1", mad.NoRoute) }, lines("critical unreachable|B has no route to h1 (LID|cuts 2 host pairs|SIGHUP")},
		{"dead port", func(l *lab) { l.route("B", "h1", 9); l.route("B", "h2", 9) }, lines("critical unreachable|B sends packets for h1, h2 out of port 9|4 host pairs")},
		{"wrong host", func(l *lab) { l.route("B", "h3", 2) }, lines("critical unreachable|B delivers packets for h3|wrong port, 2|3 host pairs")},
		{"circle", func(l *lab) { l.route("B", "h3", 3) }, lines("critical unreachable|h3|circle through B")},
		{"forgotten host", func(l *lab) {
			for _, name := range []string{"A", "B", "S", "T"} {
				l.route(name, "h3", mad.NoRoute)
			}
		}, lines("critical unreachable|most switches have no route to h3")},
		{"no route to a switch", func(l *lab) { l.route("B", "S", mad.NoRoute) }, lines("warning unreachable|B has no route to S|only management")},
		{"none between spines, as with ftree", func(l *lab) { l.route("T", "S", mad.NoRoute) }, nil},

		{"multicast tree", func(l *lab) { l.setTree("A", 1, 3); l.setTree("S", 1, 2); l.setTree("B", 1, 3) }, nil},
		{"multicast cut", func(l *lab) { l.setTree("A", 1, 3); l.setTree("S", 1); l.setTree("B", 1, 3) }, lines("critical multicast-broken|0xc001|h3 port 1 from h1")},
		{"multicast loop", func(l *lab) { l.setTree("A", 3, 4); l.setTree("S", 1, 2); l.setTree("T", 1, 2); l.setTree("B", 3, 4) }, lines("critical multicast-broken|circle")},
	})
}

// giveKeys gives the hosts of each leaf the same keys.
func (l *lab) giveKeys(ofA, ofB []uint16) {
	for host, keys := range map[string][]uint16{"h1": ofA, "h2": ofA, "h3": ofB, "h4": ofB} {
		l.setHostKeys(l.at(host, 1), keys...)
	}
}

func TestUnderOurManager(t *testing.T) {
	const tenant = "config partition; partition add blue 0x10; member add blue h1,h2 full"
	runLive(t, small, nil, []liveCase{
		{"exposed", script(tenant), lines("warning not-isolated|partition blue|member add Default all limited")},
		{"cured", script(tenant + "; member add Default all limited"), nil},
		{"key table", func(l *lab) { l.setKeys(l.at("h3", 1), 0x7fff) }, lines("critical pkey-table-wrong|h3 port 1 holds|sm-initiate")},
		{"QoS", script("config qos; qos enable; sl2vl set 1 2; vlarb low set 0:4,1:4,2:9,3:1,4:1,5:1,6:1,7:1"), nil},
		{"unused SL dropped", script("config qos; qos enable; sl2vl set 3 15"), lines("info lane-blocked|16 ports|SL 3 to")},
		{"partition's SL dropped", script("config qos; qos enable; sl2vl set 3 15; exit; partition set Default sl 3"), lines("critical lane-blocked|SL 3 to|config qos")},
		{"QoS table", func(l *lab) { l.Run("config qos enable"); l.setLanes(l.at("S", 1), mad.SLToVL{}) }, lines("warning qos-differs|S port 1|than the settings")},
		{"multicast", script("config partition set Default ipoib; emulator ipoib up h1,h3,h4"), nil},
		{"disabled", script("utilities port-manage -d A 9"), lines("info port-down|A port 9 is disabled")},
		{"host off", script("emulator node down h4"), lines("info link-down|h4 port 1|B port 2|alarm clear")},
		{"reboot", script("emulator; node down h4; node up h4"), nil},
		{"flapping", script("emulator link flap B 2 12"), lines("warning port-errors|h4 port 1 to B port 2 keeps going down")},
		{"saturated", script("emulator counter add S 2 SymbolErrorCounter 70000"), lines("warning port-errors|65535 (saturated) at S")},
		{"rising", script("emulator errors set B 3 PortRcvErrors 1000000000"), lines("warning port-errors|PortRcvErrors|at B")},
		{"refused PortInfo", script("emulator agent refuse B portinfo 9"), lines("warning node-unread|B does not give the state of port 9")},
		{"no manager", script("config sm sm-info mode set disable"), lines("critical no-master|the routes stay")},
		{"link in Init", script("config sm sm-info mode set disable; emulator link flap B 2 1"), lines("critical no-master", "critical link-inactive|h4|Initialize")},
		{"rebooted switch", script("config sm sm-info mode set disable; emulator; node down T; node up T"),
			lines("critical no-master", "critical link-inactive|no link of T")},
	})
}

func TestRiseSinceTheLastPoll(t *testing.T) {
	l := sketch(t, small)
	l.Run("emulator counter add B 3 SymbolErrorCounter 2")
	_, err := l.PM.Poll(t.Context())
	l.Must(err)
	want(t, own(l.check()), "info port-errors|B port 3")
	l.Run("emulator counter add B 3 SymbolErrorCounter 3")
	want(t, own(l.check()), "warning port-errors|counts errors now|SymbolErrorCounter 5 (up by 3) at B")
}

func TestCreditLoop(t *testing.T) {
	l := sketch(t, "A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e")
	want(t, own(l.check()))
	ring := []string{"A", "B", "C", "D", "E"}
	for i, name := range ring {
		for port, peer := range l.f.Graph.Nodes[l.at(name, 0).Node].Links() {
			if peer.Node == l.at(ring[(i+1)%5], 0).Node {
				l.route(name, string(rune('a'+(i+2)%5)), port)
				l.route(name, string(rune('a'+(i+1)%5)), port)
			}
		}
	}
	want(t, serious(own(l.check(foreign))), "critical credit-loop|5 ports|updn")

	// A partition's own level leaves the loop in the others.
	l.Run("config partition; partition add blue 0x10 sl 2; member add blue a,b full")
	want(t, serious(own(l.check(foreign))), "not-isolated", "critical credit-loop")
}

func TestImbalance(t *testing.T) {
	l := start(t, hardwaretest.FatTree(8, 2))
	leaf := l.at("leaf03", 0).Node
	for end, port := range l.f.Graph.EndPorts() {
		if peer, linked := port.Peer(); linked && peer.Node != leaf && l.f.Graph.Nodes[end.Node].IsHost() {
			l.setRoute(leaf, int(port.LID), 5)
		}
	}
	want(t, own(l.check(foreign)), "warning route-imbalance|112 host pairs|leaf03 port 5|4.0 times the 28")
}

func TestSilentNodes(t *testing.T) {
	t.Parallel()
	l := sketch(t, "A-h1 A-h2 A-h3 A-S A-T B-h4 B-h5 B-S B-T")
	hardware := l.Emulator.Hardware()
	for _, name := range []string{"h2", "T"} {
		hardware.Mute(hardwaretest.Node(hardware.Wiring(), name))
	}
	want(t, own(l.check()), "warning no-answer|A port 2 is up|directed route 0,2", "warning no-answer|2 links|A port 5 (directed route 0,5), B port 4 (directed route 0,4,2,4)")
}

func TestDuplicateGUID(t *testing.T) {
	g := hardwaretest.Sketch(small)
	g.Port(hardwaretest.Port(g, "h4", 1)).GUID = g.Port(hardwaretest.Port(g, "h1", 1)).GUID
	want(t, own(start(t, g).check())[:1], "critical guid-duplicate|h1, h4")

	g = hardwaretest.Sketch(small)
	g.Nodes[hardwaretest.Node(g, "h4")].GUID = g.Nodes[hardwaretest.Node(g, "h1")].GUID
	want(t, serious(own(start(t, g).check()))[:1], "critical guid-duplicate|A port 1, B port 2")
}

func TestNames(t *testing.T) {
	const factory = "MT4129 ConnectX7   Mellanox Technologies"
	for _, c := range []struct {
		names map[string]string
		want  []string
	}{
		{map[string]string{"h1": "gpu1 mlx5_0", "h2": "gpu1 mlx5_1"}, nil},
		{map[string]string{"h1": "Mellanox Technologies Aggregation Node", "h3": "Mellanox Technologies Aggregation Node"}, nil},
		{map[string]string{"h1": "gpu1 mlx5_0", "h3": "gpu1 mlx5_0"}, lines(`warning name-duplicate|"gpu1 mlx5_0": on A port 1 and on B port 1`)},
		{map[string]string{"h1": factory, "h3": factory, "h4": "localhost HCA-1"}, lines("warning name-duplicate|2 adapters have|1 more|rdma-ndd")},
		{map[string]string{"h1": factory}, lines("info name-duplicate|1 adapter has")},
		{map[string]string{"S": "MF0;s1:MQM8700/U1", "T": "MF0;s1:MQM8700/U1"}, lines("warning name-duplicate|each switch")},
		{map[string]string{"S": "Quantum Mellanox Technologies", "T": "Quantum Mellanox Technologies"}, lines("info name-duplicate|node-name map")},
	} {
		g := hardwaretest.Sketch(small)
		for was, is := range c.names {
			g.Nodes[hardwaretest.Node(g, was)].Description = is
		}
		want(t, own(start(t, g).check()), c.want...)
	}
}

func TestWhatCannotBeReadIsNoPass(t *testing.T) {
	for attribute, name := range map[string]string{"lft": "routes", "pkeys": "partitions", "sl2vl": "QoS", "vlarb": "QoS", "mft": "multicast"} {
		l := sketch(t, small)
		l.setTree("B", 1)
		l.Run("emulator agent refuse B " + attribute)
		o := l.check()
		if want(t, own(o)); !skips(o, name, "of B") {
			t.Errorf("%s: skipped only %v", attribute, o.Skipped)
		}
	}
	l := sketch(t, small)
	l.route("A", "h3", mad.NoRoute)
	if o := l.check(); !skips(o, "error counters", "h3") || !skips(o, "firmware", "h3") {
		t.Errorf("skipped only %v", o.Skipped)
	}
}

func TestARateThatAllPortsAreSetToIsNoFault(t *testing.T) {
	l := sketch(t, small)
	for end := range l.f.Graph.Cables() {
		l.setPort(end, func(p *mad.PortInfo) { p.SpeedEnabled = 1 })
	}
	for end := range l.f.Graph.Cables() {
		l.Run("emulator link flap " + l.f.Spell(end) + " 1")
	}
	want(t, l.check().Findings, "info link-slow|8 links run at 4X SDR|no more enabled", "no-standby")
	l.Run("emulator link width B 1 1x")
	want(t, serious(l.check().Findings), "warning link-slow|h3 port 1|reseat")
}

func TestASettingThatHoldsALinkBackIsItsCure(t *testing.T) {
	l := start(t, hardwaretest.FatTree(8, 2))
	l.setPort(l.at("leaf03", 6), func(p *mad.PortInfo) { p.WidthEnabled, p.State = mad.Width1X, mad.Down })
	l.Run("config sm sm-info sm-initiate-fabric-configuration set")
	want(t, serious(l.check().Findings), "link-slow|leaf03 port 6|leaf03 has only 1X|ibportstate")
}
