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

	"golang.org/x/sys/unix"
)

// fillDisk lets the switch write no byte to any file.
func (s server) fillDisk() { s.limitFiles(0) }

func (s server) freeDisk() { s.limitFiles(unix.RLIM_INFINITY) }

func (s server) limitFiles(size uint64) {
	s.tb.Helper()
	var limit unix.Rlimit
	err := unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, nil, &limit)
	if limit.Cur = min(size, limit.Max); err == nil {
		err = unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil)
	}
	if err != nil {
		s.tb.Fatal(err)
	}
}

func serveOnFullDisk(t *testing.T, state string, args ...string) server {
	t.Helper()
	args = append([]string{"-c", `ulimit -S -f 0; exec "$@"`, "sh", watchedPath(), "--state", state, "serve", "--ssh", ":0", "--snmp", ":0"}, args...)
	s := server{startDaemon(t, exec.CommandContext(t.Context(), "sh", args...)), t, state}
	s.await(t, "ready\n")
	return s
}

func (s server) fails(script, why string) {
	s.tb.Helper()
	if o := finish(s.tb, isrshCommand(s.tb, "--state", s.state, "--connect", "-c", "enable; "+script)); o.status != statusFailed || !strings.Contains(o.stderr, why) {
		s.tb.Errorf("%s: %+v", script, o)
	}
}

func TestFirstStartOnAFullDisk(t *testing.T) {
	t.Parallel()
	s := serveOnFullDisk(t, t.TempDir(), "--model", "9096")
	s.await(t, "cannot be written: file too large")
	if alarms := s.run("alarms show"); strings.Count(alarms, "critical") != 1 || !strings.Contains(alarms, "file too large") {
		t.Errorf("the alarms are:\n%s", alarms)
	}
	s.fails("config sm sm-info priority set 9", "file too large")
	s.fails("emulator link down L1/C1 1", "the change is made")
	s.shows("events show", "link-down")
	s.run("utilities route verify")
	engine := regexp.MustCompile(`engine id= \S+`).FindString(s.run("snmp show"))

	s.freeDisk()
	s.shows("events show", "the state folder can be written again")
	for _, name := range []string{"sm.toml", "ssh_host_ed25519_key", "ssh_host_ecdsa_key"} {
		must(os.Stat(filepath.Join(s.state, name)))
	}
	s.stop(os.Kill)
	s = serve(t, s.state, "--snmp", ":0")
	wantAll(t, s.run("sm-info show; snmp show"), "priority= 3", engine, "engine boots= 2")
	wantAll(t, s.run("logs audit-log show; logs event-log show"), "priority set 9: failed", "2 entries from", "none is lost", "store-failed")
	if alarms := s.run("alarms show"); strings.Contains(alarms, "store-failed") || !strings.Contains(alarms, "link-down") {
		t.Errorf("the alarms are:\n%s", alarms)
	}
}

func TestLogsMarkWhatARestartOnAFullDiskLost(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--snmp", ":0")
	s.fillDisk()
	for range 3 {
		s.run("emulator traffic clear")
	}
	s.stop(syscall.SIGTERM)
	wantAll(t, s.output.String(), "lacks the latest of", "logs/audit.jsonl")

	s = serveOnFullDisk(t, s.state)
	wantAll(t, s.run("logs audit-log show"), "gap in the log of changes: 3 entries from", "could not be stored")
	wantAll(t, s.run("events show; snmp show"), "the stored event log lacks", "engine boots= 2")
	s.stop(os.Kill)

	// The first mark is lost too.
	s = serve(t, s.state, "--snmp", ":0")
	wantAll(t, s.run("logs audit-log show; snmp show"), "4 entries from", "engine boots= 3")
	s.stop(os.Kill)
	if log := isrsh(t, "--state", s.state, "-c", "enable; logs audit-log show"); strings.Count(log, "gap in the log of changes") != 1 {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestDamagedSideFilesAreSetAside(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	isrsh(t, "--state", state, "--model", "9024", "-c", "")
	names := strings.Fields("logs/alarms.json counters.json activity.json sm.toml snmp.toml clock.toml firmware.toml images.toml m-keys.toml ssh_host_ecdsa_key")
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(state, name), []byte("{nonsense"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := serve(t, state)
	events := s.run("utilities route verify; events show")
	for _, name := range names {
		warning := fmt.Sprintf("%s is set aside as %s.damaged", name, filepath.Base(name))
		s.await(t, warning)
		wantAll(t, events+string(must(os.ReadFile(filepath.Join(state, name+".damaged")))), warning, "{nonsense")
	}
}

func TestWorkOnModulesOnAFullDisk(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9096")
	s.run("utilities port-manage -d L1/P4")
	s.fillDisk()
	for _, c := range []struct{ command, want string }{
		{"module replace L3", "L3 was not replaced: cannot store"},
		{"module reset L1", "the change is made"},
		{"smb failover", "the change is made"},
	} {
		o := finish(t, isrshCommand(t, "--state", s.state, "--connect", "-c", "enable; "+c.command))
		if o.status != statusFailed || !strings.Contains(o.stderr, c.want) || strings.Count(o.stderr, "cannot store") != 1 {
			t.Errorf("%s: %+v", c.command, o)
		}
	}
	wantAll(t, s.run("module reset L3; utilities route verify; events show"), "L3 was reset.", "takes over")
	wantAll(t, s.run("alarm clear all; alarms show"), "store-failed")
}
