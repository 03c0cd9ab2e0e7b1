package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/testkit"
)

// member is one login of a crowd.
type member struct {
	io.Closer
	keys   io.Writer
	screen *bufio.Reader
}

// ask types a line and returns what comes up to the next prompt.
func (m member) ask(line string) (string, error) {
	if _, err := io.WriteString(m.keys, line); err != nil {
		return "", err
	}
	return m.screen.ReadString('>')
}

func (s server) joinCrowd(bySSH bool) (m member, err error) {
	greeting := ""
	if bySSH {
		m, err = s.memberBySSH()
	} else {
		var conn net.Conn
		conn, err = net.Dial("tcp", s.address("telnet"))
		m, greeting = member{conn, conn, bufio.NewReader(conn)}, "admin\r123456\r"
	}
	if err == nil {
		_, err = m.ask(greeting)
	}
	return m, err
}

func (s server) memberBySSH() (member, error) {
	client, err := ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		return member{}, err
	}
	session, err := client.NewSession()
	if err != nil {
		return member{}, err
	}
	keys, _ := session.StdinPipe() // these fail only once the session has started
	screen, _ := session.StdoutPipe()
	if err = session.RequestPty("vt100", 24, 80, nil); err == nil {
		err = session.Shell()
	}
	return member{client, keys, bufio.NewReader(screen)}, err
}

const crowdSize, fullRun = 500, 100

// crowd logs all in, half by telnet and half by SSH, and then lets each run its
// commands, at most one in each pause. It returns how long each command took, sorted.
func (s server) crowd(commandsEach int, pause time.Duration, allIn func()) []time.Duration {
	commands := [][2]string{{"sm-info show", "sm priority"}, {"version show", "build Id"}, {"clock show", ":"}, {"routing show", "balanced-routing"}}
	members, took := make([]member, crowdSize), make([]time.Duration, crowdSize*commandsEach)
	each := func(work func(i int) error) {
		var all sync.WaitGroup
		for i := range members {
			all.Go(func() {
				if err := work(i); err != nil {
					s.tb.Errorf("login %d: %v", i, err)
				}
			})
		}
		if all.Wait(); s.tb.Failed() {
			s.tb.FailNow()
		}
	}
	each(func(i int) (err error) {
		members[i], err = s.joinCrowd(i%2 == 0)
		return err
	})
	allIn()
	each(func(i int) error {
		defer members[i].Close()
		time.Sleep(pause * time.Duration(i) / crowdSize)
		for n := range commandsEach {
			command, start := commands[(i+n)%len(commands)], time.Now()
			shown, err := members[i].ask(command[0] + "\r")
			if err != nil || !strings.Contains(shown, command[1]) || strings.Contains(shown, "% ") {
				return fmt.Errorf("%s showed %q: %w", command[0], shown, err)
			}
			took[i*commandsEach+n] = time.Since(start)
			time.Sleep(pause - time.Since(start))
		}
		return nil
	})
	slices.Sort(took)
	return took
}

func TestCrowd(t *testing.T) {
	testCrowd(t, isrshPath(), fullRun)
	if testkit.Racing() {
		testCrowd(t, watchedPath(), 8) // each command twice; the detector would take minutes for the full run
	}
}

func testCrowd(t *testing.T, program string, commandsEach int) {
	t.Helper()
	s := serveWith(t, program, t.TempDir())
	s.crowd(commandsEach, 0, func() {
		if users := s.run("users show | include admin | count"); users != fmt.Sprintln(crowdSize) {
			t.Errorf("users show lists %s", users)
		}
	})
	s.shows("users show | count", "2\n")
	// Told to quit, a Go program lists its goroutines.
	eventually(t, "the sockets to close", func() bool {
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Process.Pid))
		return len(open) < 30
	})
	s.stop(syscall.SIGQUIT)
	if left := regexp.MustCompile(`(?m)^(isrsh/shell|.*/readline|.*/crypto/ssh)\..*`).FindAllString(s.output.String(), 5); left != nil {
		t.Errorf("goroutines are left in %q", left)
	}
}

func BenchmarkCrowd(b *testing.B) {
	for name, pause := range map[string]time.Duration{"flat-out": 0, "ten-a-second": 100 * time.Millisecond} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := serve(b, b.TempDir())
				before := residentKiB(b, s.Process.Pid)
				took := s.crowd(fullRun, pause, func() { b.ReportMetric((residentKiB(b, s.Process.Pid)-before)/crowdSize, "KiB/login") })
				b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
				b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
			}
		})
	}
}
