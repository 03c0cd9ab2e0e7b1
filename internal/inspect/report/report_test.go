package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/shape"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func sketch(cables string) view.Fabric {
	return view.Of(&discover.Subnet{Graph: hardwaretest.Sketch(cables)}, nil)
}

var fabric = sketch("A-h1 A-h2 B-h3 A-S B-S")

func guids(names string) (list []mad.GUID) {
	for name := range strings.FieldsSeq(names) {
		end, _ := fabric.Resolve(name)
		list = append(list, fabric.Graph.Nodes[end.Node].GUID)
	}
	return list
}

// at returns a finding whose cause is the names of its nodes.
func at(code health.Code, nodes string) health.Finding {
	return code.At(health.Place{Subject: event.Subject{Key: nodes}, Nodes: guids(nodes)}, "%s", nodes).MendedBy("mend it")
}

func collective(f health.Finding) health.Finding {
	f.Collective = true
	return f
}

// ofLinks returns one finding of several links.
func ofLinks(code health.Code, links ...string) health.Finding {
	f := at(code, strings.Join(links, " "))
	for _, link := range links {
		f.Parts = append(f.Parts, guids(link))
	}
	return f
}

func reportOn(c config.Config, findings ...health.Finding) *Report {
	return New("a sketch", fabric, check.Outcome{
		Shape: &shape.Shape{}, Findings: findings, Checked: []string{"cabling"}, Skipped: []check.Skipped{{Check: "firmware", Reason: "a dump has none"}},
	}, c, noon)
}

func causes(findings []Finding) string {
	var list []string
	for _, f := range findings {
		list = append(list, f.Cause)
	}
	return strings.Join(list, ", ")
}

func text(r *Report) string {
	var shown strings.Builder
	r.WriteText(&shown)
	return shown.String()
}

func TestRanking(t *testing.T) {
	wide := at(health.UplinksMissing, "B")
	wide.Impact = 5
	r := reportOn(config.Config{}, at(health.NoStandby, "S"), at(health.LinkSlow, "h1"), at(health.UplinksMissing, "A"), at(health.LinkSlow, "h2").Rated(event.Critical), wide)
	if got := causes(r.Findings); got != "h2, B, A, h1, S" || r.OK || r.Err().Error() != "the check found 1 critical fault and 3 warnings" {
		t.Errorf("got %s, and %v", got, r.Err())
	}
}

func TestASoundFabricIsNoMoreThanWasChecked(t *testing.T) {
	r := reportOn(config.Config{}, at(health.NoStandby, ""))
	const want = "No fault was found in what was checked: cabling.\nNot checked: firmware (a dump has none)\n"
	if !r.OK || !strings.HasSuffix(text(r), want) {
		t.Errorf("got:\n%s", text(r))
	}
	encoded, _ := json.Marshal(r)
	for _, want := range []string{`"findings":[{"code":"no-standby","severity":"info","subject":"","nodes":[],"cause":"","remedy":"mend it"}]`, `"skipped":[{"check":"firmware"`, `"ok":true`} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("%s lacks %s", encoded, want)
		}
	}
}

func TestTheFirstScreenIsEnough(t *testing.T) {
	var findings []health.Finding
	for i := range 300 {
		findings = append(findings, []health.Code{health.LinkSlow, health.PortErrors, health.LinkMisplaced}[i%3].At(health.WholeSubnet, "fault %d", i).MendedBy(fmt.Sprint("cure ", i)))
	}
	r := reportOn(config.Config{}, findings...)
	if shown := text(r); strings.Count(shown, "\n") > 24 || strings.Count(shown, "and 98 more") != 3 {
		t.Errorf("got:\n%s", shown)
	}
	if r.Verbose = true; strings.Count(text(r), "Cure: ") != 300 {
		t.Error("the verbose report leaves some out")
	}
}

