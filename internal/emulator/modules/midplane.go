package modules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// fitDrawer gives a line slot to a drawer. The board that was there is shelved with its front cables.
func (b Bay) fitDrawer(v Inventory, m Module) (gone []mad.GUID, err error) {
	if m.Kind == RouterDrawer {
		return nil, nil
	}
	// Slots are told by the links between line and fabric boards.
	if !slices.ContainsFunc(v.Of(LineBoard), func(other Module) bool { return other.Name != m.Name && len(other.nodes) > 0 }) {
		return nil, fmt.Errorf("%s is the last slot with a line board, without which the chassis cannot be recognised", m.Name)
	}
	for _, node := range m.chips() {
		gone = append(gone, b.Names.Graph.Nodes[node].GUID)
		for port := range b.Names.Graph.Nodes[node].Links() {
			if end := (topology.End{Node: node, Port: port}); b.Names.Layout.FrontPort(end) == 0 {
				_ = b.Hardware.RemoveCable(end) // Links has just found it
			}
		}
	}
	b.note(m.Name, func(s *slot) { s.Type, s.Shelved = chassis.Drawer, gone })
	return gone, nil
}

// clearDrawer makes a drawer's slot that of a line board again, with the chips that were shelved.
func (b Bay) clearDrawer(m *Module) (gone []mad.GUID) {
	for _, r := range b.routersIn(*m) {
		gone = append(gone, b.Names.Graph.Nodes[r.Node].GUID)
		for port := range b.Names.Graph.Nodes[r.Node].Links() {
			_ = b.Hardware.RemoveCable(topology.End{Node: r.Node, Port: port}) // a router is listed once for each link
		}
	}
	for _, guid := range b.Fitting.Slots[m.Name].Shelved {
		if node, found := b.Names.Graph.Find(guid); found {
			m.nodes = append(m.nodes, node)
		}
	}
	m.Kind = LineBoard
	b.forget(fmt.Sprintf("R%d.", m.Slot))
	b.note(m.Name, func(s *slot) { s.Type, s.Shelved = "", nil })
	return gone
}

func (b Bay) forget(prefix string) {
	maps.DeleteFunc(b.Fitting.Slots, func(name string, _ slot) bool { return strings.HasPrefix(name, prefix) })
}

// fitChips gives a slot chips of a type, still off, and joins them to the midplane.
func (b Bay) fitChips(v Inventory, m *Module, kind string) (gone []mad.GUID) {
	g, plan := b.Names.Graph, v.Model.Blueprint(kind)
	m.nodes = slices.Concat(m.nodes, slices.Repeat([]int{absent}, max(plan.Chips-len(m.nodes), 0)))
	first, isOther := b.freshGUID(m.Kind), false
	if chips := m.chips(); len(chips) > 0 {
		// A twin's board may be of the other speed, and is still of its type.
		sdr, ddr := chassis.Model{Number: v.Model.Number}, chassis.Model{Number: v.Model.Number, DDR: true}
		id := g.Nodes[chips[0]].DeviceID
		isOther = id != sdr.Blueprint(kind).Chip.DeviceID && id != ddr.Blueprint(kind).Chip.DeviceID
	}
	for i, node := range m.nodes {
		chip := plan.Chip
		if chip.GUID, chip.SystemGUID = first+mad.GUID(i), g.Nodes[b.Names.Home].SystemGUID; node == absent {
			m.nodes[i] = b.Hardware.AddNode(chip, plan.Ports, plan.Speed)
		} else if isOther {
			gone = append(gone, g.Nodes[node].GUID)
			b.Hardware.Exchange(node, chip)
			b.forget(m.Name + "/")
		}
	}
	b.join(v, *m)
	return gone
}

// join lays those midplane links of a module that have a chip at both ends, and are not there yet.
func (b Bay) join(v Inventory, m Module) {
	chip := func(name string, number int) int {
		of, _ := v.named(name)
		if name == m.Name {
			of = m
		}
		if number > len(of.nodes) {
			return absent
		}
		return of.nodes[number-1]
	}
	for _, near := range append(v.Modules[:len(v.Modules):len(v.Modules)], m) {
		var traces []chassis.Trace
		switch parent, _ := v.named(near.Parent); near.Kind {
		case LineBoard:
			traces = v.Model.LineTraces(near.Slot)
		case Router:
			traces = v.Model.RouterTraces(parent.Slot, near.Slot)
		default:
		}
		for _, t := range traces {
			if far := fmt.Sprint("S", t.FabricSlot); near.Name == m.Name || far == m.Name {
				// AddCable refuses an absent chip, and a port that has its link.
				_ = b.Hardware.AddCable(topology.End{Node: chip(near.Name, t.Chip), Port: t.Port}, topology.End{Node: chip(far, t.FabricChip), Port: t.FabricPort})
			}
		}
	}
}
