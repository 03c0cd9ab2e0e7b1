package monitor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/server/monitor"
	"isrsh/internal/store/state"
	"isrsh/internal/testkit/switchtest"
)

// lab is a switch on fattree:4:2. Ports 1 and 2 of leaf01 to leaf04 go to hosts, and ports 3 and 4 to spine01 and spine02.
type lab struct {
	switchtest.Switch
	t      *testing.T
	folder string
}

func inLab(t *testing.T, test func(*lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		g, err := topology.FatTree(4, 2)
		if err != nil {
			t.Fatal(err)
		}
		l := &lab{t: t, folder: t.TempDir()}
		l.start(&emulator.Source{Graph: g, Label: "lab"})
		defer func() { l.stop() }()
		test(l)
	})
}

func (l *lab) start(source *emulator.Source) {
	folder, err := state.Open(l.folder)
	if err != nil {
		l.t.Fatal(err)
	}
	l.Switch = switchtest.Open(l.t, device.Options{Folder: folder, Source: source})
}

func (l *lab) stop() {
	l.Must(l.Close())
	l.Must(l.Folder.Close())
}

func (l *lab) restart() {
	l.stop()
	l.start(nil)
}

// series returns the sorted lines of a metric that hold all of the parts.
func (l *lab) series(name string, parts ...string) (lines []string) {
	page := httptest.NewRecorder()
	monitor.Metrics(l.Device).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(page.Body.String()) {
		if strings.HasPrefix(line, "isrsh_"+name) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func (l *lab) wantDown(count int, when string) {
	l.t.Helper()
	if down := l.series("port_active", "} 0\n"); len(down) != count {
		l.t.Errorf("%s, %d ports should read 0:\n%s", when, count, down)
	}
}

func (l *lab) clear(kind event.Kind) {
	for _, a := range l.Events.Alarms() {
		if a.Kind == kind {
			l.Run(fmt.Sprint("alarm clear ", a.Sequence))
		}
	}
}

func TestLostLinksKeepTheirSeries(t *testing.T) {
	for script, down := range map[string]int{"emulator link down leaf02 3": 2, "emulator link down leaf02 1": 2, "emulator node down leaf03": 8} {
		inLab(t, func(l *lab) {
			names := func() string {
				all := slices.Concat(l.series("port_active"), l.series("port_peer_info"), l.series("port_all_errors_total"))
				return strings.NewReplacer("} 0\n", "}\n", "} 1\n", "}\n").Replace(strings.Join(all, ""))
			}
			before := names()
			for _, step := range []func(){func() { l.Run(script) }, l.restart, func() { time.Sleep(time.Minute) }} {
				step()
				if l.wantDown(down, "after "+script); names() != before {
					l.t.Fatalf("%s changed the series from\n%s\nto\n%s", script, before, names())
				}
			}
			l.Run(strings.Replace(script, "down", "up", 1))
			l.wantDown(0, "after the repair")
		})
	}
}

func TestALossNeedsNoScrapeBeforeIt(t *testing.T) {
	inLab(t, func(l *lab) {
		l.Run("emulator node down leaf03")
		l.restart()
		l.wantDown(8, "after a restart")
	})
}

func TestWhatEndsALoss(t *testing.T) {
	inLab(t, func(l *lab) {
		l.wantDown(0, "at first")
		l.Run("emulator link down leaf03 1; emulator node down leaf03")
		l.clear(event.NodeDown)
		l.wantDown(2, "with the switch's alarm cleared")
		l.clear(event.LinkDown)
		l.restart()
		l.wantDown(0, "with both alarms cleared")

		l.Run("emulator link down leaf02 1")
		l.wantDown(2, "with a host gone")
		l.Run("emulator cable remove leaf02 1; emulator host add spare leaf02 1")
		l.wantDown(0, "with its port cabled elsewhere")

		other := filepath.Join(l.t.TempDir(), "other.net")
		l.Run("emulator link down leaf02 2; emulator node down leaf04; emulator save " + other + "; emulator load " + other)
		l.wantDown(0, "on another fabric")
	})
}

func TestAHostThatDoesNotReturnWithItsSwitch(t *testing.T) {
	inLab(t, func(l *lab) {
		l.Run("config pm pm disable; emulator node down leaf03; emulator node down node005; emulator node up leaf03")
		l.wantDown(2, "with the switch back")
		l.Run("clock set " + time.Now().Add(25*time.Hour).Format("010215042006"))
		l.wantDown(2, "a day later")
		l.Run("alarm clear all")
		l.wantDown(0, "with its alarm cleared")
	})
}

func TestErrorsStartAtZeroAndOutlastTheLink(t *testing.T) {
	inLab(t, func(l *lab) {
		want := func(value, when string) {
			l.t.Helper()
			if got := l.series("port_all_errors_total", `node="node003`); len(got) != 1 || !strings.HasSuffix(got[0], "} "+value+"\n") {
				l.t.Errorf("%s, the sum should be %s: %q", when, value, got)
			}
		}
		// The command would poll first.
		l.Must(l.Emulator.ChangeTraffic(nil, func(n *hardware.Network, names *naming.Directory) error {
			return n.Count(l.End(names, "node003"), mad.SymbolErrors, 1000)
		}))
		want("0", "before the first poll")
		time.Sleep(time.Minute)
		want("0", "with errors of unknown age")
		l.Run("emulator counter add node003 1 SymbolErrorCounter 300; emulator counter add node003 1 PortRcvErrors 4")
		time.Sleep(time.Minute)
		want("304", "after a burst")
		l.restart()
		want("304", "after a restart")
		l.Run("emulator link down leaf02 1")
		time.Sleep(time.Minute)
		want("304", "without the link")
		l.restart()
		want("304", "without the link, after a restart")
		l.Run("emulator link up leaf02 1")
		want("304", "before the port is read again")
		time.Sleep(time.Minute)
		want("305", "with the link's loss counted")
	})
}

func TestAlarmsAndPeers(t *testing.T) {
	inLab(t, func(l *lab) {
		l.Run("emulator link down leaf02 1; emulator link down leaf04 3")
		for want, got := range map[string][]string{
			`{name="link-down",severity="warning"} 2`:                     l.series("alarms_by_name", `"link-down"`),
			`{name="link-flapping",severity="critical"} 0`:                l.series("alarms_by_name", "link-flapping"),
			`peer_panel="",peer_port="1",peer_type="adapter",port="1"} 1`: l.series("port_peer_info", `end="first"`, `peer="node003`),
			`peer_panel="",peer_port="4",peer_type="switch",port="3"} 1`:  l.series("port_peer_info", `node="leaf04`, `peer="spine01`),
		} {
			if len(got) != 1 || !strings.Contains(got[0], want) {
				l.t.Errorf("%q lacks %s", got, want)
			}
		}
		if first := l.series("port_peer_info", `end="first"`); len(first) != 16 {
			l.t.Errorf("16 links have %d first ends", len(first))
		}
	})
}
