package topology

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
)

// twoIslands has switches 0 and 1, joined only by the dual-port host 2. Switch 0 has a cable to itself.
func twoIslands() *Graph {
	g := &Graph{}
	a, b := g.AddSwitch("a", 4), g.AddSwitch("b", 4)
	host := g.AddHost("host", 0, End{a, 1}, mad.QDR)
	g.Connect(End{host, 2}, End{b, 1}, mad.Width1X, mad.SDR)
	g.Connect(End{a, 3}, End{a, 4}, mad.Width4X, mad.QDR)
	return g
}

func TestAdaptersDoNotJoinSubnets(t *testing.T) {
	g := twoIslands()
	if got := g.Subnets(); !reflect.DeepEqual(got, [][]int{{0}, {1}}) || g.Census() != (Census{2, 1, 0, 3}) {
		t.Errorf("got %v and %+v", got, g.Census())
	}
	g.Connect(End{0, 2}, End{1, 2}, mad.Width4X, mad.QDR)
	if got := g.Subnets(); !reflect.DeepEqual(got, [][]int{{0, 1}}) {
		t.Errorf("with a link between the switches got %v", got)
	}
}

func TestDisconnectFreesBothEndsOfOneCopy(t *testing.T) {
	original := twoIslands()
	g := original.Clone()
	g.Disconnect(End{0, 1})
	g.Disconnect(End{0, 2})
	if g.Port(End{2, 1}).Linked() || g.Nodes[2].FirstPort() != 2 || g.Census().Links != 2 {
		t.Errorf("the cable is still there: %+v", g.Nodes[2])
	}
	added := g.AddSwitch("c", 1)
	if _, found := original.Find(g.Nodes[added].GUID); found || !reflect.DeepEqual(original, twoIslands()) {
		t.Error("the original changed with its clone")
	}
}

func TestLIDIndex(t *testing.T) {
	g := twoIslands()
	g.Nodes[0].Ports[0].LID = 1
	first, second := g.Port(End{2, 1}), g.Port(End{2, 2})
	first.LID, first.LMC, second.LID, second.LMC = 4, 2, mad.MaxUnicastLID, 1
	index := g.IndexLIDs()
	for lid, want := range map[int]End{1: {0, 0}, 4: {2, 1}, 7: {2, 1}, mad.MaxUnicastLID: {2, 2}} {
		if got, found := index.Owner(lid); got != want || !found {
			t.Errorf("LID %d is at %v, want %v", lid, got, want)
		}
	}
	for _, lid := range []int{-1, 0, 3, 8, mad.FirstMulticastLID} {
		if got, found := index.Owner(lid); found {
			t.Errorf("LID %d is at %v", lid, got)
		}
	}
}

func TestFingerprintFollowsOnlyNodesAndCables(t *testing.T) {
	pair := func(first, second mad.GUID, port uint8) string {
		g := &Graph{}
		for _, guid := range []mad.GUID{first, second} {
			g.Nodes[g.Add(Node{Type: mad.Switch, GUID: guid}, 2)].Ports[0].LID = uint16(len(g.Nodes))
		}
		g.Connect(End{0, port}, End{1, port}, mad.Width4X, mad.SDR)
		return g.Fingerprint()
	}
	if base := pair(1, 2, 1); base != pair(2, 1, 1) || base == pair(1, 2, 2) || base == pair(1, 3, 1) {
		t.Error("the fingerprint depends on the wrong things")
	}
}

func TestAggregationNodeIsNoHost(t *testing.T) {
	if node := (Node{Type: mad.Adapter, Description: "Some Aggregation Node"}); node.IsHost() || !twoIslands().Nodes[2].IsHost() {
		t.Error("the wrong nodes are hosts")
	}
}

func TestFatTreeIsFull(t *testing.T) {
	for size, want := range map[[2]int]Census{
		{2, 2}: {3, 2, 0, 4}, {36, 2}: {54, 648, 0, 1296}, {4, 3}: {20, 16, 0, 48}, {8, 3}: {80, 128, 0, 384},
	} {
		g, err := FatTree(size[0], size[1])
		if err != nil || g.Census() != want || len(g.Subnets()) != 1 {
			t.Fatalf("%v: got %v, or not %+v", size, err, want)
		}
		guids, names := map[mad.GUID]bool{}, map[string]bool{}
		for end, port := range g.EndPorts() {
			guids[port.GUID], names[g.Nodes[end.Node].Description] = true, true
		}
		if len(guids) != len(g.Nodes) || len(names) != len(g.Nodes) {
			t.Errorf("%v: %d nodes have %d GUIDs and %d names", size, len(g.Nodes), len(guids), len(names))
		}
		if ports := want.Switches*size[0] + want.Adapters; 2*want.Links != ports {
			t.Errorf("%v: %d links leave some of %d ports free", size, want.Links, ports)
		}
	}
}

func TestFatTreeRefuses(t *testing.T) {
	for size, want := range map[[2]int]string{
		{0, 2}: "even number", {7, 2}: "even number", {256, 2}: "even number", {4, 4}: "2 or 3 levels", {64, 3}: "needs 70656 LIDs",
	} {
		if _, err := FatTree(size[0], size[1]); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: got %v, want %q", size, err, want)
		}
	}
}
