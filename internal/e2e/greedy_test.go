package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/emulator/hardware/hardwaretest"
)

func (s server) sshClient(user, password string) *ssh.Client {
	s.tb.Helper()
	client, err := ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{User: user, Auth: []ssh.AuthMethod{ssh.Password(password)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()})
	if err != nil {
		s.tb.Fatal(err)
	}
	s.tb.Cleanup(func() { client.Close() })
	return client
}

func runBySSH(client *ssh.Client, script string) string {
	session, err := client.NewSession()
	if err != nil {
		return err.Error()
	}
	output, err := session.CombinedOutput(script)
	return fmt.Sprint(string(output), err)
}

func TestLoginsEndWithTheirAccountAtEveryDoor(t *testing.T) {
	t.Parallel()
	s := serveWith(t, isrshPath(), t.TempDir(), "--model", "9024", "--http", ":0")
	s.run("config security account add bob password old-one")
	telnet, _ := s.logIn("bob", "old-one")
	client, web := s.sshClient("bob", "old-one"), newWebClient(t, s).logIn("bob", "old-one")
	s.run("config security; account delete bob; account add bob privileged password new-one")
	const why = "the account bob has been closed by "
	telnet.expect("% closed: " + why)
	telnet.expectClose()
	wantAll(t, runBySSH(client, "users show"), why, "status 1")
	web.want(http.StatusUnauthorized, "log in first: "+why, commandsRoute, commandsBody("users show"))
	web.want(http.StatusOK, why, "/", "")

	client = s.sshClient("bob", "new-one")
	wantAll(t, runBySSH(client, "password update bob newer; users show"), "bob", "<nil>")
	wantAll(t, runBySSH(client, "users show"), "bob", "<nil>")
}

func TestAGreedyGuestLocksNobodyOut(t *testing.T) {
	t.Parallel()
	s := serveWith(t, isrshPath(), t.TempDir(), "--model", "9024", "--http", ":0")
	s.run("config security max-logins set 20")
	guest := newWebClient(t, s).logIn("guest", "voltaire")
	for range 30 {
		newWebClient(t, s).ask("/login", "username=guest&password=voltaire")
	}
	// Connections that say nothing, more than any listener keeps.
	for kind, count := range map[string]int{"telnet": 300, "ssh": 300, "http": 1100} {
		for range count {
			conn := must(net.Dial("tcp", s.address(kind)))
			defer conn.Close()
		}
	}
	telnet, _ := s.logIn("admin", "123456")
	wantAll(t, runBySSH(s.sshClient("admin", "123456"), "version show"), "build Id")
	newWebClient(t, s).logIn("admin", "123456")
	guest.want(http.StatusUnauthorized, "made room for another account", "/api/v1/session", "")
	telnet.send("enable\rvoltaire\rusers logout guest\r").expect("Ended 1")
}

func TestACommandEndsWithItsClient(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	d, conn := s.logInPrivileged()
	// It prints nothing, so no failed write could end it.
	d.send("utilities counters watch interval 1 | include nothing\r").expect("nothing\r\n")
	conn.Close()
	s.shows("users show | include telnet | count", "0\n")
}

func TestInputFarAheadIsBounded(t *testing.T) {
	t.Parallel()
	s := serveWith(t, isrshPath(), t.TempDir(), "--model", "9024")
	closed := make(chan error, 4)
	for range cap(closed) {
		client := s.sshClient("guest", "voltaire")
		go func() { closed <- client.Wait() }()
		for range 10 {
			if channel, requests, err := client.OpenChannel("session", nil); err == nil {
				go ssh.DiscardRequests(requests)
				_, _ = channel.Write(make([]byte, 64<<10)) // the last connection is closed
			}
		}
	}
	eventually(t, "a connection to be closed", func() bool { return len(closed) > 0 })

	session := must(s.sshClient("admin", "123456").NewSession())
	session.Stdin = strings.NewReader(strings.Repeat("! "+strings.Repeat("x", 1000)+"\n", 300) + "version show\n")
	var output transcript
	session.Stdout = &output
	if err := session.Shell(); err != nil || session.Wait() != nil {
		t.Fatal("the shell failed: ", err)
	}
	wantAll(t, output.String(), "build Id")
}

// TestACrashIsRestarted holds the status against the systemd unit, which does not restart after 2.
func TestACrashIsRestarted(t *testing.T) {
	t.Parallel()
	command := isrshCommand(t, "--model", "9024", "serve", "--telnet", ":0")
	command.Dir = t.TempDir() // for a core file
	d := startDaemon(t, command)
	d.await(t, "ready\n")
	d.stop(syscall.SIGSEGV)
	if status := d.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != syscall.SIGABRT {
		t.Errorf("it ended with %v", d.ProcessState)
	}
}

