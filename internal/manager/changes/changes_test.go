package changes_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
	"isrsh/internal/testkit/switchtest"
)

const sketch = "L1-S1 L1-S2 L2-S1 L2-S2 L3-S1 L3-S2 L1-a L1-b L2-c L2-d L3-e L3-f"

// lab is a switch with a state folder, under a clock of its own.
type lab struct {
	switchtest.Switch
	t       *testing.T
	dir     string
	options device.Options
	read    uint64
}

func inLab(t *testing.T, options device.Options, test func(*lab)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		options.Source = &emulator.Source{Graph: hardwaretest.Sketch(sketch), Label: "sketch"}
		l := &lab{t: t, dir: filepath.Join(dir, "state"), options: options}
		l.start()
		defer l.stop()
		l.options.Source = nil
		l.pass(time.Minute)
		l.wantNews()
		test(l)
	})
}

func (l *lab) start() {
	l.t.Helper()
	var err error
	if l.options.Folder, err = state.Open(l.dir); err != nil {
		l.t.Fatal(err)
	}
	l.Switch = switchtest.Open(l.t, l.options)
}

func (l *lab) stop() {
	l.Must(l.Close())
	l.Must(l.Folder.Close())
}

func (l *lab) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// away stops the switch for a time, in which a script is run with both managers off.
func (l *lab) away(d time.Duration, script string, also ...func()) {
	l.t.Helper()
	l.stop()
	l.pass(d / 2)
	options := l.options
	l.options = device.Options{NoPolls: true, SMMode: new(false)}
	l.start()
	l.Run(script)
	for _, do := range also {
		do()
	}
	l.stop()
	l.pass(d / 2)
	l.options = options
	l.start()
	l.pass(time.Minute)
}

// wantNews compares the events about nodes, links and counters since the last call with patterns, in which * is any text.
// One that ends with ? stands for an event with a span.
func (l *lab) wantNews(patterns ...string) {
	l.t.Helper()
	synctest.Wait()
	var news []string
	for _, e := range l.Events.Events() {
		if e.Sequence > l.read && (e.Category == event.LinkDown.Category || e.Category == event.Thresholds[mad.SymbolErrors].Category) {
			line := e.Name + ": " + e.What()
			if !e.Since.IsZero() {
				line += "?"
			}
			news = append(news, line)
		}
		l.read = max(l.read, e.Sequence)
	}
	left := slices.Clone(news)
	for _, pattern := range patterns {
		i := slices.IndexFunc(left, func(line string) bool { return matches(line, pattern) })
		if i < 0 {
			l.t.Fatalf("no %q in:\n%s", pattern, strings.Join(news, "\n"))
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(left) > 0 {
		l.t.Fatalf("also:\n%s", strings.Join(left, "\n"))
	}
}

func matches(line, pattern string) bool {
	if strings.HasSuffix(line, "?") != strings.HasSuffix(pattern, "?") {
		return false
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(pattern, "?"), "*") {
		var found bool
		if _, line, found = strings.Cut(line, part); !found {
			return false
		}
	}
	return true
}

func (l *lab) wantAlarms(want string) {
	l.t.Helper()
	var names []string
	for _, a := range l.Events.Alarms() {
		names = append(names, a.Name)
	}
	if slices.Sort(names); strings.Join(names, " ") != want {
		l.t.Errorf("the alarms are %v, not %s", names, want)
	}
}

func (l *lab) gaps() []history.Span {
	gaps, err := l.History.Gaps(history.Span{})
	l.Must(err)
	return gaps
}

// behindTheBack changes the hardware as no command does, so that no sweep is asked for.
func (l *lab) behindTheBack(change func(*hardware.Network, func(string) int)) {
	l.Must(l.Emulator.Change(nil, true, func(n *hardware.Network, names *naming.Directory) error {
		change(n, func(name string) int { return hardwaretest.Node(names.Graph, name) })
		return nil
	}))
}

func (l *lab) guid(name string) mad.GUID {
	g := l.Emulator.Directory(nil).Graph
	return g.Nodes[hardwaretest.Node(g, name)].GUID
}

// countErrors adds symbol errors at port 1 of L1.
func (l *lab) countErrors(n uint64) {
	at := topology.End{Node: hardwaretest.Node(l.Emulator.Directory(nil).Graph, "L1"), Port: 1}
	l.Must(l.Emulator.Hardware().Count(at, mad.SymbolErrors, n))
}

const night = "emulator node down S2; emulator link down L2 1; emulator link up L2 1; emulator link down L3 3"

func TestWhatChangedWhileStoppedIsToldOnce(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		stopped := l.Clock.Now()
		l.away(72*time.Hour, night, func() {
			l.countErrors(300)
			l.behindTheBack(func(n *hardware.Network, node func(string) int) {
				l.Must(n.SetRate(topology.End{Node: node("L1"), Port: 3}, mad.Width4X, mad.SDR))
			})
		})
		l.wantNews("node-down: switch S2 is down*links: 3?", "link-down*L3 port 3?", "node-down: e is down?", "rate-changed*L1 port 3*slowed?",
			"symbol-errors*L1 port 1*counted 300 SymbolErrorCounter at*10 within 3600 s?")
		l.wantAlarms("link-down node-down symbol-errors")
		for _, e := range l.Events.Events() {
			if !e.Since.IsZero() && (e.Since.After(stopped) || stopped.Sub(e.Since) > 30*time.Second || !strings.Contains(e.Message, e.Since.Format(time.DateTime))) {
				t.Errorf("stopped at %v, but %+v", stopped, e)
			}
		}
		if gaps := l.gaps(); len(gaps) != 1 || gaps[0].To.Sub(gaps[0].From).Round(time.Hour) != 72*time.Hour {
			t.Errorf("the gaps are %v", gaps)
		}
		l.away(time.Minute, "")
		l.wantNews()
		l.away(5*time.Hour, "emulator node up S2; emulator link up L3 3", func() { l.countErrors(20) })
		l.wantNews("node-up: switch S2?", "link-up*L3 port 3?", "node-up: e is up?", "symbol-errors*counted 20 ?")
		l.wantAlarms("symbol-errors")
	})
}