func TestWaivers(t *testing.T) {
	findings := []health.Finding{at(health.LinkSlow, "A h1"), at(health.LinkSlow, "A h2"), collective(at(health.FirmwareMixed, "h1 h3")),
		ofLinks(health.LinkMisplaced, "h1 A", "h2 A"), ofLinks(health.RailMismatch, "h1 A", "h3 B")}
	for _, c := range []struct {
		code, nodes string
		until       time.Time
		waived      string
	}{
		{"link-slow", "h1", time.Time{}, "A h1"},
		{"link-slow", "A", noon.Add(time.Second), "A h1, A h2"},
		{"link-slow", "A", noon, ""},
		{"link-slow", "", time.Time{}, "A h1, A h2"},
		{"port-errors", "h1", time.Time{}, ""},
		{"link-misplaced", "h1", time.Time{}, ""},
		{"link-misplaced", "h1 h2", time.Time{}, "h1 A h2 A"},
		{"link-misplaced", "A", time.Time{}, "h1 A h2 A"},
		{"rail-mismatch", "A", time.Time{}, ""},
		{"rail-mismatch", "A h3", time.Time{}, "h1 A h3 B"},
		{"firmware-mixed", "h1", time.Time{}, ""},
		{"firmware-mixed", "h3", time.Time{}, ""},
		{"firmware-mixed", "h1 h3", time.Time{}, "h1 h3"},
	} {
		nodes, waivers := guids(c.nodes), config.Config{}
		if nodes == nil {
			nodes = []mad.GUID{0}
		}
		for _, node := range nodes {
			edit, err := settings.Waivers.Set(settings.WaiverKey{Code: c.code, Node: node}, settings.Waiver{Reason: "on order", Until: c.until})
			if err != nil {
				t.Fatal(err)
			}
			waivers = waivers.With(edit)
		}
		if r := reportOn(waivers, findings...); causes(r.Waived) != c.waived || len(r.Waived)+len(r.Findings) != len(findings) {
			t.Errorf("%+v: waived %q", c, causes(r.Waived))
		}
	}
}

func TestNarrowing(t *testing.T) {
	r := reportOn(config.Config{}, at(health.LinkSlow, "A h1"), at(health.LinkSlow, "A h2"), at(health.LinkSlow, "A S"), at(health.LinkSlow, "B S"), at(health.Unreachable, ""))
	if err := r.Narrow("h1"); err != nil || causes(r.Findings) != ", A S, A h1" {
		t.Errorf("got %q, %v", causes(r.Findings), err)
	}
	if r.Narrow("h9") == nil {
		t.Error("a host that is not there passes")
	}
	if r = reportOn(config.Config{}); r.Narrow("h[3-5]") != nil || r.OK || causes(r.Findings) != "nothing in the fabric is called h[4-5]" {
		t.Errorf("got %q", causes(r.Findings))
	}
}

func TestAFindingOfManyConcernsItsMembersAlone(t *testing.T) {
	for nodes, want := range map[string]string{"h1": "h1 A h3 B", "h2": "", "h3": "B S, h1 A h3 B", "A": "h1 A h3 B", "S": "B S"} {
		r := reportOn(config.Config{}, ofLinks(health.LinkSlow, "h1 A", "h3 B"), ofLinks(health.LinkSlow, "B S"))
		if err := r.Narrow(nodes); err != nil || causes(r.Findings) != want {
			t.Errorf("%s: got %q, %v", nodes, causes(r.Findings), err)
		}
	}
}

func TestThePageKeepsTextAsText(t *testing.T) {
	var page strings.Builder
	if err := reportOn(config.Config{}, health.LinkSlow.At(at(health.LinkSlow, "h1").Place, "<script>x</script>")).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "<script") || strings.Contains(got, "src=") || !strings.Contains(got, "&lt;script&gt;") || !strings.Contains(got, guids("h1")[0].String()) {
		t.Errorf("got:\n%s", got)
	}
}

func messages(log *event.Log) (list []string) {
	for _, a := range log.Alarms() {
		list = append(list, a.Message)
	}
	return list
}

