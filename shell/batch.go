package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/text/textfile"
)

// Batch is a script of commands. It is run without prompts, pager or questions.
type Batch struct {
	// Script holds commands parted by semicolons or line ends. It is used if Input is nil.
	Script string
	// Input has a command on each line, and Name goes before the line number in errors.
	Input io.Reader
	Name  string

	// Results gets what commands show, and Remarks their warnings and errors. Nil discards them.
	Results, Remarks io.Writer

	// JSON shows each result as one line of JSON, Echo shows prompts and
	// commands, KeepGoing goes on after an error, and Check only parses.
	JSON, Echo, KeepGoing, Check bool
	// WithText adds to each JSON value the text that the result has for people.
	WithText bool
	// Progress, if set, is told how far a long transfer has come. Total is negative if unknown.
	Progress func(label string, done, total int64)
	// Warned and Failed, if set, get each warning and each command's error in place of Remarks.
	Warned func(warning string)
	Failed func(err error)
	// Pacer, if set, says when each line may run. Input must then never wait.
	Pacer Pacer
}

// ErrFailed tells that a command failed. The cause has been written to the user.
var ErrFailed = errors.New("a command failed")

// Run carries out a batch. An error other than ErrFailed means that it could not be read.
func (s *Session) Run(ctx context.Context, b Batch) error {
	out := &output{results: cmp.Or(b.Results, io.Discard), remarks: cmp.Or(b.Remarks, io.Discard), json: b.JSON, checking: b.Check, withText: b.WithText, progress: b.Progress, warned: b.Warned}
	defer s.StopNotices()
	out.turn.pacer = b.Pacer
	defer out.turn.end()
	var failed error
	number, idle := 0, 0
	for next := b.lines(); ; {
		line, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if number++; err != nil {
			return textfile.Note{File: b.Name, Text: err.Error()}
		}
		if isComment(line) {
			if idle += len(line); idle > textfile.ListLimit {
				return textfile.Note{File: b.Name, Line: number, Text: fmt.Sprintf("more than the limit of %d MiB without a command", textfile.ListLimit>>20)}
			}
			continue
		}
		idle = 0
		if shown, err := s.runLine(ctx, line, &b, out); err != nil {
			b.report(out, number, shown, err)
			if failed = ErrFailed; !b.KeepGoing && !b.Check || ctx.Err() != nil || errors.Is(err, errClosed) {
				return failed
			}
		}
	}
	if s.Unfinished != nil {
		if err := s.Unfinished(); err != nil {
			b.report(out, number, "", err)
			return ErrFailed
		}
	}
	return failed
}

var errClosed = errors.New("this comes after the session was closed: end closes it from any mode, and exit goes up one")

func (s *Session) runLine(ctx context.Context, line string, b *Batch, out *output) (shown string, err error) {
	line = unpasted(strings.TrimSpace(line))
	switch {
	case s.closed:
		return "", errClosed
	case ctx.Err() != nil || out.turn.take(ctx) != nil:
		return "", interruption(ctx)
	}
	if asked, err := s.answerQuestionMark(line, out); asked {
		return "", err
	}
	st, err := s.parse(line)
	if b.Echo {
		fmt.Fprintln(out.prose(), s.prompt()+printable(st.shown))
	}
	if err != nil {
		return "", err
	}
	s.remember(st.shown)
	defer func() { _, _ = io.WriteString(out.remarks, s.notices.take()) }()
	return st.shown, s.run(ctx, st, out)
}

// unpasted mends a line from a web page, which has no-break spaces between its
// words. If they stand only inside quotes, they are part of a value.
func unpasted(line string) string {
	plain := textfile.PlainSpaces(line)
	if plain != line && slices.ContainsFunc(split(line), func(w word) bool { return !w.quoted && textfile.PlainSpaces(w.text) != w.text }) {
		return plain
	}
	return line
}

// answerQuestionMark gives help for a whole line that ends in a question mark of its own.
func (s *Session) answerQuestionMark(line string, out *output) (asked bool, err error) {
	before, asked := strings.CutSuffix(line, "?")
	if !asked || len(line) > maxLine || before != "" && !isSpace(before[len(before)-1]) || takesQuestionMark(before) {
		return false, nil
	}
	help, err := s.helpAt(before, defaultColumns)
	if err == nil && !out.checking {
		_, err = io.WriteString(out.prose(), help)
	}
	return true, err
}

// takesQuestionMark reports whether one is text at this point: in quotes, a pattern or a comment.
func takesQuestionMark(before string) bool {
	if isComment(before + "?") {
		return true
	}
	at := cursorAt(before)
	_, piped := cutPipes(at.words)
	return at.partial.open || len(piped) > 0 && len(piped[len(piped)-1]) > 1 && at.partial.text != ""
}

func (b *Batch) report(out *output, number int, command string, err error) {
	switch {
	case b.Failed != nil:
		b.Failed(err)
	case b.Input != nil:
		out.warn(fmt.Sprintf("%s:%d: %% %v", b.Name, number, err))
	case command != "" && len(splitCommands(b.Script)) > 1:
		out.warn(fmt.Sprintf("%% %v\n  in command %d: %s", err, number, command))
	default:
		out.warn(fmt.Sprintf("%% %v", err))
	}
}

// lines returns a function that gives one line after the other, and then
// io.EOF. Of a line beyond the limit it keeps just enough to be refused.
func (b *Batch) lines() func() (string, error) {
	if b.Input == nil {
		commands := splitCommands(b.Script)
		return func() (line string, err error) {
			if len(commands) == 0 {
				return "", io.EOF
			}
			line, commands = commands[0], commands[1:]
			return line, nil
		}
	}
	reader := bufio.NewReaderSize(textfile.NewReader(b.Input), maxLine+len("\n"))
	return func() (string, error) {
		start, err := reader.ReadSlice('\n')
		line := string(start)
		if errors.Is(err, bufio.ErrBufferFull) && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "!") {
			line = strings.Repeat("x", maxLine+1) // so that no trimming makes a command of it
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		if line != "" && errors.Is(err, io.EOF) {
			err = nil
		}
		return line, err
	}
}
