package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
)

// Session is one user's place in a shell. It serves one goroutine at a time.
type Session struct {
	// Name returns the start of the prompt.
	Name func() string
	// Data is for the application's commands.
	Data any
	// Around, if set, runs each command by calling run, so that it can check and log it.
	Around func(c *Call, run func() (Result, error)) (Result, error)
	// Labels, if set, returns what goes into each JSON value beside the result.
	Labels func() map[string]string
	// Unfinished, if set, says what would be lost if the session ended now.
	Unfinished func() error

	shell        *Shell
	scope        *scope
	visit        *visit
	closed       bool
	history      []string
	historyBytes int
	// pageLength is what "terminal length" set, or -1.
	pageLength int
	notices    notices
}

// NewSession starts a session in the top mode.
func (sh *Shell) NewSession() *Session {
	return &Session{Name: func() string { return "" }, shell: sh, scope: sh.root, pageLength: -1, notices: notices{arrived: make(chan struct{}, 1)}}
}

// Move puts the session in a mode of its tree, past any Enter.
func (s *Session) Move(mode *Mode) {
	s.shell.root.walk(func(candidate *scope) {
		if candidate.Mode == mode {
			s.moveTo(candidate)
		}
	})
}

// visit is a stay in a mode, or below it, from which "end" returns.
type visit struct {
	from, mode *scope
	atEnd      func(*Call)
}

// Visit is Move, after which "end" does not close the session: it comes back, and calls atEnd if that is set.
// This holds for as long as the session stays in the mode or below it.
func (s *Session) Visit(mode *Mode, atEnd func(*Call)) {
	from := s.scope
	s.Move(mode)
	s.visit = &visit{from, s.scope, atEnd}
}

func (s *Session) moveTo(target *scope) {
	s.scope = target
	if s.visit != nil && target != s.visit.mode && !target.below(s.visit.mode) {
		s.visit = nil
	}
}

func (s *Session) prompt() string { return oneLine(s.Name()) + s.scope.Prompt }

// leaveConfiguration is Ctrl-Z.
func (s *Session) leaveConfiguration() {
	for at := s.scope; at != nil; at = at.parent {
		if at.Configures && at.parent != nil {
			s.moveTo(at.parent)
		}
	}
}

// statement is a parsed line.
type statement struct {
	call   *Call
	enters *scope
	pipes  pipes
	// shown is the line without its secrets. It is set even if the line does not parse.
	shown string
}

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d bytes; none of it was run", maxLine)

// parse reads a line that is no comment.
func (s *Session) parse(line string) (statement, error) {
	if len(line) > maxLine {
		return statement{}, errLineTooLong
	}
	// Finding what may be a secret costs more than parsing, so only a faulty line pays for it.
	if st, err := s.parseVeiled(veiled{line, len(line)}, line); err == nil {
		return st, nil
	}
	faulty := s.veil(line)
	_, err := s.parseVeiled(faulty, line)
	return statement{shown: faulty.String()}, err
}

func (s *Session) parseVeiled(faulty veiled, line string) (statement, error) {
	words := split(line)
	if last := words[len(words)-1]; last.open {
		return statement{}, &syntaxError{message: "the quote is not closed", line: faulty, at: last}
	}
	command, piped := cutPipes(words)
	if len(command) == 0 {
		return statement{}, &syntaxError{message: "a command must come before the pipe", line: faulty, at: words[0]}
	}
	t, miss := s.scope.match(command)
	if miss != nil {
		return statement{}, s.shell.explain(s.scope, miss, command, faulty)
	}
	filters, err := parsePipes(piped, faulty)
	if err != nil {
		return statement{}, err
	}
	call := newCall(s, t)
	return statement{call, t.rule.enters, filters, call.conceal(line)}, nil
}

// errInterrupted stands for a command that Ctrl-C or a signal ended.
var errInterrupted = errors.New("interrupted")

// interruption says why a context has ended, in the words of whoever ended it if there are any.
func interruption(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return cause
	}
	return errInterrupted
}

// run carries out a parsed line and writes its result.
func (s *Session) run(ctx context.Context, st statement, out *output) (err error) {
	// A fault in one command must not take the switch from everyone else.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in %q: %v", st.call, fault)
		} else if err != nil && ctx.Err() != nil {
			err = interruption(ctx)
		}
	}()
	c := st.call
	c.ctx, c.out, c.pipes = ctx, out, st.pipes
	target := c.scope
	if st.enters != nil {
		target = st.enters
	}
	if err := s.pass(c, target); err != nil {
		return err
	}
	if st.enters != nil {
		s.moveTo(target)
		return nil
	}
	run := func() (Result, error) {
		if out.checking && !c.Command.Rehearsed {
			return nil, nil
		}
		return c.Command.Run(c)
	}
	var result Result
	if s.Around != nil {
		result, err = s.Around(c, run)
	} else {
		result, err = run()
	}
	// A nil pointer comes of returning both results of a function that failed.
	if v := reflect.ValueOf(result); result == nil || v.Kind() == reflect.Pointer && v.IsNil() || out.checking {
		return err
	}
	return errors.Join(err, unanswered(out.show(c, result, st.pipes)))
}

// unanswered takes the end of input at a question or in the pager for an interruption.
func unanswered(err error) error {
	if errors.Is(err, io.EOF) {
		return errInterrupted
	}
	return err
}

// pass asks each mode on the way down to target for entry.
func (s *Session) pass(c *Call, target *scope) error {
	if target == s.scope {
		return nil
	}
	if err := s.pass(c, target.parent); err != nil || target.Enter == nil || c.Checking() {
		return err
	}
	return target.Enter(c)
}

// A session remembers so many lines, or fewer long ones.
const maxHistory, maxHistoryBytes = 500, 32 << 10

func (s *Session) remember(line string) {
	if len(s.history) > 0 && s.history[len(s.history)-1] == line {
		return
	}
	s.history = append(s.history, line)
	s.historyBytes += len(line)
	for len(s.history) > maxHistory || s.historyBytes > maxHistoryBytes {
		s.historyBytes -= len(s.history[0])
		s.history[0], s.history = "", s.history[1:]
	}
}
