package check_test

import (
	"slices"
	"testing"

	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/inspect/check"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

func TestATwinPassesNothingOffAsTheClusters(t *testing.T) {
	l := sketch(t, small)
	bare := twin(&survey.Survey{})
	checked := func(o check.Outcome) []string {
		return slices.DeleteFunc(o.Checked, func(name string) bool { return name == "cabling" })
	}
	o := l.check(bare)
	if len(o.Findings) > len(o.Shape.Findings) || !slices.Equal(checked(o), []string{"names"}) {
		t.Errorf("found %v in %v", o.Findings, o.Checked)
	}
	for _, name := range []string{"GUIDs", "LIDs", "silent nodes", "firmware", "managers", "port states", "error counters", "partitions", "QoS", "routes", "multicast"} {
		if !skips(o, name, "not in the source") {
			t.Errorf("%s is not among %v", name, o.Skipped)
		}
	}

	// What was done to the twin counts, but makes no check whole that the source lacks.
	l.Run("emulator counter add B 1 PortRcvErrors 500; config qos enable; config partition; partition add blue 0x10; member add blue h1 full")
	o = l.check(bare)
	want(t, own(o), "warning port-errors|PortRcvErrors 500", "warning not-isolated")
	if !slices.Equal(checked(o), []string{"names", "partitions", "QoS"}) {
		t.Errorf("checked %v", o.Checked)
	}

	// Links that wait for our manager say nothing of the real ones.
	l = sketch(t, small)
	l.Run("config sm sm-info mode set disable; emulator link flap B 2 1")
	want(t, own(l.check(bare)))
}

func TestARealClusterFromIbdiagnet(t *testing.T) {
	source, err := emulator.Find(testkit.Corpus(t, "ibdiagnet2/a"), files.Local(""))
	if err != nil {
		t.Fatal(err)
	}
	d, err := device.Open(t.Context(), device.Options{Source: source})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if err := d.Ready(); err != nil {
		t.Fatal(err)
	}
	f, _ := d.Scan(t.Context())
	o, _ := check.Run(t.Context(), d.CheckSources(f))
	want(t, serious(own(o)), "firmware-mixed|31.2012.1068, but 8", "firmware-mixed|28.41.1000, but 255")
	if !slices.Contains(o.Checked, "temperatures") || !skips(o, "error counters", "not in the source") {
		t.Errorf("checked %v, and skipped %v", o.Checked, o.Skipped)
	}
}

type counts = map[mad.Counter]uint64

func countersOf(held, rise counts) (c survey.Counters) {
	for counter, value := range held {
		if c.Held[counter], c.Rise[counter] = value, rise[counter]; value == uint64(counter.Max()) {
			c.Saturated |= 1 << counter
		}
	}
	return c
}

func TestErrorCounters(t *testing.T) {
	l := sketch(t, small)
	for _, c := range []struct {
		atSwitch, rise, atHost counts
		want                   []string
	}{
		{counts{mad.LinkDowned: 1}, nil, nil, nil},
		{counts{mad.XmitWait: 1 << 30, mad.XmitData: 1 << 31}, nil, nil, nil},
		{counts{mad.LinkDowned: 40}, nil, nil, lines("info port-errors|restarts")},
		{counts{mad.LinkDowned: 2, mad.SymbolErrors: 900, mad.RcvErrors: 12, mad.XmitDiscards: 300}, nil, nil, lines("info port-errors|restarts")},
		{counts{mad.LinkDowned: 1, mad.SymbolErrors: 90}, counts{mad.LinkDowned: 1, mad.SymbolErrors: 90}, nil, lines("info port-errors|restarts")},
		{counts{mad.RcvSwitchRelayErrors: 65535, mad.VL15Dropped: 900, mad.RcvRemotePhysicalErrors: 900}, counts{mad.RcvSwitchRelayErrors: 9}, nil, lines("info port-errors")},
		{counts{mad.SymbolErrors: 9}, nil, nil, lines("info port-errors")},
		{counts{mad.SymbolErrors: 10}, nil, nil, lines("warning port-errors|h3 port 1 to B port 1 has counted errors|replace that cable")},
		{counts{mad.SymbolErrors: 5000, mad.LinkDowned: 1}, nil, nil, lines("warning port-errors|has counted errors")},
		{counts{mad.SymbolErrors: 50}, nil, counts{mad.LinkRecoveries: 20}, lines("warning port-errors|LinkErrorRecoveryCounter 20 at h3; SymbolErrorCounter 50 at B")},
		{counts{mad.SymbolErrors: 3, mad.XmitDiscards: 900}, counts{mad.SymbolErrors: 1, mad.XmitDiscards: 5}, nil, lines("warning port-errors|counts errors now|(up by 1)|cable")},
		{counts{mad.SymbolErrors: 65535, mad.LinkDowned: 90}, nil, nil, lines("warning port-errors|(saturated)|clear its counters")},
		{counts{mad.LinkDowned: 40}, nil, counts{mad.LinkDowned: 30}, lines("warning port-errors|keeps going down")},
		{counts{mad.LinkDowned: 255}, nil, nil, lines("warning port-errors|keeps going down")},
		{counts{mad.XmitDiscards: 900}, nil, nil, lines("info port-errors|has discarded|not the cable")},
		{counts{mad.XmitDiscards: 900}, counts{mad.XmitDiscards: 5}, nil, lines("warning port-errors|discards packets now|not the cable")},
		{counts{mad.RcvConstraintErrors: 9}, counts{mad.RcvConstraintErrors: 5}, nil, lines("warning port-errors|P_Key now|partition")},
	} {
		known := &survey.Survey{HasRise: true, Counters: map[survey.Port]survey.Counters{l.port("B", 1): countersOf(c.atSwitch, c.rise), l.port("h3", 1): countersOf(c.atHost, nil)}}
		want(t, own(l.check(twin(known))), c.want...)
	}
}

func TestWhatASourceRecorded(t *testing.T) {
	l := sketch(t, small)
	guid := func(name string) mad.GUID { return l.port(name, 0).Node }
	manager := func(name string, state mad.SMState, priority uint8) survey.Manager {
		return survey.Manager{PortGUID: l.f.Graph.Port(l.at(name, 1)).GUID, State: state, Priority: priority}
	}
	managers := func(all ...survey.Manager) survey.Survey {
		return survey.Survey{Managers: append([]survey.Manager{}, all...)}
	}
	firmware := func(all ...survey.Firmware) survey.Survey {
		return survey.Survey{Firmware: map[mad.GUID]survey.Firmware{guid("h1"): all[0], guid("h2"): all[1], guid("h3"): all[2]}}
	}
	addressed := func(lid uint16, lmc uint8, known survey.Survey) survey.Survey {
		known.Graph = l.f.Graph.Clone()
		known.Graph.Port(l.at("h1", 1)).LID = 101
		known.Graph.Port(l.at("h3", 1)).LID, known.Graph.Port(l.at("h3", 1)).LMC = lid, lmc
		return known
	}
	links := func(near, far survey.Link) survey.Survey {
		return survey.Survey{Links: map[survey.Port]survey.Link{l.port("B", 1): near, l.port("h3", 1): far}}
	}
	old, fresh, other := survey.Firmware{Version: "28.9.1", PSID: "A"}, survey.Firmware{Version: "28.40.1", PSID: "A"}, survey.Firmware{Version: "1.2.3", PSID: "B"}
	for name, c := range map[string]struct {
		known survey.Survey
		want  []string
	}{
		"pair":        {managers(manager("h1", mad.SMMaster, 9), manager("h3", mad.SMStandby, 9)), nil},
		"no master":   {managers(manager("h3", mad.SMStandby, 9)), lines("critical no-master")},
		"two masters": {managers(manager("h1", mad.SMMaster, 9), manager("h3", mad.SMMaster, 1)), lines("critical several-masters|h1 (priority 9) and h3")},
		"outranked":   {managers(manager("h1", mad.SMMaster, 1), manager("h3", mad.SMStandby, 9)), lines("warning master-outranked|standby h3")},

		"two boards": {firmware(old, old, other), nil},
		"one behind": {firmware(fresh, old, fresh), lines("warning firmware-mixed|h2 runs firmware 28.9.1, but 2|PSID A|update it to 28.40.1")},
		"one ahead":  {firmware(old, old, fresh), lines("warning firmware-mixed|h3 runs|finish the update")},

		"zero LID":     {addressed(0, 0, survey.Survey{}), lines("critical no-lid|h3")},
		"unstated LID": {addressed(0, 0, survey.Survey{UnknownLIDs: map[survey.Port]bool{l.port("h3", 1): true}}), nil},
		"overlap":      {addressed(100, 1, survey.Survey{HasLMC: true}), lines("critical lid-duplicate|LID 101")},
		"GUID":         {survey.Survey{Duplicates: []survey.Duplicate{{GUID: 7, Nodes: []mad.GUID{guid("h1"), guid("h2")}}}}, lines("critical guid-duplicate|h1, h2")},

		"armed":    {links(survey.Link{State: mad.Armed}, survey.Link{}), lines("critical link-inactive|Armed")},
		"recovery": {links(survey.Link{State: mad.Active, Phys: 6}, survey.Link{}), lines("warning link-unstable|recovering")},
		"one end":  {links(survey.Link{State: mad.Active, MTU: 5}, survey.Link{State: mad.Active}), nil},

		"keys": {survey.Survey{PKeys: map[survey.Port][]uint16{l.port("h3", 1): {0xffff, 0x8002}, l.port("B", 1): {0xffff}}}, lines("critical pkey-table-wrong|0x8002")},

		"chips": {survey.Survey{Temperatures: map[mad.GUID]int{guid("A"): 106, guid("B"): 94, guid("h3"): 95}}, lines("critical temperature-high|A is at 106", "warning temperature-high|h3")},
		"cables": {survey.Survey{Cables: map[survey.Port]survey.Cable{
			l.port("A", 1): {Celsius: 74, WarningCelsius: 75}, l.port("B", 1): {Celsius: 72, Serial: "X1"}, l.port("h3", 1): {Celsius: 71},
		}}, lines(`warning temperature-high|B port 1 ("X1") is at 72`)},
		"bit errors": {survey.Survey{BitErrors: map[survey.Port]survey.BitErrors{
			l.port("A", 1): {Raw: 1e-6, Effective: 1e-13, Symbol: 1e-15}, l.port("B", 1): {Symbol: 2e-10}, l.port("h3", 1): {Symbol: 2e-10},
		}}, lines("warning bit-errors|2e-10")},
	} {
		t.Run(name, func(t *testing.T) { want(t, own(l.check(twin(&c.known))), c.want...) })
	}
}
