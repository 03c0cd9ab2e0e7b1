package textfile

import (
	"bufio"
	"fmt"
	"io"
)

// Scanner reads a file that is too large to hold, line by line. As its size
// has no useful limit, it gives up after ListLimit bytes that yield nothing.
type Scanner struct {
	name         string
	lines        *bufio.Scanner
	number, idle int
}

// NewScanner takes name for errors.
func NewScanner(name string, r io.Reader) *Scanner {
	lines := bufio.NewScanner(NewReader(r))
	lines.Buffer(make([]byte, 64<<10), 2*lineLimit) // so that the reader's limit comes first
	return &Scanner{name: name, lines: lines}
}

// Scan moves to the next line, if there is one. A line that an error cut short is none.
func (s *Scanner) Scan() bool {
	if s.idle > ListLimit || !s.lines.Scan() || s.lines.Err() != nil {
		return false
	}
	s.number++
	s.idle += len(s.lines.Bytes()) + 1
	return true
}

// Line returns the line and its number, as Lines does.
func (s *Scanner) Line() (number int, line string) { return s.number, tidy(s.lines.Text()) }

// Yielded tells that the line added to the result.
func (s *Scanner) Yielded() { s.idle = 0 }

// Err returns what ended the scan, if not the end of the file.
func (s *Scanner) Err() error {
	switch err := s.lines.Err(); {
	case err != nil:
		return Note{File: s.name, Text: err.Error()}
	case s.idle > ListLimit:
		return Note{File: s.name, Line: s.number, Text: fmt.Sprintf("more than the limit of %d MiB without a new entry", ListLimit>>20)}
	default:
		return nil
	}
}
