package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/testkit"
)

// modernFabric has chips with 64-bit error counters.
const modernFabric = "fattree:4:2"

// wholeDatagrams goes round the shim, which drops the last 32 bytes of a datagram. For a tool that asks one thing
// at a time it puts back those of performance management, and the capability that the server hides for that reason.
const wholeDatagrams = `
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
static unsigned char tail[32];
ssize_t read(int descriptor, void *buffer, size_t size) {
	unsigned char *mad = (unsigned char *)buffer + 32;
	ssize_t n = syscall(SYS_read, descriptor, buffer, size);
	if (n == 288 && size == 288 && mad[1] == 4) {
		memcpy(tail, mad + 224, 32);
		if (mad[17] == 1) mad[71] |= 2 << 5;
	}
	return n;
}
int umad_recv(int port, void *buffer, int *length, int timeout) {
	int (*next)(int, void *, int *, int) = dlsym(RTLD_NEXT, "umad_recv");
	unsigned char *(*mad)(void *) = dlsym(RTLD_NEXT, "umad_get_mad");
	int agent = next(port, buffer, length, timeout);
	if (agent >= 0 && mad(buffer)[1] == 4) memcpy(mad(buffer) + 224, tail, 32);
	return agent;
}`

// wholeTools returns a function that runs a stock tool so that it gets whole datagrams.
func (s simulator) wholeTools(tb testing.TB) func(line string) outcome {
	tb.Helper()
	library := filepath.Join(tb.TempDir(), "whole.so")
	succeed(tb, exec.Command(testkit.Program(tb, "cc"), "-shared", "-fPIC", "-o", library, writeFile(tb, "whole.c", wholeDatagrams)))
	return func(line string) outcome {
		tool, args, _ := strings.Cut(line, " ")
		return finish(tb, s.command(tb, "sh", "-c", "LD_PRELOAD=$LD_PRELOAD:"+library+" exec "+testkit.Program(tb, tool)+" "+args))
	}
}

func TestWideCountersAsStockToolsSeeThem(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--fabric", modernFabric)
	const faults = "emulator; counter add 2 1 SymbolErrorCounter 5000000000; counter add 2 3 VL15Dropped 4; counter add 2 3 PortXmitWait 70000; counter add 2 1 PortXmitData 9000"
	s.server.run(faults)
	wantAll(t, finish(t, s.command(t, "ibqueryerrors")).stdout, "port 1: [SymbolErrorCounter == 65535]\n", "port 3: [VL15Dropped == 4] [PortXmitWait == 70000]\n", " 2 ports have errors")
	tool := s.wholeTools(t)
	limits := writeFile(t, "limits", "SymbolErrorCounter=100000\nPortXmitWait=70000\n")
	for _, line := range []string{
		"perfquery 2 1", "perfquery -x 2 1", "perfquery -x 2 3", "perfquery -x -a 2", "perfquery -x -a 2 1-3",
		"ibqueryerrors", "ibqueryerrors --data", "ibqueryerrors --counters", "ibqueryerrors -s SymbolErrorCounter", "ibqueryerrors --threshold-file " + limits,
	} {
		ours, stock := finish(t, isrshCommand(t, "--state", s.server.state, "--connect", "-c", "enable; utilities "+line)), tool(line)
		if ours.stdout != stock.stdout || ours.stdout == "" || ours.status != stock.status {
			t.Errorf("%s: status %d for %d; %s\n%s", line, ours.status, stock.status, firstDifference(ours.stdout, stock.stdout), ours.stderr)
		}
	}
	wantAll(t, tool("perfquery -x 2 1").stdout, "SymbolErrorCounter:..............5000000000")
	if totals := s.server.run("counters show 2 1"); !strings.Contains(totals, " 5000000000 ") || strings.Contains(totals, "saturated") {
		t.Error(totals)
	}

	// Each way to clear leaves what the stock tool leaves.
	picture := func() string { return tool("perfquery -a 2").stdout + tool("perfquery -x -a 2").stdout }
	for _, line := range []string{"perfquery -R 2 1", "perfquery -x -R 2 3", "perfquery -x -R 2 1 0x2", "ibqueryerrors -k", "ibqueryerrors -K"} {
		s.server.run("utilities zero-counters; " + faults)
		tool(line)
		want := picture()
		s.server.run("utilities zero-counters; " + faults)
		finish(t, isrshCommand(t, "--state", s.server.state, "--connect", "-c", "enable; utilities "+line))
		if got := picture(); got != want {
			t.Errorf("%s: %s", line, firstDifference(got, want))
		}
	}
	s.server.run("utilities zero-counters")
	wantAll(t, tool("ibqueryerrors").stdout+s.server.run("logs cleared-log show"), " 0 ports have errors", "SymbolErrorCounter=5000000000")
}

func TestTotalsGoOnFromNarrowCounters(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--fabric", modernFabric)
	guid := regexp.MustCompile(`\nGuid:\.+(0x\w+)`).FindStringSubmatch(s.run("utilities smpquery nodeinfo 2"))[1]
	port := must(json.Marshal(settings.Socket{Node: must(mad.ParseGUID(guid)), Port: 1}))
	total := func(s server, add, want string) {
		t.Helper()
		wantAll(t, s.run("emulator counter add 2 1 SymbolErrorCounter "+add+"; counters show 2 1 | include SymbolError"), " "+want+" ")
		s.stop(syscall.SIGTERM)
	}
	rewrite := func(name, pattern, with string) {
		t.Helper()
		path, expression := filepath.Join(s.state, name), regexp.MustCompile(pattern)
		text, err := os.ReadFile(path)
		if err != nil || !expression.Match(text) || os.WriteFile(path, expression.ReplaceAll(text, []byte(with)), 0o600) != nil {
			t.Fatalf("cannot rewrite %s: %v\n%s", name, err, text)
		}
	}
	asNarrow := func(held int) {
		stored := fmt.Sprintf(`{"format":1,"ports":[{"at":%s,"read_at":"2026-01-01T00:00:00Z","totals":[%d],"held":[%[2]d]}]}`, port, held)
		if os.Remove(filepath.Join(s.state, "history.db")) != nil || os.WriteFile(filepath.Join(s.state, "counters.json"), []byte(stored), 0o600) != nil {
			t.Fatal("cannot replace the history")
		}
	}
	total(s, "40", "40")
	// The files are those of a release that knew only the narrow counters.
	rewrite("activity.json", `,\s*"additional":\s*\[[^]]*]`, "")
	asNarrow(40)
	s = serve(t, s.state)
	wantAll(t, s.run("utilities perfquery -x 2 1"), "SymbolErrorCounter:..............40\n")
	total(s, "2", "42")
	// Real hardware may hold more in the wide counter, from before the narrow one was last reset.
	rewrite("activity.json", `"additional":\s*\[\s*42`, `"additional":[900000`)
	asNarrow(42)
	total(serve(t, s.state), "3", "45")
	total(serve(t, s.state), "100000", "100045")
}