func TestFlapsShowInTheCountersAlone(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.away(8*time.Hour, strings.Repeat("emulator link down L2 1; emulator link up L2 1; ", 6))
		l.wantNews("link-flapping*went down 6 times?")
	})
}

func TestSilentDrainedMovedAndReplaced(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("utilities switch drain S2")
		l.away(time.Hour, "emulator node down S2; emulator node mute c; emulator cable remove a 1; emulator cable add a 1 L3 9; "+
			"emulator cable remove f 1; emulator host add g L3 4")
		l.wantNews("node-down: switch S2*it was drained?", "node-down: c is down?", "no-answer*L2 port 3?", "port-moved: a*L1 port 3*L3 port 9?",
			"node-down: f is down?", "node-up: g is up?", "node-replaced: g*has replaced f?")
		l.wantAlarms("no-answer node-down")
	})
}

func TestAHostThatLeftInAnEarlierRunHasMoved(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("emulator cable remove a 1")
		l.wantNews("link-down*L1 port 3", "node-down: a is down")
		l.away(time.Hour, "emulator cable add a 1 L3 9")
		l.wantNews("port-moved: a*L1 port 3*L3 port 9?", "link-up*L3 port 9?", "node-up: a is up?")
		l.wantAlarms("")
	})
}

func TestScansTellOfChangesAndATakeoverDoesNotRepeatThem(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Run("config sm sm-info mode set disable; emulator node down f; emulator link down L2 2")
		l.pass(time.Minute)
		l.wantNews("link-down*L3 port 4?", "node-down: f is down?", "link-down*L2 port 2?")
		l.Run("emulator node up f; config sm sm-info mode set enable")
		l.wantNews("link-up*L3 port 4?", "node-up: f is up?")
		l.wantAlarms("link-down")
		if gaps := l.gaps(); len(gaps) > 0 {
			t.Errorf("the gaps are %v", gaps)
		}
	})
}

func TestOneScanWithoutAnAnswerTellsNothing(t *testing.T) {
	inLab(t, device.Options{NoPolls: true}, func(l *lab) {
		l.Run("config sm sm-info mode set disable; emulator node mute L3; emulator node mute c; emulator node down b")
		l.Fabric()
		l.wantNews("link-down*L1 port 4?", "node-down: b is down?")
		if last, _ := l.History.LastFabric(); last.Graph.Census().Links != 11 {
			t.Errorf("the history has %+v", last.Graph.Census())
		}
		l.Run("emulator node up L3")
		l.Fabric()
		l.wantNews("node-down: c is down?", "no-answer*L2 port 3?")
		l.wantAlarms("link-down no-answer")
		l.Run("emulator node down c")
		l.Fabric()
		l.wantNews("link-down*L2 port 3?")
	})
}

