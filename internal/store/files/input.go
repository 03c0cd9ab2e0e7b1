package files

import (
	"context"
	"errors"
	"io"
	"sync"

	"isrsh/internal/text/textfile"
)

// input is read once, when it is first asked for, so that several commands can take the same text.
type input struct {
	reader io.Reader
	start  sync.Once
	done   chan struct{}
	text   string
	err    error
}

// WithInput gives the login's commands a standard input.
func (f Files) WithInput(r io.Reader) Files {
	f.input = &input{reader: r, done: make(chan struct{})}
	return f
}

// Input returns the whole of standard input as text.
func (f Files) Input(ctx context.Context) (string, error) {
	in := f.input
	if in == nil {
		return "", errors.New("only isrsh -c and a command given to ssh have a standard input: name a file")
	}
	in.start.Do(func() {
		go func() {
			defer close(in.done)
			in.text, in.err = textfile.Read("stdin", in.reader, textfile.ListLimit)
		}()
	})
	select {
	case <-in.done:
		return in.text, in.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
