package chassis

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// TestMain fixes the seed of the property tests; -rapid.seed=0 asks for a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "9288")
	m.Run()
}

func truePlaces(g *topology.Graph, m Model) map[int]string {
	places := map[int]string{}
	for i := range 2 * m.LineSlots() {
		places[lineChip(g, i/2+1, i%2+1)] = fmt.Sprintf("Line %d Chip %d", i/2+1, i%2+1)
	}
	for i := range 4 * m.chipsOnFabricBoard() {
		places[fabricChip(g, i%4+1, i/4+1)] = fmt.Sprintf("Spine %d Chip %d", i%4+1, i/4+1)
	}
	return places
}

var modular = []Model{{9096, false}, {9096, true}, {9288, false}, {9288, true}}

func TestRecognizeBuiltChassis(t *testing.T) {
	for _, m := range modular {
		g := m.Build()
		l, want := Recognize(g), truePlaces(g, m)
		if c := l.Chassis[0]; len(l.Chassis) != 1 || c.Number != 1 || c.Model != m || c.GUID != 0x0008f10400401a2c || len(c.Chips) != len(want) {
			t.Errorf("%v: got %d chassis, the first %+v", m, len(l.Chassis), c)
		}
		for node := range g.Nodes {
			if place, placed := l.Place(node); placed != (want[node] != "") || placed && (place.String() != want[node] || l.ModelOf(node) != m) {
				t.Errorf("%v: node %d is at %v, want %q", m, node, place, want[node])
			}
		}
	}
	if l := Recognize(Model{9024, true}.Build()); len(l.Chassis) != 0 || l.ModelOf(0) != (Model{9024, true}) {
		t.Errorf("a 9024D is taken for %v in %d chassis", l.ModelOf(0), len(l.Chassis))
	}
}

func TestOneMidplaneLinkPlacesAChip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := rapid.SampledFrom(modular).Draw(t, "model")
		g, share := m.Build(), rapid.IntRange(0, 9).Draw(t, "tenths cut")
		want, linked := truePlaces(g, m), map[int]bool{}
		for from, to := range g.Cables() {
			if !g.Nodes[to.Node].IsSwitch() {
				continue
			}
			if rapid.IntRange(0, 9).Draw(t, "fate") < share {
				g.Disconnect(from)
			} else {
				linked[from.Node], linked[to.Node] = true, true
			}
		}
		l := Recognize(g)
		for node := range g.Nodes {
			if place, placed := l.Place(node); placed != linked[node] || placed && place.String() != want[node] {
				t.Fatalf("node %d is at %v, want %q", node, place, want[node])
			}
		}
	})
}

func TestFrontCableDoesNotJoinTwoChassis(t *testing.T) {
	g, other := Model{Number: 9288}.Build(), Model{Number: 9096}.Build()
	first := len(g.Nodes)
	for _, node := range other.Nodes {
		node.GUID -= 0x800
		g.Add(node, node.PortCount())
	}
	for from, to := range other.Cables() {
		if other.Nodes[to.Node].IsSwitch() {
			g.Connect(end(first+from.Node, int(from.Port)), end(first+to.Node, int(to.Port)), mad.Width4X, mad.SDR)
		}
	}
	front := end(lineChip(g, 1, 1), 13)
	g.Disconnect(front)
	g.Connect(front, end(first+lineChip(other, 1, 1), 13), mad.Width4X, mad.SDR)
	var got []string
	for _, c := range Recognize(g).Chassis {
		got = append(got, fmt.Sprint(c.Number, c.Model, len(c.Chips)))
	}
	if want := "[1 ISR9096 12 2 ISR9288 36]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestUnknownDeviceIsAPlainSwitch(t *testing.T) {
	g := Model{Number: 9096}.Build()
	odd, foreign := lineChip(g, 2, 1), lineChip(g, 2, 2)
	g.Nodes[odd].DeviceID, g.Nodes[foreign].VendorID = 0x5aff, mad.VendorMellanox
	l := Recognize(g)
	for node := range g.Nodes {
		if IsUnknownDevice(&g.Nodes[node]) != (node == odd) {
			t.Errorf("node %d is judged wrongly", node)
		}
	}
	if _, found := l.AtFront(l.Chassis[0], 2, 1); found || len(l.Chassis[0].Chips) != 10 || l.ModelOf(odd).String() != "ISR" {
		t.Errorf("the chassis has chips %v", l.Chassis[0].Chips)
	}
}
