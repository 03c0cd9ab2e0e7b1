package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// week runs the files of docs/examples on one switch, with their peers.
type week struct {
	server
	folder string
	trapd  *daemon
	own    *strings.Replacer
}

// startWeek takes pairs of what the files say and what stands in its place on this fabric.
func startWeek(t *testing.T, fabric []string, pairs ...string) week {
	t.Helper()
	ftp := pyftpdlib(t, false)
	isrsh(t, "image", "build", "--kind", "firmware", "--model", "9288", "--version", "1.1.0", "-o", filepath.Join(ftp.root, "fw.img"))
	trapd, address := startTrapd(t, "authCommunity log public\n")
	pairs = append(append(pairs, "127.0.0.1:1162", address), ftp.inPlaceOfDocs()...)
	return week{serveWith(t, isrshPath(), t.TempDir(), fabric...), t.TempDir(), trapd, strings.NewReplacer(pairs...)}
}

func (w week) day(name string, want ...string) {
	w.tb.Helper()
	command := isrshCommand(w.tb, "--state", w.state, "--connect")
	batch := must(os.ReadFile(filepath.Join(testkit.Root(), "docs", "examples", name+".isrsh")))
	command.Dir, command.Stdin = w.folder, strings.NewReader(w.own.Replace(string(batch)))
	wantAll(w.tb, succeed(w.tb, command).stdout, want...)
}

func (w week) wantNoAlarm() {
	w.tb.Helper()
	wantAll(w.tb, w.run("alarms show"), "No alarm")
}

func (w week) restore() {
	w.tb.Helper()
	before := w.run("running-config show")
	w.day("7-back-up", "factory's", "core1", "blue")
	wantSameLines(w.tb, w.run("running-config show"), before)
}

func TestWeekOnThe9288(t *testing.T) {
	t.Parallel()
	w := startWeek(t, []string{"--model", "9288"})
	w.day("1-set-up", "smName= core1", "sm priority= 14", "NO PROBLEMS DETECTED", "all 82656 host pairs are reachable")
	w.day("2-names-and-racks", "Rack A2: 2 members, 0 absent", "14    4       storage2")
	wantAll(t, string(must(os.ReadFile(filepath.Join(w.folder, "groups.csv")))), "storage1", "node032")
	w.day("3-tenant", "Pairs that reach each other:  561", "1,9   1   75.0%", "SL 1, partition 0x8012", "Verdict: OK")
	w.day("4-bad-cable", "symbol-errors", "L1/P14", "Verdict: SLOW", "NO PROBLEMS DETECTED")
	w.trapd.await(t, "isrshSymbolErrors")
	wantAll(t, w.trapd.output.String(), "(L1/P14) to node014", "counted 500")
	w.wantNoAlarm()
	w.day("5-lose-a-spine", "switch Spine 2 Chip 3 is down", "33 switches", "all 82656 host pairs are reachable", "No differences", "at most 276 of")
	w.wantNoAlarm()
	w.day("6-firmware", "1.1.0", "NO PROBLEMS DETECTED")
	if boards := w.run("module-firmware show"); strings.Contains(boards, "1.0.0") || !strings.Contains(boards, "1.1.0") {
		t.Error(boards)
	}
	w.restore()
}

func TestListedAddressesAdmitOnlyTheirPorts(t *testing.T) {
	t.Parallel()
	shown := isrsh(t, "--model", "9024", "-c", "enable; emulator cable remove P24; emulator cable add node001 2 P24; "+
		"config partition partition add a 5; config partition member add a 0x0002c90200200002,3,node003 full; running-config show")
	wantAll(t, shown, "a 0x0002c90200200002 full", "a 0x0002c90200200005 full", "a 0x0002c90200200009 full")
	if strings.Contains(shown, "0x0002c90200200001") {
		t.Errorf("the adapter's other port is a member too:\n%s", shown)
	}
}

// This cluster's hosts all have one description, its spines are switches, and it has no ISR to flash.
func TestWeekOnATwin(t *testing.T) {
	t.Parallel()
	w := startWeek(t, []string{"--fabric", testkit.Corpus(t, "ibnetdiscover/psmn-x5.txt")},
		"node287", "72", "node288", "79", "node[001-032]", "node001,node014", "module pull S2", "node down 16", "module insert S2", "node up 16")
	w.run("config names node-name import " + writeFile(t, "names.map", "0x78e7d1030022cae4 \"node001\"\n0x0002c90300048248 \"node014\"\n"))
	w.day("1-set-up", "smName= core1", "host pairs are reachable")
	w.day("2-names-and-racks", "Rack A2: 2 members, 0 absent")
	w.day("3-tenant", "Pairs that reach each other:  6\n", "SL 1, partition 0x8012")
	w.day("4-bad-cable", "symbol-errors", "Verdict: SLOW")
	w.trapd.await(t, "isrshSymbolErrors")
	wantAll(t, w.trapd.output.String(), "node014", "counted 500")
	w.day("5-lose-a-spine", "node-down", "10 switches", "all 7832 host pairs are reachable", "No differences")
	wantAll(t, w.run("config partition member add blue 88,95 full; partition verify"), "Pairs that reach each other:  15\n")
	wantAll(t, w.run("utilities firmware query all"), "  0x003048c74abf0000  MT25408 ConnectX Mellanox Technologies\n")
	w.restore()
}
