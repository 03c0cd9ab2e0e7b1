package modules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Slot is Find, but also knows the ports that could take an optical adapter.
func (v Inventory) Slot(name string) (Module, error) {
	m, err := v.Find(name)
	if err == nil {
		return m, nil
	}
	for _, board := range v.Modules {
		for _, port := range opticalSlots(board) {
			if v.Modelled && port.Name == canonical(name) {
				return port, nil
			}
		}
	}
	if strings.Contains(canonical(name), "/P") {
		err = fmt.Errorf("%.40q takes no optical adapter: that needs one of the 24 ports of a fitted %s", name, chassis.SLB24)
	} else if strings.HasPrefix(canonical(name), "R") {
		err = fmt.Errorf("there is no router slot %.40q: R3.1 to R3.3 are those of an %s drawer in L3", name, chassis.Drawer)
	}
	return m, err
}

func (b Bay) note(name string, change func(*slot)) {
	if b.Fitting.Slots == nil {
		b.Fitting.Slots = map[string]slot{}
	}
	record := b.Fitting.Slots[name]
	change(&record)
	b.Fitting.Slots[name] = record
}

// HoldsHome reports whether management reaches the fabric through a module.
func (b Bay) HoldsHome(m Module) bool { return slices.Contains(m.nodes, b.Names.Home) }

// Hosts counts the adapters that are cabled to a board.
func (b Bay) Hosts(m Module) (hosts int) {
	for _, node := range m.chips() {
		for _, peer := range b.Names.Graph.Nodes[node].Links() {
			if !b.Names.Graph.Nodes[peer.Node].IsSwitch() {
				hosts++
			}
		}
	}
	return hosts
}

// CheckLoss refuses to do without a module that management itself needs.
func (b Bay) CheckLoss(m Module) error {
	v := b.Inventory()
	others := slices.DeleteFunc(v.working(m.Kind), func(other Module) bool { return other.Name == m.Name })
	switch {
	case !m.Present():
		return fmt.Errorf("slot %s is empty", m.Name)
	case m.Kind == SwitchBoard:
		return fmt.Errorf("%v is the whole switch, and management would lose the fabric with it", m)
	case !v.Modelled:
		return v.errNotModelled()
	case (m.Kind == PowerSupply || m.Kind == ManagementBoard) && m.State == OK && len(others) == 0:
		return fmt.Errorf("%s is the only working %s, and management would stop with it", m.Name, m.Kind)
	case b.HoldsHome(m) && len(b.refuges(v)) == 0:
		return fmt.Errorf("management reaches the fabric through %v, and there is no other working fabric board to move to", m)
	}
	return nil
}

func (v Inventory) errNotModelled() error {
	return fmt.Errorf("the modules of the %v are not modelled; emulator node down switches a chip off", v.Model)
}

// refuges leaves out a board whose agent hangs: from there management would see nothing.
func (b Bay) refuges(v Inventory) []Module {
	hung := b.Hardware.Faults().Mute
	return slices.DeleteFunc(v.working(FabricBoard), func(m Module) bool { return b.HoldsHome(m) || slices.Contains(hung, m.chips()[0]) })
}

// MoveHome takes management to another fabric board. CheckLoss tells whether there is one.
func (b Bay) MoveHome() { b.Names.Home = b.refuges(b.Inventory())[0].chips()[0] }

// Failover puts the standby management board in charge, and returns it.
func (b Bay) Failover() (Module, error) {
	standby, err := b.Inventory().Standby()
	if err == nil {
		b.Fitting.SecondActive = standby.Slot == 2
	}
	return standby, err
}

// Standby returns the management board that could take over.
func (v Inventory) Standby() (Module, error) {
	for _, m := range v.Of(ManagementBoard) {
		if !m.Active && m.State != OK {
			return m, fmt.Errorf("no management board stands by: %s is %s", m.Name, m.State)
		} else if !m.Active {
			return m, nil
		}
	}
	return Module{}, fmt.Errorf("no management board stands by: this %v has no second one", v.Model)
}

// Stop pulls a module, or else makes it fail.
func (b Bay) Stop(m Module, pull bool) {
	b.note(m.Name, func(s *slot) {
		if s.Pulled, s.Failed = pull, !pull; m.Kind == RouterDrawer {
			s.Type = chassis.Drawer
		}
	})
	b.power(m, false)
}

