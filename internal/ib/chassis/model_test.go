package chassis

import (
	"fmt"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// lineChip and fabricChip find a built chip by its GUID, counting from 1.
func lineChip(g *topology.Graph, slot, chip int) int {
	index, _ := g.Find(mad.GUID(0x0008f104003f0a10 + 2*(slot-1) + chip - 1))
	return index
}

func fabricChip(g *topology.Graph, slot, chip int) int {
	index, _ := g.Find(mad.GUID(0x0008f10400401a2c + 4*(slot-1) + chip))
	return index
}

func end(node, port int) topology.End { return topology.End{Node: node, Port: uint8(port)} }

func TestParseModel(t *testing.T) {
	for text, want := range map[string]Model{
		"9024": {9024, false}, "9096d": {9096, true}, "isr9288D": {9288, true}, "": {}, "ISR": {}, "4036": {}, "9288DD": {},
	} {
		if got, err := ParseModel(text); got != want || (err != nil) != (want == Model{}) {
			t.Errorf("ParseModel(%q) = %v, %v", text, got, err)
		}
	}
}

func TestBuiltParts(t *testing.T) {
	const line = "3f ISR9288/ISR9096 Voltaire sLB-24"
	for _, c := range []struct {
		model        Model
		hosts, links int
		speed        mad.Speed
		chips        map[string]int // by device id, GUID block and description
	}{
		{Model{9024, false}, 24, 24, mad.SDR, map[string]int{"5a06 41 ISR9024 Voltaire": 1}},
		{Model{9024, true}, 24, 24, mad.DDR, map[string]int{"5a31 41 ISR9024D Voltaire": 1}},
		{Model{9096, false}, 96, 192, mad.SDR, map[string]int{"5a09 " + line: 8, "5a0b 40 ISR9096 Voltaire sFB-4": 4}},
		{Model{9096, true}, 96, 192, mad.DDR, map[string]int{"5a34 " + line: 8, "5a33 40 ISR9096 Voltaire sFB-4": 4}},
		{Model{9288, false}, 288, 576, mad.SDR, map[string]int{"5a09 " + line: 24, "5a08 40 ISR9288 Voltaire sFB-12": 12}},
		{Model{9288, true}, 288, 576, mad.DDR, map[string]int{"5a34 " + line: 24, "5a32 40 ISR9288 Voltaire sFB-12": 12}},
	} {
		g, chips := c.model.Build(), map[string]int{}
		for _, node := range g.Nodes {
			if node.IsSwitch() && node.VendorID == 0x8f1 && node.PortCount() == 24 && node.GUID>>24 == 0x0008f10400 {
				chips[fmt.Sprintf("%x %x %s", node.DeviceID, uint8(node.GUID>>16), node.Description)]++
			}
		}
		if census := g.Census(); fmt.Sprint(chips) != fmt.Sprint(c.chips) || census.Adapters != c.hosts || census.Links != c.links {
			t.Errorf("%v has %+v and chips %v", c.model, census, chips)
		}
		for from := range g.Cables() {
			if port := g.Port(from); port.Width != mad.Width4X || port.Speed != c.speed {
				t.Fatalf("%v has a link of %v %v", c.model, port.Width, port.Speed)
			}
		}
	}
}

func TestMidplane(t *testing.T) {
	for number, lineSlots := range map[int]int{9096: 4, 9288: 12} {
		g := Model{Number: number}.Build()
		for i := range lineSlots * 2 * 4 * 3 {
			l, c, s, k := i/24+1, i/12%2+1, i/3%4+1, i%3+1
			want := end(fabricChip(g, s, k), 2*(l-1)+c)
			if number == 9096 {
				want = end(fabricChip(g, s, 1), 6*(l-1)+3*(c-1)+k)
			}
			if got, _ := g.Port(end(lineChip(g, l, c), 3*(s-1)+k)).Peer(); got != want {
				t.Errorf("%d: line %d chip %d port %d leads to %v, want %v", number, l, c, 3*(s-1)+k, got, want)
			}
		}
	}
}

func TestFrontPanel(t *testing.T) {
	const slot = 3
	for device, panel := range map[uint16][2][12]int{
		0x5a09: {{6, 5, 4, 18, 17, 16, 1, 2, 3, 13, 14, 15}, {12, 11, 10, 24, 23, 22, 7, 8, 9, 19, 20, 21}},
		0x5a0d: {{2, 2, 2, 6, 6, 6, 1, 1, 1, 5, 5, 5}, {4, 4, 4, 8, 8, 8, 3, 3, 3, 7, 7, 7}},
	} {
		g := Model{Number: 9288}.Build()
		g.Nodes[lineChip(g, slot, 1)].DeviceID, g.Nodes[lineChip(g, slot, 2)].DeviceID = device, device
		l := Recognize(g)
		for chip, fronts := range panel {
			for i, front := range fronts {
				port := end(lineChip(g, slot, chip+1), 13+i)
				back, found := l.AtFront(l.Chassis[0], slot, front)
				if l.FrontPort(port) != front || !found || back.Node != port.Node || l.FrontPort(back) != front {
					t.Errorf("%x: %v is front port %d, want %d, which leads back to %v", device, port, l.FrontPort(port), front, back)
				}
			}
		}
		if l.FrontPort(end(lineChip(g, slot, 1), 12)) != 0 || l.FrontPort(end(fabricChip(g, 1, 1), 13)) != 0 {
			t.Error("a midplane port has a front number")
		}
	}
}

func TestHostsAreNumberedAlongThePanel(t *testing.T) {
	g := Model{Number: 9288}.Build()
	l := Recognize(g)
	for serial := range 288 {
		port, _ := l.AtFront(l.Chassis[0], serial/24+1, serial%24+1)
		host, _ := g.Port(port).Peer()
		if got, want := g.Nodes[host.Node].Description, fmt.Sprintf("node%03d HCA-1", serial+1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
