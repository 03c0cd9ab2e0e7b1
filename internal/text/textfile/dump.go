package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"strings"
)

// Dump is a text that is known to be within its limit, and can be gone through several times.
// A small one is in memory. A large one is read anew each time, and never held whole.
type Dump struct {
	name string
	held string
	// reread is nil if the text is held.
	reread func() io.Reader
	spool  *os.File
	err    error
}

// OpenDump measures r before anything is made of it, which takes a fraction of the time that parsing would.
// Since a pipe can be read only once, a large text from one waits in a temporary file until Close.
func OpenDump(name string, r io.Reader) (*Dump, error) {
	return openDump(name, r, ListLimit, DumpLimit)
}

func openDump(name string, r io.Reader, maxHeld, limit int) (*Dump, error) {
	d, again := &Dump{name: name}, rereader(r)
	in := NewReader(r)
	pieces, size, err := readPieces(in, maxHeld)
	if err != nil {
		return nil, Note{File: name, Text: err.Error()}
	}
	if size <= maxHeld {
		d.held = strings.Join(pieces, "")
		return d, nil
	}
	rest := io.LimitReader(in, int64(limit-size)+1)
	var more int64
	if again != nil {
		d.reread = func() io.Reader { return io.LimitReader(NewReader(again()), int64(limit)) }
		more, err = io.Copy(io.Discard, rest)
	} else {
		more, err = d.keep(pieces, rest)
	}
	if err != nil {
		err = Note{File: name, Text: err.Error()}
	} else if size+int(more) > limit {
		err = tooLarge(name, limit)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// rereader returns a way to read r again from where it is now, or nil if it has none.
func rereader(r io.Reader) func() io.Reader {
	file, is := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !is {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() io.Reader { return io.NewSectionReader(file, start, math.MaxInt64-start) }
}

// keep writes the text to a file without a name, and returns the size of rest.
func (d *Dump) keep(pieces []string, rest io.Reader) (more int64, err error) {
	if d.spool, err = os.CreateTemp("", "isrsh-dump"); err == nil {
		err = os.Remove(d.spool.Name())
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		_, err = d.spool.WriteString(pieces[i])
	}
	if err == nil {
		more, err = io.Copy(d.spool, rest)
	}
	if failure, is := errors.AsType[*os.PathError](err); is && failure.Op != "read" {
		err = fmt.Errorf("is too large to hold, and cannot wait in %s (%w): give it as a file, or set TMPDIR", os.TempDir(), failure.Err)
	}
	d.reread = func() io.Reader { return io.NewSectionReader(d.spool, 0, math.MaxInt64) }
	return more, err
}

// Lines yields the lines as the function Lines does. Err tells whether they were all.
func (d *Dump) Lines() iter.Seq2[int, string] {
	if d.reread == nil {
		return Lines(d.held)
	}
	return func(yield func(int, string) bool) {
		lines := bufio.NewScanner(d.reread())
		lines.Buffer(make([]byte, 64<<10), 2*lineLimit)
		for number := 1; lines.Scan(); number++ {
			if !yield(number, tidy(lines.Text())) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			d.err = Note{File: d.name, Text: err.Error()}
		}
	}
}

// Err returns what cut a pass over the lines short, if anything did.
func (d *Dump) Err() error { return d.err }

// Close frees the temporary file, if there is one.
func (d *Dump) Close() {
	if d.spool != nil {
		d.spool.Close()
	}
}
