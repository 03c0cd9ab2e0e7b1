package e2e

import (
	"fmt"
	"strings"
	"testing"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// director describes the midplane of a later Voltaire chassis, from the side of the line chips.
type director struct {
	spineID          uint16
	lineIDs          []uint16
	ports, lineChips int
	// trace returns the fabric chip, from 0, and its port for a port of a line chip, or 0 for no link.
	trace func(lineChip, port int) (spine, spinePort int)
	want  string
}

var directors = map[string]director{
	"2012":   {0x5a37, []uint16{0x5a38}, 24, 24, func(l, p int) (int, int) { return p - 1, l + 1 }, "ISR2012 Line 12 Chip 2"},
	"2004":   {0x5a40, []uint16{0x5a38, 0x5a38, 0x5a42, 0x5a42}, 24, 8, func(l, p int) (int, int) { return (p - 1) / 3, 3*l + (p-1)%3 + 1 }, "ISR2004 Spine 4 Chip 1"},
	"4700":   {0x5a5c, []uint16{0x5a5b}, 36, 18, func(l, p int) (int, int) { return (p - 1) / 2, 2*l + (p-1)%2 + 1 }, "ISR4700 Spine 9 Chip 1"},
	"4700X2": {0x5a5d, []uint16{0x5a5b}, 36, 18, func(l, p int) (int, int) { return (p - 1) ^ 1, l + 1 }, "ISR4700 Spine 9 Chip 2"},
	"4200": {0x5a60, []uint16{0x5a5b}, 36, 9, func(l, p int) (int, int) {
		if p == 5 || p == 6 {
			return 0, 0
		}
		if p > 6 {
			p -= 2
		}
		return (p - 1) / 4, 4*l + (p-1)%4 + 1
	}, "ISR4200 Line 9 Chip 1"},
}

// build puts hosts on all external ports of the first four line chips and the first two fabric chips.
func (d director) build() *topology.Graph {
	g, chips := &topology.Graph{}, map[string]int{}
	chip := func(name string, id uint16) int {
		if _, made := chips[name]; !made {
			chips[name] = g.AddSwitch(name, d.ports)
			g.Nodes[chips[name]].VendorID, g.Nodes[chips[name]].DeviceID = mad.VendorVoltaire, id
		}
		return chips[name]
	}
	addHosts := func(node int) {
		for port := d.ports/2 + 1; port <= d.ports; port++ {
			if end := (topology.End{Node: node, Port: uint8(port)}); !g.Port(end).Linked() {
				g.AddHost(fmt.Sprint("host", len(g.Nodes)), len(g.Nodes), end, mad.DDR)
			}
		}
	}
	for l := range d.lineChips {
		line := chip(fmt.Sprint("line", l), d.lineIDs[l%len(d.lineIDs)])
		for port := 1; port <= d.ports/2; port++ {
			if spine, spinePort := d.trace(l, port); spinePort != 0 {
				far := topology.End{Node: chip(fmt.Sprint("spine", spine), d.spineID), Port: uint8(spinePort)}
				g.Connect(topology.End{Node: line, Port: uint8(port)}, far, mad.Width4X, mad.DDR)
			}
		}
	}
	for _, name := range []string{"line0", "line1", "line2", "line3", "spine0", "spine1"} {
		addHosts(chips[name])
	}
	return g
}

func TestLaterChassisAreGroupedAsByStock(t *testing.T) {
	t.Parallel()
	for name, d := range directors {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			if err := topofile.WriteNet(&text, d.build(), topofile.NetOptions{}); err != nil {
				t.Fatal(err)
			}
			s := serveSim(t, "--fabric", writeFile(t, "director.net", text.String()))
			ours, stock := varying.ReplaceAllString(s.server.run("utilities ibnetdiscover -g"), ""), varying.ReplaceAllString(s.run(t, "ibnetdiscover -g"), "")
			if wantAll(t, stock, d.want, "[ext "); ours != stock {
				t.Error(firstDifference(ours, stock))
			}
			wantAll(t, s.server.run("version show; front show; utilities route verify; alarms show"), "ISR "+name[:4], "| L4 s", "No alarm")
		})
	}
}
