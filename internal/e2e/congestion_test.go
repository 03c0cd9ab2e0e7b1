package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// tablesOfOpenSM returns the flags for the files that stock OpenSM dumps on stock ibsim.
func tablesOfOpenSM(tb testing.TB, fabric, engine string) []string {
	tb.Helper()
	sim, folder := startIbsim(tb, generated(tb, fabric)), tb.TempDir()
	defer sim.stop(os.Kill)
	sim.run(tb, "opensm --once --maxsmps 64 -D 0x43 -R "+engine+" -f "+folder+"/log --dump_files_dir "+folder)
	return []string{"ibcongest", "-l", folder + "/opensm-subnet.lst", "-f", folder + "/opensm.fdbs"}
}

// wantHotSpots checks the worst degree under all shifts on one engine's tables, and returns the arguments that show it.
func wantHotSpots(tb testing.TB, radix int, engine string, degree int) []string {
	tb.Helper()
	args, hosts := append(tablesOfOpenSM(tb, fmt.Sprint("fattree3 ", radix), engine), "-a"), radix*radix*radix/4
	wantAll(tb, isrsh(tb, args...), fmt.Sprintf("stages %d, flows %d, lost 0", hosts-1, hosts*(hosts-1)), fmt.Sprintf("Worst hot-spot degree: %d\n", degree))
	return args
}

// OpenSM needs a minute for 3,456 hosts, so BenchmarkCongestion checks that size.
func TestHotSpotsOfOpenSM(t *testing.T) {
	t.Parallel()
	wantHotSpots(t, 12, "ftree", 1)
	wantHotSpots(t, 12, "minhop", 6)
}

func TestHotSpotsOfRealClusters(t *testing.T) {
	t.Parallel()
	for cluster, c := range map[string]struct{ flows, efi, warnings int }{"avakas": {78680, 332, 1}, "plafrim": {15500, 2646, 0}} {
		fabric, tables := testkit.Corpus(t, "ibnetdiscover-ports/"+cluster+"-subnet0.txt"), testkit.Corpus(t, "routes/"+cluster+"-subnet0")
		o := succeed(t, isrshCommand(t, "ibcongest", "-l", fabric, "-f", tables, "-aA"))
		if got := strings.Count(o.stderr, "\n"); got != c.warnings {
			t.Errorf("%s: %d warnings:\n%s", cluster, got, o.stderr)
		}
		// The twin's switches must give the same answer as the files, and under all-to-all that of route verify.
		live := isrsh(t, "--fabric", fabric, "-c", "enable; emulator routes load "+tables+"; utilities; congestion show; congestion show all-to-all")
		wantAll(t, o.stdout, fmt.Sprintf("flows %d, lost 0", c.flows), "broken 0")
		wantAll(t, live, regexp.MustCompile(`Worst hot.*\nMean.*`).FindString(o.stdout), fmt.Sprintf("Worst hot-spot degree: %d\n", c.efi))
	}
}

func TestIbcongestReports(t *testing.T) {
	t.Parallel()
	folder, job := t.TempDir(), writeFile(t, "job", "node001 node003\nnode002 node005\nstage\nnode001 node002\n")
	hsd, bw, order := filepath.Join(folder, "hsd"), filepath.Join(folder, "bw"), filepath.Join(folder, "order")
	read := func(name string) string {
		text, _ := os.ReadFile(name)
		return string(text)
	}
	wantAll(t, isrsh(t, "ibcongest", "-t", "fattree:4:2", "-r", "pgft", "-s", job, "-F", "-R", hsd, "-Q", bw, "-O", order, "-v", "2", "-d"),
		"Worst hot-spot degree: 2\nMean hot-spot degree: 1.50\n", "leaf01 port 3 to spine01 port 1: 2 flows in stage 1", "stage 2: flows 1,", "    leaf01 port 2 to node002")
	wantAll(t, read(hsd), "stage 1,2,0,2,1,leaf01 port 3 to spine01 port 1,node002,node005,0.5000\n")
	wantAll(t, read(bw), "stage 1,node001,node003,100.000\n", "stage 2,node001,node002,200.000\n")
	wantAll(t, isrsh(t, "--fabric", "fattree:4:2", "ibcongest", "-a", "-j", "2", "-k", "3", "-o", order, "-BC"), "shift 3: node008 -> node003: 200.000 Gb/s", "stages 2,", "fair shares")
	wantAll(t, isrsh(t, "ibcongest", "-t", "fattree:4:2", "-z", writeFile(t, "roots", "spine01\n"), "-a"), "Worst hot-spot degree: 2\n")
	wantAll(t, isrsh(t, "--fabric", "fattree:4:2", "-c", "enable; utilities congestion show schedule "+job+" compare-ar"), "    node002 -> node005\n", "gives 1.50 times")

	isrsh(t, "--fabric", "fattree:4:2", "-c", "enable; utilities route export "+folder)
	looping := writeFile(t, "fdbs", strings.ReplaceAll(read(folder+"/fdbs"), ": 002 ", ": 003 "))
	o := finish(t, isrshCommand(t, "ibcongest", "-l", folder+"/subnet.lst", "-f", looping, "-a"))
	if wantAll(t, o.stderr, looping+":", "forwarding loop for LID"); o.status != 1 {
		t.Errorf("a loop gives status %d", o.status)
	}
}

// BenchmarkCongestion times whole processes, each as the best of three.
func BenchmarkCongestion(b *testing.B) {
	wantHotSpots(b, 24, "ftree", 1)
	large := generated(b, "fattree3 36")
	for name, args := range map[string][]string{
		"shifts":          {"ibcongest", "-t", generated(b, "fattree3 24"), "-r", "ftree", "-a"},
		"shifts-of-fdbs":  wantHotSpots(b, 24, "minhop", 12),
		"bandwidths":      {"ibcongest", "-t", large, "-r", "ftree", "-a", "-j", "5000", "-k", "5000", "-B"},
		"bandwidths-fair": {"ibcongest", "-t", large, "-r", "ftree", "-a", "-j", "5000", "-k", "5000", "-BC"},
	} {
		b.Run(name, func(b *testing.B) {
			best := timeout
			for b.Loop() {
				for range 3 {
					best = min(best, succeed(b, isrshCommand(b, args...)).took)
				}
			}
			b.ReportMetric(best.Seconds(), "s")
		})
	}
}