func TestOnlySeriousNewsRaisesAlarms(t *testing.T) {
	log := event.NewLog(time.Now, nil)
	log.Raise(event.LinkDown, event.Subject{Key: "cable"}, "down", guids("A S")...)
	var keeper alarmKeeper
	r := reportOn(config.Config{}, at(health.UplinksMissing, "A"), at(health.UplinksMissing, "B"), at(health.NameDuplicate, "h1 h2"), at(health.CreditLoop, "S"))
	if !keeper.follow(log, r) || len(log.Alarms()) != 1 || keeper.follow(log, r) {
		t.Errorf("one report is enough for %q", messages(log))
	}
	if got, want := messages(log), []string{"down", "credit-loop: S", "uplinks-missing: B"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	log.Raise(event.NodeDown, event.Subject{Key: "spine"}, "dead")
	r = reportOn(config.Config{}, at(health.UplinksMissing, "B"), at(health.AdapterMissing, "h1"))
	if keeper.follow(log, r) || !slices.Equal(slices.Sorted(slices.Values(messages(log))), []string{"dead", "down", "uplinks-missing: B"}) {
		t.Errorf("beside a dead switch: %q", messages(log))
	}
	log.Clear(event.NodeDown, "spine", "back")
	var many []health.Finding
	for i := range 50 {
		many = append(many, health.LinkMisplaced.At(health.Place{Subject: event.Subject{Key: fmt.Sprint(i)}}, "cable"))
	}
	keeper.follow(log, reportOn(config.Config{}, many...))
	keeper.follow(log, reportOn(config.Config{}, many...))
	if got := messages(log); len(got) != 2+maxAlarmsOfACode || got[len(got)-1] != "link-misplaced: and 30 more; fabric check lists them" {
		t.Errorf("got %q", got)
	}
}

func TestTheWatcherChecksAfterEachChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each step changes these while the watcher sleeps.
		log, steps := event.NewLog(time.Now, nil), make(chan func(), 1)
		polled, c, enabled, checks, found := time.Time{}, config.Config{}, true, 0, []health.Finding{at(health.LinkMisplaced, "A B")}
		w := &Watcher{
			Events: log, Polled: func() time.Time { return polled },
			Enabled: func() bool {
				if len(steps) > 0 {
					(<-steps)()
				}
				return enabled
			},
			Check: func(context.Context) (*Report, error) {
				checks++
				return New("a sketch", fabric, check.Outcome{Findings: found}, c, time.Now()), nil
			},
		}
		go w.Run(t.Context())
		for i, want := range []struct {
			step           func()
			checks, alarms int
		}{
			{func() {}, 2, 1},
			{func() { log.Add(event.Login, "no change") }, 2, 1},
			{func() { polled = noon }, 3, 1},
			{func() { found = nil; log.Add(event.LinkUp, "mended") }, 4, 0},
			{func() { found = []health.Finding{at(health.CreditLoop, "S")}; log.Add(event.Rerouted, "") }, 6, 1},
			{func() { c = waivedFor(t, "credit-loop", 12*time.Second); w.Order() }, 7, 0},
			{func() {}, 9, 1},
			{func() { enabled = false }, 9, 0},
		} {
			steps <- want.step
			time.Sleep(5*settleTime + time.Second)
			synctest.Wait()
			if checks != want.checks || len(log.Alarms()) != want.alarms {
				t.Errorf("step %d: %d checks, and the alarms %q", i, checks, messages(log))
			}
		}
	})
}

func waivedFor(t *testing.T, code string, span time.Duration) config.Config {
	t.Helper()
	edit, err := settings.Waivers.Set(settings.WaiverKey{Code: code}, settings.Waiver{Reason: "soon", Until: time.Now().Add(span)})
	if err != nil {
		t.Error(err)
	}
	return config.Config{}.With(edit)
}

func TestASlowCheckDoesNotBlindTheWatcher(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var checks atomic.Int32
		w := &Watcher{Events: event.NewLog(time.Now, nil), Enabled: func() bool { return true }, Polled: time.Now, Check: func(ctx context.Context) (*Report, error) {
			checks.Add(1)
			select {
			case <-time.After(20 * time.Second):
			case <-ctx.Done():
			}
			return reportOn(config.Config{}), nil
		}}
		go w.Run(t.Context())
		time.Sleep(40 * time.Second)
		if checks.Load() != 2 {
			t.Errorf("%d checks", checks.Load())
		}
	})
}

func TestALossDoesNotRewordOlderAlarms(t *testing.T) {
	log := event.NewLog(time.Now, nil)
	var keeper alarmKeeper
	follow := func(uplinks int) {
		f := at(health.UplinksMissing, "A")
		f.Cause = fmt.Sprintf("A has %d uplinks", uplinks)
		keeper.follow(log, reportOn(config.Config{}, f))
	}
	follow(12)
	follow(12)
	log.Raise(event.NodeDown, event.Subject{Key: "spine"}, "dead")
	follow(10)
	log.Clear(event.NodeDown, "spine", "back")
	follow(12)
	if events := log.Events(); len(events) != 3 {
		t.Errorf("got %v", events)
	}
	if follow(13); !slices.Equal(messages(log), []string{"uplinks-missing: A has 13 uplinks"}) {
		t.Errorf("got %q", messages(log))
	}
}
