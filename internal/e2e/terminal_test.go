package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// dialogue is a user's end of a terminal or a connection.
type dialogue struct {
	tb   testing.TB
	keys io.Writer
	seen *transcript
	// read is how much of what was seen has been expected.
	read   int
	closed chan struct{}
}

func converse(tb testing.TB, from io.Reader, to io.Writer) *dialogue {
	tb.Helper()
	d := &dialogue{tb: tb, keys: to, seen: &transcript{}, closed: make(chan struct{})}
	go func() {
		_, _ = io.Copy(d.seen, from) // any end counts as closed
		close(d.closed)
	}()
	return d
}

// atTerminal starts a program on a terminal of its own.
func atTerminal(tb testing.TB, command *exec.Cmd) *dialogue {
	tb.Helper()
	command.Env = append(os.Environ(), "TERM=vt100")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = command.Process.Kill() // it may have ended already
		_ = command.Wait()
		terminal.Close()
	})
	return converse(tb, terminal, terminal)
}

func (d *dialogue) send(keys string) *dialogue {
	d.tb.Helper()
	if _, err := io.WriteString(d.keys, keys); err != nil {
		d.tb.Fatal(err)
	}
	return d
}

func (d *dialogue) isClosed() bool { return isClosed(d.closed) }

// expect waits for text, and returns all that came since the last expectation, the text included.
func (d *dialogue) expect(text string) (came string) {
	d.tb.Helper()
	defer func() {
		if came == "" {
			d.tb.Logf("what came instead: %.2000q", d.seen.String()[d.read:])
		}
	}()
	eventually(d.tb, text, func() bool {
		closed := d.isClosed()
		before, _, found := strings.Cut(d.seen.String()[d.read:], text)
		if found {
			came = before + text
		} else if closed {
			d.tb.Fatalf("closed before %q came", text)
		}
		return found
	})
	d.read += len(came)
	return came
}

func (d *dialogue) expectClose() {
	d.tb.Helper()
	eventually(d.tb, "the close", d.isClosed)
}

func TestConsole(t *testing.T) {
	d := atTerminal(t, isrshCommand(t, "--model", "9288"))
	wantAll(t, d.expect("ISR9288-1a2d> "), "Welcome to Voltaire Switch ISR9288-1a2d", "emulated ISR9288", "Nothing is stored")
	wantAll(t, d.send("?").expect("> "), "enable", "Go to the privileged mode", "utilities")
	d.send("ena\t\r").expect("ISR9288-1a2d# ")
	wantAll(t, d.send("util wher node28\t").expect("# util"), "node280", "node288")
	wantAll(t, d.send("8\r").expect("# "), "L12/P24")

	d.send("ports show\r").expect("--More--")
	if rest := d.send("q").expect("# "); strings.Contains(rest, "L2/") {
		t.Errorf("the pager went on after q: %q", rest)
	}

	d.send("config sm\r").expect("(config-sm)# ")
	d.send("sm-info m-key set 0xabcdef\r").expect("(config-sm)# ")
	d.send("\x1a").expect("ISR9288-1a2d# ")
	if history := d.send("history\r").expect("# "); strings.Contains(history, "abcdef") {
		t.Errorf("the history holds a secret: %q", history)
	}

	d.send("emulator load fattree:4:2\r").expect("Go on? [y/N] ")
	wantAll(t, d.send("n\r").expect("# "), "nothing was changed")
	d.send("emulator link flap L1/C1 1 1000\r").expect("1000\r\n")
	wantAll(t, d.send("\x03").expect("# "), "^C")
	wantAll(t, d.send("utilities route verify\r").expect("# "), "576 links")
	d.send("end\r").expectClose()
}

func BenchmarkPrompt(b *testing.B) {
	for name, args := range map[string][]string{"unstored": {"--model", "9288"}, "stored": {"--state", b.TempDir()}} {
		b.Run(name, func(b *testing.B) {
			isrsh(b, append(args, "-c", "")...)
			const starts = 20
			for b.Loop() {
				for range starts {
					isrsh(b, append(args, "-c", "")...)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(starts*b.N), "ms/start")
		})
	}
}
