package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"isrsh/internal/testkit"
)

// transcript collects what a running process prints.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// daemon is a process that runs until its test ends.
type daemon struct {
	*exec.Cmd
	output *transcript
	exited chan struct{}
}

func startDaemon(tb testing.TB, command *exec.Cmd) *daemon {
	tb.Helper()
	d := &daemon{command, &transcript{}, make(chan struct{})}
	command.Stdout, command.Stderr = d.output, d.output
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = command.Wait() // the status stays in ProcessState
		close(d.exited)
	}()
	tb.Cleanup(func() { d.stop(os.Kill) })
	return d
}

func (d *daemon) stop(signal os.Signal) {
	_ = d.Process.Signal(signal) // it may have ended already
	<-d.exited
}

func (d *daemon) hasExited() bool { return isClosed(d.exited) }

func isClosed(channel chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func (d *daemon) await(tb testing.TB, text string) {
	tb.Helper()
	eventually(tb, fmt.Sprintf("%q from %s", text, d.Path), func() bool {
		if d.hasExited() && !strings.Contains(d.output.String(), text) {
			tb.Fatalf("%q ended before it printed %q:\n%s", d.Args, text, d.output)
		}
		return strings.Contains(d.output.String(), text)
	})
}

// simulator is the socket name of an ibsim, or of isrsh in its place.
type simulator string

var simulators atomic.Int32

func newSimulator() simulator {
	return simulator(fmt.Sprintf("isrsh-test-%d-%d", os.Getpid(), simulators.Add(1)))
}

// command prepares a stock tool to run on the simulator.
func (s simulator) command(tb testing.TB, tool string, args ...string) *exec.Cmd {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), testkit.Program(tb, "ibsim-run"), append([]string{testkit.Program(tb, tool)}, args...)...)
	command.Dir = tb.TempDir() // the shim makes a folder in it
	command.Env = append(os.Environ(), "IBSIM_SOCKNAME="+string(s), "OSM_CACHE_DIR="+command.Dir, "OSM_TMP_DIR="+command.Dir)
	return command
}

// run returns the output of a stock tool, which must succeed. Line is its command line.
func (s simulator) run(tb testing.TB, line string) string {
	tb.Helper()
	words := strings.Fields(line)
	return succeed(tb, s.command(tb, words[0], words[1:]...)).stdout
}

// stockSim is a running ibsim.
type stockSim struct {
	simulator
	*daemon
	console *os.File
}

func startIbsim(tb testing.TB, topology string) stockSim {
	tb.Helper()
	text, err := os.ReadFile(topology)
	if err != nil {
		tb.Fatal(err)
	}
	switches, nodes, ports := 1, 1, 1
	for _, header := range regexp.MustCompile(`(?m)^(Switch|Ca|Rt)\s+(\d+)`).FindAllSubmatch(text, -1) {
		count, _ := strconv.Atoi(string(header[2]))
		if nodes, ports = nodes+1, ports+count+1; header[1][0] == 'S' {
			switches++
		}
	}
	s := stockSim{simulator: newSimulator()}
	command := exec.Command(testkit.Program(tb, "ibsim"), "-s", "-N", strconv.Itoa(nodes), "-S", strconv.Itoa(switches), "-P", strconv.Itoa(ports), topology)
	command.Env = append(os.Environ(), "IBSIM_SOCKNAME="+string(s.simulator))
	keyboard, console, err := os.Pipe()
	if err != nil {
		tb.Fatal(err)
	}
	defer keyboard.Close()
	tb.Cleanup(func() { console.Close() })
	command.Stdin, s.console = keyboard, console
	s.daemon = startDaemon(tb, command)
	s.await(tb, "sim> ")
	return s
}

// tell types a command at ibsim's console.
func (s stockSim) tell(tb testing.TB, command string) {
	tb.Helper()
	if _, err := fmt.Fprintln(s.console, command); err != nil {
		tb.Fatal(err)
	}
}

// generated returns a file from testdata/gentopo.py, which has the fabrics that OpenSM's figures were taken on.
func generated(tb testing.TB, args string) string {
	tb.Helper()
	command := exec.Command(testkit.Program(tb, "python3"), append([]string{"testdata/gentopo.py"}, strings.Fields(args)...)...)
	return writeFile(tb, "fabric.net", succeed(tb, command).stdout)
}

func TestOwnDumpLoadsInIbsim(t *testing.T) {
	dump := isrsh(t, "--model", "9288", "-c", "enable; utilities ibnetdiscover")
	wantSameLines(t, startIbsim(t, writeFile(t, "dump.txt", dump)).run(t, "ibnetdiscover"), dump)
}
