package topofile

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// TestMain fixes the seed of the property tests; -rapid.seed=0 asks for a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "9288")
	m.Run()
}

func written(g *topology.Graph, options NetOptions) string {
	var text strings.Builder
	_ = WriteNet(&text, g, options)
	return text.String()
}

func TestWriteNet(t *testing.T) {
	want := "\n" + net("vendid=0x2c9\n", "vendid=0x2c9\ndevid=0x0\n")
	if got := written(mustRead(t, netFile), NetOptions{}); got != want {
		t.Errorf("got%swant%s", got, want)
	}
}

func TestWriteGroupedChassis(t *testing.T) {
	g := chassis.Model{Number: 9288}.Build()
	text := written(g, NetOptions{Grouped: true})
	for _, want := range []string{"\nChassis 1 (guid 0x8f10400401a2c)\n", "# ISR9288 Spine 4 Chip 3\n", "# ISR9288 Line 1 Chip 2\n", "\n[13][ext 6]\t", "\nNon-Chassis Nodes\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if mustRead(t, text).Fingerprint() != g.Fingerprint() {
		t.Error("it reads back as another fabric")
	}
}

func drawGraph(t *rapid.T) *topology.Graph {
	g := &topology.Graph{}
	var ends []topology.End
	for i := range rapid.IntRange(1, 8).Draw(t, "nodes") {
		node := topology.Node{
			Type:        mad.Switch,
			GUID:        mad.GUID(rapid.Uint32().Draw(t, "guid"))<<32 | mad.GUID(i+1)<<16,
			SystemGUID:  mad.GUID(rapid.IntRange(0, 2).Draw(t, "system")),
			VendorID:    uint32(rapid.SampledFrom([]int{0, mad.VendorMellanox, 0xffffff}).Draw(t, "vendor")),
			DeviceID:    rapid.Uint16().Draw(t, "device"),
			Description: rapid.StringMatching(`([ -~é]|"| lid 7 | 1xSDR |#){0,9}`).Draw(t, "description"),
		}
		if i > 0 {
			node.Type = mad.NodeType(rapid.IntRange(1, 3).Draw(t, "type"))
		}
		node.EnhancedPort0 = node.IsSwitch() && rapid.Bool().Draw(t, "enhanced")
		for port := range g.Nodes[g.Add(node, rapid.IntRange(1, 5).Draw(t, "ports"))].PortCount() {
			ends = append(ends, topology.End{Node: i, Port: uint8(port + 1)})
		}
	}
	ends = rapid.Permutation(ends).Draw(t, "ends")
	for i := range rapid.IntRange(0, len(ends)/2).Draw(t, "cables") {
		g.Connect(ends[2*i], ends[2*i+1], rapid.SampledFrom(mad.Widths[:]).Draw(t, "width"), mad.Speed(rapid.IntRange(1, int(mad.XDR)).Draw(t, "speed")))
	}
	for end, port := range g.EndPorts() {
		port.GUID = g.Nodes[end.Node].GUID + 0x100 + mad.GUID(end.Port)
		port.LID, port.LMC = uint16(end.Node*8+int(end.Port)+1)<<7, rapid.Uint8Range(0, 7).Draw(t, "lmc")
	}
	return g
}

// facts lists what a file must keep of a graph, in an order of its own.
func facts(g *topology.Graph) []string {
	var list []string
	for _, node := range g.Nodes {
		for number, peer := range node.Links() {
			list = append(list, fmt.Sprint(node.GUID, number, node.Ports[number].Width, node.Ports[number].Speed, g.Nodes[peer.Node].GUID, peer.Port))
		}
		list = append(list, fmt.Sprint(node.GUID, node.Type, node.PortCount(), node.SystemGUID, node.VendorID, node.DeviceID, node.EnhancedPort0, node.Description))
	}
	for end, port := range g.EndPorts() {
		list = append(list, fmt.Sprint(g.Nodes[end.Node].GUID, end.Port, port.GUID, port.LID, port.LMC))
	}
	slices.Sort(list)
	return list
}

func TestWrittenFileReadsBack(t *testing.T) {
	testkit.LongComputation(t)
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		text := written(g, NetOptions{Grouped: rapid.Bool().Draw(t, "grouped")})
		read, warnings, err := Read("f", strings.NewReader(text))
		if err != nil || len(warnings) != min(len(g.Subnets())-1, 1) || !reflect.DeepEqual(facts(read), facts(g)) {
			t.Fatalf("got %v, %v or another fabric from\n%s", err, warnings, text)
		}
	})
}

func TestGroupLedByARouterIsWritten(t *testing.T) {
	g := mustRead(t, "sysimgguid=0x9\nRt 1 \"r\"\nsysimgguid=0x9\nSwitch 1 \"s\"\n")
	if got := mustRead(t, written(g, NetOptions{Grouped: true})); got.Fingerprint() != g.Fingerprint() {
		t.Errorf("got\n%s", sketch(got))
	}
}
