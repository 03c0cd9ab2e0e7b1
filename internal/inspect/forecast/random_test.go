package forecast_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"isrsh/commands"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/routing"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/forecast"
	"isrsh/internal/testkit/switchtest"
	"isrsh/shell"
)

// changes has one kind on each line, with its choices parted by bars.
var changes = []string{
	"config sm sm-info algorithm set balanced-routing|up-down|fat-tree",
	"config sm sm-info algorithm set fat-tree",
	"config sm sm-info fallback set enable|disable",
	"config sm sm-info topology set auto|3-stage-CLOS|5-stage-CLOS",
	"config sm sm-info lmc set 0|1|2",
	"config sm sm-info slv set 15|16|17",
	"config sm sm-info hoq set 15|16",
	"config sm sm-info mopvl set vl0|vl0-3|vl0-14",
	"config sm adaptive-routing enable|disable",
	"config sm adaptive-routing enable sl-mask 0x1|0xf",
	"config sm spines 1 set S|T|A",
	"config sm lid set a|c 64|72 force",
	"config sm lid set b 80|88",
	"config sm non-compute add|delete e",
	"utilities port drain|undrain A|B 1|2",
	"utilities switch drain|undrain S|T",
	"config qos enable|disable",
	"config qos sl2vl set 1|2 0|1|15",
	"config qos vlarb low set 0:1,1:3|0:4",
	"config partition set Default rate 2.5|10|300",
	"config partition set Default mtu 1024|2048|4096",
	"config partition set Default ipoib|no-ipoib",
	"config partition add blue 0x10",
	"config partition member add|delete blue a,b|c",
	"config partition member add blue a,b|c|all full|limited",
	"config partition member add Default all full|limited",
}

func randomChange(random *rand.Rand) string {
	words := strings.Fields(changes[random.IntN(len(changes))])
	for i, word := range words {
		choices := strings.Split(word, "|")
		words[i] = choices[random.IntN(len(choices))]
	}
	return strings.Join(words, " ")
}

// run decodes the last result of a script into result.
func run(t *testing.T, s switchtest.Switch, script string, result any) (warnings []string, ok bool) {
	t.Helper()
	var output strings.Builder
	err := commands.NewSession(commands.Login{Device: s.Device, Owner: true, Privileged: true}).Run(t.Context(),
		shell.Batch{Script: script, JSON: true, Results: &output, Warned: func(warning string) { warnings = append(warnings, warning) }})
	for line := range strings.Lines(output.String()) {
		if result != nil && err == nil {
			s.Must(json.Unmarshal([]byte(line), &struct{ Result any }{result}))
		}
	}
	return warnings, err == nil
}

// picture is what datagrams and the hosts show of a fabric.
type picture struct {
	subnet   *discover.Subnet
	tables   routing.Tables
	adaptive diag.Adaptive
	// barred has the hosts that cannot join although Default has the flag ipoib.
	barred map[int]bool
}

func look(t *testing.T, s switchtest.Switch) picture {
	t.Helper()
	s.Run("emulator; ipoib down a,b,c,d,e; ipoib up a,b,c,d,e") // a host that was refused would wait before it asks again
	f, err := s.Scan(t.Context())
	s.Must(err)
	h := picture{subnet: f.Subnet, barred: map[int]bool{}}
	h.tables, err = f.Subnet.LinearTables(t.Context(), s.Client, f.Subnet.Switches())
	s.Must(err)
	h.adaptive, err = diag.AskAdaptive(t.Context(), s.Client, f)
	s.Must(err)
	for _, each := range s.Emulator.Hardware().Interfaces() {
		if each.PKey&0x7fff == 0x7fff && s.Emulator.Hardware().Wiring().Port(each.End).Linked() {
			h.barred[each.Node] = each.Joined == 0 && settings.Policy(s.Config.Config())[0].IPoIB
		}
	}
	return h
}

// happened returns, in a forecast's terms, what has changed since an earlier look.
func happened(s switchtest.Switch, before, after picture) (f forecast.Forecast) {
	routes, report := s.Manager.Snapshot().Routing, routing.Verify(after.subnet.Graph, after.tables)
	f.Engine, f.Refusal, f.Stale, f.LoadAfter = routes.Plan.Origin(), routes.Refusal, routes.Stale, report.MaxLoad
	f.Entries, f.AdaptingNow, f.AdaptingAfter = routing.Differences(before.tables, after.tables), before.adaptive.Enabled, after.adaptive.Enabled
	for end, port := range after.subnet.Graph.EndPorts() {
		if was := before.subnet.Graph.Port(end); was.LID != port.LID || was.LMC != port.LMC {
			f.LIDs++
		}
	}
	for _, node := range after.subnet.Switches() {
		if before.subnet.Nodes[node].Switch.LifeTime != after.subnet.Nodes[node].Switch.LifeTime {
			f.Lifetimes++
		}
	}
	for node, barred := range after.barred {
		if barred && !before.barred[node] {
			f.ShutOut++
		}
	}
	return f
}

func summary(f forecast.Forecast) string {
	return fmt.Sprintf("%s, refusal %q, stale %v, %d entries, load %d, %d LIDs, %d lifetimes, %d adapt and then %d, %d shut out of IPoIB",
		f.Engine, f.Refusal, f.Stale, f.Entries, f.LoadAfter, f.LIDs, f.Lifetimes, f.AdaptingNow, f.AdaptingAfter, f.ShutOut)
}

func TestAPreviewIsWhatThenHappens(t *testing.T) { synctest.Test(t, holdPreviews) }

func holdPreviews(t *testing.T) {
	t.Helper()
	const tree, hosts = "A-S A-T B-S B-T C-S C-T", " A-a A-b B-c B-d"
	for seed, sketch := range []string{tree + " C-e", tree + " A-B B-C C-A S-T S-e", "A-S A-T B-S B-T B-C C-D D-A C-e"} {
		s, random := switchtest.Start(t, hardwaretest.Sketch(sketch+hosts)), rand.New(rand.NewPCG(uint64(seed), 1))
		for range 120 {
			lines := randomChange(random)
			for random.IntN(3) == 0 {
				lines += "; " + randomChange(random)
			}
			var foreseen, left forecast.Forecast
			previewed, ok := run(t, s, "config begin; "+lines+"; config preview; config abort", &foreseen)
			if !ok {
				continue
			}
			before := look(t, s)
			committed, ok := run(t, s, "config begin; "+lines+"; config commit", nil)
			if !ok || !slices.Equal(previewed, committed) {
				t.Errorf("seed %d, %s: committed %v with the warnings\n%q, after\n%q", seed, lines, ok, committed, previewed)
			}
			if got, want := summary(foreseen), summary(happened(s, before, look(t, s))); got != want {
				t.Errorf("seed %d, %s:\nforeseen: %s\nhappened: %s", seed, lines, got, want)
			}
			warnings, _ := run(t, s, "config begin; config preview; config abort", &left)
			if warnings != nil || left.Entries+left.LIDs+left.Links+left.QoS+left.Tables+left.Masks+left.Lifetimes+left.Groups > 0 {
				t.Errorf("seed %d, %s: an empty candidate then foresees %+v and %q", seed, lines, left, warnings)
			}
		}
	}
}
