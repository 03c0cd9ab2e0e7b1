package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// saQueries have answers that are short enough to pass the stock shim whole.
var saQueries = []string{
	"-c", "NR 1", "NR 10", "NR 999", "PIR 1/1", "PIR 10", "SL2VL 1/1/2", "PKTR 10/1/0 --smkey 1", "VLAR 1/1/1", "LR 1/1", "LFTR 1/0", "GIR 10/0",
	"SWIR 1", "SMIR", "-s", "--src-to-dst 10:13", "-p --slid 1 --dlid 10 -M 0x83", "MCMR", "-g", "-S", "-I",
}

var activity = regexp.MustCompile(`ActCount\.+\d+`)

func wantSameRecords(t *testing.T, line, ours, stock string) {
	t.Helper()
	if ours, stock = activity.ReplaceAllString(ours, ""), activity.ReplaceAllString(stock, ""); ours != stock {
		t.Errorf("saquery %s: %s", line, firstDifference(ours, stock))
	}
}

func TestStockSaqueryAsksOurManager(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--fabric=fattree:4:2")
	for _, line := range append(saQueries, "MFTR 1/0/0") {
		wantSameRecords(t, line, s.server.run("utilities saquery "+line), s.run(t, "saquery "+line))
	}
	wantAll(t, s.run(t, "saquery --src-to-dst 10:13"), "dlid....................13", "mtu.....................0x85", "rate....................0x91")
	// The shim cuts a long table short, and ours goes on where it ends.
	ours, stock := s.server.run("utilities saquery"), s.run(t, "saquery")
	if stock == "" || !strings.HasPrefix(ours, stock) || strings.Count(ours, "NodeRecord dump") != 14 {
		t.Errorf("ours:\n%s\nstock:\n%s", ours, stock)
	}
}

func TestOurSaqueryAsksOpenSM(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, writeFile(t, "fabric.txt", isrsh(t, "--fabric=fattree:4:2", "-c", "enable; utilities ibnetdiscover")))
	startDaemon(t, sim.command(t, "opensm", "-f", "stdout", "-d2")).await(t, "SUBNET UP")
	for _, line := range saQueries {
		ours := isrsh(t, "--fabric=ibsim:"+string(sim.simulator), "--sm=disable", "-c", "enable; utilities saquery "+line)
		wantSameRecords(t, line, ours, sim.run(t, "saquery "+line))
	}
}