func TestOurOwnLinkHidesTheFabric(t *testing.T) {
	for _, mode := range []string{"enable", "disable"} {
		inLab(t, device.Options{Attach: "a"}, func(l *lab) {
			span := map[string]string{"disable": "?"}[mode]
			l.Run("config sm sm-info mode set " + mode + "; emulator link down L1 3")
			l.pass(time.Minute)
			l.wantNews("link-down*this switch's own" + span)
			l.Run("emulator node down f; emulator link up L1 3")
			l.pass(time.Minute)
			l.wantNews("link-up*L1 port 3?", "link-down*L3 port 4?", "node-down: f is down?")
			if gaps := l.gaps(); len(gaps) != 1 {
				t.Errorf("the gaps are %v", gaps)
			}
		})
	}
}

func TestWhatDiesInAFailover(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Must(l.Chassis.Management.Pause(l.t.Context(), func() error {
			l.behindTheBack(func(n *hardware.Network, node func(string) int) { n.SetPower(node("S2"), false) })
			l.pass(time.Minute)
			return nil
		}))
		l.wantNews("node-down: switch S2?")
		if gaps := l.gaps(); len(gaps) != 1 || gaps[0].To.Sub(gaps[0].From) != time.Minute {
			t.Errorf("the gaps are %v", gaps)
		}
	})
}

func TestAnotherFabricIsNoChange(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.Must(l.ReplaceFabric(l.t.Context(), &emulator.Source{Graph: hardwaretest.Sketch("L1-L2 L1-x L2-y"), Label: "another"}))
		l.away(time.Hour, "")
		l.wantNews()
	})
}

// killWith restarts the switch with some files as they were earlier, as a kill may leave them.
func (l *lab) killWith(name string, between func()) {
	l.away(time.Minute, "")
	l.stop()
	path := filepath.Join(l.dir, name)
	earlier, err := os.ReadFile(path)
	l.Must(err)
	l.start()
	between()
	l.stop()
	l.Must(os.WriteFile(path, earlier, 0o600))
	l.start()
	l.pass(time.Minute)
}

func TestEventsThatOutranTheHistoryAreNotRepeated(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.killWith("history.db", func() {
			l.Run("emulator node down f; emulator cable remove a 1; emulator cable add a 1 L1 3; emulator host add g L2 9")
		})
		l.wantNews("link-down*L3 port 4", "node-down: f", "link-down*L1 port 3", "node-down: a", "link-up*L1 port 3", "node-up: a", "link-up*L2 port 9", "node-up: g")
	})
}

func TestAKillDoesNotResetEmulatedCounters(t *testing.T) {
	inLab(t, device.Options{}, func(l *lab) {
		l.countErrors(4)
		l.killWith("activity.json", func() {
			l.countErrors(3)
			l.pass(time.Minute)
		})
		if p := l.PM.Snapshot().Port(l.guid("L1"), 1); p.Totals[mad.SymbolErrors] != 7 || p.Held(mad.SymbolErrors) != 7 {
			t.Errorf("%+v", p)
		}
		l.wantNews()
	})
}

func TestOtherFirmwareIsOneEventForAllItsNodes(t *testing.T) {
	inLab(t, device.Options{Serving: true}, func(l *lab) {
		flash := mad.Flash{Version: mad.Firmware{Major: 9, Minor: 8, Patch: 7}}
		l.away(time.Hour, "", func() { l.Must(l.Emulator.Flash(map[mad.GUID]mad.Flash{l.guid("L2"): flash, l.guid("L3"): flash})) })
		l.wantNews("firmware-changed*L[2-3]*to 9.8.7?")
		if last, _ := l.History.LastFabric(); last.Firmware[l.guid("L2")].Version != "9.8.7" {
			t.Errorf("the history has %v", last.Firmware)
		}
		l.away(time.Hour, "")
		l.wantNews()
	})
}
