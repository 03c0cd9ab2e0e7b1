package e2e

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestCounterToolsPrintWhatStockOnesDo(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9096")
	s.server.run("emulator; counter add 2 1 SymbolErrorCounter 70000; counter add 2 3 PortRcvSwitchRelayErrors 4; counter add 2 3 SymbolErrorCounter 3;" +
		"counter add node007 1 PortXmitWait 9; counter add node007 1 PortXmitData 5000000000; link down L2/P2; traffic send node007 node050 4000")
	limits := writeFile(t, "limits", "# a comment\nSymbolErrorCounter=3\nPortXmitWait=100\n")
	uptime := regexp.MustCompile(`hw_uptime.*`)
	for _, line := range []string{
		"perfquery", "perfquery 2", "perfquery 2 1", "perfquery -x 2 1", "perfquery -a 2", "perfquery 2 255", "perfquery -l -a 2", "perfquery -a 2 1-3",
		"perfquery -l 2 1,3", "perfquery -x -a 2", "perfquery 40", "perfquery 40 1", "perfquery -a 40", "vendstat -N 2", "vendstat -N 40",
		"ibqueryerrors", "ibqueryerrors -r", "ibqueryerrors -c", "ibqueryerrors -s SymbolErrorCounter,PortXmitWait", "ibqueryerrors --data",
		"ibqueryerrors --counters", "ibqueryerrors --switch", "ibqueryerrors --ca", "ibqueryerrors -D 0,1", "ibqueryerrors --threshold-file " + limits,
	} {
		words := strings.Fields(line)
		ours, stock := finish(t, isrshCommand(t, "--state", s.server.state, "--connect", "-c", "enable; utilities "+line)), finish(t, s.command(t, words[0], words[1:]...))
		if a, b := uptime.ReplaceAllString(ours.stdout, ""), uptime.ReplaceAllString(stock.stdout, ""); a != b || a == "" || ours.status != stock.status {
			t.Errorf("%s: status %d for %d; %s\n%s", line, ours.status, stock.status, firstDifference(a, b), ours.stderr)
		}
	}

	s.server.run("utilities perfquery -R 2 3 0x1")
	wantAll(t, s.run(t, "perfquery 2 3"), "SymbolErrorCounter:..............0", "PortRcvSwitchRelayErrors:........4")

	s.run(t, "perfquery -R 2 1")
	wantAll(t, s.server.run("counters show 2 1"), "65535 or more  0.0")

	finish(t, isrshCommand(t, "--state", s.server.state, "--connect", "-c", "enable; utilities ibqueryerrors -k"))
	wantAll(t, s.run(t, "ibqueryerrors"), "0 ports have errors")
	wantAll(t, s.run(t, "ibqueryerrors --counters --ca"), "[PortXmitData == 5000001000 ")

	s.server.run("emulator; traffic add node[001-002] node003; traffic show")
	wantAll(t, finish(t, s.command(t, "ibqueryerrors")).stdout, "node001 HCA-1", "node002 HCA-1", "port 1: [PortXmitWait == ", " 2 ports have errors")
	wantAll(t, s.run(t, "perfquery -c 2 1"), "Tick:............................0x1f")
}

func TestARealFabricNeedsForce(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9096")
	s.server.run("emulator counter add 2 1 SymbolErrorCounter 7")
	for _, line := range []string{"utilities zero-counters", "utilities perfquery -r 2 1", "utilities perfquery -R 2 1", "utilities ibqueryerrors -k",
		"utilities ibqueryerrors -K", "utilities port-manage -d 2 1", "utilities port-manage -r 2 1", "config pm auto-clear set enable"} {
		if o := finish(t, s.onAdapter(t, "-c", "enable; "+line)); o.status != statusFailed || !strings.Contains(o.stderr, "add the word force") {
			t.Errorf("%s: %+v", line, o)
		}
	}
	wantAll(t, s.run(t, "perfquery 2 1"), "SymbolErrorCounter:..............7", "LinkDownedCounter:...............0")
	o := succeed(t, s.onAdapter(t, "-c", "enable; utilities zero-counters errors force; logs cleared-log show; utilities port-manage -d L2/P1 force"))
	wantAll(t, o.stdout+o.stderr, "SymbolErrorCounter=7", "cuts off node025")
	wantAll(t, s.run(t, "perfquery 2 1"), "SymbolErrorCounter:..............0")
	s.server.shows("ports show | include ^L2/P1\\s", "Disabled")
}

// BenchmarkPoll reads every port of 11,664 hosts and their switches, and reports the best of three.
func BenchmarkPoll(b *testing.B) {
	file := generated(b, "fattree3 36")
	pollSeconds := func(s server) float64 {
		var shown struct {
			Result struct {
				Ports int
				MS    float64 `json:"poll_ms"`
			}
		}
		lines := strings.Split(strings.TrimSpace(s.run("utilities error-find; pm show | json")), "\n")
		if err := json.Unmarshal([]byte(lines[len(lines)-1]), &shown); err != nil || shown.Result.Ports < 11664*6 {
			b.Fatalf("%v in %q", err, lines)
		}
		return shown.Result.MS / 1000
	}
	best := map[string]float64{}
	note := func(unit string, seconds float64) {
		if earlier, found := best[unit]; found {
			seconds = math.Min(seconds, earlier)
		}
		best[unit] = seconds
	}
	emulated := serve(b, b.TempDir(), "--fabric", file)
	emulated.run("config pm pm disable")
	for range 3 {
		note("s-poll-emulated", pollSeconds(emulated))
		start := time.Now()
		emulated.run("utilities ibqueryerrors")
		note("s-our-ibqueryerrors", time.Since(start).Seconds())
	}
	emulated.stop(os.Kill)

	sim := startIbsim(b, file)
	manager := serve(b, b.TempDir(), "--fabric", "ibsim:"+string(sim.simulator))
	manager.run("config pm pm disable; config sm sm-info sweep-interval set 0")
	for range 3 {
		note("s-poll-on-ibsim", pollSeconds(manager))
		note("s-ours-on-ibsim", succeed(b, isrshCommand(b, "--fabric", "ibsim:"+string(sim.simulator), "--sm", "disable", "-c", "enable; utilities ibqueryerrors")).took.Seconds())
		note("s-stock-on-ibsim", succeed(b, sim.command(b, "ibqueryerrors", "--skip-sl")).took.Seconds())
	}
	for unit, seconds := range best {
		b.ReportMetric(seconds, unit)
	}
}
