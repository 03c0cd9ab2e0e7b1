package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// server is a running isrsh serve.
type server struct {
	*daemon
	tb    testing.TB
	state string
}

// serve starts one with telnet and SSH on free ports, and waits until it is ready.
func serve(tb testing.TB, state string, args ...string) server {
	tb.Helper()
	return serveWith(tb, watchedPath(), state, args...)
}

func serveWith(tb testing.TB, program, state string, args ...string) server {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), program, append([]string{"--state", state, "serve", "--telnet", ":0", "--ssh", ":0"}, args...)...)
	s := server{startDaemon(tb, command), tb, state}
	tb.Cleanup(func() {
		if output := s.output.String(); strings.Contains(output, "DATA RACE") || strings.Contains(output, "panic") {
			tb.Error(output)
		}
	})
	s.await(tb, "ready\n")
	return s
}

func (s server) address(kind string) string {
	return regexp.MustCompile(`listening ` + kind + ` (\S+)`).FindStringSubmatch(s.output.String())[1]
}

func (s server) port(kind string) string {
	address := s.address(kind)
	return address[strings.LastIndexByte(address, ':')+1:]
}

// run joins the switch with a privileged batch.
func (s server) run(script string) string {
	s.tb.Helper()
	return isrsh(s.tb, "--state", s.state, "--connect", "-c", "enable; "+script)
}

// shows waits until a command's output holds text.
func (s server) shows(command, text string) {
	s.tb.Helper()
	eventually(s.tb, fmt.Sprintf("%q from %s", text, command), func() bool { return strings.Contains(s.run(command), text) })
}

func TestLocalSessionsJoinTheServer(t *testing.T) {
	t.Parallel()
	// A socket's own path could not be this long.
	s := serve(t, filepath.Join(t.TempDir(), strings.Repeat("deep", 30)), "--model", "9024")
	s.run("config sm sm-info priority set 11")
	wantAll(t, s.run("remote show; sm-info show; users show"), "telnet= 127.0.0.1:", "sm priority= 11", "batch")

	wantAll(t, s.run("emulator save /dev/stdout"), "ISR9024 Voltaire")
	save := isrshCommand(t, "--state", s.state)
	save.Dir, save.Stdin = t.TempDir(), strings.NewReader("enable\r\nemulator save here.net\r\nnonsense")
	if o := finish(t, save); o.status != statusFailed || !strings.HasPrefix(o.stderr, "stdin:3: % ") {
		t.Errorf("a piped batch: %+v", o)
	}
	if _, err := os.Stat(filepath.Join(save.Dir, "here.net")); err != nil {
		t.Errorf("a file is not relative to the client's folder: %v", err)
	}
	for want, args := range map[string][]string{
		"holds another fabric": {"--model", "9096", "-c", ""}, "another isrsh serve": {"serve", "--telnet", ":0"},
	} {
		if o := finish(t, isrshCommand(t, append([]string{"--state", s.state}, args...)...)); o.status != statusUnusable || !strings.Contains(o.stderr, want) {
			t.Errorf("%q: %+v", args, o)
		}
	}

	console := atTerminal(t, isrshCommand(t, "--state", s.state))
	console.expect("ISR9024-2c0c> ")
	wantAll(t, console.send("sm-info show | include pri\r").expect("2c0c> "), "sm priority= 11")
	if s.stop(syscall.SIGTERM); s.ProcessState.ExitCode() != 0 {
		t.Errorf("after SIGTERM: %v\n%s", s.ProcessState, s.output)
	}
	console.expect("the switch is shutting down")
	if o := finish(t, isrshCommand(t, "--state", s.state, "--connect", "-c", "")); o.status != statusUnusable || !strings.Contains(o.stderr, "no isrsh serve is running") {
		t.Errorf("--connect without a server: %+v", o)
	}
}

func TestBatchesTakeTurns(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	together := func() {
		var all sync.WaitGroup
		for priority := range 8 {
			all.Go(func() {
				script := fmt.Sprintf("enable; config sm sm-info priority set %d; utilities route verify; sm-info show", priority)
				output, err := isrshCommand(t, "--model", "9096", "--state", state, "-c", script).Output()
				if err != nil || !strings.Contains(string(output), fmt.Sprintf("sm priority= %d\n", priority)) {
					t.Errorf("%v\n%s", err, output)
				}
			})
		}
		all.Wait()
	}
	together()
	serve(t, state)
	together()
}

func TestOnlyLoopbackWithFactoryPasswords(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	// The address is one for documentation, which no host has: past the check, the bind fails.
	refusal := func(more ...string) string {
		return finish(t, isrshCommand(t, append([]string{"--model", "9024", "--state", state, "serve", "--ssh", "192.0.2.1:0"}, more...)...)).stderr
	}
	wantAll(t, refusal(), "factory password of admin, enable, guest")
	wantAll(t, refusal("--allow-factory-passwords"), "cannot assign requested address")
	isrsh(t, "--state", state, "-c", "enable; password update admin s3cret; password update enable voltaire; config security account delete guest")
	wantAll(t, refusal(), "factory password of enable still")
	isrsh(t, "--state", state, "-c", "enable; password update enable other")
	wantAll(t, refusal(), "cannot assign requested address")
}

func TestCommitConfirmedSurvivesARestart(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run("config; begin; sm sm-info priority set 9; commit confirmed 2")
	s.stop(os.Kill)
	s = serve(t, s.state)
	s.shows("sm-info show", "sm priority= 3\n")
	wantAll(t, s.run("revisions show"), "undo revision 1, which was not confirmed in time")
}

// TestKillsLoseNothing kills a batch in the middle of its changes, again and again.
func TestKillsLoseNothing(t *testing.T) {
	t.Parallel()
	const kills, steps = 200, 60
	state, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	interval := regexp.MustCompile(`\(seconds\)= (\d+)`)
	acknowledged := 15
	for kill := range kills {
		script := "enable; sm-info show | include sweep"
		for step := range steps {
			script += fmt.Sprintf("; config sm sm-info sweep-interval set %d; sm-info show | include sweep; emulator link %s P1", 100+kill*steps+step, []string{"down", "up"}[step%2])
		}
		d := startDaemon(t, isrshCommand(t, "--model", "9024", "--state", state, "-c", script))
		for d.output.String() == "" && !d.hasExited() {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		d.stop(os.Kill)
		shown := interval.FindAllStringSubmatch(d.output.String(), -1)
		if len(shown) == 0 {
			t.Fatalf("after %d kills the folder does not open: %s", kill, d.output)
		}
		if found, _ := strconv.Atoi(shown[0][1]); found < acknowledged {
			t.Fatalf("after %d kills the interval is %d, though %d was acknowledged", kill, found, acknowledged)
		}
		acknowledged, _ = strconv.Atoi(shown[len(shown)-1][1])
	}
	if acknowledged < 100+kills/2*steps {
		t.Errorf("the kills came before nearly all changes: the last was %d", acknowledged)
	}
}
