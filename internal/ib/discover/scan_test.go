package discover_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// countingPort counts what a scan costs.
type countingPort struct {
	mad.Port
	sent, lost int
}

func (p *countingPort) Listen(receive func(*mad.Packet)) {
	p.Port.Listen(func(packet *mad.Packet) {
		if packet.Lost {
			p.lost++
		}
		receive(packet)
	})
}

func (p *countingPort) Send(packet *mad.Packet) error {
	p.sent++
	return p.Port.Send(packet)
}

type scanner struct {
	*testing.T
	*hardware.Network
	port   *countingPort
	client *mad.Client
}

func newScanner(t *testing.T, g *topology.Graph, at int) *scanner {
	t.Helper()
	s := &scanner{T: t, Network: hardware.New(g.Clone())}
	s.port = &countingPort{Port: hardwaretest.Attach(t, s.Network, g.Nodes[at].Description)}
	s.client = mad.NewClient(s.port)
	return s
}

func (s *scanner) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scanner) scan(options discover.Options) *discover.Subnet {
	s.Helper()
	subnet, err := discover.Scan(s.Context(), s.client, options)
	s.must(err)
	return subnet
}

// activate brings all links up, as a manager would.
func (s *scanner) activate(subnet *discover.Subnet) {
	for _, state := range []mad.PortState{mad.Armed, mad.Active} {
		for a, b := range subnet.Graph.Cables() {
			for _, end := range []topology.End{a, b} {
				if info := subnet.Info(end); info.State < state {
					*info = info.Unchanged()
					info.State = state
					s.must(s.client.Set(s.Context(), subnet.Route(end), mad.AttrPortInfo, uint32(end.Port), info))
				}
			}
		}
	}
}

// flagged returns what a light sweep would: the scanner's own node, and the switches that flag a change or do not answer.
func (s *scanner) flagged(subnet *discover.Subnet) map[mad.GUID]bool {
	changed := map[mad.GUID]bool{subnet.Graph.Nodes[subnet.Self.Node].GUID: true}
	for _, node := range subnet.Switches() {
		var info mad.SwitchInfo
		if err := s.client.Get(s.Context(), subnet.NodeRoute(node), mad.AttrSwitchInfo, 0, &info); err != nil || info.PortStateChange {
			changed[subnet.Graph.Nodes[node].GUID] = true
		}
	}
	return changed
}

func TestScanFindsTheWiring(t *testing.T) {
	rates := hardwaretest.Sketch("A-B A-a")
	for speed := mad.SDR; speed <= mad.XDR; speed++ {
		rates.Connect(hardwaretest.FreePort(rates, 0), hardwaretest.FreePort(rates, 1), mad.Widths[int(speed)%len(mad.Widths)], speed)
	}
	for _, g := range []*topology.Graph{chassis.Model{Number: 9096}.Build(), hardwaretest.FatTree(4, 3), hardwaretest.Sketch("A-B A-a B-a"), rates} {
		for _, at := range []int{0, len(g.Nodes) - 1} {
			found := newScanner(t, g, at).scan(discover.Options{}).Graph
			if found.Fingerprint() != g.Fingerprint() {
				t.Fatalf("found %+v, want %+v", found.Census(), g.Census())
			}
			for a := range g.Cables() {
				index, _ := found.Find(g.Nodes[a.Node].GUID)
				if got, want := found.Nodes[index].Ports[a.Port], g.Port(a); got.Width != want.Width || got.Speed != want.Speed {
					t.Errorf("found a link at %v %v, want %v %v", got.Width, got.Speed, want.Width, want.Speed)
				}
			}
		}
	}
}

