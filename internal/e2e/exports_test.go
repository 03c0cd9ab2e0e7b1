package e2e

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// exported returns the path of what a topology export writes, and its result as JSON. An export needs no routes.
func exported(t *testing.T, fabric, format, name string) (path, result string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	return path, isrsh(t, "--fabric", fabric, "--sm", "disable", "-c", fmt.Sprintf("enable; utilities topology export %s %s | json", format, path))
}

// slurmScript runs in a network of its own, whose loopback needs a second address for name lookups.
const slurmScript = `ip link set lo up && ip addr add 127.0.0.2/8 dev lo || exit
"$1" -D >log 2>&1 &
while kill -0 $! && ! grep -q 'Running as primary' log; do sleep 0.05; done
timeout 30 "$2" show topology; status=$?
kill -9 $!; wait; cat log >&2; exit $status`

// loadInSlurm returns what scontrol shows of a topology.conf and slurmctld's log. The cluster is the nodes that the file names.
func loadInSlurm(t *testing.T, path string) (shown, log string) {
	t.Helper()
	slurmctld, scontrol, unshare := testkit.Program(t, "slurmctld"), testkit.Program(t, "scontrol"), testkit.Program(t, "unshare")
	if exec.Command(unshare, "-n", "true").Run() != nil {
		testkit.Missing(t, "the right to make a network namespace")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Dir(path)
	conf := fmt.Sprintf("ClusterName=t\nSlurmctldHost=localhost\nSlurmctldPort=18817\nAuthType=auth/none\nCredType=cred/none\nMailProg=/bin/true\n"+
		"StateSaveLocation=%s\nSlurmctldPidFile=%[1]s/pid\nTopologyPlugin=topology/tree\n", dir)
	for _, m := range regexp.MustCompile(`(?m)^SwitchName=\S+ Nodes=(.*)`).FindAllSubmatch(text, -1) {
		conf += fmt.Sprintf("NodeName=%s State=FUTURE\n", m[1])
	}
	command := exec.CommandContext(t.Context(), unshare, "-n", "sh", "-c", slurmScript, "sh", slurmctld, scontrol)
	command.Dir, command.Env = dir, append(os.Environ(), "SLURM_CONF="+dir+"/slurm.conf")
	if err := os.WriteFile(dir+"/slurm.conf", []byte(conf+"PartitionName=p Nodes=ALL Default=YES\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	o := succeed(t, command)
	return o.stdout, o.stderr
}

var (
	slurmComplaint = regexp.MustCompile(`(?im)^.*(warning|fatal|error).*$`)
	// A first start has no saved state, and Debian's PMIx plugins lack their library.
	slurmNoise = regexp.MustCompile(`High latency for|(?i)pmix|mpi|state file|state save|may be lost|NOTE: Trying backup`)
)

func complaintsIn(log string) (complaints []string) {
	for _, line := range slurmComplaint.FindAllString(log, -1) {
		if !slurmNoise.MatchString(line) {
			complaints = append(complaints, line)
		}
	}
	return complaints
}

func TestSlurmLoadsOurTree(t *testing.T) {
	t.Parallel()
	type summary struct{ Hosts, Leaves, Levels int }
	for source, want := range map[string]summary{
		"fattree3 4 --drop 2": {16, 8, 3}, "rails 3 4 8 --drop 1": {12, 3, 2}, "dragonfly 4 2 3": {24, 8, 3}, "torus 3 3 1 2": {18, 9, 2},
		"selene-compute.txt": {469, 28, 3}, "topograph-example.txt": {121, 8, 2},
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			var fabric string
			if strings.HasSuffix(source, ".txt") {
				fabric = testkit.Corpus(t, "ibnetdiscover/"+source)
			} else {
				fabric = generated(t, source)
			}
			path, result := exported(t, fabric, "slurm", "topology.conf")
			var reply struct{ Result summary }
			err := json.Unmarshal([]byte(result), &reply)
			got := reply.Result
			if err != nil || got != want {
				t.Errorf("got %s, want %+v", result, want)
			}
			shown, log := loadInSlurm(t, path)
			if complaints := complaintsIn(log); complaints != nil {
				t.Errorf("slurmctld says %q", complaints)
			}
			if strings.Count(shown, " Level=0 ") != got.Leaves || strings.Count(shown, fmt.Sprintf(" Level=%d ", got.Levels-1)) != 1 {
				t.Errorf("Slurm has another tree than %+v:\n%.3000s", got, shown)
			}
		})
	}
	t.Run("a faulty tree is noticed", func(t *testing.T) {
		t.Parallel()
		_, log := loadInSlurm(t, writeFile(t, "topology.conf", "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\n"))
		if !strings.Contains(fmt.Sprint(complaintsIn(log)), "TOPOLOGY") {
			t.Errorf("no complaint in:\n%s", log)
		}
	})
}

func TestDotDrawsOurExport(t *testing.T) {
	t.Parallel()
	const odd = `<b>&lt; \N }];\`
	fabric := writeFile(t, "odd.net", `Switch 8 "S-0000000000000100" # "`+odd+`"
[1] "H-0000000000000200"[1] # "ant mlx5_0" 4xEDR
[2] "H-0000000000000300"[1] # "ant mlx5_1" 4xEDR
[3] "H-0000000000000400"[1] # "bee mlx5_0" 1xEDR
`)
	path, _ := exported(t, fabric, "dot", "fabric.dot")
	o := succeed(t, exec.Command(testkit.Program(t, "dot"), "-Tsvg", path))
	if wantAll(t, html.UnescapeString(o.stdout), ">"+odd+"<", ">ant<", ">2 x 4X EDR<", ">1 x 1X EDR, slow<"); o.stderr != "" {
		t.Error(o.stderr)
	}
}
