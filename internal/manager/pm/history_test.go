package pm_test

import (
	"math"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pm"
	"isrsh/internal/store/state"
)

func TestLooksAddNoSamples(t *testing.T) {
	onRig(t, func(r rig) {
		r.set(settings.PMInterval.Edit("", "5"))
		r.must(r.Emulator.Hardware().SetErrors(r.end, mad.RcvErrors, 2))
		for range 13 {
			for _, pause := range []time.Duration{1100 * time.Millisecond, 200 * time.Millisecond} {
				time.Sleep(pause)
				_, err := r.PM.Poll(r.t.Context())
				r.must(err)
			}
		}
		samples, err := r.PM.Samples(r.node, r.end.Port, history.Span{})
		if err != nil || len(samples) != 3 {
			r.t.Fatalf("%+v: %v", samples, err)
		}
		for _, s := range samples {
			if rate := float64(s.Counts[mad.RcvErrors]) / s.Seconds; math.Abs(rate-2) > 0.01 {
				r.t.Errorf("%v a second in %+v", rate, s)
			}
		}
	})
}

func TestOldErrorsAndClearingCountInNoSpan(t *testing.T) {
	onRig(t, func(r rig) {
		r.must(r.Emulator.Hardware().Count(r.end, mad.SymbolErrors, 500))
		r.count(mad.SymbolErrors, 0)
		r.count(mad.SymbolErrors, 3)
		_, _, err := r.PM.Zero(r.t.Context(), "test", mad.ErrorCounters, func(mad.GUID, uint8) bool { return true })
		r.must(err)
		r.count(mad.SymbolErrors, 4)
		counted, err := r.PM.Counted(history.Span{})
		r.must(err)
		if p := counted.Port(r.node, r.end.Port); p.Counts[mad.SymbolErrors] != 7 {
			r.t.Errorf("%+v", p)
		}
	})
}

// The second manager starts from a copy of the file, as one does after a kill.
func TestTotalsAndWindowsOutlastAKill(t *testing.T) {
	onRig(t, func(r rig) {
		start := func(folder *state.Folder, earlier ...event.Event) (*pm.Manager, *history.History, *event.Log) {
			log := event.NewLog(time.Now, earlier)
			h := history.Open(history.Options{Folder: folder, Events: log, Now: time.Now, Limits: func() history.Limits { return history.Limits{Days: 1, Bytes: 1 << 30} }})
			m, err := pm.New(pm.Options{Client: r.Client, Events: log, Folder: folder, History: h, Recorded: func(time.Time) {}, Now: time.Now, Config: r.Config.Config, View: r.View})
			r.must(err)
			r.t.Cleanup(func() { m.Close(); h.Close(); folder.Close() })
			return m, h, log
		}
		count := func(m *pm.Manager, n uint64) *pm.Port {
			time.Sleep(30 * time.Second)
			r.must(r.Emulator.Hardware().Count(r.end, mad.SymbolErrors, n))
			s, err := m.Poll(r.t.Context())
			r.must(err)
			return s.Port(r.node, r.end.Port)
		}
		killed, _ := state.Open(r.t.TempDir())
		first, h, _ := start(killed)
		count(first, 100)
		_, _, err := first.Zero(r.t.Context(), "test", mad.ErrorCounters, func(mad.GUID, uint8) bool { return true })
		r.must(err)
		count(first, 6)
		h.Status()
		content, err := killed.Read("history.db")
		r.must(err)
		restarted, _ := state.Open(r.t.TempDir())
		r.must(os.WriteFile(restarted.Path("history.db"), content, 0o600))

		second, _, log := start(restarted)
		p := count(second, 4)
		synctest.Wait()
		if alarms := log.Alarms(); p.Totals[mad.SymbolErrors] != 110 || p.Count(mad.SymbolErrors) != 10 || len(alarms) != 1 || alarms[0].Kind != symbolAlarm {
			r.t.Errorf("%+v, with the alarms %v", p, alarms)
		}

		third, _, log := start(nil, log.Events()...)
		if count(third, 0); len(log.Alarms()) != 1 {
			r.t.Errorf("without a history, the events are %v", log.Events())
		}
	})
}
