package e2e

import (
	"syscall"
	"testing"
)

const qosSetup = `config; begin; qos enable; qos sl2vl set 1 5; qos sl2vl set 2 15 adapter; qos high-limit set 9
	qos vlarb low set 0:64,5:128,2:192; qos vlarb high set 3:32 switch-external; commit`

// wantQoS reads back qosSetup at a switch port and a host of the ISR 9096.
func wantQoS(t *testing.T, sim simulator) {
	t.Helper()
	wantAll(t, sim.run(t, "smpquery sl2vl 2 19"), "in  0, out 19: | 0| 5| 2| 3| 4| 5| 6| 7| 0|", "in 24, out 19: | 0| 5| 2|")
	wantAll(t, sim.run(t, "smpquery sl2vl 20"), "| 0| 5|15| 3|")
	wantAll(t, sim.run(t, "smpquery vlarb 2 19"), "|0x0 |0x5 |0x2 |", "|0x40|0x80|0xC0|0x0 |", "WEIGHT: |0x20|0x0 |")
	wantAll(t, sim.run(t, "smpquery vlarb 20 1"), "|0x40|0x80|0xC0|0x0 |", "WEIGHT: |0x0 |0x0 |")
}

func TestStockToolsReadOurQoS(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9096")
	s.server.run(qosSetup)
	wantQoS(t, s.simulator)
	wantAll(t, s.run(t, "smpquery portinfo 20"), "VLHighLimit:.....................9")
}

func TestQoSOnIbsim(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9096"))
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(sim.simulator))
	s.run(qosSetup)
	wantQoS(t, sim.simulator)

	// Disabling takes effect even if the manager learns of it only after a restart.
	s.stop(syscall.SIGTERM)
	isrsh(t, "--state", s.state, "--sm", "disable", "-c", "enable; config qos disable")
	wantQoS(t, sim.simulator)
	isrsh(t, "--state", s.state, "-c", "")
	wantAll(t, sim.run(t, "smpquery sl2vl 2 19"), "in 24, out 19: | 0| 0| 0| 0|")
	wantAll(t, sim.run(t, "smpquery vlarb 20 1"), "|0x4 |0x4 |0x4 |")
}

func TestImportGivesOpenSMsTables(t *testing.T) {
	t.Parallel()
	options := writeFile(t, "opensm.conf", "qos TRUE\nqos_sl2vl 0,1,14,15,3\nqos_ca_vlarb_low 0:64,13:128,0:192\nqos_swe_high_limit 4\n")
	const queries = "utilities; smpquery sl2vl node003; smpquery sl2vl P2; smpquery vlarb node003; smpquery vlarb P2"
	theirs := serveSim(t, "--model", "9024", "--sm", "disable")
	theirs.run(t, "opensm --once -F "+options)
	want := theirs.server.run(queries + " | exclude ^#")
	got := isrsh(t, "--model", "9024", "-c", "enable; config sm opensm-conf import "+options+" | exclude .; "+queries+" | exclude ^#")
	if got != want {
		t.Error(firstDifference(got, want))
	}
	wantAll(t, theirs.server.run("config sm; opensm-conf import "+options+"; sm-info takeover preview"), "Ports with new QoS tables:    0\n")
}
