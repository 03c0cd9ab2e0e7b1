package modules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
)

// bench is a chassis whose management sits at its first chip.
type bench struct {
	Bay
	t *testing.T
}

func newBench(t *testing.T, model int) *bench {
	t.Helper()
	network := hardware.New(chassis.Model{Number: model}.Build())
	t.Cleanup(network.Close)
	return &bench{Bay{Hardware: network, Names: naming.New(network.Wiring(), 0, nil), Fitting: &Fitting{}}, t}
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// reread takes up changed wiring, as the emulator does between two commands.
func (b *bench) reread() { b.Names = naming.New(b.Hardware.Wiring(), b.Names.Home, nil) }

func (b *bench) slot(name string) Module {
	b.t.Helper()
	m, err := b.Inventory().Slot(name)
	b.must(err)
	return m
}

func (b *bench) pull(names string) {
	b.t.Helper()
	for name := range strings.FieldsSeq(names) {
		b.Stop(b.slot(name), true)
	}
}

func (b *bench) insert(name, kind string) (gone []mad.GUID) {
	b.t.Helper()
	_, gone, err := b.Insert(b.slot(name), kind)
	b.must(err)
	b.reread()
	return gone
}

// checkError wants no error for "", and else one with that text in it.
func checkError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: the error is %v, want %q", what, err, want)
	}
}

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{
		"L3": "L3", "line 03": "L3", "sLB-12": "L12", "spine_2": "S2", "l3/p14": "L3/P14", "L3.04": "L3/P4", "ipr3/1": "R3.1",
		"switch": "SW1", "ctrl": "CTRL1", "SMB2": "sMB2", "psu10": "PS10", "": "", "3": "", "disk1": "", "L3/": "", "L-3-": "",
	} {
		if got := canonical(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSlotsOfEachModel(t *testing.T) {
	for model, want := range map[int]string{
		9024: "SW1, sMB1, PS1-PS2",
		9096: "L1-L4, S1-S4, sMB1-sMB2, CTRL1, PS1-PS4, FAN1",
		9288: "L1-L12, S1-S4, sMB1-sMB2, CTRL1, PS1-PS5, FAN1-FAN2",
	} {
		v := newBench(t, model).Inventory()
		if _, err := v.Find("L13"); err == nil || !strings.HasSuffix(err.Error(), "its slots are "+want) {
			t.Errorf("%d: got %v, want the slots %s", model, err, want)
		}
		for _, m := range v.Modules {
			if m.State != OK || m.Serial == "" || m.Active != (m.Name == "sMB1") {
				t.Errorf("%d: a new switch has %#v", model, m)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	lose := func(b *bench, name string) error { return b.CheckLoss(b.slot(name)) }
	reset := func(b *bench, name string) error {
		_, err := b.Inventory().Resettable(name)
		return err
	}
	find := func(b *bench, name string) error {
		_, err := b.Inventory().Slot(name)
		return err
	}
	replace := func(b *bench, name string) error {
		_, err := b.Replaceable(name)
		return err
	}
	insert := func(kind string) func(*bench, string) error {
		return func(b *bench, name string) error {
			_, _, err := b.Insert(b.slot(name), kind)
			return err
		}
	}
	for i, c := range []struct {
		model      int
		pulled     string
		do         func(*bench, string) error
		name, want string
	}{
		{9024, "", lose, "SW1", "is the whole switch"},
		{9024, "", lose, "sMB1", "the only working management board"},
		{9024, "", lose, "PS1", ""},
		{9024, "PS2", lose, "PS1", "the only working power supply"},
		{9024, "PS2", lose, "PS2", "slot PS2 is empty"},
		{9096, "S2 S3", lose, "S1", ""},
		{9096, "S2 S3 S4", lose, "S1", "no other working fabric board"},
		{9096, "", reset, "L1", ""},
		{9096, "", reset, "sMB2", ""},
		{9096, "", reset, "FAN1", "has nothing to reset"},
		{9096, "L1", reset, "L1", "slot L1 is empty"},
		{9096, "", find, "L1/P24", ""},
		{9096, "", find, "L1/P25", "takes no optical adapter"},
		{9096, "L1", find, "L1/P1", "takes no optical adapter"},
		{9096, "", find, "R1.1", "no router slot"},
		{9096, "L1", replace, "L1", "emulator module insert L1"},
		{9096, "", replace, "L1/C1", "is no ISR 9024"},
		{9096, "", insert(""), "L1", "slot L1 is taken (sLB-24)"},
		{9096, "S2", insert("sFB-12"), "S2", "it takes sFB-4"},
		{9096, "S2", insert("SFB4"), "S2", ""},
	} {
		b := newBench(t, c.model)
		b.pull(c.pulled)
		checkError(t, fmt.Sprintf("case %d, %s", i, c.name), c.do(b, c.name), c.want)
	}
}

func TestAPulledBoardComesBackAsItWas(t *testing.T) {
	b := newBench(t, 9096)
	before := b.slot("L2")
	b.Stop(before, false)
	if m := b.slot("L2"); m.State != Failed || m.Serial != before.Serial {
		t.Errorf("failed: %#v", m)
	}
	b.pull("L2")
	name, pulled := b.Fitting.EmptySlotOf(b.Names, before.nodes[1])
	if m, off := b.slot("L2"), b.Hardware.Faults().Off; m.State != Empty || m.Chips != nil || !slices.Equal(off, before.nodes) || name != "L2" || !pulled {
		t.Errorf("pulled: %#v; nodes %v are off, out of slot %q", m, off, name)
	}
	gone := b.insert("L2", "")
	if m := b.slot("L2"); m.State != OK || !slices.Equal(m.Chips, before.Chips) || b.Hosts(m) != 24 || gone != nil {
		t.Errorf("inserted: %#v with %d hosts; gone are %v", m, b.Hosts(m), gone)
	}
}

func TestAnotherTypeIsANewBoard(t *testing.T) {
	b := newBench(t, 9096)
	old := b.slot("L2").Chips
	b.pull("L2")
	gone := b.insert("L2", chassis.SLB8)
	if m := b.slot("L2"); m.Type != chassis.SLB8 || len(m.Chips) != 2 || slices.Contains(old, m.Chips[0]) || !slices.Equal(gone, old) {
		t.Errorf("got %#v; gone are %v, want %v", m, gone, old)
	}
}

func TestADrawerShelvesTheBoard(t *testing.T) {
	b := newBench(t, 9096)
	board := b.slot("L2")
	b.pull("L2")
	b.insert("L2", chassis.Drawer)
	b.insert("R2.2", chassis.FCRouter)
	router := b.slot("R2.2")
	if b.slot("L2").Kind != RouterDrawer || b.slot("R2.1").State != Empty || router.State != OK || router.Type != chassis.FCRouter {
		t.Fatalf("got %#v with %#v", b.slot("L2"), router)
	}
	b.pull("L2")
	gone := b.insert("L2", chassis.SLB24)
	if m := b.slot("L2"); m.State != OK || !slices.Equal(m.Chips, board.Chips) || b.Hosts(m) != 24 || !slices.Contains(gone, router.Chips[0]) {
		t.Errorf("got %#v with %d hosts; gone are %v", m, b.Hosts(m), gone)
	}
}

func TestFailover(t *testing.T) {
	b := newBench(t, 9096)
	for _, want := range []string{"sMB2", "sMB1"} {
		if m, err := b.Failover(); m.Name != want || err != nil || !b.slot(want).Active {
			t.Errorf("got %v, %v, want %s in charge", m, err, want)
		}
	}
	b.pull("sMB2")
	_, err := b.Failover()
	checkError(t, "pulled", err, "sMB2 is empty")
	_, err = newBench(t, 9024).Failover()
	checkError(t, "9024", err, "has no second one")
}

func TestMoveHomeAvoidsEmptyAndHungBoards(t *testing.T) {
	b := newBench(t, 9096)
	b.pull("S2")
	b.Hardware.Mute(b.slot("S3").nodes[0])
	b.MoveHome()
	if !b.HoldsHome(b.slot("S4")) {
		t.Errorf("management went to %s", b.Names.Name(b.Names.Home))
	}
}

func TestSensors(t *testing.T) {
	for _, c := range []struct {
		model               int
		pulled              string
		watts, celsius, rpm int
		level               Level
		redundant           bool
	}{
		{9024, "", 49, 48, 0, Normal, true},
		{9024, "PS1", 49, 48, 0, Normal, false},
		{9096, "", 446, 46, 4200, Normal, true},
		{9096, "L1", 388, 46, 4200, Normal, true},
		{9096, "PS1 PS2", 446, 46, 4200, Normal, false},
		{9096, "CTRL1", 478, 42, 7000, Normal, true},
		{9096, "FAN1", 388, 97, 0, Critical, true},
		{9288, "FAN1", 1116, 64, 7000, Warning, true},
	} {
		b := newBench(t, c.model)
		b.pull(c.pulled)
		s := b.Sensors(b.Inventory())
		hottest, rpm := Temperature{}, 0
		for _, each := range s.Temperatures {
			if each.Celsius > hottest.Celsius {
				hottest = each
			}
		}
		for _, fan := range s.Fans {
			rpm = max(rpm, fan.RPM)
		}
		if s.Power.Watts != c.watts || s.Power.Redundant != c.redundant || hottest.Celsius != c.celsius || hottest.Level != c.level || rpm != c.rpm {
			t.Errorf("%+v: got %+v, %+v, %d rpm", c, s.Power, hottest, rpm)
		}
	}
}

func TestTemperatureIsJudgedAsShown(t *testing.T) {
	for celsius, want := range map[float64]Level{59.4: Normal, 59.5: Warning, 74.4: Warning, 74.5: Critical} {
		if got := temperature(Module{}, celsius).Level; got != want {
			t.Errorf("%v: got %s, want %s", celsius, got, want)
		}
	}
}

func TestLights(t *testing.T) {
	for want, status := range map[Light]view.PortStatus{
		Active:   {State: mad.Active, Width: mad.Width4X},
		Narrow:   {State: mad.Active, Width: mad.Width1X},
		Linked:   {State: mad.Init, Width: mad.Width1X},
		Down:     {State: mad.Down, Phys: mad.Polling},
		Disabled: {State: mad.Down, Phys: mad.Disabled},
	} {
		if got := laneOf(status).Light; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFront(t *testing.T) {
	b := newBench(t, 9096)
	b.insert("L1/P14", "")
	b.pull("L2 L3")
	b.insert("L2", chassis.SLB8)
	b.Hardware.SetPower(b.slot("L4").nodes[1], false)
	port, err := b.Hardware.Attach(b.slot("S1").Chips[0])
	b.must(err)
	subnet, err := discover.Scan(t.Context(), mad.NewClient(port), discover.Options{})
	b.must(err)
	var got []string
	for _, face := range b.Inventory().Front(view.Of(subnet, nil)) {
		text := face.Name + " "
		for _, p := range face.Ports {
			switch {
			case p.Optical:
				text += "o"
			case p.Lanes[0].Light == Dark:
				text += "."
			default:
				text += fmt.Sprint(len(p.Lanes))
			}
		}
		got = append(got, text)
	}
	if want := []string{"L1 1111111111111o1111111111", "L2 33333333", "L3 ", "L4 111111......111111......"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenewKeepsTheSlotAndTheCables(t *testing.T) {
	b := newBench(t, 9288)
	for name, hosts := range map[string]int{"L2": 24, "S2": 0} {
		old := b.slot(name)
		successors := b.Successors(old)
		b.Stop(old, true)
		b.Renew(old, successors)
		b.reread()
		m := b.slot(name)
		for i, guid := range old.Chips {
			if next := m.Chips[i]; next == guid || next != successors[guid] || b.Hosts(m) != hosts {
				t.Errorf("%s chip %d: %v became %v with %d hosts, want %v", name, i+1, guid, next, b.Hosts(m), successors[guid])
			}
		}
	}
}

func TestCarryOver(t *testing.T) {
	configFor := func(guid mad.GUID) config.Config {
		return config.Config{}.With(
			config.Edit{Decl: settings.NodeNames.Decl, Index: guid.String(), Value: "top"},
			config.Edit{Decl: settings.Drained.Decl, Index: guid.String() + " 7", Value: "enable"},
			config.Edit{Decl: settings.Spines.Decl, Index: "1", Value: guid.String()},
			config.Edit{Decl: settings.NodeNames.Decl, Index: mad.GUID(0xc).String(), Value: "another node"},
			// A key that happens to equal the GUID stays.
			config.Edit{Decl: settings.MKey.Decl, Value: mad.GUID(0xa).String()})
	}
	before := configFor(0xa)
	if diff := config.Diff(configFor(0xb), before.With(CarryOver(before, map[mad.GUID]mad.GUID{0xa: 0xb})...)); len(diff) > 0 {
		t.Errorf("these differ: %v", diff)
	}
}
