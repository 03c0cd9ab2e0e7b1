package discover_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// inService returns the subnet with all its links Active.
func (s *scanner) inService() *discover.Subnet {
	s.activate(s.scan(discover.Options{}))
	return s.scan(discover.Options{Acknowledge: true})
}

func (s *scanner) findLosses(before *discover.Subnet, reporters ...mad.GUID) (*discover.Subnet, []mad.GUID) {
	s.Helper()
	var nodes []int
	for _, guid := range reporters {
		node, _ := before.Graph.Find(guid)
		nodes = append(nodes, node)
	}
	left, changed, err := before.FindLosses(s.Context(), s.client, nodes)
	s.must(err)
	return left, changed
}

// cabling is what routing and directed routes depend on.
func cabling(s *discover.Subnet) (facts []any) {
	for index, node := range s.Graph.Nodes {
		facts = append(facts, node.GUID)
		for port := range node.Links() {
			facts = append(facts, port, node.Ports[port], s.Route(topology.End{Node: index, Port: port}))
		}
	}
	return facts
}

func TestOneReportLeadsToAllOfALoss(t *testing.T) {
	testkit.LongComputation(t)
	meshed := hardwaretest.Sketch("A-B A-B B-C C-D D-E E-A B-D E-F F-G A-a B-a C-b G-b F-c D-d")
	for _, g := range []*topology.Graph{hardwaretest.FatTree(4, 3), meshed} {
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 1))
			s := newScanner(t, g, random.IntN(len(g.Nodes)))
			before := s.inService()
			var trunks [][2]topology.End
			for a, b := range g.Cables() {
				if g.Nodes[a.Node].IsSwitch() && g.Nodes[b.Node].IsSwitch() {
					trunks = append(trunks, [2]topology.End{a, b}, [2]topology.End{b, a})
				}
			}
			trunk := trunks[random.IntN(len(trunks))]
			if seed%2 == 0 {
				s.must(s.SetPlugged(trunk[0], false))
			} else {
				s.SetPower(trunk[1].Node, false)
			}
			want, err := discover.Scan(t.Context(), s.client, discover.Options{})
			if err != nil {
				continue // the scanner's own switch
			}
			reporter := g.Nodes[trunk[0].Node].GUID
			if _, heard := want.Graph.Find(reporter); !heard {
				continue
			}
			s.port.lost = 0
			left, changed := s.findLosses(before, reporter)
			if left == nil || s.port.lost > 0 || !reflect.DeepEqual(cabling(left), cabling(want)) {
				t.Fatalf("seed %d: found a loss: %v, with %d requests lost, and not the fabric that a scan finds", seed, left != nil, s.port.lost)
			}
			options := discover.Options{Previous: left, Changed: map[mad.GUID]bool{}}
			for _, guid := range changed {
				options.Changed[guid] = true
			}
			if !slices.Contains(changed, reporter) || !reflect.DeepEqual(cabling(s.scan(options)), cabling(want)) {
				t.Fatalf("seed %d: a scan of %v does not complete the result", seed, changed)
			}
		}
	}
}

func TestAnythingButALossIsLeftToAScan(t *testing.T) {
	g := hardwaretest.Sketch("A-B A-C B-C B-D C-D A-a B-b")
	port := func(name string, number uint8) topology.End { return hardwaretest.Port(g, name, number) }
	for name, change := range map[string]func(*scanner){
		"a link that has trained anew": func(s *scanner) {
			s.must(s.SetPlugged(port("B", 3), false))
			s.must(s.SetPlugged(port("B", 3), true))
		},
		"a new link":   func(s *scanner) { s.must(s.AddCable(hardwaretest.FreePort(g, 1), hardwaretest.FreePort(g, 0))) },
		"a hung agent": func(s *scanner) { s.Mute(port("C", 1).Node) },
		"another master": func(s *scanner) {
			subnet := s.scan(discover.Options{})
			node, _ := subnet.Graph.Find(g.Nodes[1].GUID)
			info := subnet.Nodes[node].Ports[0].Unchanged()
			info.LID, info.SMLID = 5, 7
			s.must(s.client.Set(s.Context(), subnet.NodeRoute(node), mad.AttrPortInfo, 0, &info))
		},
	} {
		s := newScanner(t, g, 0)
		before := s.inService()
		s.must(s.SetPlugged(port("B", 2), false))
		if left, _ := s.findLosses(before, g.Nodes[1].GUID); left == nil {
			t.Fatal("the loss alone was not found")
		}
		change(s)
		if left, _ := s.findLosses(before, g.Nodes[1].GUID); left != nil {
			t.Errorf("%s was passed over", name)
		}
	}
}
