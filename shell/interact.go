package shell

import (
	"context"
	"errors"
	"io"
	"strings"
)

// Interact reads and runs commands at a console until the user leaves or ctx
// ends. A line that was not finished with Enter is never run.
func (s *Session) Interact(ctx context.Context, console *Console) error {
	defer s.StopNotices()
	defer console.turn.end()
	read := func(ctx context.Context) (string, error) { return s.readPlainly(ctx, console) }
	accept := func(string) {}
	if !console.terminal.Plain {
		engine, err := newEngine()
		if err != nil {
			return err
		}
		defer engine.close()
		e := &editor{engine: engine, console: console, session: s}
		read, accept = e.readLine, e.accept
	}
	out := &output{results: console, remarks: flushing{console}, console: console}
	for !s.closed {
		console.print(s.notices.take())
		line, err := read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if isGone(err) {
			return err
		}
		entry := ""
		if err == nil && !isComment(line) {
			entry, err = s.runTyped(ctx, strings.TrimSpace(line), out)
		}
		if accept(entry); errors.Is(err, errIdle) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			console.print(console.complaint(err))
		}
	}
	if s.Unfinished != nil {
		if err := s.Unfinished(); err != nil {
			out.warn("warning: " + err.Error())
		}
	}
	return nil
}

// runTyped runs a line under the watch for Ctrl-C, and returns its entry in the history.
func (s *Session) runTyped(ctx context.Context, line string, out *output) (entry string, err error) {
	turn := &out.console.turn
	if err := turn.take(ctx); err != nil {
		return "", nil // the next read tells why
	}
	turn.inCommand = true
	defer func() { turn.inCommand = false }()
	if asked, err := s.answerQuestionMark(line, out); asked {
		return "", err
	}
	st, err := s.parse(line)
	if st.shown != "" {
		s.remember(st.shown)
	}
	if err != nil {
		return st.shown, err
	}
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	keyboard := out.console.keyboard
	keyboard.watch(cancel)
	_ = out.console.Flush() // the echo must not wait for a slow command; a failure shows at the next key
	err = s.run(running, st, out)
	keyboard.watch(nil)
	if running.Err() != nil && ctx.Err() == nil {
		out.console.print("^C\n")
	}
	return st.shown, err
}

// flushing sends each write at once, as progress and questions need.
type flushing struct{ console *Console }

func (f flushing) Write(p []byte) (int, error) {
	n, _ := f.console.Write(p)
	return n, f.console.Flush()
}
