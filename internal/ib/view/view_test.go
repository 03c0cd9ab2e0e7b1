package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
)

// ring is three switches in a ring, with a fourth and some hosts hanging off it.
const ring = "A-B B-C C-A C-D A-h1 D-h2"

// scan gives a view of its own to each test, which may therefore doctor it.
func scan(t *testing.T, cables, from string) Fabric {
	t.Helper()
	network := hardware.New(hardwaretest.Sketch(cables))
	t.Cleanup(network.Close)
	subnet, err := discover.Scan(t.Context(), mad.NewClient(hardwaretest.Attach(t, network, from)), discover.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Of(subnet, nil)
}

func TestWalk(t *testing.T) {
	f := scan(t, ring, "A")
	for route, want := range map[string]string{"0": "A port 0", "0,1": "B port 0", "0,1,2,2": "A port 0", "0,2,3,2": "h2 port 1"} {
		if end, err := f.Walk(route); err != nil || f.Port(end) != want {
			t.Errorf("%s: got %s, %v, want %s", route, f.Port(end), err, want)
		}
	}
	for route, want := range map[string]string{"0,1,9": "B port 9, which has no link", "0,13": "13", "0,x": "0,x"} {
		if _, err := f.Walk(route); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", route, err, want)
		}
	}
}

func TestCutOff(t *testing.T) {
	for _, c := range []struct {
		cables, from, node string
		port               uint8
		want               string
	}{
		{ring, "A", "A", 1, ""},
		{ring, "A", "A", 9, ""},
		{ring, "A", "A", 3, "h1"},
		{ring, "A", "C", 3, "D h2"},
		{ring, "A", "D", 1, "D h2"},
		{ring, "h1", "D", 2, "h2"},
		{ring, "h1", "A", 3, "A B C D h2"},
		{"A-B A-B", "A", "A", 1, ""},
		{"A-B A-h B-h", "A", "A", 1, "B"}, // a host does not forward
	} {
		f := scan(t, c.cables, c.from)
		var names []string
		for _, node := range f.CutOff(hardwaretest.Port(f.Graph, c.node, c.port)) {
			names = append(names, f.Name(node))
		}
		slices.Sort(names)
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRouteTo(t *testing.T) {
	for _, c := range []struct {
		own, master, target uint16
		routed, byLID       bool
	}{{0, 0, 0, false, false}, {1, 0, 7, false, false}, {1, 1, 0, true, false}, {1, 1, 7, true, true}} {
		f := scan(t, ring, "A")
		end, own := hardwaretest.Port(f.Graph, "B", 2), f.Subnet.Info(f.Subnet.Self)
		own.LID, own.SMLID, f.Graph.EndPort(end).LID = c.own, c.master, c.target
		want := mad.Route{Path: mad.Path{1}}
		if c.byLID {
			want = mad.Route{LID: c.target}
		}
		if got, err := f.RouteTo(end), f.CheckRouted(); got.String() != want.String() || (err == nil) != c.routed {
			t.Errorf("%+v: got %v, %v, want %v", c, got, err, want)
		}
	}
}

func TestShortfall(t *testing.T) {
	const upTo4X, upToDDR, upToQDR = mad.Width1X | mad.Width4X, 3, 7
	for _, c := range []struct {
		width, farWidths mad.Width
		speed            mad.Speed
		farSpeeds        uint8
		want             string
	}{
		{mad.Width4X, upTo4X, mad.QDR, upToQDR, ""},
		{mad.Width4X, upTo4X, mad.DDR, upToDDR, ""},
		{mad.Width4X, upTo4X, mad.SDR, upToDDR, "runs at 4X SDR, but both ends support 4X DDR"},
		{mad.Width1X, upTo4X, mad.QDR, upToQDR, "runs at 1X QDR, but both ends support 4X QDR"},
		{mad.Width1X, mad.Width1X, mad.QDR, upToQDR, "runs at 1X QDR"},
		{mad.Width4X, upTo4X, mad.FDR10, upToQDR, ""}, // PortInfo calls it QDR
	} {
		f := scan(t, "A-B", "A")
		near, far := hardwaretest.Port(f.Graph, "A", 1), hardwaretest.Port(f.Graph, "B", 1)
		f.Graph.Port(near).Width, f.Graph.Port(near).Speed = c.width, c.speed
		f.Subnet.Info(far).WidthSupported, f.Subnet.Info(far).SpeedSupported = c.farWidths, c.farSpeeds
		if got := f.Shortfall(near); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestStatus(t *testing.T) {
	f := scan(t, ring, "A")
	host := hardwaretest.Port(f.Graph, "h1", 1)
	f = Of(f.Subnet, map[mad.GUID]string{f.Graph.Nodes[host.Node].GUID: "login"})
	up := f.Status(hardwaretest.Port(f.Graph, "A", 3))
	if up.Node != "A" || up.State != mad.Init || up.Width != mad.Width4X || up.Speed != mad.QDR || up.Peer == nil || up.Peer.Node != "login" || up.Peer.Port != 1 {
		t.Errorf("a port with a link: %+v, peer %+v", up, up.Peer)
	}
	got, err := json.Marshal(f.Status(hardwaretest.Port(f.Graph, "A", 9)))
	want := fmt.Sprintf(`{"node":"A","type":"switch","guid":"%v","lid":0,"port":9,"state":"Down","physical_state":"Polling"}`, up.GUID)
	if string(got) != want || err != nil {
		t.Errorf("a port without: got %s, %v, want %s", got, err, want)
	}
}

func TestSockets(t *testing.T) {
	f := scan(t, "A-h1 A-h2 A-h2", "A")
	for name, want := range map[string]int{"A": 12, "h1": 1, "h2": 2} {
		if got := f.Sockets(nil, hardwaretest.Node(f.Graph, name)); len(got) != want || got[0].Port != 1 {
			t.Errorf("%s: got %v, want %d ports from 1", name, got, want)
		}
	}
}
