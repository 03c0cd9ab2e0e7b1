package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

// binaries is the folder with the programs as users get them. Those in watchedBinaries
// have the race detector when the tests do. It makes them several times slower,
// so only servers and runs through libibumad use them.
var binaries, watchedBinaries string

func isrshPath() string { return filepath.Join(binaries, "isrsh") }

func watchedPath() string { return filepath.Join(watchedBinaries, "isrsh") }

func TestMain(m *testing.M) {
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if binaries, err = os.MkdirTemp("", "isrsh-bin"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(binaries)
	defer stopChromium()
	if err := build(binaries, "-trimpath", "CGO_ENABLED=0"); err != nil {
		return 0, err
	}
	if watchedBinaries = binaries; testkit.Racing() {
		watchedBinaries = filepath.Join(binaries, "race")
		if err := build(watchedBinaries, "-race", "CGO_ENABLED=1"); err != nil {
			return 0, err
		}
	}
	// A race fails the program that has it, which otherwise lingers for a second at its exit.
	err = errors.Join(os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"), os.Setenv("XDG_STATE_HOME", filepath.Join(binaries, "state")))
	return m.Run(), err
}

func build(folder, flag, variable string) error {
	command := exec.Command("go", "build", flag, "-o", folder+"/", "./cmd/...")
	command.Dir, command.Env = testkit.Root(), append(os.Environ(), variable)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// outcome is what a finished program left.
type outcome struct {
	stdout, stderr string
	status         int
	took           time.Duration
}

func finish(tb testing.TB, command *exec.Cmd) outcome {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		tb.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode(), time.Since(start)}
}

func succeed(tb testing.TB, command *exec.Cmd) outcome {
	tb.Helper()
	o := finish(tb, command)
	if o.status != 0 {
		tb.Fatalf("%q: status %d\n%.2000s%.2000s", command.Args, o.status, o.stdout, o.stderr)
	}
	return o
}

func isrshCommand(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	return exec.CommandContext(tb.Context(), isrshPath(), args...)
}

// isrsh runs the program, which must succeed, and returns its standard output.
func isrsh(tb testing.TB, args ...string) string {
	tb.Helper()
	return succeed(tb, isrshCommand(tb, args...)).stdout
}

func writeFile(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func wantAll(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// timeout bounds every wait, so that a fault fails its test instead of hanging it.
const timeout = 45 * time.Second

// eventually waits for something that another process does.
func eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > timeout {
			tb.Fatalf("waited in vain for %s", what)
		}
	}
}
