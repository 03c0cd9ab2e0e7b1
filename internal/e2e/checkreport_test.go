package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func (s server) metrics() string {
	s.tb.Helper()
	response, err := http.Get("http://guest:voltaire@" + s.address("http") + "/metrics")
	if err != nil {
		s.tb.Fatal(err)
	}
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func TestTheDaemonChecksAfterEachChange(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--fabric", "fattree:8:2", "--http", ":0")
	awaitMetric := func(line string) {
		t.Helper()
		eventually(t, line, func() bool { return strings.Contains(s.metrics(), line+"\n") })
	}
	s.run("emulator cable remove node001 1; emulator cable remove node005 1; emulator cable add leaf01 1 leaf02 1; alarm clear all")
	awaitMetric(`isrsh_findings{code="link-misplaced",severity="warning"} 1`)
	awaitMetric("isrsh_check_passed 0")
	s.shows("alarms show", "link-misplaced: ")

	s.run("config health waiver add link-misplaced leaf01 reason meant")
	awaitMetric(`isrsh_findings_waived{code="link-misplaced"} 1`)
	if alarms := s.run("alarms show"); strings.Contains(alarms, "link-misplaced") {
		t.Errorf("a waived finding has an alarm:\n%s", alarms)
	}
}

func TestTheREADMEQuotesARealCheck(t *testing.T) {
	t.Parallel()
	printed := finish(t, isrshCommand(t, "--fabric", testkit.Corpus(t, "ibnetdiscover/topograph-example.txt"), "check")).stdout
	_, quoted, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(testkit.Root(), "README.md")))), "```text\n")
	quoted, _, _ = strings.Cut(quoted, "\n```")
	wantAll(t, quoted, "[uplinks-missing]")
	wantAll(t, printed, strings.Split(strings.ReplaceAll(quoted, "...", ""), "\n")...)
}