func TestIncrementalScanEqualsAFullOne(t *testing.T) {
	testkit.LongComputation(t)
	// LocalPort tells by which way a port was last asked, which is no fact about the port.
	facts := func(s *discover.Subnet) *discover.Subnet {
		for _, node := range s.Nodes {
			for i := range node.Ports {
				node.Ports[i].LocalPort = 0
			}
		}
		return s
	}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, g := rand.New(rand.NewPCG(seed, 0)), hardwaretest.FatTree(4, 3)
			home := random.IntN(len(g.Nodes))
			s := newScanner(t, g, home)
			subnet := s.scan(discover.Options{Acknowledge: true})
			for range 20 {
				s.activate(subnet)
				for range 1 + random.IntN(3) {
					t.Log(hardwaretest.Disturb(random, s.Network, home))
				}
				subnet = s.scan(discover.Options{Previous: subnet, Changed: s.flagged(subnet), Acknowledge: true})
				if full := s.scan(discover.Options{}); !reflect.DeepEqual(facts(subnet), facts(full)) {
					t.Fatalf("the scans differ: %+v, %+v", subnet.Graph.Census(), full.Graph.Census())
				}
			}
		})
	}
}

func TestIncrementalScanReadsOnlyWhatChanged(t *testing.T) {
	s := newScanner(t, hardwaretest.FatTree(8, 3), 0)
	subnet := s.scan(discover.Options{Acknowledge: true})
	full := s.port.sent
	s.activate(subnet)
	s.must(s.SetPlugged(topology.End{Node: 9, Port: 5}, false))
	changed := s.flagged(subnet)
	s.port.sent = 0
	if s.scan(discover.Options{Previous: subnet, Changed: changed}); s.port.sent > full/10 {
		t.Errorf("%d datagrams, against %d for a full scan", s.port.sent, full)
	}
}

func TestOnlyTheMasterClearsTheChangeFlag(t *testing.T) {
	s := newScanner(t, hardwaretest.Sketch("A-B B-C"), 0)
	for _, c := range []struct {
		acknowledge bool
		flagged     int
	}{{false, 3}, {true, 1}} {
		if got := len(s.flagged(s.scan(discover.Options{Acknowledge: c.acknowledge}))); got != c.flagged {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestSilentAndDuplicateNodesAreLeftOut(t *testing.T) {
	g := hardwaretest.Sketch("A-B A-a A-b B-c")
	g.Nodes[4].GUID = g.Nodes[2].GUID
	s := newScanner(t, g, 0)
	s.Mute(3)
	subnet := s.scan(discover.Options{})
	duplicate := discover.Duplicate{GUID: g.Nodes[2].GUID, First: topology.End{Port: 2}, Second: topology.End{Node: 1, Port: 2}}
	if len(subnet.Nodes) != 3 || !slices.Equal(subnet.Silent, []topology.End{{Port: 3}}) || !slices.Equal(subnet.Duplicates, []discover.Duplicate{duplicate}) {
		t.Errorf("%d nodes, silent %v, duplicates %v", len(subnet.Nodes), subnet.Silent, subnet.Duplicates)
	}
	s.Mute(0)
	if _, err := discover.Scan(t.Context(), s.client, discover.Options{}); err == nil || !strings.Contains(err.Error(), "local port") {
		t.Errorf("with the local node hung: %v", err)
	}
}

func TestScanEndsAtTheLongestDirectedRoute(t *testing.T) {
	chain := ""
	for i := range 70 {
		chain += fmt.Sprintf("S%d-S%d ", i, i+1)
	}
	subnet := newScanner(t, hardwaretest.Sketch(chain), 0).scan(discover.Options{})
	if len(subnet.Nodes) != mad.MaxHops+1 || len(subnet.Silent) != 1 {
		t.Errorf("%d nodes, silent %v", len(subnet.Nodes), subnet.Silent)
	}
}

func TestMulticastTableListsPorts(t *testing.T) {
	s := newScanner(t, hardwaretest.FatTree(20, 2), 0)
	s.must(s.client.Set(t.Context(), mad.Route{}, mad.AttrMulticastTable, mad.MulticastModifier(1, 0), &mad.MulticastBlock{1: 0b101}))
	s.must(s.client.Set(t.Context(), mad.Route{}, mad.AttrMulticastTable, mad.MulticastModifier(1, 1), &mad.MulticastBlock{1: 0b10000}))
	table, err := discover.MulticastTable(t.Context(), s.client, mad.Route{}, 20, 40)
	if s.must(err); !slices.Equal(table[33], []uint8{0, 2, 20}) || table[1] != nil {
		t.Errorf("got %v", table)
	}
}
