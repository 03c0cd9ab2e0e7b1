package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// modelFile returns the topology of a model that no manager has touched.
func modelFile(tb testing.TB, model string) string {
	tb.Helper()
	return writeFile(tb, "model.net", isrsh(tb, "--model", model, "--sm", "disable", "-c", "enable; emulator save /dev/stdout"))
}

func TestOurManagerOnIbsim(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9096"))
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(sim.simulator))
	wantAll(t, s.run("utilities route verify"), "all 9120 host pairs are reachable")
	wantAll(t, sim.run(t, "sminfo"), "priority 3 state 3 SMINFO_MASTER")
	for _, line := range []string{"ibnetdiscover", "iblinkinfo", "ibswitches", "ibroute 2", "ibtracert 20 90", "smpquery portinfo 2 1", "smpquery nodeinfo 20"} {
		wantSameLines(t, s.run("utilities "+line), sim.run(t, line))
	}
	wantAll(t, s.run("utilities whereis node017; utilities madstat P 2 1; module-firmware show; sm-info show | json"),
		"L1/P17", "LinkUp", "firmware unknown", `"fabric":"simulated by ibsim:`)

	sim.tell(t, `Unlink "S-0008f104003f0a10"[4]`)
	s.shows("events show", "link-down")
	wantAll(t, s.run("utilities route verify"), "191 links", "all 9120 host pairs are reachable")
	sim.tell(t, `Relink "S-0008f104003f0a10"[4]`)
	s.shows("events show", "link-up")
	wantAll(t, s.run("utilities route verify"), "192 links")

	// A restart finds its own tables in place, and the folder knows its fabric.
	s.stop(syscall.SIGTERM)
	wantAll(t, isrsh(t, "--state", s.state, "-c", "routing show"), "0 entries in 0 blocks")
	for want, args := range map[string][]string{
		"is not emulated":      {"--state", s.state, "-c", "enable; emulator"},
		"holds another fabric": {"--state", s.state, "--model", "9096", "-c", ""},
		"no simulator":         {"--fabric", "ibsim:" + string(newSimulator()), "-c", ""},
		`no node is called`:    {"--fabric", "ibsim:" + string(sim.simulator), "--attach", "ghost", "-c", ""},
	} {
		wantAll(t, finish(t, isrshCommand(t, args...)).stderr, want)
	}
	wantAll(t, isrsh(t, "--fabric", "ibsim:"+string(sim.simulator), "--attach", "node005", "-c", "enable; utilities whereis"), "node005 HCA-1 port 1")
}

// onAdapter prepares isrsh to reach the simulator through libibumad, as it would a real fabric.
func (s simulator) onAdapter(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	command := s.command(tb, watchedPath(), append([]string{"--fabric", "umad:"}, args...)...)
	command.Env = append(command.Env, "SIM_HOST=node007 HCA-1")
	return command
}

func TestRealFabricIsOnlyObserved(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9096"))
	sim.run(t, "opensm --once")
	picture := func() string {
		return varying.ReplaceAllString(sim.run(t, "ibnetdiscover")+sim.run(t, "dump_fts -n")+sim.run(t, "smpquery portinfo 20"), "")
	}
	before, capture := picture(), filepath.Join(t.TempDir(), "capture")
	o := finish(t, sim.onAdapter(t, "--sm", "enable", "--state", t.TempDir(), "--echo", "--keep-going", "-c", `enable
		config sm sm-info mode set enable; config sm sm-info lmc set 2; config sm sm-info takeover preview; config sm sm-info takeover
		config sm sm-info sm-initiate-fabric-configuration set
		sm-info show; sm-list show; ports show; routing show; utilities; whereis; route verify; job explain node[001-090]; ibtracert node001 node090; fabric capture `+capture))
	wantAll(t, o.stdout, "[LIVE] ISR-", "sm mode= disable", "node007 HCA-1 port 1", "L1/P7", "all 9120 host pairs", "Placement:  90 hosts", "AT RISK: no subnet manager is master", "Ports with another LID:       96")
	wantAll(t, o.stderr, "--sm enable has no effect", "stays off until sm-info takeover", "does not reach the fabric now: this switch only observes", "runs only under isrsh serve", "only the master can")
	if after := picture(); after != before || strings.Count(o.stderr, "% ") != 3 {
		t.Errorf("%s\n%s", firstDifference(after, before), o.stderr)
	}

	// The twin keeps OpenSM's tables, also over a restart, until something changes.
	state, tables := t.TempDir(), sim.run(t, "ibroute -n 1")
	for _, args := range [][]string{{"--fabric", capture, "--state", state}, {"--state", state}} {
		wantSameLines(t, isrsh(t, append(args, "-c", "enable; config sm sm-info priority set 5; utilities ibroute -n 1")...), tables)
	}
	wantAll(t, isrsh(t, "--state", state, "-c", "routing show; enable; emulator link down L1/C1 1; routing show"), "loaded tables", "Active engine:    balanced-routing")
	wantAll(t, isrsh(t, "--state", state, "-c", "routing show"), "Active engine:    balanced-routing")
}

