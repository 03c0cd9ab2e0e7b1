package chassis

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// part describes a Voltaire device id.
type part struct {
	model Model
	role  Role
	board string
	// wiring is that of a fabric board.
	wiring *wiring
}

// wiring is how a type of fabric board meets the line boards.
type wiring struct {
	// Each line chip has linksToChip neighbouring ports of a fabric chip, in the order of slots and chips.
	linksToChip, chipsOnLineBoard int
	// slots and chips have a digit for each port of a line chip: the fabric slot behind it, or 0, and the chip there.
	slots, chips string
}

var (
	wiring4    = &wiring{3, 2, "111222333444", "111111111111"}
	wiring12   = &wiring{1, 2, "111222333444", "123123123123"}
	wiring4700 = &wiring{2, 1, "112233445566778899", "111111111111111111"}
	wiringX2   = &wiring{1, 1, "112233445566778899", "212121212121212121"}
	wiring4200 = &wiring{4, 1, "111100222233334444", "111111111111111111"}
)

var parts = map[uint16]part{
	deviceFCRouter: {},
	deviceIPRouter: {},
	0x5a02:         {}, // an ISR 9600's spine, whose wiring is not known
	0x5a03:         {}, // and its leaf
	0x5a04:         {}, // a host adapter
	0x5a05:         {}, // the SW 6IB4
	0x5a20:         {}, // a blade switch
	0x5a07:         {model: Model{9288, false}},
	0x5a39:         {model: Model{2012, false}},
	0x5a41:         {model: Model{2004, false}},

	device9024:    {model: Model{9024, false}},
	0x5a0c:        {model: Model{9024, false}}, // with 12X ports
	0x5a30:        {model: Model{9024, true}},
	device9024DDR: {model: Model{9024, true}},
	0x5a5a:        {model: Model{4036, false}},

	deviceSFB12:    {Model{9288, false}, Spine, "sFB-12", wiring12},
	deviceSFB12DDR: {Model{9288, true}, Spine, "sFB-12", wiring12},
	deviceSFB4:     {Model{9096, false}, Spine, "sFB-4", wiring4},
	deviceSFB4DDR:  {Model{9096, true}, Spine, "sFB-4", wiring4},
	0x5a37:         {Model{2012, false}, Spine, "sFB-2012", wiring12},
	0x5a40:         {Model{2004, false}, Spine, "sFB-2004", wiring4},
	0x5a5c:         {Model{4700, false}, Spine, "sFB-4700", wiring4700},
	0x5a5d:         {Model{4700, false}, Spine, "sFB-4700X2", wiringX2},
	0x5a60:         {Model{4200, false}, Spine, "sFB-4200", wiring4200},

	deviceSLB24:    {role: Line, board: SLB24},
	deviceSLB24DDR: {role: Line, board: SLB24},
	deviceSLB8:     {role: Line, board: SLB8},
	0x5a38:         {role: Line, board: "sLB-2024"},
	0x5a42:         {role: Line, board: "sRB-2004"},
	0x5a5b:         {role: Line, board: "sLB-4018"},
}

// slots has the line and fabric slots of each modular model.
var slots = map[int]struct{ line, fabric int }{9096: {4, 4}, 2004: {4, 4}, 9288: {12, 4}, 2012: {12, 4}, 4200: {9, 4}, 4700: {18, 9}}

// LineSlots returns how many line boards a modular model takes.
func (m Model) LineSlots() int { return slots[m.Number].line }

// FabricSlots returns how many fabric boards it takes.
func (m Model) FabricSlots() int { return slots[m.Number].fabric }

// ChipPorts returns the size of the model's chips: 36 in the QDR models, and 24 before.
func (m Model) ChipPorts() int {
	if m.Number/1000 == 4 {
		return 36
	}
	return chipPorts
}

var slb24Front = [][]int{{6, 5, 4, 18, 17, 16, 1, 2, 3, 13, 14, 15}, {12, 11, 10, 24, 23, 22, 7, 8, 9, 19, 20, 21}}

// frontPorts gives, for each chip of a board, the panel's numbers of the upper half of its ports.
var frontPorts = map[string][][]int{
	SLB24:        slb24Front,
	"sRB-2004":   slb24Front,
	SLB8:         {{2, 2, 2, 6, 6, 6, 1, 1, 1, 5, 5, 5}, {4, 4, 4, 8, 8, 8, 3, 3, 3, 7, 7, 7}},
	"sLB-2024":   {numbered(13, 12, 1), numbered(1, 12, 1)},
	"sLB-4018":   {numbered(1, 18, 1)},
	"sFB-4700X2": {numbered(7, 6, 3), numbered(1, 6, 3)},
}

// numbered lists connectors in a row, each once for each of its 4X links.
func numbered(first, count, links int) (numbers []int) {
	for i := range count * links {
		numbers = append(numbers, first+i/links)
	}
	return numbers
}

// FrontPortOf returns the number on a type of board of a chip's port, or 0 for one that faces the midplane.
func FrontPortOf(board string, chip, port int) int {
	chips := frontPorts[board]
	if chip < 1 || chip > len(chips) {
		return 0
	}
	numbers := chips[chip-1]
	if port <= len(numbers) || port > 2*len(numbers) {
		return 0
	}
	return numbers[port-len(numbers)-1]
}

func partOf(node *topology.Node) part {
	if node.VendorID != mad.VendorVoltaire || !node.IsSwitch() {
		return part{}
	}
	return parts[node.DeviceID]
}

// IsUnknownDevice reports a Voltaire switch whose device id is not known here.
// It is treated as a plain switch.
func IsUnknownDevice(node *topology.Node) bool {
	_, known := parts[node.DeviceID]
	return node.IsSwitch() && node.VendorID == mad.VendorVoltaire && !known
}

// CanAdapt reports whether a node is a switch that may do adaptive routing. The 24-port chip of the ISR models cannot.
func CanAdapt(node *topology.Node) bool {
	p := partOf(node)
	return node.IsSwitch() && (p == part{} || p.model.ChipPorts() > chipPorts || p.board == "sLB-4018")
}

// lineAt returns the place of the line chip behind a port of this fabric chip. It reports false for an external port.
func (p part) lineAt(port uint8) (Place, bool) {
	position := (int(port) - 1) / p.wiring.linksToChip
	place := Place{Role: Line, Slot: position/p.wiring.chipsOnLineBoard + 1, Chip: position%p.wiring.chipsOnLineBoard + 1}
	return place, place.Slot <= p.model.LineSlots()
}

// spineAt returns the place of this fabric chip, by the line chip's port that leads to it.
func (p part) spineAt(linePort uint8) (Place, bool) {
	if int(linePort) > len(p.wiring.slots) {
		return Place{}, false
	}
	place := Place{Role: Spine, Slot: int(p.wiring.slots[linePort-1] - '0'), Chip: int(p.wiring.chips[linePort-1] - '0')}
	return place, place.Slot > 0
}
