package shell

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

// glass is a terminal emulator with one fault put right: it does not wrap
// before or behind a wide character at the end of a row, as real ones do.
type glass struct {
	*vt.Emulator
	rowIsFull bool
}

// One emulator serves all tests, since each costs megabytes.
var emulator = sync.OnceValue(func() *vt.Emulator { return vt.NewEmulator(defaultColumns, 1) })

func clearGlass(columns int) *glass {
	e := emulator()
	e.Resize(columns, 20)
	_, _ = e.WriteString("\x1b[H\x1b[2J")
	return &glass{Emulator: e}
}

func display(columns int, output string) string { return clearGlass(columns).show(output) }

// show returns the screen after more output, with ‸ at the cursor.
func (e *glass) show(output string) string {
	columns := e.Width()
	for _, r := range output {
		cells := ansi.StringWidth(string(r))
		if cells > 0 && e.rowIsFull || cells == 2 && e.CursorPosition().X == columns-1 {
			_, _ = e.WriteString("\r\n")
		}
		e.rowIsFull = cells == 2 && e.CursorPosition().X == columns-2
		_, _ = e.WriteString(string(r))
	}
	var rows []string
	for y := range e.Height() {
		var row strings.Builder
		for x := range columns {
			if at := e.CursorPosition(); at.X == x && at.Y == y {
				row.WriteString("‸")
			}
			row.WriteString(e.CellAt(x, y).Content)
		}
		rows = append(rows, row.String())
	}
	return trimRows(rows)
}

// layOut is what display should give for a text. It shares no code with the screen.
func layOut(text []rune, cursor, columns int) string {
	rows, used := []string{""}, 0
	for i, r := range text {
		cells := ansi.StringWidth(string(r))
		if used += cells; used > columns {
			rows, used = append(rows, ""), cells
		}
		if i == cursor {
			rows[len(rows)-1] += "‸"
		}
		rows[len(rows)-1] += string(r)
	}
	if cursor == len(text) && used < columns {
		rows[len(rows)-1] += "‸"
	}
	return trimRows(rows)
}

func trimRows(rows []string) string {
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// model is a line editor that is plainly right.
type model struct {
	line   []rune
	cursor int
}

func (m *model) apply(key string) {
	start, end, added := m.cursor, m.cursor, []rune(nil)
	switch key {
	case left:
		start, end = max(start-1, 0), max(start-1, 0)
	case right:
		start, end = min(end+1, len(m.line)), min(end+1, len(m.line))
	case "\x01":
		start, end = 0, 0
	case "\x05":
		start, end = len(m.line), len(m.line)
	case "\x7f":
		start = max(start-1, 0)
	case del:
		end = min(end+1, len(m.line))
	case "\x0b":
		end = len(m.line)
	case "\x15":
		start = 0
	default:
		added = []rune(key)
	}
	m.line, m.cursor = slices.Replace(m.line, start, end, added...), start+len(added)
}

func TestEditingAWrappedLineDrawsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			columns := rapid.IntRange(narrowest, narrowest+3).Draw(t, "columns")
			keys := rapid.SampledFrom([]string{
				left, "\x7f", "a", "世", right, del, "\x01", "\x05", " ", "é", "！", "🙂", "\x0b", "\x15", "bcdef世g",
				strings.Repeat("x", columns-len("sw> ")), strings.Repeat("y", columns-1),
			})
			u, m := logIn(t, sized(columns, 0)), model{}
			glass, prompt := clearGlass(columns), []rune("sw> ")
			for _, key := range rapid.SliceOfN(keys, 10, 18).Draw(t, "keys") {
				m.apply(key)
				got, want := glass.show(u.send(key)), layOut(slices.Concat(prompt, m.line), len(prompt)+m.cursor, columns)
				// Behind a full row the cursor has no cell of its own; the next key shows whether it was right.
				if !strings.Contains(want, "‸") {
					got = trimRows(strings.Split(strings.Replace(got, "‸", "", 1), "\n"))
				}
				if got != want {
					t.Fatalf("after %q the screen is\n%s\nbut should be\n%s", key, got, want)
				}
			}
		})
	})
}

func TestTypingAtTheEndSendsOnlyTheCharacters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		value := strings.Repeat("aé世", 30)
		got := logIn(t, sized(narrowest, 0)).press("say " + value + "\r")
		same(t, "output", got, "sw> say "+value+"\r\n"+value+"\r\nsw> ")
	})
}

func TestAccentsAreRedrawnWithTheirLetter(t *testing.T) {
	var s screen
	s.draw(nil, []rune("> e\u0301\u0323"), 5, defaultColumns)
	same(t, "output", string(s.draw(nil, []rune("> e\u0301"), 4, defaultColumns)), "\r\x1b[2C\x1b[Je\u0301")
}
