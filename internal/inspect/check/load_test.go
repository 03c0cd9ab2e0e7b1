package check_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/testkit"
	"isrsh/sm"
)

// spy counts what is sent by method, and what is asked of subnet management by attribute.
type spy struct {
	mad.Port
	mu      sync.Mutex
	methods map[mad.Method]int
	attrs   map[mad.Attr]int
}

func (s *spy) Send(p *mad.Packet) error {
	s.mu.Lock()
	if s.methods[p.Method()]++; p.Class().IsSMP() {
		s.attrs[p.Attr()]++
	}
	s.mu.Unlock()
	return s.Port.Send(p)
}

// watched makes a check go through a spy at a node.
func (l *lab) watched(node string) (*spy, *mad.Client) {
	s := &spy{Port: hardwaretest.Attach(l.t, l.Emulator.Hardware(), node), methods: map[mad.Method]int{}, attrs: map[mad.Attr]int{}}
	return s, mad.NewClient(s)
}

// background is the daemon's check, on the manager's view.
func (l *lab) background(s *check.Sources) {
	f, err := l.View(l.t.Context())
	l.Must(err)
	s.Fabric, s.Background = f, true
}

func TestItOnlyReads(t *testing.T) {
	l := sketch(t, small)
	l.Run("emulator counter add B 1 SymbolErrorCounter 70000; config pm auto-clear set enable; config pm pm disable")
	sent, client := l.watched("h2")
	for range 2 {
		subnet, err := discover.Scan(t.Context(), client, discover.Options{})
		l.Must(err)
		o := l.check(foreign, func(s *check.Sources) { s.Client, s.Fabric = client, view.Of(subnet, nil) })
		want(t, own(o), "SymbolErrorCounter 65535")
	}
	if len(sent.methods) != 1 || sent.methods[mad.Get] == 0 {
		t.Errorf("sent by method: %v", sent.methods)
	}
}

func TestTheBackgroundCheckTrustsTheManagers(t *testing.T) {
	l := sketch(t, small)
	l.Run("emulator counter add B 1 PortRcvErrors 500; config partition; partition add blue 0x10; member add blue h1 full")
	_, err := l.PM.Poll(t.Context())
	l.Must(err)
	sent, client := l.watched("A")
	o := l.check(l.background, func(s *check.Sources) { s.Client = client })
	want(t, own(o), "port-errors|PortRcvErrors 500", "not-isolated")
	if len(sent.attrs) != 1 || sent.attrs[mad.AttrSMInfo] != 1 || sent.methods[mad.Get] > 1+len(l.f.Graph.Nodes) {
		t.Errorf("sent %v, and of SMPs %v", sent.methods, sent.attrs)
	}
	if !slices.Contains(o.Checked, "routes") || !skips(o, "QoS", "background") {
		t.Errorf("checked %v, and skipped %v", o.Checked, o.Skipped)
	}
}

func TestTheBackgroundCheckLetsAnotherManagerFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := sketch(t, small)
		l.Run("config sm sm-info mode set disable; emulator; node down T; node up T; node down h4; node up h4")
		stuck := l.CheckSources(l.Fabric())
		stuck.Background = true
		o, err := check.Run(t.Context(), stuck)
		l.Must(err)
		want(t, own(o), "no-master", "link-inactive|no link of T", "link-inactive|h4")

		done := make(chan check.Outcome)
		go func() {
			o, _ := check.Run(t.Context(), stuck)
			done <- o
		}()
		time.Sleep(time.Second)
		l.Run("config sm sm-info mode set enable")
		want(t, own(<-done), "no-master") // that was no passing state
	})
}

// The manager mends all that it can, so whatever is found after its sweep, but for the loss itself, would be a false alarm.
func TestNoAlarmFollowsAChangeThatTheManagerHandles(t *testing.T) {
	l, random := start(t, hardwaretest.FatTree(4, 3)), rand.New(rand.NewPCG(3, 4))
	l.Run("config qos enable; config partition partition set Default ipoib")
	hardware := l.Emulator.Hardware()
	home, _ := hardware.Wiring().Find(l.Identity().GUID)
	for range 40 {
		did := hardwaretest.Disturb(random, hardware, home)
		l.Must(l.Manager.Sweep(t.Context(), sm.Rediscover))
		for _, f := range slices.Concat(own(l.check(l.background)), own(l.check())) {
			if f.Code.Severity != event.Info && !slices.Contains([]health.Code{health.RouteImbalance, health.SwitchLost, health.LinkDown}, f.Code) {
				t.Fatalf("after %s: %s: %s", did, f.Code.Name, f.Cause)
			}
		}
	}
}

func TestThePageListsEveryCode(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "reference", "check.md"))
	if err != nil {
		t.Fatal(err)
	}
	var listed, codes []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (critical|warning|info) \\|").FindAllStringSubmatch(string(page), -1) {
		listed = append(listed, row[1]+" "+row[2])
	}
	for _, code := range health.Checked() {
		codes = append(codes, code.Name+" "+string(code.Severity))
	}
	slices.Sort(listed)
	if slices.Sort(codes); !slices.Equal(listed, codes) {
		t.Errorf("the page lists\n%q\nand the codes are\n%q", listed, codes)
	}
}