// greedyRequests sends requests at once that each repeat a command, and returns their statuses.
func greedyRequests(ctx context.Context, guest webClient, requests, repeats int, command string) []int {
	statuses, body := make([]int, requests), commandsBody(slices.Repeat([]string{command}, repeats)...)
	var all sync.WaitGroup
	for i := range statuses {
		all.Go(func() {
			if response, err := guest.Do(must(http.NewRequestWithContext(ctx, http.MethodPost, guest.base+commandsRoute, strings.NewReader(body)))); err == nil {
				_, _ = io.Copy(io.Discard, response.Body) // only the status counts
				statuses[i] = response.StatusCode
				response.Body.Close()
			}
		})
	}
	all.Wait()
	return statuses
}

// beGreedy asks for too much, and leaves before the end.
func (s *soak) beGreedy(t *testing.T, _ int) {
	t.Helper()
	guest := newWebClient(t, server{s.server.daemon, t, s.server.state})
	guest.Transport = s.web.Transport
	guest.logIn("guest", "voltaire")
	guest.want(http.StatusUnprocessableEntity, "larger than the limit", commandsRoute, commandsBody("ports show | include "+strings.Repeat("(.?){1000}", 400)))
	ctx, leave := context.WithTimeout(t.Context(), time.Second)
	defer leave()
	greedyRequests(ctx, guest, 20, 1000, "ports show")
	guest.want(http.StatusOK, "Log in", "/logout", "x")
}

// BenchmarkGreedyMemory has guest ask an ISR 9288 for eight replies of the largest size at once.
func BenchmarkGreedyMemory(b *testing.B) {
	for b.Loop() {
		s := serve(b, b.TempDir(), "--http", ":0")
		b.ReportMetric(residentKiB(b, s.Process.Pid)/1024, "MiB-before")
		statuses := greedyRequests(b.Context(), newWebClient(b, s).logIn("guest", "voltaire"), 8, 1000, "ports show")
		if slices.Contains(statuses, 0) {
			b.Fatalf("the statuses are %v", statuses)
		}
		b.ReportMetric(memoryKiB(b, s.Process.Pid, "VmHWM")/1024, "MiB-peak")
	}
}

// BenchmarkGreedyDeadLink is BenchmarkDeadLink, first in peace and then while guest floods the switch with commands and logins.
func BenchmarkGreedyDeadLink(b *testing.B) {
	g := readGraph(b, generated(b, "fattree3 24"))
	for b.Loop() {
		sim, began := startWatchedSim(b, g.Clone()), time.Now()
		s := serve(b, b.TempDir(), "--fabric", "ibsim:"+string(sim.simulator), "--http", ":0")
		sim.untilLastTable(b, began)
		median := func(firstPod int) float64 {
			var took []time.Duration
			for link := range 5 {
				cable, pulled := hardwaretest.Port(g, fmt.Sprintf("pod%02d-leaf00", firstPod+link), uint8(14+link)), time.Now()
				if err := sim.hardware.SetPlugged(cable, false); err != nil {
					b.Fatal(err)
				}
				took = append(took, sim.untilLastTable(b, pulled))
			}
			slices.Sort(took)
			return took[2].Seconds() * 1000
		}
		b.ReportMetric(median(1), "ms-in-peace")

		ctx, stop := context.WithCancel(b.Context())
		var flood sync.WaitGroup
		repeat := func(work func()) {
			flood.Go(func() {
				for ctx.Err() == nil {
					work()
				}
			})
		}
		guest := newWebClient(b, s).logIn("guest", "voltaire")
		repeat(func() { greedyRequests(ctx, guest, 64, 1000, "ports show") })
		for range 64 {
			client := s.sshClient("guest", "voltaire")
			context.AfterFunc(ctx, func() { client.Close() })
			repeat(func() { runBySSH(client, strings.Repeat("counters show | include (.?){1000}x;", 100)) })
		}
		repeat(func() {
			if response, err := http.PostForm(guest.base+"/login", map[string][]string{"username": {"guest"}, "password": {"voltaire"}}); err == nil {
				_, _ = io.Copy(io.Discard, response.Body) // so that the connection serves again
				response.Body.Close()
			}
			time.Sleep(2 * time.Millisecond)
		})
		time.Sleep(3 * time.Second)
		b.ReportMetric(median(6), "ms-flooded")
		start := time.Now()
		wantAll(b, runBySSH(s.sshClient("admin", "123456"), "version show"), "build Id")
		b.ReportMetric(time.Since(start).Seconds()*1000, "ms-admin-login")
		b.ReportMetric(memoryKiB(b, s.Process.Pid, "VmHWM")/1024, "MiB-peak")
		stop()
		flood.Wait()
		s.stop(os.Kill)
	}
}
