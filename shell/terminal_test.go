package shell

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

const up, down, right, left, del = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[3~"

// user sits at a console. It needs a synctest bubble, which tells when the shell has come to rest.
type user struct {
	session *Session
	keys    *io.PipeWriter
	cancel  context.CancelFunc

	mu     sync.Mutex
	output bytes.Buffer
	ended  bool
	err    error
}

func sized(columns, rows int) Terminal {
	return Terminal{Size: func() (int, int) { return columns, rows }}
}

// logIn starts a session that ends with the test.
func logIn(t interface{ Cleanup(func()) }, terminal Terminal) *user {
	ctx, cancel := context.WithCancel(context.Background())
	u := &user{session: newTestSession(), cancel: cancel}
	in, keys := io.Pipe()
	u.keys, terminal.In, terminal.Out = keys, in, u
	go func() {
		console := NewConsole(terminal)
		err := u.session.Interact(ctx, console)
		_, _ = console.Close(), in.Close()
		u.mu.Lock()
		defer u.mu.Unlock()
		u.ended, u.err = true, err
	}()
	t.Cleanup(cancel)
	synctest.Wait()
	return u
}

func (u *user) Write(p []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.output.Write(p)
}

// send writes each piece once the one before has had its effect, and returns the output since the last call.
func (u *user) send(pieces ...string) string {
	for _, piece := range pieces {
		_, _ = io.WriteString(u.keys, piece) // refused only after the end of the session
		synctest.Wait()
	}
	synctest.Wait()
	u.mu.Lock()
	defer u.mu.Unlock()
	return string(u.output.Next(u.output.Len()))
}

// press sends a byte at a time, so that even keys arrive in pieces.
func (u *user) press(keys string) string {
	pieces := make([]string, len(keys))
	for i := range pieces {
		pieces[i] = keys[i : i+1]
	}
	return u.send(pieces...)
}

func (u *user) outcome() (ended bool, err error) {
	synctest.Wait()
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.ended, u.err
}

// checkScreens types each set of keys at a new console, and compares the screen, on which ‸ is the cursor.
func checkScreens(t *testing.T, terminal Terminal, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			same(t, c[0], display(defaultColumns, logIn(t, terminal).press(c[0])), c[1])
		})
	}
}

// checkLines is checkScreens for the last row, with the keys both typed and pasted.
func checkLines(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			same(t, c[0], lastRow(logIn(t, Terminal{}).press(c[0])), c[1])
			same(t, "pasted "+c[0], lastRow(logIn(t, Terminal{}).send(c[0])), c[1])
		})
	}
}

func lastRow(output string) string {
	return display(defaultColumns, output[strings.LastIndex(output, "\n")+1:])
}
