package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAStandbyTellsWhatChangedWhileItWasDead(t *testing.T) {
	t.Parallel()
	const leaf02, leaf03, leaf04, spine02 = `"S-0002c90300800001"`, `"S-0002c90300800002"`, `"S-0002c90300800003"`, `"S-0002c90300800005"`
	sim := startIbsim(t, writeFile(t, "tree.net", isrsh(t, "--fabric", "fattree:4:2", "-c", "enable; utilities ibnetdiscover")))
	sim.startOpenSM(t, "node001 HCA-1", 9).await(t, "SUBNET UP")
	state := t.TempDir()
	start := func() server {
		return serve(t, state, "--fabric", "ibsim:"+string(sim.simulator), "--attach", "node002")
	}
	ours := start()
	ours.run("config pm interval set 1")
	sim.tell(t, "Unlink "+leaf04+"[1]")
	ours.shows("events show event node-down", "node007 HCA-1 is down (unseen, between")
	ours.run("report") // which waits for the history's writer
	ours.stop(os.Kill)

	sim.tell(t, "Unlink "+spine02)
	sim.tell(t, "Unlink "+leaf03+"[2]")
	sim.tell(t, "Relink "+leaf04+"[1]")
	sim.tell(t, "PerformanceSet "+leaf02+"[1] PortCounters.SymbolErrorCounter=300")
	sim.await(t, "SymbolErrorCounter has been set")
	ours = start()
	ours.shows("alarms show", "counted 300 SymbolErrorCounter")
	job := finish(t, isrshCommand(t, "--state", state, "--connect", "-c", "enable; utilities job explain node005,node006 since 1h"))
	wantAll(t, job.stdout, "went down unseen between")
	alarms, events := ours.run("alarms show | exclude link-degraded"), ours.run("events show")
	wantAll(t, alarms, "switch spine02 is down, and with it links: 4, hosts: 0 (unseen, between", "node006 HCA-1", "the threshold is 10 (unseen, between")
	if strings.Contains(alarms, "node007") || strings.Count(events, "node007 HCA-1 is down") != 1 || strings.Count(events, "node007 HCA-1 is up (unseen") != 1 {
		t.Errorf("%s\n%s", alarms, events)
	}
}