// power switches what is behind a module: its chips, a drawer's routers, or an optical adapter's link.
func (b Bay) power(m Module, on bool) {
	for _, node := range m.chips() {
		b.Hardware.SetPower(node, on)
	}
	for _, r := range b.routersIn(m) {
		if b.Fitting.Slots[fmt.Sprintf("R%d.%d", r.Slot, r.Position)].state() == OK {
			b.Hardware.SetPower(r.Node, on)
		}
	}
	if m.Kind != OpticalAdapter {
		return
	}
	if end, err := b.Names.ResolvePanel(m.Name); err == nil {
		_ = b.Hardware.SetPlugged(end, on) // an adapter need not have a cable
	}
}

func (b Bay) routersIn(m Module) []chassis.Router {
	home, placed := b.Names.Layout.Place(b.Names.Home)
	if !placed || m.Kind != RouterDrawer {
		return nil
	}
	return slices.DeleteFunc(b.Names.Layout.Routers(home.Chassis), func(r chassis.Router) bool { return r.Slot != m.Slot })
}

// Types lists what any slot may take, for help.
var Types = []string{chassis.SLB24, chassis.SLB8, chassis.Drawer, chassis.IPRouter, chassis.FCRouter, opticalType}

// Takes returns the types that fit a slot of a modelled switch, the usual one first.
func (v Inventory) Takes(m Module) []string {
	switch m.Kind {
	case LineBoard:
		return []string{chassis.SLB24, chassis.SLB8, chassis.Drawer, chassis.IPRouter, chassis.FCRouter}
	case RouterDrawer:
		return []string{chassis.Drawer, chassis.SLB24, chassis.SLB8, chassis.IPRouter, chassis.FCRouter}
	case Router:
		return []string{chassis.IPRouter, chassis.FCRouter}
	case FabricBoard:
		return []string{v.Model.FabricBoard()}
	case FanUnit:
		return []string{equipment[v.Model.Number].fans[m.Slot-1]}
	default:
		return []string{map[Kind]string{OpticalAdapter: opticalType, ManagementBoard: "sMB", Controller: "sCTRL", PowerSupply: "sPSU"}[m.Kind]}
	}
}

// typeFor returns the type that a user names for a slot; by default, what was there last.
func (b Bay) typeFor(v Inventory, m Module, named string) (string, error) {
	var last string
	if chips := m.chips(); len(chips) > 0 {
		place, _ := b.Names.Layout.Place(chips[0])
		last = place.Board
	}
	if m.Kind == Router && len(m.nodes) > 0 && b.Names.Graph.Nodes[m.nodes[0]].DeviceID == v.Model.Blueprint(chassis.FCRouter).Chip.DeviceID {
		last = chassis.FCRouter
	}
	choices := v.Takes(m)
	bare := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, "-", "")) }
	for _, choice := range choices {
		if bare(choice) == bare(cmp.Or(named, last, choices[0])) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("slot %s takes no %.40q: it takes %s", m.Name, named, strings.Join(choices, ", "))
}

// Insert fills an empty slot. A board of the type that was pulled is that same board, mended; any other is new.
// It returns the type, and the GUIDs of the chips that are thereby gone for good.
// A router's type in a line slot gives the drawer for it.
func (b Bay) Insert(m Module, named string) (kind string, gone []mad.GUID, err error) {
	if m.Present() {
		return "", nil, fmt.Errorf("slot %s is taken (%s); pull that module first", m.Name, m.Type)
	}
	v := b.Inventory()
	if !v.Modelled {
		return "", nil, v.errNotModelled()
	}
	if kind, err = b.typeFor(v, m, named); err != nil {
		return "", nil, err
	}
	if len(b.Names.Graph.Nodes)+chassis.RoutersInDrawer > topology.MaxNodes {
		return "", nil, fmt.Errorf("the limit of %d nodes is reached", topology.MaxNodes)
	}
	inLine := m.Kind == LineBoard || m.Kind == RouterDrawer
	switch {
	case inLine && kind != chassis.SLB24 && kind != chassis.SLB8:
		if gone, err = b.fitDrawer(v, m); err != nil {
			return "", nil, err
		}
		m = Module{Name: m.Name, Kind: RouterDrawer, Slot: m.Slot}
	case inLine:
		gone = b.clearDrawer(&m)
		fallthrough
	case m.Kind == FabricBoard || m.Kind == Router:
		gone = append(gone, b.fitChips(v, &m, kind)...)
	default:
		b.Fitting.Made++
	}
	b.note(m.Name, func(s *slot) {
		if s.Pulled, s.Failed, s.Serial = false, false, b.Fitting.Made; m.Kind == OpticalAdapter {
			s.Type = kind
		}
	})
	b.power(m, true)
	return kind, gone, nil
}
