package pm_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pm"
)

// rig is an ISR 9096 under a clock of its own, and one link between two of its chips.
type rig struct {
	*device.Device
	t    *testing.T
	node mad.GUID
	end  topology.End
}

func onRig(t *testing.T, test func(r rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d, err := device.Open(t.Context(), device.Options{Source: emulator.FromModel(chassis.Model{Number: 9096})})
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		r := rig{Device: d, t: t}
		r.must(d.Ready())
		names := d.Emulator.Directory(nil)
		r.end, err = names.ResolvePanel("L2/P1")
		r.must(err)
		r.end.Port, r.node = 1, names.Graph.Nodes[r.end.Node].GUID
		test(r)
	})
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) set(edit config.Edit, err error) {
	r.t.Helper()
	r.must(err)
	_, err = r.Config.Commit(config.Proposal{Edits: []config.Edit{edit}})
	r.must(err)
}

// count adds to a counter a second after the last poll, and polls again.
func (r rig) count(c mad.Counter, n uint64) *pm.Port {
	r.t.Helper()
	time.Sleep(time.Second)
	r.must(r.Emulator.Hardware().Count(r.end, c, n))
	s, err := r.PM.Poll(r.t.Context())
	r.must(err)
	return s.Port(r.node, r.end.Port)
}

func (r rig) wantAlarms(kinds ...event.Kind) {
	r.t.Helper()
	synctest.Wait()
	var standing []event.Kind
	for _, a := range r.Events.Alarms() {
		standing = append(standing, a.Kind)
	}
	if !slices.Equal(standing, kinds) {
		r.t.Errorf("the alarms are %v, not %v", standing, kinds)
	}
}

// resetByAnotherTool clears the port past the manager.
func (r rig) resetByAnotherTool(ctx context.Context) {
	f := r.PM.Snapshot().Fabric
	end, _ := settings.Socket{Node: r.node, Port: r.end.Port}.In(f.Graph)
	readings := counters.Of(f, []topology.End{end})
	r.must(counters.Read(ctx, r.Client, readings))
	r.must(counters.Clear(ctx, r.Client, []counters.Clearing{readings[0].Clearing(mad.ErrorCounters | mad.TrafficCounters)}))
}

var symbolAlarm = event.Thresholds[mad.SymbolErrors]

func TestOldErrorsCountButRaiseNoAlarm(t *testing.T) {
	onRig(t, func(r rig) {
		r.must(r.Emulator.Hardware().Count(r.end, mad.SymbolErrors, 500))
		if p := r.count(mad.SymbolErrors, 0); p.Totals[mad.SymbolErrors] != 500 || p.Rates[mad.SymbolErrors] != 0 {
			r.t.Errorf("%+v", p)
		}
		r.wantAlarms()
	})
}

func TestSaturationAndResetByAnotherTool(t *testing.T) {
	onRig(t, func(r rig) {
		r.count(mad.XmitData, 1<<33)
		if p := r.count(mad.SymbolErrors, 70000); p.Totals[mad.SymbolErrors] != 65535 || p.Saturated != 1<<mad.SymbolErrors {
			r.t.Errorf("saturated: %+v", p)
		}
		time.Sleep(2 * time.Hour)
		r.wantAlarms(symbolAlarm) // a counter that has stopped proves nothing
		r.resetByAnotherTool(r.t.Context())
		p := r.count(mad.SymbolErrors, 2)
		if p.Totals[mad.SymbolErrors] != 65537 || p.Totals[mad.XmitData] != 1<<33 || p.Saturated != 0 || slices.Min(p.Rates[:]) < 0 {
			r.t.Errorf("after the reset: %+v", p)
		}
		r.wantAlarms()
	})
}

func TestASaturatedCounterRaisesItsAlarm(t *testing.T) {
	const counter = mad.LocalLinkIntegrityErrors
	for name, c := range map[string]struct {
		threshold    int
		first, later uint64
		want         string
	}{
		"beyond its range":          {20, 0, 30, "counted 15 LocalLinkIntegrityErrors within 3600 s at its first end; the threshold is 20, and the counter is saturated"},
		"with little room left":     {10, 13, 30, "counted 2 LocalLinkIntegrityErrors"},
		"beyond and from the first": {20, 15, 0, "has LocalLinkIntegrityErrors saturated at 15"},
		"from the first":            {10, 15, 0, ""},
	} {
		onRig(t, func(r rig) {
			r.set(settings.SetThreshold(counter, settings.Threshold{Count: c.threshold, Seconds: 3600}))
			r.must(r.Emulator.Hardware().Count(r.end, counter, c.first))
			r.count(counter, 0)
			r.count(counter, c.later)
			if all := r.Events.Alarms(); (len(all) == 1) != (c.want != "") || len(all) == 1 && !strings.Contains(all[0].Message, c.want) {
				r.t.Errorf("%s: the alarms are %v", name, all)
			}
			r.resetByAnotherTool(r.t.Context())
			r.set(settings.SetThreshold(counter, settings.Threshold{Count: c.threshold, Seconds: 1}))
			time.Sleep(time.Second)
			r.count(counter, 0)
			r.wantAlarms()
		})
	}
}

func TestThresholdsCountWithinTheirWindow(t *testing.T) {
	onRig(t, func(r rig) {
		r.set(settings.SetThreshold(mad.SymbolErrors, settings.Threshold{Count: 10, Seconds: 100}))
		r.count(mad.SymbolErrors, 0)
		r.count(mad.SymbolErrors, 6)
		time.Sleep(101 * time.Second)
		r.count(mad.SymbolErrors, 6)
		r.wantAlarms()
		r.count(mad.SymbolErrors, 4)
		r.wantAlarms(symbolAlarm)
		time.Sleep(140 * time.Second)
		r.wantAlarms()
	})
}

func TestABadLinkIsFoundAndReleasedUnattended(t *testing.T) {
	onRig(t, func(r rig) {
		r.set(settings.BadPorts.Edit("", "enable"))
		r.must(r.Emulator.Hardware().SetErrors(r.end, mad.SymbolErrors, 1))
		time.Sleep(time.Minute)
		r.wantAlarms(symbolAlarm, event.BadPort)
		if avoided := r.Manager.Snapshot().Routing.Request.Avoid; len(avoided) != 1 {
			r.t.Errorf("the routes avoid %v", avoided)
		}
		r.must(r.Emulator.Hardware().SetErrors(r.end, mad.SymbolErrors, 0))
		time.Sleep(62 * time.Minute)
		r.wantAlarms()
		if avoided, log := r.Manager.Snapshot().Routing.Request.Avoid, r.PM.BadPortsLog(); len(avoided) != 0 || len(log) != 2 {
			r.t.Errorf("the routes avoid %v, and the log is %v", avoided, log)
		}
	})
}

func TestCountersAreClearedOnlyIfConfigured(t *testing.T) {
	onRig(t, func(r rig) {
		if p := r.count(mad.SymbolErrors, 60000); p.Held(mad.SymbolErrors) != 60000 {
			r.t.Errorf("cleared unasked: %+v", p)
		}
		r.set(settings.AutoClear.Edit("", "enable"))
		r.count(mad.RcvErrors, 7)
		if p := r.count(mad.SymbolErrors, 61000); p.Count(mad.SymbolErrors) != 121000 || p.Held(mad.SymbolErrors) != 0 || p.Held(mad.RcvErrors) != 7 {
			r.t.Errorf("%+v", p)
		}
		if log := r.PM.ClearedLog(); len(log) != 2 || log[0].Counters["SymbolErrorCounter"] != 60000 {
			r.t.Errorf("the log is %v", log)
		}
	})
}
