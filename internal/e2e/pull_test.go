package e2e

import (
	"path/filepath"
	"testing"
)

// The tables are OpenSM's, in the simulator's switches and then in a twin of them.
func TestPullCheckBesideOpenSM(t *testing.T) {
	t.Parallel()
	sim, capture := startIbsim(t, modelFile(t, "9096")), filepath.Join(t.TempDir(), "capture")
	command := sim.command(t, "opensm", "-d2", "-f", "stdout")
	command.Env = append(command.Env, "SIM_HOST=node050 HCA-1")
	startDaemon(t, command).await(t, "SUBNET UP")

	o := finish(t, sim.onAdapter(t, "--keep-going", "-c", "enable; utilities; pull check S2; pull check L3; fabric capture "+capture))
	wantAll(t, o.stdout, "NOT SAFE: the routes of 2016 host pairs cross it", "24 hosts: node[049-072]", "the master manager on node050 HCA-1",
		"how that would repair the routes cannot be known here", "a drain here moves no route")
	twin := finish(t, isrshCommand(t, "--fabric", capture, "-c", "enable; utilities pull check S2"))
	wantAll(t, twin.stdout, "the routes of 2016 host pairs cross it", "but not its multicast trees")
	if o.status != 1 || twin.status != 1 {
		t.Errorf("the exit statuses are %d and %d", o.status, twin.status)
	}
}
