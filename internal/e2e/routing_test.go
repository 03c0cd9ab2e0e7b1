package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// ibdmchk returns its verdict on a route export. It may crash once it has given that.
func ibdmchk(tb testing.TB, folder string) string {
	tb.Helper()
	command := exec.Command(testkit.Program(tb, "ibdmchk"), "-s", "subnet.lst", "-f", "fdbs", "-m", "mcfdbs")
	command.Dir = folder
	return finish(tb, command).stdout
}

func TestIbdmchkAgrees(t *testing.T) {
	t.Parallel()
	for engine, fabrics := range map[string][]string{
		"balanced-routing": {"fattree3 8 --drop 20", "random 24 4 60 3"}, "rearrangeable": {"fattree3 8 --drop 6"},
		"up-down": {"fattree2 12 --drop 4"}, "deadlock-free": {"torus 4 4 3 2"},
	} {
		for _, fabric := range fabrics {
			folder := t.TempDir()
			wantAll(t, isrsh(t, "--fabric", generated(t, fabric), "-c", "enable; config sm sm-info algorithm set "+engine+"; routing show; utilities route export "+folder),
				"Active engine:    "+engine)
			if verdict := ibdmchk(t, folder); !strings.Contains(verdict, "no credit loops found") || strings.Contains(verdict, "-E-") {
				t.Errorf("%s on %s:\n%s", engine, fabric, verdict)
			}
		}
	}
}

func TestRingWithShortestPathsFailsTheCheck(t *testing.T) {
	t.Parallel()
	ring, folder := generated(t, "torus 5 1 1 1"), t.TempDir()
	sim := serveSim(t, "--fabric", ring, "--sm", "disable")
	sim.run(t, "opensm --once -R minhop")
	tables, twin := writeFile(t, "tables.txt", sim.run(t, "dump_fts")), writeFile(t, "ring.net", sim.run(t, "ibnetdiscover"))
	o := finish(t, isrshCommand(t, "--fabric", twin, "--keep-going", "-c", "enable; emulator routes load "+tables+
		"; utilities route export "+folder+"; utilities route verify; config sm sm-info sm-initiate-fabric-configuration set; utilities route verify"))
	wantAll(t, o.stdout, "FOUND", "  switch torus-0-0-0 port ", "none between hosts")
	if o.status != statusFailed || strings.Count(o.stdout, " VL 0\n") != 5 || strings.Count(o.stderr, "% ") != 1 {
		t.Errorf("%+v", o)
	}
	wantAll(t, ibdmchk(t, folder), "credit loops in routing")
}

func TestRealTablesAreJudged(t *testing.T) {
	t.Parallel()
	for cluster, want := range map[string][2]string{"avakas": {"all 78680 host pairs", "most 332,"}, "plafrim": {"all 15500 host pairs", "most 2646,"}} {
		name := cluster + "-subnet0"
		wantAll(t, isrsh(t, "--fabric", testkit.Corpus(t, "ibnetdiscover-ports/"+name+".txt"), "-c",
			"enable; emulator routes load "+testkit.Corpus(t, filepath.Join("routes", name))+"; utilities route verify"), want[:]...)
	}
}
