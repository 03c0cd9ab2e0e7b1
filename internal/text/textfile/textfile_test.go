package textfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestReadGivesCleanText(t *testing.T) {
	const clean, little, big = "a\n\né\n", "a\x00\r\x00\n\x00\n\x00\xe9\x00\n\x00", "\x00a\x00\n\x00\n\x00\xe9\x00\n"
	for name, c := range map[string]struct {
		raw, want string
		unmarked  bool // can be told only from several bytes at once
	}{
		"plain":             {raw: clean, want: clean},
		"empty":             {},
		"CR LF":             {raw: "a\r\n\r\né\r\n", want: clean},
		"CR":                {raw: "a\r\ré\r", want: clean},
		"mark":              {raw: "\xef\xbb\xbf" + clean, want: clean},
		"mark alone":        {raw: "\xef\xbb\xbf"},
		"UTF-16LE":          {raw: "\xff\xfe" + little, want: clean},
		"UTF-16BE":          {raw: "\xfe\xff" + big, want: clean},
		"unmarked UTF-16LE": {little, clean, true},
		"unmarked UTF-16BE": {big, clean, true},
		"gzip of UTF-16":    {raw: packed("\xff\xfe" + little), want: clean},
		"gzip of nothing":   {raw: packed("")},
	} {
		readers := []io.Reader{strings.NewReader(c.raw)}
		if !c.unmarked {
			readers = append(readers, iotest.OneByteReader(strings.NewReader(c.raw)))
		}
		for _, r := range readers {
			if got, err := Read("f", r, ListLimit); got != c.want || err != nil {
				t.Errorf("%s from a %T: got %q, %v", name, r, got, err)
			}
		}
	}
}

func TestReadRefuses(t *testing.T) {
	const limit = 1 << 20
	for want, raw := range map[string]string{
		"f: holds binary data, not text":                  "\x7fELF\x02\x00\x00",
		"f: is cut short":                                 packed("some text")[:15],
		"f: is a damaged gzip file: gzip: invalid header": "\x1f\x8bnot really gzip",
		"f: is larger than the limit of 1 MiB":            packed(strings.Repeat("a", limit+1)),
	} {
		if _, err := Read("f", strings.NewReader(raw), limit); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReaderDoesNotReadAhead(t *testing.T) {
	r := NewReader(io.MultiReader(strings.NewReader("?\r"), readerFunc(func() { t.Error("read past the first line") })))
	line := make([]byte, 100)
	if n, err := r.Read(line); string(line[:n]) != "?\n" || err != nil {
		t.Errorf("got %q, %v", line[:n], err)
	}
}

type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestLinesAreNumberedAndTrimmed(t *testing.T) {
	var got []string
	for number, line := range Lines(" a\t\n\nb c") {
		got = append(got, Note{"f", number, line}.Error())
	}
	if want := []string{"f:1: a", "f:2: ", "f:3: b c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLineLimit(t *testing.T) {
	longest := "a\n" + strings.Repeat("b", lineLimit)
	if _, err := Read("f", strings.NewReader(longest+"\r\n"+longest), ListLimit); err != nil {
		t.Error(err)
	}
	if _, err := Read("f", strings.NewReader(longest+"b\n"), ListLimit); fmt.Sprint(err) != "f: has a line longer than the limit of 4 MiB" {
		t.Errorf("got %v", err)
	}
}
