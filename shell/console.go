package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"
)

// Terminal is the user's end of an interactive session.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// Size, if set, returns the window's size at the moment.
	Size func() (columns, rows int)
	// Paged makes long output pause even without "terminal length".
	Paged bool
	// Plain is for a stream that is no terminal: nothing is echoed or edited, and lines end in LF.
	Plain bool
	// Idle, if set, returns how long to wait for a key; zero is for ever.
	Idle func() time.Duration
	// Pacer, if set, says when the terminal's commands may run.
	Pacer Pacer
}

// Console reads keys and lines from a terminal and writes to it. It serves one goroutine at a time.
type Console struct {
	terminal Terminal
	keyboard *keyboard
	// pending is output that goes out before the next wait for a key.
	pending []byte
	err     error
	turn    turn
	// burst counts the keys since the last wait for one.
	burst int
}

// NewConsole starts reading the terminal. That goes on until In ends.
func NewConsole(t Terminal) *Console {
	return &Console{terminal: t, keyboard: newKeyboard(t.In, t.Idle), turn: turn{pacer: t.Pacer}}
}

// Close sends what is left to send. It closes neither side of the terminal.
func (c *Console) Close() error {
	c.keyboard.stop()
	c.turn.end()
	return c.Flush()
}

// Write shows text, with the line ends that a terminal needs.
func (c *Console) Write(p []byte) (int, error) {
	if c.terminal.Plain {
		c.pending = append(c.pending, p...)
	} else {
		for line := range bytes.Lines(p) {
			text, ended := bytes.CutSuffix(line, []byte("\n"))
			if c.pending = append(c.pending, text...); ended {
				c.pending = append(c.pending, "\r\n"...)
			}
		}
	}
	if len(c.pending) >= flushAt {
		return len(p), c.Flush()
	}
	return len(p), c.err
}

func (c *Console) print(text string) { _, _ = io.WriteString(c, text) }

// Flush sends what has been written.
func (c *Console) Flush() error {
	if c.err == nil && len(c.pending) > 0 {
		_, c.err = c.terminal.Out.Write(c.pending)
	}
	if c.pending = c.pending[:0]; cap(c.pending) > flushAt {
		c.pending = nil // an idle login should not hold its largest output
	}
	return c.err
}

func (c *Console) size() (columns, rows int) {
	if c.terminal.Size != nil {
		columns, rows = c.terminal.Size()
	}
	if columns < narrowest {
		columns = defaultColumns
	}
	if rows < 2 {
		rows = defaultRows
	}
	return columns, rows
}

// freeBurst is how many keys may come at once before reading them counts as work.
const freeBurst = 64

func (c *Console) key(ctx context.Context) (rune, error) {
	c.burst++
	if !c.keyboard.waiting() {
		c.burst = 0
		c.turn.end()
		_ = c.Flush() // kept in c.err
	}
	if c.err != nil {
		return 0, c.err
	}
	key, err := c.keyboard.key(ctx)
	if err == nil && (c.turn.inCommand || c.burst > freeBurst) {
		err = c.turn.take(ctx)
	}
	return key, err
}

func (c *Console) keyOrNotice(ctx context.Context, noticed <-chan struct{}) (rune, error) {
	c.keyboard.noticed = noticed
	defer func() { c.keyboard.noticed = nil }()
	return c.key(ctx)
}

// Ask shows a prompt and reads a line, with no editing beyond erasing.
func (c *Console) Ask(ctx context.Context, prompt string) (string, error) {
	return c.readSimply(ctx, prompt, !c.terminal.Plain)
}

// AskSecret is Ask without the echo.
func (c *Console) AskSecret(ctx context.Context, prompt string) (string, error) {
	return c.readSimply(ctx, prompt, false)
}

func (c *Console) readSimply(ctx context.Context, prompt string, echo bool) (string, error) {
	working := c.turn.inCommand
	c.turn.inCommand = false // typing the answer is no work
	c.print(printable(prompt))
	key, err := c.key(ctx)
	answer, err := c.readOn(ctx, key, err, echo)
	if c.turn.inCommand = working; working && err == nil {
		return answer, c.turn.take(ctx)
	}
	c.turn.end()
	return answer, err
}

// readOn reads a line, given the outcome of the wait for its first key.
func (c *Console) readOn(ctx context.Context, key rune, err error, echo bool) (string, error) {
	var line []rune
	for tooLong := false; ; key, err = c.key(ctx) {
		shown := ""
		switch {
		case err != nil:
			return "", err
		case key == ctrlC:
			c.print("^C\n")
			return "", errInterrupted
		case key == ctrlD && len(line) == 0:
			c.print("\n")
			return "", io.EOF
		case key == keyEnter && tooLong:
			c.print("\n")
			return "", errLineTooLong
		case key == keyEnter:
			c.print("\n")
			return string(line), nil
		case key == ctrlU:
			shown, line, tooLong = erasure(line), nil, false
		case (key == keyBackspace || key == ctrlH) && len(line) > 0:
			shown, line = erasure(line[len(line)-1:]), line[:len(line)-1]
		case key < ' ' && key != keyTab || key == keyBackspace:
		case len(line) >= maxLine:
			tooLong = true
		default:
			shown, line = oneLine(string(key)), append(line, key)
		}
		if echo {
			c.print(shown)
		}
	}
}

func erasure(text []rune) string { return strings.Repeat("\b \b", width(string(text))) }

// isGone reports an error after which a console is of no more use.
func isGone(err error) bool {
	return err != nil && !errors.Is(err, errInterrupted) && !errors.Is(err, errLineTooLong)
}
