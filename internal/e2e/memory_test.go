package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// weighed is an outcome with the program's peak of resident memory.
type weighed struct {
	outcome
	peakMiB float64
}

// weigh runs a command under GNU time. The kernel's figure for a child of this process is never below our own peak.
func weigh(tb testing.TB, run func(testing.TB, *exec.Cmd) outcome, command *exec.Cmd) weighed {
	tb.Helper()
	timer, report := testkit.Program(tb, "time"), filepath.Join(tb.TempDir(), "peak")
	command.Path, command.Args = timer, append([]string{timer, "--quiet", "--format=%M", "--output=" + report, command.Path}, command.Args[1:]...)
	o := run(tb, command)
	return weighed{o, must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(report)))), 64)) / 1024}
}

func residentKiB(tb testing.TB, pid int) float64 {
	tb.Helper()
	return memoryKiB(tb, pid, "VmRSS")
}

func memoryKiB(tb testing.TB, pid int, field string) float64 {
	tb.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		tb.Fatal(err)
	}
	size, _ := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return size
}
