package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"isrsh/internal/testkit"
)

func TestTwinOfIbdiagnetShowsWhatItRecorded(t *testing.T) {
	t.Parallel()
	run := filepath.Join(testkit.Root(), "internal/format/topofile/testdata/run")
	sim := serveSim(t, "--fabric", run)
	spacing := regexp.MustCompile(`\.\.+| +`)
	for line, want := range map[string][]string{
		"vendstat -N 4":         {"28.40.1000", "XY_0000000002"},
		"perfquery 1 1":         {"SymbolErrorCounter:65535", "LinkDownedCounter:3"},
		"perfquery -x 1 1":      {"PortXmitData:5000000000"},
		"smpquery pkeys 4":      {"0x7fff0x8010"},
		"smpquery portinfo 1 3": {"PhysLinkState:Disabled"},
		"iblinkinfo":            {"Couldbe106.25Gbps", "Couldbe4X"},
	} {
		wantAll(t, spacing.ReplaceAllString(sim.run(t, line), ""), want...)
	}

	// All of it outlasts a kill, and so does what was added.
	sim.server.run(`emulator counter add 1 1 LinkDownedCounter 2`)
	sim.server.stop(syscall.SIGKILL)
	o := finish(t, isrshCommand(t, "--state", sim.server.state, "--keep-going", "-c",
		"enable; utilities; firmware query all; perfquery 1 1; smpquery pkeys 4; smpquery portinfo 8 1; route verify; topology diff "+run))
	wantAll(t, spacing.ReplaceAllString(o.stdout, ""), "Firmware31.2012.1024,PSIDXY_0000000001", "Firmwareunknown,PSIDunknown:1node",
		"LinkDownedCounter:5", "0x7fff0x8010", "LMC:1", "LID7")
	if strings.Contains(o.stderr, "differs") {
		t.Error(o.stdout)
	}

	// Without tables our manager routes, and still leaves the P_Keys.
	wantAll(t, isrsh(t, "--model", "9024", "-c", "enable; emulator load "+run+"/ibdiagnet2.db_csv; utilities route verify; utilities smpquery pkeys 4"), "0x7fff 0x8010")
}

func TestTwinOfStockIblinkinfoEqualsThatOfIbnetdiscover(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9096"))
	sim.tell(t, `Unlink "S-0008f104003f0a10"[4]`)
	same := func(line string) {
		t.Helper()
		dump, listing := writeFile(t, "dump", sim.run(t, "ibnetdiscover")), writeFile(t, "listing", sim.run(t, line))
		if o := succeed(t, isrshCommand(t, "--fabric", dump, "-c", "enable; utilities topology diff "+listing)); o.stderr != "" {
			t.Errorf("%s: %s", line, o.stderr)
		}
	}
	same("iblinkinfo -l") // while all LIDs are zero
	sim.run(t, "opensm --once")
	same("iblinkinfo")
	same("iblinkinfo -p")
}
