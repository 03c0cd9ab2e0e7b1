package emulator

import (
	"cmp"
	"errors"
	"reflect"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
)

// Bay returns the chassis, for reading it. Changes go through Refit.
func (e *Emulator) Bay(names map[mad.GUID]string) modules.Bay {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.current.Load()
	fitting := now.fitting.Clone()
	return modules.Bay{Hardware: now.hardware, Names: e.Directory(names), Fitting: &fitting}
}

// EmptySlotOf names the slot out of which a node was pulled, if it was. It may be called within Change.
func (e *Emulator) EmptySlotOf(names *naming.Directory, node int) (slot string, pulled bool) {
	return e.current.Load().fitting.EmptySlotOf(names, node)
}

// PowerCycle switches nodes off, calls whileDown, and switches them on again.
// They are never stored as off, so a switch that is killed meanwhile starts whole.
func (e *Emulator) PowerCycle(guids []mad.GUID, whileDown func() error) error {
	var nodes []int
	var network *hardware.Network
	ports := e.Hardware().PortSettings()
	// Only the storing can fail, which the folder reports, and which is tried again below.
	_ = e.Change(nil, false, func(f *hardware.Network, names *naming.Directory) error {
		for _, guid := range guids {
			if node, found := names.Graph.Find(guid); found {
				nodes = append(nodes, node)
				f.SetPower(node, false)
			}
		}
		network, e.cycling = f, nodes
		return nil
	})
	err := whileDown()
	unstored := e.Change(nil, false, func(*hardware.Network, *naming.Directory) error {
		for _, node := range nodes {
			network.SetPower(node, true)
		}
		e.cycling = nil
		return nil
	})
	// The ports' settings are all that a restart could undo of a reset.
	if err != nil || reflect.DeepEqual(ports, network.PortSettings()) {
		return err
	}
	return unstored
}

// Refit runs change on the chassis, and stores the result. It may move the bay's home.
func (e *Emulator) Refit(names map[mad.GUID]string, change func(modules.Bay) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	next := *e.current.Load()
	next.fitting, next.wiringFile = next.fitting.Clone(), ""
	// Not the directory that readers share, since its home may be written.
	bay := modules.Bay{Hardware: next.hardware, Names: naming.New(next.hardware.Wiring(), next.home, names).Formal(), Fitting: &next.fitting}
	if err := change(bay); err != nil {
		return err
	}
	if next.home != bay.Names.Home {
		next.home = bay.Names.Home
		next.endpoint.MoveTo(next.home)
	}
	if guid := next.hardware.Wiring().Nodes[next.home].GUID; guid != next.homeGUID {
		next.fitting.Identity, next.homeGUID = cmp.Or(next.fitting.Identity, next.homeGUID), guid
	}
	e.current.Store(&next)
	unstored := e.keep(&next)
	// Flows and counters are stored by GUID.
	if err := e.storeActivity(); err != nil && unstored == nil {
		return errors.Join(ErrUnstored, err)
	}
	return unstored
}

// Identity returns the GUID by which the switch is known, which outlasts the chip that had it.
func (e *Emulator) Identity() mad.GUID {
	now := e.current.Load()
	return cmp.Or(now.fitting.Identity, now.homeGUID)
}

// attachAt moves management before the start. What was done to one chassis does not hold for another.
func (now *instance) attachAt(names *naming.Directory, node int) {
	was, _ := names.Layout.Place(now.home)
	next, _ := names.Layout.Place(node)
	if node != now.home && (was.Chassis == nil || was.Chassis != next.Chassis) {
		now.fitting = modules.Fitting{Made: now.fitting.Made}
	}
	now.home = node
}
