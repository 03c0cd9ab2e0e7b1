package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// soakClient visits the switch again and again.
type soakClient struct {
	// pause keeps the whole soak to about one core.
	pause time.Duration
	visit func(t *testing.T, turn int)
}

func (s *soak) clients() map[string]soakClient {
	return map[string]soakClient{
		"telnet":   {4 * time.Second, s.visitByTelnet},
		"ssh":      {time.Second, s.visitBySSH},
		"commit":   {time.Second, s.commit},
		"change":   {time.Second, s.change},
		"rollback": {3 * time.Second, s.rollBack},
		"snmp":     {2 * time.Second, s.walk},
		"stock":    {time.Second, s.runStockTool},
		"greedy":   {5 * time.Second, s.beGreedy},
		"web":      {time.Second, s.browse},
	}
}

func (c soakClient) repeat(t *testing.T, done chan struct{}) {
	t.Helper()
	for turn := 0; !t.Failed(); turn++ {
		c.visit(t, turn)
		select {
		case <-done:
			return
		case <-time.After(c.pause):
		}
	}
}

// visitByTelnet vanishes in the middle of a line, with the monitor on.
func (s *soak) visitByTelnet(t *testing.T, _ int) {
	t.Helper()
	d, conn := server{s.server.daemon, t, s.server.state}.dial()
	defer conn.Close()
	d.send("guest\rvoltaire\rterminal monitor\rfront show\rversion show\r").expect("build Id")
	d.send("alarms sh").expect("alarms sh")
}

func (s *soak) dialSSH(t *testing.T) (*ssh.Client, *ssh.Session) {
	t.Helper()
	client, err := ssh.Dial("tcp", s.server.address("ssh"), &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.PublicKeys(s.key)}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		t.Fatal(err)
	}
	// A switch that hangs fails the client instead of holding it.
	watchdog := time.AfterFunc(timeout, func() { client.Close() })
	t.Cleanup(func() { watchdog.Stop() })
	return client, must(client.NewSession())
}

// visitBySSH logs out, or vanishes with a candidate open or a command running.
func (s *soak) visitBySSH(t *testing.T, turn int) {
	t.Helper()
	client, session := s.dialSSH(t)
	defer client.Close()
	d := converse(t, must(session.StdoutPipe()), must(session.StdinPipe()))
	if err := session.RequestPty("vt100", 24, 80, nil); err != nil || session.Shell() != nil {
		t.Fatal("no shell: ", err)
	}
	d.send("terminal monitor\renable\rmodules show\rrouting show\rversion show\r").expect("build Id")
	switch turn % 3 {
	case 0:
		d.send("utilities counters watch interval 1\r").expect("interval 1")
	case 1:
		d.send("config\rbegin\rsnmp contact set abandoned\rpreview\r").expect("preview")
	default:
		d.send("end\r").expectClose()
	}
}

// ledger holds the changes that the switch has acknowledged.
type ledger struct {
	// Two clients change a setting each at the same time. A rollback would undo both, so it works alone.
	sync.RWMutex
	contact, location string
}

func freshValue() string { return fmt.Sprint("v", time.Now().UnixNano()) }

func (s *soak) commit(t *testing.T, turn int) {
	t.Helper()
	s.changes.RLock()
	defer s.changes.RUnlock()
	s.wantSetting(t, "contact", s.changes.contact)
	client, session := s.dialSSH(t)
	defer client.Close()
	value, algorithm := freshValue(), []string{"up-down", "balanced-routing"}[turn%2]
	if output, err := session.CombinedOutput("enable; config; begin; snmp contact set " + value + "; sm sm-info algorithm set " + algorithm + "; commit"); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.changes.contact = value
}

func (s *soak) change(t *testing.T, _ int) {
	t.Helper()
	s.changes.RLock()
	defer s.changes.RUnlock()
	s.wantSetting(t, "location", s.changes.location)
	value := freshValue()
	s.do(t, "config snmp location set "+value)
	s.changes.location = value
}

func (s *soak) rollBack(t *testing.T, _ int) {
	t.Helper()
	s.changes.Lock()
	defer s.changes.Unlock()
	var revisions []struct{ Number int }
	s.read(t, "revisions show", &revisions)
	s.do(t, "config snmp contact set mistaken", fmt.Sprint("config rollback ", revisions[len(revisions)-1].Number))
	s.checkChanges(t)
}

func (s *soak) walk(t *testing.T, turn int) {
	t.Helper()
	// The interfaces, our own objects with the alarms, and the modules.
	tree := []string{".1.3.6.1.2.1.2", ".1.3.6.1.4.1.5206", ".1.3.6.1.2.1.47"}[turn%3]
	wantAll(t, succeed(t, netSNMP(t, "snmpbulkwalk -v2c -c public -On -Cr100 -t10", s.server.address("snmp"), tree)).stdout, tree+".")
}

// runStockTool asks only that the tool ends by itself: the fabric changes under it, so it may well fail.
func (s *soak) runStockTool(t *testing.T, turn int) {
	t.Helper()
	words := strings.Fields([]string{"ibnetdiscover", "saquery -c", "iblinkinfo", "sminfo", "perfquery"}[turn%5])
	eventually(t, words[0]+" to end", startDaemon(t, s.sim.command(t, words[0], words[1:]...)).hasExited)
}

func (s *soak) openStream(t *testing.T) io.ReadCloser {
	t.Helper()
	response, err := s.web.Get(s.web.base + "/api/v1/events")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	ready := make([]byte, len(": ready"))
	if _, err := io.ReadFull(response.Body, ready); err != nil || string(ready) != ": ready" {
		t.Fatalf("the stream starts with %q: %v", ready, err)
	}
	return response.Body
}

func (s *soak) browse(t *testing.T, _ int) {
	t.Helper()
	defer s.openStream(t).Close()
	var fabric struct{ Nodes []json.RawMessage }
	if status, text := s.browser(t).ask("/api/v1/fabric", ""); json.Unmarshal([]byte(text), &fabric) != nil || len(fabric.Nodes) == 0 {
		t.Errorf("the map: %d %.300s", status, text)
	}
	s.browser(t).want(http.StatusOK, "isrsh_events_total", "/metrics", "")
	s.do(t, "alarms show", "temperature show", "users show")
}
