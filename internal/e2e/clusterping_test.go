package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// fakeShell runs the command here, as ssh would there. Some hosts' names make it misbehave.
const fakeShell = `#!/bin/sh
echo $$ >>"$RIG/pids"
printf '%s\n' "$#|$*" >>"$RIG/logins"
case $1 in
down) echo "ssh: connect to host down port 22: No route to host" >&2; exit 255;;
mute) exec sleep 600;;
esac
printf 'Welcome to %s' "$1"
AGENT_HOST=$1 sh -c "echo \$\$ >>\"\$RIG/pids\"; echo \$\$ >\"\$RIG/agent-$1\"; exec $2"
`

// fakeHelper stands for isrsh-rdma. Some addresses make it misbehave.
const fakeHelper = `#!/bin/sh
echo $$ >>"$RIG/pids"
echo "$AGENT_HOST $*" >>"$RIG/calls"
case $1:$* in
serve:*address=127.0.0.3\ *) echo '{"error":"the port is in use"}'; exit 1;;
serve:*) echo '{"listening":"here"}'; read -r _;;
ping:*address=127.0.0.4\ *) echo '{"error":"timeout: the peer does not answer"}'; exit 1;;
ping:*address=127.0.0.5\ *) : >"$RIG/pinging"; read -r _;;
ping:*source=127.0.0.6\ *) kill -STOP "$(cat "$RIG/agent-$AGENT_HOST")"; read -r _;;
ping:*) echo '{"sent":1}'; echo '{"answered_ns":1000}';;
esac
`

// pingRig is a cluster whose hosts are all this one.
type pingRig struct {
	t           *testing.T
	dir, linked string
}

func newPingRig(t *testing.T) pingRig {
	t.Helper()
	r := pingRig{t: t, dir: t.TempDir()}
	programs := filepath.Join(r.dir, "it's $(here)")
	r.linked = filepath.Join(programs, "db2ClusterPing")
	var conf strings.Builder
	for i := 1; i <= 6; i++ {
		fmt.Fprintf(&conf, "dev-%d u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"127.0.0.%d 0\" \"\"\n", i, i)
	}
	// Other processes write the programs, since a file that is open for writing in a parallel test's fork cannot be run.
	install := exec.Command("sh", "-ec", `mkdir "$1"; cp "$2" "$1/db2ClusterPing"; printf %s "$3" >"$1/isrsh-rdma"; printf %s "$4" >rsh; printf %s "$5" >dat.conf; chmod +x rsh "$1/isrsh-rdma"`,
		"sh", programs, isrshPath(), fakeHelper, fakeShell, conf.String())
	install.Dir = r.dir
	succeed(t, install)
	return r
}

func (r pingRig) command(list string, flags ...string) *exec.Cmd {
	command := exec.CommandContext(r.t.Context(), r.linked, append([]string{
		"-rdma_ping", "-exec_path", r.linked, "-remote_shell_cmd", "./rsh", "-dat_conf", "dat.conf", "-adapter_list", writeFile(r.t, "list", list),
	}, flags...)...)
	command.Dir, command.Env = r.dir, append(os.Environ(), "RIG="+r.dir, "TMPDIR="+r.dir)
	return command
}

func (r pingRig) read(pattern string) string {
	names, _ := filepath.Glob(filepath.Join(r.dir, pattern))
	if len(names) != 1 {
		return ""
	}
	content, _ := os.ReadFile(names[0])
	return string(content)
}

