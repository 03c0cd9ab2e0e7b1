package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// signalHelper signals the isrsh-rdma that a server has started.
func (s server) signalHelper(signal syscall.Signal) {
	s.tb.Helper()
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", s.Process.Pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && syscall.Kill(pid, signal) == nil {
			return
		}
	}
	s.tb.Fatal("the server has no helper")
}

func TestALostHelperIsReplaced(t *testing.T) {
	t.Parallel()
	for cause, signal := range map[string]syscall.Signal{"has ended": syscall.SIGKILL, "has stopped answering": syscall.SIGSTOP} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			sim, state := serveSim(t, "--model", "9024", "--sm", "disable"), t.TempDir()
			s := server{startDaemon(t, sim.onAdapter(t, "--state", state, "serve", "--telnet", ":0")), t, state}
			s.await(t, "ready\n")
			s.run("config sm sm-info takeover")
			s.signalHelper(signal)
			s.shows("events show", "the port to the fabric is open again")
			s.shows("sm-info show", "sm state= master")
			events := s.run("events show")
			wantAll(t, events, "the port to the fabric is lost: the helper isrsh-rdma "+cause)
			if elections := strings.Count(events, "the subnet manager is discovering"); elections != 2 {
				t.Errorf("%d elections, want 2:\n%s", elections, events)
			}
			s.shows("alarms show | json", "[]")
			wantAll(t, sim.run(t, "sminfo"), "SMINFO_MASTER")
			sim.server.run("emulator link down node003 1")
			s.shows("events show", "node003 HCA-1 is down")
		})
	}
}

func TestARestartedSimulatorBringsANewElection(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--model", "9024", "--sm", "disable")
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(sim.simulator), "--attach", "node005", "--http", ":0")
	sim.server.run("config sm sm-info priority set 15")
	guest := newWebClient(t, s).logIn("guest", "voltaire")
	guest.want(http.StatusOK, `"source":"background"`, "/api/v1/findings", "")
	sim.server.stop(syscall.SIGKILL)
	s.shows("alarms show", "no simulator of the name")
	guest.want(http.StatusOK, "findings are old: there is no view of the fabric: the port to the fabric is lost", "/api/v1/findings", "")
	wantAll(t, s.run("sm-info show; alarms show"), "sm state= not active", "port error= the port to the fabric is lost", "port-lost", "critical")
	wantAll(t, s.run("alarm clear all; alarms show"), "port-lost")
	for _, line := range []string{"ports show", "utilities ibnetdiscover", "utilities smpquery -D nodeinfo 0", "config sm sm-info sm-initiate-fabric-configuration set"} {
		o := finish(t, isrshCommand(t, "--state", s.state, "--connect", "-c", "enable; "+line))
		wantAll(t, o.stderr, "the port to the fabric is lost")
	}
	serve(t, sim.server.state, "--ibsim", string(sim.simulator), "--sm", "enable")
	s.shows("sm-info show", "sm state= standby")
	s.shows("alarms show | json", "[]")
}

func TestARestartedIbsimIsConfiguredAgain(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9024"))
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(sim.simulator))
	sim.stop(syscall.SIGKILL)
	s.shows("alarms show", "port-lost")
	again := exec.Command(sim.Path, append([]string{"-n"}, sim.Args[1:]...)...) // without a console
	again.Env = sim.Env
	startDaemon(t, again)
	s.shows("sm-info show", "sm state= master")
	s.shows("routing show", "Active engine:    balanced-routing")
	wantAll(t, s.run("utilities route verify"), "all 552 host pairs are reachable")
}

func TestTheHelperRefusesAnotherRelease(t *testing.T) {
	t.Parallel()
	helper := filepath.Join(filepath.Dir(watchedPath()), "isrsh-rdma")
	for _, args := range [][]string{{"umad", "", "0"}, {"umad", "", "0", "99"}} {
		// Every release reads an outcome's text from here.
		const outcomeKind, textAt = 3, 18
		o := finish(t, exec.Command(helper, args...))
		if len(o.stdout) < textAt+256 || o.stdout[0] != outcomeKind || !strings.HasPrefix(o.stdout[textAt:], "isrsh and its helper isrsh-rdma are of different releases") {
			t.Errorf("%q: %+v", args, o)
		}
	}
}
