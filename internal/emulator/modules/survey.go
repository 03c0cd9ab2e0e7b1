package modules

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/naming"
)

// Bay is an emulated switch as one who stands before it finds it.
type Bay struct {
	Hardware *hardware.Network
	// Names has the wiring, with the nodes that are off.
	Names   *naming.Directory
	Fitting *Fitting
}

// absent stands for a chip that a board in a topology file lacks.
const absent = -1

// Seen returns the boards and router modules that a graph has of the switch at its home.
func Seen(names *naming.Directory) Inventory {
	v := Inventory{Model: names.Layout.ModelOf(names.Home)}
	home, placed := names.Layout.Place(names.Home)
	if !placed {
		board := Module{Name: "SW1", Kind: SwitchBoard, Slot: 1, Type: v.Model.String(), nodes: []int{names.Home}}
		if v.Model.Number == 0 {
			board.Type = fmt.Sprintf("device 0x%04x", names.Graph.Nodes[names.Home].DeviceID)
		}
		if names.Graph.Nodes[names.Home].IsSwitch() {
			v.Modules = []Module{board.seenIn(names)}
		}
		return v
	}
	board := func(m Module, role chassis.Role) Module {
		for _, node := range home.Chassis.Chips {
			if place, _ := names.Layout.Place(node); place.Role == role && place.Slot == m.Slot {
				m.Type, m.nodes = place.Board, append(m.nodes, slices.Repeat([]int{absent}, max(place.Chip-len(m.nodes), 0))...)
				m.nodes[place.Chip-1] = node
			}
		}
		return m.seenIn(names)
	}
	routers := names.Layout.Routers(home.Chassis)
	for slot := 1; slot <= v.Model.LineSlots(); slot++ {
		line := board(Module{Name: fmt.Sprint("L", slot), Kind: LineBoard, Slot: slot}, chassis.Line)
		if slices.ContainsFunc(routers, func(r chassis.Router) bool { return r.Slot == slot }) {
			v.Modules = append(v.Modules, drawer(names, line, routers)...)
		} else {
			v.Modules = append(v.Modules, line)
		}
	}
	for slot := 1; slot <= v.Model.FabricSlots(); slot++ {
		v.Modules = append(v.Modules, board(Module{Name: fmt.Sprint("S", slot), Kind: FabricBoard, Slot: slot, Rear: true}, chassis.Spine))
	}
	return v
}

func (m Module) seenIn(names *naming.Directory) Module {
	m.State = Unseen
	for _, node := range m.chips() {
		m.State, m.Chips = OK, append(m.Chips, names.Graph.Nodes[node].GUID)
		m.Serial = fmt.Sprintf("%016X", uint64(m.Chips[0])) // no datagram tells a serial number, and a GUID is as unique
	}
	return m
}

func (m Module) chips() []int {
	return slices.DeleteFunc(slices.Clone(m.nodes), func(node int) bool { return node == absent })
}

// drawer returns a line slot as a router drawer, followed by its three places.
func drawer(names *naming.Directory, line Module, routers []chassis.Router) []Module {
	list := []Module{{Name: line.Name, Kind: RouterDrawer, Slot: line.Slot, Type: chassis.Drawer, State: OK}}
	for position := 1; position <= chassis.RoutersInDrawer; position++ {
		m := Module{Name: fmt.Sprintf("R%d.%d", line.Slot, position), Kind: Router, Slot: position, Parent: line.Name}
		for _, r := range routers {
			if r.Slot == line.Slot && r.Position == position {
				m.Type, m.nodes = r.Type, []int{r.Node}
			}
		}
		list = append(list, m.seenIn(names))
	}
	return list
}

// equipment is what a model has beside its boards. The manual has the ISR 9024 cooled without fans.
var equipment = map[int]struct {
	managers, controllers, supplies, supplyWatts int
	fans                                         []string
}{
	9024: {1, 0, 2, 100, nil},
	9096: {2, 1, 4, 350, []string{"sFU-8"}},
	9288: {2, 1, 5, 600, []string{"sFU-8", "sFU-4"}},
}

// Inventory returns every slot of an ISR. Of another switch it has only the chip.
func (b Bay) Inventory() Inventory {
	v := Seen(b.Names)
	has, known := equipment[v.Model.Number]
	if v.Modelled = known; !known {
		return v
	}
	seen, off := v.Modules, b.Hardware.Faults().Off
	v.Modules = nil
	for _, m := range seen {
		slots := []Module{m}
		if m.Kind == LineBoard && b.Fitting.Slots[m.Name].Type == chassis.Drawer {
			slots = drawer(b.Names, m, nil)
		}
		for _, m := range slots {
			if parent, _ := v.named(m.Parent); m.Parent == "" || parent.Present() {
				m = b.judged(m, off)
				v.Modules = append(append(v.Modules, m), b.opticalAdapters(m)...)
			}
		}
	}
	add := func(prefix string, kind Kind, types ...string) {
		for i, each := range types {
			v.Modules = append(v.Modules, b.judged(Module{Name: fmt.Sprint(prefix, i+1), Kind: kind, Slot: i + 1, Rear: true, Type: each, State: OK}, nil))
		}
	}
	first := len(v.Modules)
	add("sMB", ManagementBoard, slices.Repeat([]string{"sMB"}, has.managers)...)
	if b.Fitting.SecondActive && has.managers > 1 {
		first++
	}
	v.Modules[first].Active = true
	add("CTRL", Controller, slices.Repeat([]string{"sCTRL"}, has.controllers)...)
	add("PS", PowerSupply, slices.Repeat([]string{"sPSU"}, has.supplies)...)
	add("FAN", FanUnit, has.fans...)
	return v
}

// judged gives a module its state. A chip's power counts for more than the record, since a node can be switched by itself.
func (b Bay) judged(m Module, off []int) Module {
	record, chips := b.Fitting.Slots[m.Name], m.chips()
	running := slices.DeleteFunc(m.chips(), func(node int) bool { return slices.Contains(off, node) })
	switch {
	case m.State == Unseen:
		m.State = Empty
	case len(chips) == 0:
		m.State, m.Serial = record.state(), fmt.Sprintf("EMU-%s-%d", strings.ToUpper(m.Name), record.Serial)
	case len(running) == 0 && record.Pulled:
		m.State = Empty
	case len(running) < len(chips):
		m.State = Failed
	}
	if m.State == Empty {
		m.Type, m.Serial, m.Chips = "", "", nil
	}
	return m
}

const opticalType = "optical"

// opticalSlots returns the ports of a board that take an optical adapter: those that are 4X.
func opticalSlots(board Module) (slots []Module) {
	const ports = 24
	prefix := map[Kind]string{LineBoard: board.Name + "/P", SwitchBoard: "P"}[board.Kind]
	for port := 1; port <= ports && prefix != "" && board.Present() && board.Type != chassis.SLB8; port++ {
		slots = append(slots, Module{Name: fmt.Sprint(prefix, port), Kind: OpticalAdapter, Slot: port, Parent: board.Name, State: Empty})
	}
	return slots
}

func (b Bay) opticalAdapters(board Module) (fitted []Module) {
	for _, m := range opticalSlots(board) {
		if record := b.Fitting.Slots[m.Name]; record.Type != "" && !record.Pulled {
			m.Type, m.State = record.Type, OK
			fitted = append(fitted, b.judged(m, nil))
		}
	}
	return fitted
}
