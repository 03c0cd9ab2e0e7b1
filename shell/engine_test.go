package shell

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// These are the faults of the readline library, each of which the shell must
// keep from its users. A bubble fails if a goroutine is left over, so each test
// also shows that the library is closed without a leak, while the peer is idle.

func TestLibraryFaultsStayHidden(t *testing.T) {
	const twice = "sw> say a\r\na\r\nsw> say b\r\nb\r\nsw> "
	for _, c := range []struct {
		name       string
		columns    int
		keys, want string
	}{
		{"Ctrl-Z stops no process", 80, "\x1a", "sw> ^Z\r\nsw> "},
		{"narrow terminal and Tab", 5, "ver\t\t\x0e", "sw> ver" + strings.Repeat("\r\nverify   version\r\nsw> ver", 2)},
		{"no width and a left arrow", 0, "ab" + left, "sw> ab\r\x1b[5C"},
		{"CR LF is one Enter", 80, "say a\r\nsay b\r\n", twice},
		{"CR NUL is one Enter", 80, "say a\r\x00say b\r\x00", twice},
		{"LF is Enter", 80, "say a\nsay b\n", twice},
		{"NUL is not Enter", 80, "say\x00 a\rsay b\r", twice},
		{"Delete is not the end", 80, del + "say a\r" + del + "say b\r", twice},
		{"a search of no history", 80, "\x12a\x12\x13\r", ""},
		{"no bare LF", 80, "lines 2\r", "sw> lines 2\r\nline 1\r\nline 2\r\nsw> "},
		{"the prompt is the last thing sent", 80, "\r", "sw> \r\nsw> "},
		{"no redraw for a backspace", 80, "ab\x7f", "sw> ab\b \b"},
		{"echo grows with the line", 80, strings.Repeat("a", 1000), "sw> " + strings.Repeat("a", 1000)},
	} {
		synctest.Test(t, func(t *testing.T) {
			u := logIn(t, sized(c.columns, 0))
			if got := u.press(c.keys); c.want != "" {
				same(t, c.name, got, c.want)
			}
			ended, _ := u.outcome()
			same(t, c.name+" ends the session", ended, false)
		})
	}
}

func TestDroppedConnectionRunsNoHalfLine(t *testing.T) {
	for _, terminal := range []Terminal{{}, {Plain: true}} {
		for _, keys := range []string{"say a\rverify", "say a\rreload\ry"} {
			s, done := newTestSession(), ""
			s.Around = func(c *Call, run func() (Result, error)) (Result, error) {
				result, err := run()
				if err == nil {
					done += c.String()
				}
				return result, err
			}
			_, err := converse(t.Context(), s, terminal, strings.NewReader(keys))
			same(t, keys, err, nil)
			same(t, keys, done, "say a")
		}
	}
}

func TestEachConsoleFollowsItsOwnWidth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var columns atomic.Int32
		resized, other := logIn(t, Terminal{Size: func() (int, int) { return int(columns.Load()), 0 }}), logIn(t, Terminal{})
		go columns.Store(narrowest)
		resized.send("v\t\x15")
		other.send()
		line := strings.Repeat("a", 30)
		same(t, "resized", resized.send(line, "\x01"), line+"\r\x1b[1A\x1b[4C")
		same(t, "other", other.send(line, "\x01"), line+"\r\x1b[4C")
	})
}

func TestCloseWaitsForNoPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, keys := io.Pipe()
		defer keys.Close()
		console := NewConsole(Terminal{In: in, Out: io.Discard})
		same(t, "first", console.Close(), nil)
		same(t, "second", console.Close(), nil)
	})
}
