package counters_test

import (
	"errors"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit/switchtest"
)

// capExtendedNoIETF is bit 10 of the performance class's capability mask.
const capExtendedNoIETF = 1 << 10

func TestValueIsTheWidestThatThePortHas(t *testing.T) {
	for _, c := range []struct {
		capabilities uint16
		count        int
		packets      uint64
	}{{0, 0, 7}, {mad.CapExtendedCounters, 8, 1 << 40}, {capExtendedNoIETF, 4, 1 << 40}} {
		r := counters.Reading{Capabilities: c.capabilities, Extended: [8]uint64{1, 2, 3, 1 << 40, 5}}
		r.Basic[mad.RcvPackets], r.Basic[mad.XmitWait], r.Basic[mad.SymbolErrors] = 7, 8, 9
		got := [...]uint64{r.Value(mad.RcvPackets), r.Value(mad.XmitWait), r.Value(mad.SymbolErrors)}
		if want := [...]uint64{c.packets, 8, 9}; got != want || r.ExtendedCount() != c.count {
			t.Errorf("capabilities %#x: got %v and %d extended, want %v and %d", c.capabilities, got, r.ExtendedCount(), want, c.count)
		}
	}
}

func TestClearingSelectsOnlyWhatThePortHas(t *testing.T) {
	const all, wait = mad.ErrorCounters | mad.TrafficCounters, 1 << mad.XmitWait
	for _, c := range []struct {
		capabilities uint16
		which, basic mad.CounterSet
		extended     uint16
	}{
		{0, all, all &^ wait, 0},
		{mad.CapXmitWait, all, all, 0},
		{mad.CapExtendedCounters, mad.ErrorCounters, mad.ErrorCounters, 0},
		{mad.CapExtendedCounters | mad.CapXmitWait, wait, wait, 0},
		{mad.CapExtendedCounters, all, all &^ wait, 0xff},
		{capExtendedNoIETF, all, all &^ wait, 0x0f},
	} {
		r := counters.Reading{Capabilities: c.capabilities}
		if got := r.Clearing(c.which); got.Select != c.basic || got.SelectExtended != c.extended {
			t.Errorf("%+v: got %#x and %#x", c, got.Select, got.SelectExtended)
		}
	}
}

func TestReadAndClear(t *testing.T) {
	d := switchtest.Start(t, hardwaretest.Sketch("A-B B-h"))
	g := d.Emulator.Hardware().Wiring()
	// Port 3 has no cable, so no datagram adds to its traffic.
	end := hardwaretest.Port(g, "B", 3)
	d.Must(d.Emulator.Hardware().Count(end, mad.SymbolErrors, 70_000))
	d.Must(d.Emulator.Hardware().Count(end, mad.RcvErrors, 5))
	d.Must(d.Emulator.Hardware().Count(end, mad.XmitData, 1<<40))
	f := d.Fabric()
	for _, c := range []struct {
		clear mad.CounterSet
		want  [3]uint64
	}{
		{0, [3]uint64{65535, 5, 1 << 40}},
		{1 << mad.SymbolErrors, [3]uint64{0, 5, 1 << 40}},
		{mad.TrafficCounters, [3]uint64{0, 5, 0}},
	} {
		readings := counters.Of(f, []topology.End{hardwaretest.Port(f.Graph, "B", 3), hardwaretest.Port(f.Graph, "B", 4)})
		r := &readings[0]
		d.Must(counters.Read(t.Context(), d.Client, readings))
		d.Must(counters.Clear(t.Context(), d.Client, []counters.Clearing{r.Clearing(c.clear)}))
		d.Must(r.Err)
		d.Must(counters.Read(t.Context(), d.Client, readings))
		if got := [3]uint64{r.Value(mad.SymbolErrors), r.Value(mad.RcvErrors), r.Value(mad.XmitData)}; got != c.want || r.At.IsZero() {
			t.Errorf("after clearing %#x: got %v at %v, want %v", c.clear, got, r.At, c.want)
		}
		if other := readings[1]; other.Basic != [mad.CounterCount]uint32{} || other.Err != nil {
			t.Errorf("the next port has %v, %v", other.Basic, other.Err)
		}
	}
}

func TestAFailingPortSpoilsNoOther(t *testing.T) {
	d := switchtest.Start(t, hardwaretest.Sketch("A-B A-h"))
	g := d.Emulator.Hardware().Wiring()
	lid := func(name string) uint16 { return g.Nodes[hardwaretest.Node(g, name)].LID() }
	d.Emulator.Hardware().Mute(hardwaretest.Node(g, "B"))
	readings := []counters.Reading{{LID: lid("B"), Port: 1}, {LID: lid("B"), Port: 2}, {LID: lid("A"), Port: 13}, {LID: lid("A"), Port: 1}, {LID: lid("h"), Port: 1}, {Port: 1}}
	d.Must(counters.Read(t.Context(), d.Client, readings))
	for i, want := range []error{mad.ErrNoAnswer, mad.ErrNoAnswer, mad.StatusBadValue, nil, nil} {
		if !errors.Is(readings[i].Err, want) {
			t.Errorf("reading %d: got %v, want %v", i, readings[i].Err, want)
		}
	}
	if err := readings[5].Err; err == nil || err.Error() != "it has no LID" {
		t.Errorf("a port without a LID: got %v", err)
	}
	d.Emulator.Hardware().Mute(hardwaretest.Node(g, "h"))
	host := &readings[4]
	d.Must(counters.Clear(t.Context(), d.Client, []counters.Clearing{host.Clearing(mad.ErrorCounters)}))
	if !errors.Is(host.Err, mad.ErrNoAnswer) {
		t.Errorf("clearing a silent host: got %v", host.Err)
	}
}