func (r pingRig) awaitNoProcess() {
	r.t.Helper()
	pids := strings.Fields(r.read("pids"))
	if len(pids) == 0 {
		r.t.Fatal("no process was recorded")
	}
	for _, pid := range pids {
		eventually(r.t, "the end of process "+pid, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestClusterpingPrintsTheOriginalsLines(t *testing.T) {
	t.Parallel()
	r := newPingRig(t)
	o := succeed(t, r.command("#Hostname Netname Interface-Adapter\none 127.0.0.1 dev-1\ntwo 127.0.0.2 dev-2\n"))
	want := "Starting cluster check tool\nDetailed Log can be found in DIR/db2ClusterPing-TIME.log\nDetailed error tracing can be found in DIR/db2ClusterPing-TIME.trace\n"
	for _, pair := range []string{"1 to 127.0.0.1", "2 to 127.0.0.1", "1 to 127.0.0.2", "2 to 127.0.0.2"} {
		want += "Performing udapl ping test from 127.0.0." + pair + ". Status: PASS\n"
	}
	if got := regexp.MustCompile(`\d{6}_\d{6}`).ReplaceAllString(strings.ReplaceAll(o.stdout, r.dir, "DIR"), "TIME"); got != want || o.stderr != "" {
		t.Errorf("got\n%s%swant\n%s", got, o.stderr, want)
	}
	wantAll(t, r.read("calls"), "two ping --json --until-eof --address=127.0.0.1 --port=57934 --size=100 --timeout=20s --source=127.0.0.2 --count=10 --connections=1")
	if logins := r.read("logins"); strings.Count(logins, "\n") != 2 || strings.Contains(logins, "127.0.0.") || strings.Contains(logins, "dev-") {
		t.Errorf("want one login a host, with no name from the list in its command:\n%s", logins)
	}
	succeed(t, r.command("one 127.0.0.1 dev-1\n", "-num_pings", "5", "-message_size", "1000", "-port", "2045", "-num_connections", "3", "-timeout", "25"))
	wantAll(t, r.read("calls"), "one serve --json --until-eof --address=127.0.0.1 --port=2045", "--port=2045 --size=1000 --timeout=25s --source=127.0.0.1 --count=5 --connections=3")
	r.awaitNoProcess()
}

func TestClusterpingNamesEachFaultAndGoesOn(t *testing.T) {
	t.Parallel()
	r := newPingRig(t)
	o := finish(t, r.command(`one 127.0.0.1 dev-1
short 127.0.0.2
-oProxyCommand=x 127.0.0.2 dev-2
busy 127.0.0.3 dev-3
slow 127.0.0.4 dev-4
unlisted 127.0.0.9 dev-9
down down-ib0 dev-1
mute mute-ib0 dev-1
two 127.0.0.2 dev-2
`, "-timeout", "5"))
	if o.status != 1 || strings.Count(o.stdout, "Status: ") != 49 || strings.Count(o.stdout, "PASS") != 8 {
		t.Errorf("want status 1 and 8 of 49 pairs to pass, got status %d and\n%s", o.status, o.stdout)
	}
	for _, text := range []string{o.stderr, r.read("*.log"), r.read("*.trace")} {
		wantAll(t, text, `list:2: host "short": expected a hostname`, `list:3: host "-oProxyCommand=x"`,
			"host busy: the server on 127.0.0.3, port 57934: the port is in use",
			"host two (127.0.0.2) to host slow (127.0.0.4): timeout: the peer does not answer",
			"host unlisted: "+r.dir+"/dat.conf has no adapter dev-9, which is listed for netname 127.0.0.9",
			"host down: cannot start -exec_path there: the remote shell ended with exit status 255: ssh: connect to host down port 22: No route to host",
			"host mute: cannot start -exec_path there: no answer through the remote shell within 5s")
	}
	if logins := r.read("logins"); strings.Contains(logins, "Proxy") {
		t.Errorf("an option reached the remote shell:\n%s", logins)
	}
	r.awaitNoProcess()
}

func TestClusterpingGivesUpOnAHostThatFreezes(t *testing.T) {
	t.Parallel()
	r := newPingRig(t)
	o := finish(t, r.command("one 127.0.0.1 dev-1\nfrozen 127.0.0.6 dev-6\n", "-timeout", "5"))
	wantAll(t, o.stdout, "from 127.0.0.1 to 127.0.0.1. Status: PASS", "from 127.0.0.6 to 127.0.0.1. Status: FAIL")
	wantAll(t, o.stderr, "host frozen: contact was lost: no answer through the remote shell within 5s")
	r.awaitNoProcess()
}

func TestClusterpingLeavesNoProcess(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		r := newPingRig(t)
		command := r.command("stuck 127.0.0.5 dev-5\none 127.0.0.1 dev-1\nmute mute-ib0 dev-1\n", "-timeout", "600")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		// The first pair never ends, so a later one can start only beside it.
		eventually(t, "pairs at the same time", func() bool {
			_, err := os.Stat(filepath.Join(r.dir, "pinging"))
			return err == nil && strings.Contains(r.read("calls"), "ping --json --until-eof --address=127.0.0.1") && strings.Contains(r.read("logins"), "mute")
		})
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if _ = command.Wait(); signal == syscall.SIGINT {
			wantAll(t, fmt.Sprint(command.ProcessState, r.read("*.log")), "exit status 1", "interrupted", "0 failed, 9 not tested")
		}
		r.awaitNoProcess()
	}
}

func TestClusterpingJoinsARunningSwitch(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run("emulator link down node002 1")
	command := isrshCommand(t, "clusterping", "-rdma_ping", "--state", s.state, "-adapter_list", writeFile(t, "list", "nod3 c hca\nnode001 a hca\nnode002 b hca\n"))
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	o := finish(t, command)
	if o.status != 1 || strings.Count(o.stdout, "Status: ") != 9 {
		t.Errorf("want status 1 and 9 pairs, got status %d and\n%s", o.status, o.stdout)
	}
	wantAll(t, o.stdout+o.stderr, "from b to c. Status: FAIL", "from a to a. Status: PASS", "from b to a. Status: FAIL", "is pulled", "nod3")
}