func TestTakeover(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--model", "9096", "--sm", "disable")
	state := t.TempDir()
	start := func() server {
		s := server{startDaemon(t, sim.onAdapter(t, "--state", state, "serve", "--telnet", ":0")), t, state}
		s.await(t, "ready\n")
		return s
	}
	s := start()
	wantAll(t, s.run("sm-list show"), "No subnet manager answers", "enabled on unknown switches")
	wantAll(t, s.run("config sm; sm-info m-key set 0x77; sm-info takeover; sm-info show"), "Ports with another M_Key:     108", "sm state= master")
	wantAll(t, sim.server.run("utilities route verify"), "all 9120 host pairs")
	sim.server.run("emulator link down L4/P4")
	s.shows("events show", "node076 HCA-1 is down")

	// A replace neither ends the takeover nor clears the key, and knows a host that is down.
	const tenant = "config partition\npartition add blue 0x10\nmember add blue "
	s.run("config replace " + writeFile(t, "by-guid", tenant+"0x0002c9020020012d full\n"))
	wantAll(t, s.run("config replace "+writeFile(t, "by-name", tenant+"node076 full\n")), "nothing changes")

	// The key protects the ports, and no rollback takes it away.
	s.run("config rollback 0")
	if o := finish(t, sim.command(t, "ibportstate", "-D", "0", "1", "disable")); o.status == 0 {
		t.Errorf("a port was disabled without the M_Key:\n%s", o.stdout)
	}
	s.stop(syscall.SIGTERM)
	s = start()
	wantAll(t, s.run("sm-info show"), "sm state= master")
	wantAll(t, s.run("config sm; sm-info mode set disable; sm-info mode set enable; sm-info show"), "sm state= not active")
}

func TestCaptureKeepsPartitionsAndQoS(t *testing.T) {
	t.Parallel()
	s, capture := serveSim(t, "--model", "9024", "--sm", "disable"), t.TempDir()
	s.run(t, "opensm --once -Q -P "+writeFile(t, "partitions.conf", "Default=0x7fff : ALL=full ;\nblue=0x12 : 0x0002c90200200001=full ;\n"))
	const queries = "utilities; smpquery pkeys node001; smpquery pkeys P1; smpquery sl2vl P2; smpquery sl2vl node003; smpquery vlarb P4; dump_fts"
	want := s.server.run("utilities fabric capture " + capture + " | exclude .; " + queries)
	wantAll(t, want, "0x8012")
	if got := isrsh(t, "--fabric", capture, "-c", "enable; "+queries); got != want {
		t.Error(firstDifference(got, want))
	}
	if err := os.WriteFile(filepath.Join(capture, "ports.txt"), []byte("format 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantAll(t, finish(t, isrshCommand(t, "--fabric", capture, "-c", "")).stderr, "ports.txt:1: format 2 was written by a newer isrsh")
}

func TestAttachAndEarlierKeysOutlastARestart(t *testing.T) {
	t.Parallel()
	sim, state := serveSim(t, "--model", "9096", "--sm", "disable"), t.TempDir()
	isrsh(t, "--fabric", "ibsim:"+string(sim.simulator), "--attach", "node005", "--state", state, "-c",
		"enable; config sm; sm-info m-key set 0x71; sm-info m-key-protection set 2")
	// The key changes while no manager runs, so every port still wants the old one.
	isrsh(t, "--state", state, "--sm", "disable", "-c", "enable; config sm sm-info m-key set 0x72")
	wantAll(t, isrsh(t, "--state", state, "-c", "enable; utilities whereis; utilities route verify; alarms show"),
		"node005 HCA-1 port 1", "all 9120 host pairs are reachable", "No alarm")
	wantAll(t, sim.run(t, "smpquery -y 0x72 -K -D portinfo 0,1 0"), "0x0000000000000072", "ProtectBits:.....................2")
	if o := finish(t, sim.command(t, "smpquery", "-K", "-D", "portinfo", "0,1", "0")); o.status == 0 {
		t.Errorf("a stranger reads:\n%s", o.stdout)
	}
}

func TestASilentManagerBlocksATakeover(t *testing.T) {
	t.Parallel()
	sim, state := serveSim(t, "--fabric", "fattree:8:2", "--sm", "disable"), t.TempDir()
	hung := startDaemon(t, sim.command(t, "opensm", "-d2", "-f", "stdout"))
	hung.await(t, "SUBNET UP")
	if err := hung.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	s := server{startDaemon(t, sim.onAdapter(t, "--state", state, "serve", "--telnet", ":0")), t, state}
	s.await(t, "ready\n")
	o := finish(t, isrshCommand(t, "--state", state, "--connect", "-c", "enable; config sm sm-info takeover"))
	wantAll(t, o.stdout, "may be the master", "may have left adaptive routing on in 12 switches")
	wantAll(t, o.stderr, "announces a subnet manager that does not answer", "takeover force")
	wantAll(t, s.run("sm-info show"), "sm state= not active")
	wantAll(t, s.run("config sm; sm-info takeover force; sm-info show; alarms show"), "sm state= master", "does not answer")
}
