package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

func TestSyslogGetsWhatTheFilterLetsThrough(t *testing.T) {
	t.Parallel()
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	isrsh(t, "--model", "9024", "-c", "enable; config snmp; event filter severity set warning; event filter set node-down disable; syslog add "+
		server.LocalAddr().String()+"; exit; exit; emulator link down P3; emulator link up P3")
	_ = server.SetDeadline(time.Now().Add(timeout))
	for _, want := range []string{"<28>1 | ISR9024-2c0c isrsh - link-down [meta sequenceId=|node003", "<30>1 | link-up "} {
		message := make([]byte, 2048)
		n, _, _ := server.ReadFrom(message)
		wantAll(t, string(message[:n]), strings.Split(want, "|")...)
	}
}

func TestMonitorShowsEventsAboveTheLineBeingTyped(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	console := atTerminal(t, isrshCommand(t, "--state", s.state))
	console.expect("> ")
	console.send("terminal monitor\r").expect("> ")
	console.send("clock sh").expect("clock sh")
	s.run("emulator link down P3")
	console.expect("warning link-down")
	console.expect("2c0c> clock sh")
	console.send("ow\r").expect(fmt.Sprint(time.Now().Year()))
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	scrape := func(credentials string) (int, string) {
		response, err := http.Get("http://" + credentials + s.address("http") + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	s.run(`config names node-name set node001 a\b; emulator traffic send node002 node003 4000; emulator link down P9; emulator counter add P1 SymbolErrorCounter 3`)
	for _, credentials := range []string{"", "guest:wrong@"} {
		if status, body := scrape(credentials); status != http.StatusUnauthorized || strings.Contains(body, "isrsh_") {
			t.Errorf("%q gets %d", credentials, status)
		}
	}
	_, body := scrape("guest:voltaire@")
	wantAll(t, body, `isrsh_sm_state{state="master"} 1`, "isrsh_links 23", `panel="P1",peer="a\\b",port="1"} 3`, `node="node003 HCA-1",panel="",peer="ISR9024 Voltaire",port="1"} 4000`)
	wantAll(t, s.run("config security metrics-access set open; events show"), "login by guest from http")
	if status, _ := scrape(""); status != http.StatusOK {
		t.Errorf("an open page gives %d", status)
	}
}

func TestGmetadPollsUs(t *testing.T) {
	t.Parallel()
	gmetad, ip, unshare, rrds := testkit.Program(t, "gmetad"), testkit.Program(t, "ip"), testkit.Program(t, "unshare"), t.TempDir()
	if exec.Command(unshare, "-rnpf", "true").Run() != nil {
		testkit.Missing(t, "the right to make namespaces")
	}
	state := t.TempDir()
	isrsh(t, "--state", state, "--model", "9024", "-c", `enable; config names node-name set node002 "../<x>"`)
	options := writeFile(t, "gmetad.conf", fmt.Sprintf("data_source \"fabric\" 1 127.0.0.1:8649\nsetuid off\nrrd_rootdir %q\n", rrds))
	// gmetad cannot be told to listen on loopback only, so both run in a network that has nothing else.
	const script = `$0 link set lo up && $1 --state "$2" serve --ganglia :8649 | { grep -q ready && $3 -c "$4" -d 1; }`
	startDaemon(t, exec.CommandContext(t.Context(), unshare, "-rnpf", "--kill-child", "sh", "-c", script, ip, isrshPath(), state, gmetad, options))
	for _, file := range []string{"node001/bytes_in.rrd", "_..-x-/ib_errors.rrd", "ISR9024-2c0c/ib_alarms.rrd", "__SummaryInfo__/bytes_out.rrd"} {
		eventually(t, file, func() bool {
			_, err := os.Stat(filepath.Join(rrds, "ISR9024-2c0c", file))
			return err == nil
		})
	}
}
