package chassis

import (
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// What goes into a line slot, and into a router drawer.
const (
	SLB24    = "sLB-24"
	SLB8     = "sLB-8-12"
	Drawer   = "sRBD"
	IPRouter = "IPR"
	FCRouter = "FCR"
)

// RoutersInDrawer is how many router modules share a line slot.
const RoutersInDrawer = 3

// FabricBoard returns the type of a modular model's fabric boards.
func (m Model) FabricBoard() string {
	if m.Number == 9096 {
		return "sFB-4"
	}
	return "sFB-12"
}

// Blueprint describes the chips of a board or of a router module, but for their GUIDs.
type Blueprint struct {
	Chip         topology.Node
	Chips, Ports int
	Speed        mad.Speed
}

// Blueprint returns that of a type of module. A type that is no line board or router is the fabric board.
func (m Model) Blueprint(kind string) Blueprint {
	b := Blueprint{topology.Node{Type: mad.Switch, VendorID: mad.VendorVoltaire, Revision: 0xa1}, chipsOnLineBoard, chipPorts, m.speed()}
	b.Chip.Description = "ISR9288/ISR9096 Voltaire " + kind
	switch kind {
	case SLB24:
		b.Chip.DeviceID = m.pick(deviceSLB24, deviceSLB24DDR)
	case SLB8:
		b.Chip.DeviceID = deviceSLB8
	case IPRouter:
		b.Chip.Type, b.Chip.DeviceID, b.Chips, b.Ports, b.Speed = mad.Adapter, deviceIPRouter, 1, 2, mad.SDR
	case FCRouter:
		b.Chip.Type, b.Chip.DeviceID, b.Chips, b.Ports, b.Speed = mad.Adapter, deviceFCRouter, 1, 2, mad.SDR
	default:
		b.Chip.DeviceID, b.Chips = m.pick(deviceSFB12, deviceSFB12DDR), m.chipsOnFabricBoard()
		if m.Number == 9096 {
			b.Chip.DeviceID = m.pick(deviceSFB4, deviceSFB4DDR)
		}
		b.Chip.Description = fmt.Sprintf("ISR%d Voltaire %s", m.Number, m.FabricBoard())
	}
	return b
}

// Trace is a link of the midplane, from a chip in a line slot to one on a fabric board. All count from 1.
type Trace struct {
	Chip, FabricSlot, FabricChip int
	Port, FabricPort             uint8
}

// LineTraces returns the links of the line board in a slot.
func (m Model) LineTraces(slot int) (traces []Trace) {
	for chip := 1; chip <= chipsOnLineBoard; chip++ {
		for link := range fabricPorts {
			fabricChip, port := m.midplane(slot, chip, link%linksToEachBoard)
			traces = append(traces, Trace{chip, link/linksToEachBoard + 1, fabricChip, uint8(link + 1), port})
		}
	}
	return traces
}

// RouterTraces returns the links of a router module, which reach the first and the last fabric board only.
func (m Model) RouterTraces(slot, position int) []Trace {
	fabricChip, port := m.midplane(slot, 1, RoutersInDrawer-position)
	return []Trace{{1, 1, fabricChip, 1, port}, {1, fabricBoards, fabricChip, 2, port}}
}

// Router is a router module in a drawer.
type Router struct {
	Node, Slot, Position int
	Type                 string
}

// Routers returns those of a chassis, once for each of their links.
func (l *Layout) Routers(c *Chassis) (routers []Router) {
	types := map[uint16]string{deviceIPRouter: IPRouter, deviceFCRouter: FCRouter}
	for _, chip := range c.Chips {
		for port, peer := range l.graph.Nodes[chip].Links() {
			node, spine := &l.graph.Nodes[peer.Node], l.places[chip]
			if spine.Role != Spine || node.VendorID != mad.VendorVoltaire || types[node.DeviceID] == "" {
				continue
			}
			board := partOf(&l.graph.Nodes[chip])
			line, internal := board.lineAt(port)
			if !internal || board.model.ChipPorts() != chipPorts {
				continue
			}
			link := spine.Chip - 1 + int(port-1)%board.wiring.linksToChip
			routers = append(routers, Router{peer.Node, line.Slot, RoutersInDrawer - link, types[node.DeviceID]})
		}
	}
	return routers
}
