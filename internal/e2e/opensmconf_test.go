package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// stockTables reads with stock tools what a manager has written into gentopo.py's "fattree2 4".
func stockTables(t *testing.T, sim simulator) string {
	t.Helper()
	tables := varying.ReplaceAllString(sim.run(t, "ibnetdiscover"), "") + sim.run(t, "dump_fts")
	for _, query := range []string{"pkeys 0", "pkeys 0,1", "pkeys 0,2", "pkeys 0 1", "sl2vl 0,1", "sl2vl 0 3", "vlarb 0,1 1", "vlarb 0 1", "vlarb 0 3"} {
		tables += sim.run(t, "smpquery -D "+query)
	}
	settings := regexp.MustCompile(`(?m)^(GidPrefix|LMC|HoqLife|OperVLs|VLHighLimit|LifeTime):.*\n`)
	for _, query := range []string{"portinfo 0,1 1", "portinfo 0 1", "portinfo 0 3", "switchinfo 0"} {
		tables += strings.Join(settings.FindAllString(sim.run(t, "smpquery -D "+query), -1), "")
	}
	return tables
}

func TestOpenSMRunsOurExport(t *testing.T) {
	t.Parallel()
	fabric, folder := generated(t, "fattree2 4"), filepath.Join(t.TempDir(), "way back")
	ours, theirs, plain := startIbsim(t, fabric), startIbsim(t, fabric), startIbsim(t, fabric)
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(ours.simulator))
	s.run(`config; begin; sm sm-info lmc set 1; sm sm-info hoq set 14; sm sm-info slv set 15; sm sm-info subnet-prefix set 0xfe80000000000007
		qos enable; qos sl2vl set 1 5; qos sl2vl set 2 15 adapter; qos vlarb high set 3:32 switch-external; qos high-limit set 9
		partition; member add Default all limited; add blue 0x12 sl 1 ipoib; member add blue match [13]\b full; add red 0x301; member add red all limited; commit`)
	policy := writeFile(t, "qos-policy.conf", "qos-ulps\ndefault : 0\nany, service-id 0x77 : 3\nend-qos-ulps\n")
	s.run("config sm opensm-conf import " + writeFile(t, "opensm.conf", "qos_policy_file "+policy))
	s.run("utilities port drain leaf00 3")
	said := s.run(fmt.Sprintf("config sm opensm-conf export %q; utilities route export %[1]q", folder))
	wantAll(t, said, "OSM_CACHE_DIR='"+folder+"' opensm -F ", "The routes are fixed", "knows no drains", "by pattern or rack")
	options := filepath.Join(folder, "opensm.conf")
	if info, err := os.Stat(options); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file with the keys: %v, %v", info, err)
	}

	opensm := theirs.command(t, "opensm", "--once", "-f", "stdout", "-F", options)
	opensm.Env = append(opensm.Env, "OSM_CACHE_DIR="+folder)
	log := succeed(t, opensm).stdout
	wantAll(t, log, "file tables configured on all switches", "Loading QoS policy file", "SUBNET UP")
	if strings.Contains(log, "ERR") {
		t.Error(log)
	}
	want := stockTables(t, ours.simulator)
	wantAll(t, want, "lmc 1", "0x8012", "| 0| 5|15|", "WEIGHT: |0x20|", "valid lids dumped")
	if got := stockTables(t, theirs.simulator); got != want {
		t.Error(firstDifference(got, want))
	}

	// Here OpenSM gives other LIDs, and the routes must follow their ports.
	wantAll(t, succeed(t, plain.command(t, "opensm", "--once", "-f", "stdout", "-l", "1", "-R", "file", "-U", filepath.Join(folder, "fdbs"))).stdout, "file tables configured")
	observer := []string{"--fabric", "ibsim:" + string(plain.simulator), "--sm", "disable", "-c"}
	load := regexp.MustCompile(`Link load: +mean \d+ pairs, most \d+`).FindString(s.run("utilities route verify"))
	wantAll(t, isrsh(t, append(observer, "enable; utilities route verify")...), "host pairs are reachable", load)

	// An observer exports the master's LMC, and tells of partitions that are not its own.
	observer[1] = "ibsim:" + string(theirs.simulator)
	second := t.TempDir()
	wantAll(t, succeed(t, isrshCommand(t, append(observer, "enable; config sm opensm-conf export "+second)...)).stderr, "not known to follow this switch's partitions")
	first, _ := os.ReadFile(filepath.Join(folder, "lfts.dump"))
	again, _ := os.ReadFile(filepath.Join(second, "lfts.dump"))
	if len(first) == 0 || string(again) != string(first) {
		t.Error(firstDifference(string(again), string(first)))
	}
}

// TestImportedLIDsWaitForTheManager has a fabric that lost its LIDs, as by a power cut, between OpenSM and us.
func TestImportedLIDsWaitForTheManager(t *testing.T) {
	t.Parallel()
	fabric, state := generated(t, "fattree2 4"), t.TempDir()
	theirs, ours := startIbsim(t, fabric), startIbsim(t, fabric)
	options := writeFile(t, "opensm.conf", "lmc 1\nlog_file stdout\n")
	opensm := theirs.command(t, "opensm", "--once", "-F", options)
	succeed(t, opensm)
	start := []string{"--state", state, "--fabric", "ibsim:" + string(ours.simulator)}
	wantAll(t, isrsh(t, append(start, "--sm", "disable", "-c", "enable; config sm opensm-conf import "+options+" guid2lid "+filepath.Join(opensm.Dir, "guid2lid"))...),
		"the LIDs of 14 ports.")
	isrsh(t, append(start, "-c", "enable; utilities route verify")...)
	wantSameLines(t, ours.run(t, "ibnetdiscover -p"), theirs.run(t, "ibnetdiscover -p"))
}

func TestImportReadsAProtectedFabricWithTheFilesKey(t *testing.T) {
	t.Parallel()
	name, folder := fmt.Sprint("keyed", os.Getpid()), t.TempDir()
	master := serve(t, t.TempDir(), "--fabric", "fattree:4:2", "--ibsim", name)
	master.run("config sm; sm-info m-key set 0x1234; sm-info m-key-protection set 2; opensm-conf export " + folder)
	wantAll(t, isrsh(t, "--fabric", "ibsim:"+name, "--attach", "node002", "--sm", "disable", "-c",
		"enable; config sm opensm-conf import "+filepath.Join(folder, "opensm.conf")), "the LIDs of 14 ports.")
}
