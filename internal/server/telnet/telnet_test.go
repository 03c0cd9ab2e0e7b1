package telnet

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const greeting = "\xff\xfb\x01\xff\xfb\x03\xff\xfd\x1f"

type stream struct {
	io.Reader
	sent bytes.Buffer
}

func (s *stream) Write(p []byte) (int, error) { return s.sent.Write(p) }

type heard struct {
	text, reply   string
	columns, rows int
}

func listen(input io.Reader) (heard, error) {
	s := &stream{Reader: input}
	c, _ := Accept(s)
	text, err := io.ReadAll(c)
	columns, rows := c.Size()
	return heard{string(text), strings.TrimPrefix(s.sent.String(), greeting), columns, rows}, err
}

func TestRead(t *testing.T) {
	for input, want := range map[string]heard{
		"a\xff\xffb\r\x00":                          {text: "a\xffb\r\x00"},
		"\xff\xfd\x01\xff\xfd\x03\xff\xfb\x1fx":     {text: "x"},
		"\xff\xfe\x01\xff\xfc\x1f":                  {},
		"\xff\xfd\x18\xff\xfd\x18\xff\xfb\x18":      {reply: "\xff\xfc\x18\xff\xfe\x18"},
		"\xff\xf4\xff\xfd\x06":                      {text: "\x03", reply: "\xff\xfb\x06"},
		"\xff\xfa\x1f\x00\xff\xff\x00\x32\xff\xf0y": {text: "y", columns: 255, rows: 50},
		"\xff\xfa\x1f\x00\x50\x00\x18\x01\xff\xf0":  {},
		"\xff\xfa\x18unended\xff\xf1z":              {text: "z"},
	} {
		if got, err := listen(strings.NewReader(input)); got != want || err != nil {
			t.Errorf("%q: got %#v and %v, want %#v", input, got, err, want)
		}
	}
}

func TestFloodEndsTheConnection(t *testing.T) {
	got, err := listen(strings.NewReader(strings.Repeat("\xff\xfd\x20", maxWithoutText)))
	if !errors.Is(err, errFlood) || got.reply != "\xff\xfc\x20" {
		t.Errorf("got %#v and %v", got, err)
	}
}

func TestWrite(t *testing.T) {
	s := &stream{}
	c, _ := Accept(s)
	if _, err := io.WriteString(c, "a\r\n\xff\rb\r"); err != nil || s.sent.String() != greeting+"a\r\n\xff\xff\r\x00b\r\x00" {
		t.Errorf("sent %q, %v", s.sent.String(), err)
	}
}

// FuzzRead checks that it does not matter how the input is cut into packets.
func FuzzRead(f *testing.F) {
	f.Add([]byte("ab\xff\xfa\x1f\x00\x50\x00\x18\xff\xf0\xff\xfd\x05\xff\xf6\r\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		whole, err := listen(bytes.NewReader(input))
		pieces, _ := listen(iotest.OneByteReader(bytes.NewReader(input)))
		whole.reply, pieces.reply = "", ""
		if err == nil && whole != pieces {
			t.Errorf("whole %#v, in pieces %#v", whole, pieces)
		}
	})
}
