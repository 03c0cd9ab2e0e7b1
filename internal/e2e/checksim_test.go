package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// checkOn returns the severity and code of each finding of isrsh check that is a warning or worse, and all that it printed.
func checkOn(tb testing.TB, sim simulator) (serious []string, printed string) {
	tb.Helper()
	o := finish(tb, isrshCommand(tb, "--fabric", "ibsim:"+string(sim), "check", "--json"))
	var answer struct {
		Result struct {
			Findings []struct{ Code, Severity string }
		}
	}
	if err := json.Unmarshal([]byte(o.stdout), &answer); err != nil {
		tb.Fatalf("%v in %s%s", err, o.stdout, o.stderr)
	}
	for _, f := range answer.Result.Findings {
		if f.Severity != "info" {
			serious = append(serious, f.Code)
		}
	}
	if slices.Sort(serious); o.status != min(len(serious), 1) {
		tb.Errorf("status %d for %q", o.status, serious)
	}
	return serious, o.stdout
}

// The routes of lash make a circle, which its service levels break.
func TestCheckTellsCreditLoopsFromLayers(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, generated(t, "torus 6 6 1 1"))
	for engine, loops := range map[string]bool{"minhop": true, "lash": false} {
		command := sim.command(t, "opensm", "-Q", "-R", engine, "-d2", "-f", "stdout")
		command.Env = append(command.Env, "SIM_HOST=H-0002c90200200000")
		manager := startDaemon(t, command)
		manager.await(t, "SUBNET UP")
		if serious, printed := checkOn(t, sim.simulator); slices.Contains(serious, "credit-loop") != loops || !strings.Contains(printed, "credit-loop") {
			t.Errorf("%s: %s", engine, printed)
		}
		manager.stop(os.Interrupt)
	}
}

func TestCheckOnIbsim(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, generated(t, "fattree3 8"))
	expect := func(codes string, parts ...string) {
		t.Helper()
		serious, printed := checkOn(t, sim.simulator)
		if wantAll(t, printed, parts...); strings.Join(serious, " ") != codes || strings.Contains(printed, "link-slow") {
			t.Errorf("want %q, got %s", codes, printed)
		}
	}
	expect("no-master", "no link is Active", "no subnet manager has configured the fabric")

	for _, engine := range []string{"minhop", "ftree"} {
		command := sim.command(t, "opensm", "-R", engine, "-d2", "-f", "stdout")
		command.Env = append(command.Env, "SIM_HOST=H-0002c90200200000")
		manager := startDaemon(t, command)
		manager.await(t, "SUBNET UP")
		expect("", "the master node00000 HCA-1 (priority 0) has no standby", "supported rates", `"error counters","partitions","QoS","routes","multicast"`)
		if engine == "ftree" {
			// Through libibumad nothing holds back the vendor's datagrams, of which this OpenSM would die.
			asHost := sim.command(t, isrshPath(), "--fabric", "umad:", "check")
			asHost.Env = append(asHost.Env, "SIM_HOST=H-0002c90200200004")
			wantAll(t, succeed(t, asHost).stdout, "real, through umad:", "has no standby")
			expect("")
		}
		manager.stop(os.Interrupt)
	}

	// Nobody routes round this link now.
	sim.tell(t, `PerformanceSet "S-0008f10400400000"[2] PortCounters.SymbolErrorCounter=500`)
	sim.tell(t, `Unlink "S-0008f10400400001"[5]`)
	eventually(t, "the link to go down", func() bool { return strings.Count(sim.run(t, "iblinkinfo"), "Down") == 2 })
	for range 2 { // the first must have cleared nothing
		serious, printed := checkOn(t, sim.simulator)
		wantAll(t, strings.Join(serious, " "), "no-master", "port-errors", "unreachable")
		wantAll(t, printed, "SymbolErrorCounter 500 at pod00-leaf00", "out of port 5, which has no link")
	}
}
