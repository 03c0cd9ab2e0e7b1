package shape

import (
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func TestFindingsNameThePlaceAndTheCure(t *testing.T) {
	// A leaf has its hosts on the ports 1-4 and spine N on 4+N. A spine has leaf N on port N.
	tree := func() *site { return twoLevels(6, 4, 4, 1) }
	pods := func() *site { return threeLevels(4, 4, 4, 4, 4) }
	rails := func() *site { return railed(3, 4, 4) }
	chassis := func() *site { return model(9288) }
	groups := func() *site { return dragonfly(5, 4, 4) }
	off := func(names ...string) func(*site) {
		return func(s *site) { s.Graph = s.without(slices.Concat(each(names, s.named)...)...) }
	}
	for _, c := range []struct {
		name   string
		build  func() *site
		change func(*site)
		want   string
	}{
		{"a host at SDR", tree, func(s *site) { s.slow(s.end("leaf2", 1), mad.Width4X, mad.SDR) },
			`link-slow: the link from node005 HCA-1 port 1 to leaf2 port 1 runs at 4X SDR, but its like run at 4X HDR => reseat that cable at both ends, and replace it if it stays slow`},
		{"a lone login host at SDR", tree, func(s *site) { s.host("login HCA-1", 0); s.slow(s.end("leaf1", 9), mad.Width4X, mad.SDR) },
			`link-slow: the link from login HCA-1 port 1 to leaf1 port 9 runs at 4X SDR, but such adapters and switches reach 4X HDR => reseat that cable at both ends, and replace it if it stays slow`},
		{"an uplink with two lanes", tree, func(s *site) { s.slow(s.end("leaf2", 6), mad.Width2X, mad.HDR) },
			`link-slow: the link from leaf2 port 6 to spine2 port 2 runs at 2X HDR, but its like run at 4X HDR => reseat that cable at both ends, and replace it if it stays slow`},
		{"a slow spine", tree, func(s *site) {
			for port := range uint8(6) {
				s.slow(s.end("spine3", port+1), mad.Width4X, mad.EDR)
			}
		},
			`link-slow: 6 links of spine3 run at 4X EDR, but their like run at 4X HDR: leaf1 port 7, leaf2 port 7, leaf3 port 7 and 3 more => check the port settings and the firmware of that switch, and that these cables are made for 4X HDR`},
		{"a pulled uplink", tree, func(s *site) { s.Disconnect(s.end("leaf2", 7)) },
			`uplinks-missing: leaf2 has 3 uplinks where its like have 4 => connect or reseat its port 7 to spine3 port 2`},
		{"two pulled bundles", func() *site { return twoLevels(6, 8, 4, 2) }, func(s *site) {
			for _, port := range []uint8{9, 10, 15, 16} {
				s.Disconnect(s.end("leaf5", port))
			}
		},
			`uplinks-missing: leaf5 has 4 uplinks where its like have 8 => connect or reseat its ports 9-10 to spine1 ports 9-10, and 15-16 to spine4 ports 9-10`},
		{"an uplink on the wrong spine", tree, func(s *site) { s.move(s.end("spine1", 2), s.end("spine2", 20)) },
			`uplinks-missing: uplinks are spread unevenly: leaf2 has no cable to spine1, while the cable from leaf2 port 5 to spine2 port 20 is one too many => move the plug in spine2 port 20 to spine1 port 2`},
		{"leaf to leaf", tree, func(s *site) { s.move(s.end("spine1", 2), s.end("leaf3", 20)) },
			`link-misplaced: the cable from leaf2 port 5 to leaf3 port 20 joins two leaves => move the plug in leaf3 port 20 to spine1 port 2`},
		{"a spare cable between spines", tree, func(s *site) { s.cable(s.named("spine1")[0], s.named("spine2")[0]) },
			`link-misplaced: the cable from spine1 port 7 to spine2 port 7 joins two spines => remove that cable: the pattern has no place for it`},
		{"a spine amid the others is off", tree, off("spine2"),
			`uplinks-missing: leaf1, leaf2, leaf3 and 3 more seem to lack a spine: each has 3 uplinks in place of 4, and nothing on port 6 => power on or install the switch that belongs on port 6 of these 6 leaves`},
		{"the last spine is off", func() *site { return twoLevels(6, 18, 9, 2) }, off("spine9"),
			`uplinks-missing: leaf1, leaf2, leaf3 and 3 more seem to lack a spine: each has 16 uplinks in place of 18, and nothing on ports 35-36 => power on or install the switch that belongs on ports 35-36 of these 6 leaves`},
		{"a spine has lost most cables", tree, func(s *site) {
			for port := range uint8(4) {
				s.Disconnect(s.end("spine3", port+1))
			}
		},
			`uplinks-missing: spine3 lacks 4 cables, to 4 of its 6 leaves => check that switch, then connect its port 1 to leaf1 port 7, 2 to leaf2 port 7, 3 to leaf3 port 7, and 4 to leaf4 port 7`},
		{"a pod's spine is off", pods, off("spine2-4"),
			`uplinks-missing: leaf2-1, leaf2-2, leaf2-3, leaf2-4 seem to lack a spine: each has 3 uplinks in place of 4, and nothing on port 8 => power on or install the switch that belongs on port 8 of these 4 leaves`},
		{"a core switch is off", pods, off("core3-1"),
			`uplinks-missing: spine1-3, spine2-3, spine3-3 seem to lack a core switch: each has 3 uplinks in place of 4, and nothing on port 5 => power on or install the switch that belongs on port 5 of these 3 spines`},
		{"a leaf on a core switch", pods, func(s *site) { s.move(s.end("spine1-1", 2), s.end("core2-2", 20)) },
			`link-misplaced: the cable from leaf1-2 port 5 to core2-2 port 20 skips a level => move the plug in core2-2 port 20 to spine1-1 port 2`},
		{"a swap between pods", pods, func(s *site) { s.swap(s.end("spine1-1", 2), s.end("spine2-3", 4)) },
			`link-misplaced: two cables are swapped: leaf1-2 port 5 to spine2-3 port 4, and leaf2-4 port 7 to spine1-1 port 2 => swap the plugs in spine2-3 port 4 and spine1-1 port 2`},
		{"a cable into the wrong plane", pods, func(s *site) { s.move(s.end("core1-1", 2), s.end("core2-2", 20)) },
			`link-misplaced: the cable from spine2-1 port 5 to core2-2 port 20 leads into the wrong plane => move the plug in core2-2 port 20 to core1-1 port 2`},
		{"swapped rails", rails, func(s *site) { s.swap(s.end("leaf2-1", 3), s.end("leaf2-4", 3)) },
			`rail-mismatch: the cables of gpu07 mlx5_0 and gpu07 mlx5_3 are swapped: they are on leaf2-4 port 3 and leaf2-1 port 3 => swap the two plugs, at the adapters or at the leaves`},
		{"a swap between units", rails, func(s *site) { s.swap(s.end("leaf2-1", 3), s.end("leaf3-1", 1)) },
			`rail-mismatch: the cables of gpu07 mlx5_0 and gpu09 mlx5_0 are swapped: they are on leaf3-1 port 1 and leaf2-1 port 3 => swap the two plugs, at the adapters or at the leaves`},
		{"an adapter is gone", rails, off("gpu06 mlx5_2"),
			`adapter-missing: gpu06 has 3 of the 4 adapters of its like in the fabric, and lacks mlx5_2 => check in the host that the adapter is up, and the cable of mlx5_2 to leaf2-3 port 2`},
		{"an adapter is gone and the next has its number", rails, func(s *site) {
			off("gpu06 mlx5_2")(s)
			s.Nodes[s.named("gpu06 mlx5_3")[0]].Description = "gpu06 mlx5_2"
		},
			`adapter-missing: gpu06 has 3 of the 4 adapters of its like in the fabric, and lacks mlx5_2, as they number them => check in the host that the adapter is up, and the cable of mlx5_2 to leaf2-3 port 2`},
		{"a rail's leaf is off", rails, off("leaf2-3"),
			`adapter-missing: 4 hosts lack mlx5_2, and no leaf serves that rail: gpu[05-08] => power on or cable the leaf that belongs beside leaf2-1, leaf2-2, leaf2-4`},
		{"a midplane link", chassis, func(s *site) { s.Disconnect(topology.End{Node: 4, Port: 5}) },
			`uplinks-missing: the board Line 3 of ISR9288 chassis 1 lacks 1 midplane link: Line 3 Chip 1 to Spine 2 Chip 2 => reseat or replace the board Line 3, or else the board Spine 2; no cable is involved`},
		{"a line board's contacts", chassis, func(s *site) {
			for spine := range 5 {
				s.Disconnect(topology.End{Node: spine, Port: 5})
			}
		},
			`uplinks-missing: the board Line 3 of ISR9288 chassis 1 lacks 5 midplane links: Line 3 Chip 1 to Spine 1 Chip 1, Line 3 Chip 1 to Spine 1 Chip 2, Line 3 Chip 1 to Spine 1 Chip 3 and 2 more => reseat or replace the board Line 3; no cable is involved`},
		{"a fabric board is out", chassis, func(s *site) { s.Graph = s.without(9, 10, 11) },
			`uplinks-missing: ISR9288 chassis 1 lacks a fabric board: each line chip has 9 midplane links in place of 12, and nothing on ports 10-12 => fit, reseat or replace the fabric board that is absent or dark; no cable is involved`},
		{"an uplink to a director", underDirectors, func(s *site) { s.Disconnect(s.end("edge3", 8)) },
			`uplinks-missing: edge3 has 5 uplinks where its like have 6 => connect or reseat its port 8 to a free port of east`},
		{"a Mellanox midplane link", underDirectors, func(s *site) { s.Disconnect(s.end("MF0;east:SX6506/L02/U1", 3)) },
			`uplinks-missing: the board L02 of east lacks 1 midplane link: east/L02/U1 to east/S02/U1 => reseat or replace the board L02, or else the board S02; no cable is involved`},
		{"a global cable is out", groups, func(s *site) { s.Disconnect(s.end("spine1-2", 5)) },
			`uplinks-missing: the groups of spine1-2 and spine3-1 have no cable between them, where other groups have 1 => connect or reseat spine1-2 port 5 to spine3-1 port 5`},
		{"a global cable into the wrong group", groups, func(s *site) { s.move(s.end("spine3-1", 5), s.end("spine4-2", 20)) },
			`link-misplaced: the cable from spine1-2 port 5 to spine4-2 port 20 leads into the wrong group: the groups of spine1-1 and spine3-1 have no cable between them => move the plug in spine4-2 port 20 to spine3-1 port 5`},
		{"a group's spine is off", groups, off("spine2-2"),
			`uplinks-missing: leaf2-1, leaf2-2, leaf2-3, leaf2-4 seem to lack a spine: each has 3 uplinks in place of 4, and nothing on port 6 => power on or install the switch that belongs on port 6 of these 4 leaves`},
	} {
		if got := texts(infer(with(c.build(), c.change).Graph)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestTheWorstComesFirst(t *testing.T) {
	s := twoLevels(6, 4, 4, 1)
	s.slow(s.end("leaf1", 1), mad.Width4X, mad.EDR)
	s.slow(s.end("leaf2", 1), mad.Width4X, mad.SDR)
	s.Disconnect(s.end("leaf3", 5))
	s.Disconnect(s.end("leaf4", 6))
	s.Disconnect(s.end("leaf4", 7))
	var impacts []int
	for _, f := range infer(s.Graph).Findings {
		impacts = append(impacts, f.Impact)
	}
	if len(impacts) != 4 || impacts[0] >= impacts[1] || impacts[2] >= impacts[3] {
		t.Errorf("the impacts are %v", impacts)
	}
}

func TestWhatBothEndsSupportIsOneFindingIfAllFallShort(t *testing.T) {
	s := twoLevels(4, 2, 4, 1)
	for a := range s.Cables() {
		s.slow(a, mad.Width4X, mad.DDR)
	}
	f := viewOf(s.Graph)
	for i := range f.Subnet.Nodes {
		f.Subnet.Nodes[i].Ports = slices.Repeat([]mad.PortInfo{{WidthSupported: mad.Width1X | mad.Width4X, SpeedSupported: 7}}, len(s.Nodes[i].Ports))
	}
	found := Infer(f).Findings
	if want := "24 links run at 4X DDR, but both ends support 4X QDR"; len(found) != 1 || !strings.HasPrefix(found[0].Cause, want) {
		t.Errorf("the findings are %v", found)
	}
}

func TestACableToASilentNodeIsNotMissing(t *testing.T) {
	s := twoLevels(6, 4, 4, 1)
	s.Disconnect(s.end("leaf2", 7))
	f := viewOf(s.Graph)
	f.Subnet.Silent = []topology.End{s.end("leaf2", 7)}
	if found := Infer(f); len(found.Findings) > 0 {
		t.Error(texts(found))
	}
}

func TestAFabricThatLacksManyCablesIsNotTakenForSound(t *testing.T) {
	s := twoLevels(8, 4, 4, 1)
	for leaf := range 7 {
		for spine := range 1 + leaf%2 {
			s.Disconnect(topology.End{Node: leaf, Port: uint8(5 + (leaf+spine)%4)})
		}
	}
	if found := infer(s.Graph); strings.Count(texts(found), " to spine")+strings.Count(texts(found), " to leaf") != 10 {
		t.Errorf("10 cables are missing, and the findings are:\n%s", texts(found))
	}
}

func TestASlowLinkKeepsItsFindingWhenOthersAreDropped(t *testing.T) {
	s := twoLevels(6, 4, 4, 1)
	s.Disconnect(s.end("leaf3", 5))
	s.slow(s.end("leaf1", 1), mad.Width4X, mad.EDR)
	found := infer(s.Graph)
	found.KeepOnlyRates()
	if link, slow := found.Slow[s.end("leaf1", 1)]; !slow || len(found.Findings) != 1 || link.Finding != 0 {
		t.Errorf("the link is %+v, and the findings are:\n%s", link, texts(found))
	}
}
