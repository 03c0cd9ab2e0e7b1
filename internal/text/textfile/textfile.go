// Package textfile is the one reader of the text files that users bring. It
// undoes what editors, Windows and gzip do to them, and enforces their limits.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Size limits, after unpacking.
const (
	// DumpLimit is for topologies; a full subnet's dump has about 40 MiB.
	DumpLimit = 256 << 20
	// ListLimit is for everything else; naming a full subnet takes about 4 MiB.
	ListLimit = 16 << 20
	// lineLimit has room for a partition that lists a full subnet on one line.
	lineLimit = 4 << 20
)

// Note is something amiss at one line of a file. It serves as a warning or as an error.
type Note struct {
	File string
	Line int // 0 for the file as a whole
	Text string
}

func (n Note) Error() string {
	if n.Line == 0 {
		return n.File + ": " + n.Text
	}
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Text)
}

// Read returns the whole of r as UTF-8 with LF line ends. Errors start with name.
func Read(name string, r io.Reader, limit int) (string, error) {
	pieces, size, err := readPieces(NewReader(r), limit)
	switch {
	case size > limit:
		return "", tooLarge(name, limit)
	case err != nil:
		return "", Note{File: name, Text: err.Error()}
	default:
		return strings.Join(pieces, ""), nil
	}
}

func tooLarge(name string, limit int) error {
	return Note{File: name, Text: fmt.Sprintf("is larger than the limit of %d MiB", limit>>20)}
}

// readPieces reads to the end, or just past limit. Pieces are never copied, so that costs no more memory than the limit.
func readPieces(r io.Reader, limit int) (pieces []string, size int, err error) {
	var buffer [32 << 10]byte
	for size <= limit && err == nil {
		var n int
		n, err = io.ReadFull(r, buffer[:])
		pieces, size = append(pieces, string(buffer[:n])), size+n
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return pieces, size, err
}

// PlainSpaces undoes the no-break spaces of text that was pasted from mail or a web page.
func PlainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

func tidy(line string) string { return PlainSpaces(strings.TrimSpace(line)) }

// Lines yields each line of text with its number, with plain spaces and none round it.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !yield(number, tidy(line)) {
				return
			}
		}
	}
}

// NewReader is Read for a stream. It reads no further ahead than it must, so
// that a program at the other end of a pipe can hold a dialogue.
func NewReader(r io.Reader) io.Reader { return &reader{raw: r} }

var (
	errBinary   = errors.New("holds binary data, not text")
	errLongLine = fmt.Errorf("has a line longer than the limit of %d MiB", lineLimit>>20)
)

type reader struct {
	raw, decoded io.Reader
	afterCR      bool
	column       int
}

func (r *reader) Read(p []byte) (int, error) {
	if r.decoded == nil {
		decoded, err := decode(r.raw, true)
		if err != nil {
			return 0, err
		}
		r.decoded = decoded
	}
	n, err := r.decoded.Read(p[:min(len(p), lineLimit)])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("is cut short")
	}
	if bytes.IndexByte(p[:n], 0) >= 0 {
		return 0, errBinary
	}
	if n = r.unifyLineEnds(p[:n]); !r.fitsLine(p[:n]) {
		return 0, errLongLine
	}
	return n, err
}

// fitsLine follows the length of the line that reaches from one read into the next.
func (r *reader) fitsLine(p []byte) bool {
	end := bytes.IndexByte(p, '\n')
	if end < 0 {
		r.column += len(p)
		return r.column <= lineLimit
	}
	length := r.column + end
	r.column = len(p) - 1 - bytes.LastIndexByte(p, '\n')
	return length <= lineLimit
}

// unifyLineEnds turns CR LF and a lone CR into LF, in place, and returns the new length.
func (r *reader) unifyLineEnds(p []byte) int {
	if !r.afterCR && bytes.IndexByte(p, '\r') < 0 {
		return len(p)
	}
	n := 0
	for _, b := range p {
		repeated := b == '\n' && r.afterCR
		if r.afterCR = b == '\r'; r.afterCR {
			b = '\n'
		}
		if !repeated {
			p[n] = b
			n++
		}
	}
	return n
}

// decode unpacks and converts r as its first bytes ask.
func decode(r io.Reader, mayBePacked bool) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if _, err := buffered.Peek(1); err != nil {
		return nil, err
	}
	head, _ := buffered.Peek(min(buffered.Buffered(), 4))
	if head[0] >= 0xef || head[0] == 0x1f {
		head, _ = buffered.Peek(4) // a signature may arrive in pieces
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	utf16 := func(order unicode.Endianness) (io.Reader, error) {
		return transform.NewReader(buffered, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), nil
	}
	switch {
	case starts("\x1f\x8b") && mayBePacked:
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("is a damaged gzip file: %w", err)
		}
		return decode(unpacked, false)
	case starts("\xef\xbb\xbf"):
		_, err := buffered.Discard(3)
		return buffered, err
	case starts("\xff\xfe"), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		return utf16(unicode.LittleEndian)
	case starts("\xfe\xff"), len(head) == 4 && head[1] != 0 && head[0] == 0 && head[2] == 0:
		return utf16(unicode.BigEndian)
	default:
		return buffered, nil
	}
}
