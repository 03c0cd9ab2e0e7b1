// Package telnet is the server's side of RFC 854, with the options ECHO,
// SUPPRESS-GO-AHEAD and NAWS. Line ends are left to the reader, which must take
// CR, CR LF and CR NUL alike.
package telnet

import (
	"errors"
	"io"
	"sync/atomic"
)

// The commands.
const (
	endOfSub, brk, interrupt, areYouThere, eraseChar, eraseLine = 240, 243, 244, 246, 247, 248
	noOperation                                                 = 241
	startOfSub, will, wont, do, dont, iac                       = 250, 251, 252, 253, 254, 255
)

// The options.
const echo, suppressGoAhead, timingMark, windowSize = 1, 3, 6, 31

// keys has what the commands that stand for a key are read as.
var keys = map[byte]byte{iac: iac, brk: 0x03, interrupt: 0x03, eraseChar: 0x08, eraseLine: 0x15}

// maxWithoutText is how many bytes of commands may come between two keys.
// Dragging a window's corner for a minute sends a tenth of it.
const maxWithoutText = 256 << 10

// errFlood ends a connection that sends nothing but telnet commands.
var errFlood = errors.New("too many telnet options")

// Conn reads and writes the text of a telnet connection. One goroutine may
// read while another writes, if the stream allows that.
type Conn struct {
	stream io.ReadWriter
	size   atomic.Uint32

	// state takes the next byte. The rest belongs to it.
	state       func(c *Conn, b byte)
	verb        byte
	sub         []byte
	text, reply []byte
	withoutText int
	// answered marks the requests that have had their answer, for DO and for WILL.
	answered [2][256]bool
}

// Accept asks the client for a character at a time, and for its window size.
func Accept(stream io.ReadWriter) (*Conn, error) {
	_, err := stream.Write([]byte{iac, will, echo, iac, will, suppressGoAhead, iac, do, windowSize})
	return &Conn{stream: stream, state: (*Conn).inText}, err
}

// Size returns the window's size, or zeros if the client has not told it.
func (c *Conn) Size() (columns, rows int) {
	size := c.size.Load()
	return int(size >> 16), int(size & 0xffff)
}

// Read returns what was typed, and answers the commands among it.
func (c *Conn) Read(p []byte) (int, error) {
	for {
		n, err := c.stream.Read(p)
		c.text, c.reply = p[:0], c.reply[:0] // text never overtakes the byte being read
		for _, b := range p[:n] {
			c.state(c, b)
		}
		if len(c.reply) > 0 && err == nil {
			_, err = c.stream.Write(c.reply)
		}
		if c.withoutText += n; len(c.text) > 0 {
			c.withoutText = 0
		} else if c.withoutText > maxWithoutText {
			err = errFlood
		}
		if len(c.text) > 0 || err != nil || len(p) == 0 {
			return len(c.text), err
		}
	}
}

func (c *Conn) inText(b byte) {
	if b == iac {
		c.state = (*Conn).atCommand
	} else {
		c.text = append(c.text, b)
	}
}

func (c *Conn) atCommand(b byte) {
	switch c.state = (*Conn).inText; {
	case b >= will && b <= dont:
		c.verb, c.state = b, (*Conn).atOption
	case b == startOfSub:
		c.sub, c.state = c.sub[:0], (*Conn).inSub
	case b == areYouThere && len(c.reply) == 0:
		c.reply = append(c.reply, "\r\n[Yes]\r\n"...)
	case keys[b] != 0:
		c.text = append(c.text, keys[b])
	}
}

// atOption turns down, once, what was not asked for. A client's own refusal
// changes nothing: scripts refuse every option, and still wait for their echo.
func (c *Conn) atOption(option byte) {
	c.state = (*Conn).inText
	answer, answered := byte(0), &c.answered[c.verb>>1&1][option]
	switch {
	case c.verb == do && option == timingMark:
		c.reply = append(c.reply, iac, will, option) // after Ctrl-C a client hides all output until this comes
	case c.verb == do && option != echo && option != suppressGoAhead:
		answer = wont
	case c.verb == will && option == suppressGoAhead:
		answer = do
	case c.verb == will && option != windowSize:
		answer = dont
	}
	if answer != 0 && !*answered {
		c.reply, *answered = append(c.reply, iac, answer, option), true
	}
}

func (c *Conn) inSub(b byte) {
	if b == iac {
		c.state = (*Conn).atSubCommand
	} else {
		c.keepSub(b)
	}
}

const windowSizeLength = 5

// keepSub keeps just enough to tell a window size from anything longer.
func (c *Conn) keepSub(b byte) {
	if len(c.sub) <= windowSizeLength {
		c.sub = append(c.sub, b)
	}
}

func (c *Conn) atSubCommand(b byte) {
	switch s := c.sub; b {
	case iac:
		c.keepSub(b)
		c.state = (*Conn).inSub
	case endOfSub:
		if c.state = (*Conn).inText; len(s) == windowSizeLength && s[0] == windowSize {
			c.size.Store(uint32(s[1])<<24 | uint32(s[2])<<16 | uint32(s[3])<<8 | uint32(s[4]))
		}
	default:
		c.atCommand(b)
	}
}

// Probe sends a command without effect. To a client that has left, the second one fails.
func (c *Conn) Probe() error {
	_, err := c.stream.Write([]byte{iac, noOperation})
	return err
}

// Write sends text. A CR must come in the same write as the LF behind it.
func (c *Conn) Write(p []byte) (int, error) {
	encoded := make([]byte, 0, len(p)+8)
	for i, b := range p {
		switch encoded = append(encoded, b); {
		case b == iac:
			encoded = append(encoded, iac)
		case b == '\r' && (i+1 == len(p) || p[i+1] != '\n'):
			encoded = append(encoded, 0)
		}
	}
	if _, err := c.stream.Write(encoded); err != nil {
		return 0, err
	}
	return len(p), nil
}
