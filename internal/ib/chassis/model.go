// Package chassis knows Voltaire's ISR switches: how to build each model as a
// graph, and how to recognise its boards and front ports in any graph.
package chassis

import (
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// The device ids of what can be built.
const (
	deviceFCRouter = 0x5a00
	deviceIPRouter = 0x5a01
	device9024     = 0x5a06
	deviceSFB12    = 0x5a08
	deviceSLB24    = 0x5a09
	deviceSFB4     = 0x5a0b
	deviceSLB8     = 0x5a0d
	device9024DDR  = 0x5a31
	deviceSFB12DDR = 0x5a32
	deviceSFB4DDR  = 0x5a33
	deviceSLB24DDR = 0x5a34
)

// The sizes of the models that Build makes.
const (
	chipPorts        = 24
	fabricPorts      = 12 // of a line chip; the rest face the front
	fabricBoards     = 4
	chipsOnLineBoard = 2
	linksToEachBoard = fabricPorts / fabricBoards
)

// The GUIDs of built chassis. That of the 9024 is the one in the public transcript.
const (
	guid9024       = 0x0008f10400412c0c
	guidChassis    = 0x0008f10400401a2c
	guidFirstLine  = 0x0008f104003f0a10
	guidsEachBoard = 4
)

// Model is a kind of ISR switch.
type Model struct {
	Number int // such as 9024 or 9288; 0 for another maker's switch
	DDR    bool
}

// ParseModel reads a model that Build can make, such as "9288" or "9024D".
func ParseModel(text string) (Model, error) {
	bare := strings.TrimPrefix(strings.ToUpper(text), "ISR")
	for _, number := range []int{9024, 9096, 9288} {
		for _, model := range []Model{{number, false}, {number, true}} {
			if "ISR"+bare == model.String() {
				return model, nil
			}
		}
	}
	return Model{}, fmt.Errorf("%q is no model: give 9024, 9096 or 9288, with D after it for DDR", text)
}

// String returns the model as prompts show it, such as "ISR9024D".
func (m Model) String() string {
	switch {
	case m.Number == 0:
		return "ISR"
	case m.DDR:
		return fmt.Sprintf("ISR%dD", m.Number)
	default:
		return fmt.Sprintf("ISR%d", m.Number)
	}
}

// Modular reports whether the model is made of line and fabric boards.
func (m Model) Modular() bool { return m.LineSlots() > 0 }

func (m Model) chipsOnFabricBoard() int { return m.LineSlots() / fabricBoards }

// midplane returns where the k-th link (from 0) of a line chip arrives on a
// fabric board. Slots and chips count from 1.
func (m Model) midplane(lineSlot, lineChip, k int) (fabricChip int, port uint8) {
	place := (lineSlot-1)*chipsOnLineBoard + lineChip - 1
	if m.Number == 9288 {
		return k + 1, uint8(place + 1)
	}
	return 1, uint8(place*linksToEachBoard + k + 1)
}

// Build returns the model with every board fitted and a host on every front
// port, numbered in the order of the front panel.
func (m Model) Build() *topology.Graph {
	g := &topology.Graph{}
	var panel []topology.End
	if m.Modular() {
		panel = m.buildBoards(g)
	} else {
		chip := addChip(g, guid9024, guid9024, m.pick(device9024, device9024DDR), m.String()+" Voltaire")
		for port := range uint8(chipPorts) {
			panel = append(panel, topology.End{Node: chip, Port: port + 1})
		}
	}
	for serial, end := range panel {
		g.AddHost(topology.HostName(serial, len(panel)), serial, end, m.speed())
	}
	return g
}

// buildBoards adds the chips and the midplane, and returns the front ports in order.
func (m Model) buildBoards(g *topology.Graph) []topology.End {
	device, board := m.pick(deviceSFB12, deviceSFB12DDR), "sFB-12"
	if m.Number == 9096 {
		device, board = m.pick(deviceSFB4, deviceSFB4DDR), "sFB-4"
	}
	var spines [fabricBoards][]int
	for slot := range spines {
		for chip := range m.chipsOnFabricBoard() {
			guid := mad.GUID(guidChassis + slot*guidsEachBoard + chip + 1)
			spines[slot] = append(spines[slot], addChip(g, guid, guidChassis, device, fmt.Sprintf("ISR%d Voltaire %s", m.Number, board)))
		}
	}
	panel := make([]topology.End, m.LineSlots()*chipPorts)
	for slot := range m.LineSlots() {
		for chip := range chipsOnLineBoard {
			guid := mad.GUID(guidFirstLine + slot*chipsOnLineBoard + chip)
			line := addChip(g, guid, guidChassis, m.pick(deviceSLB24, deviceSLB24DDR), "ISR9288/ISR9096 Voltaire sLB-24")
			for link := range fabricPorts {
				fabricChip, port := m.midplane(slot+1, chip+1, link%linksToEachBoard)
				spine := spines[link/linksToEachBoard][fabricChip-1]
				g.Connect(topology.End{Node: line, Port: uint8(link + 1)}, topology.End{Node: spine, Port: port}, mad.Width4X, m.speed())
			}
			for port := fabricPorts + 1; port <= chipPorts; port++ {
				panel[slot*chipPorts+FrontPortOf(SLB24, chip+1, port)-1] = topology.End{Node: line, Port: uint8(port)}
			}
		}
	}
	return panel
}

func (m Model) pick(sdr, ddr uint16) uint16 {
	if m.DDR {
		return ddr
	}
	return sdr
}

func (m Model) speed() mad.Speed {
	if m.DDR {
		return mad.DDR
	}
	return mad.SDR
}

func addChip(g *topology.Graph, guid, system mad.GUID, device uint16, description string) int {
	index := g.Add(topology.Node{
		Type: mad.Switch, GUID: guid, SystemGUID: system, Description: description,
		VendorID: mad.VendorVoltaire, DeviceID: device, Revision: 0xa1,
	}, chipPorts)
	g.Nodes[index].Ports[0].GUID = guid
	return index
}
