package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"
)

// A key is a character, a control character, or one of these.
const (
	keyWordBack rune = -1 - iota
	keyWordForward
	keyKillWord
	keyKillWordBack
	keyDelete
	keyIgnored
)

// The control characters with a meaning of their own here.
const (
	ctrlA, ctrlB, ctrlC, ctrlD, ctrlE, ctrlF, ctrlG, ctrlH = 1, 2, 3, 4, 5, 6, 7, 8
	ctrlK, ctrlL, ctrlN, ctrlP, ctrlR, ctrlS, ctrlT        = 11, 12, 14, 16, 18, 19, 20
	ctrlU, ctrlW, ctrlY, ctrlZ                             = 21, 23, 25, 26

	keyTab       = '\t'
	keyEnter     = '\r'
	keyEscape    = 0x1b
	keyBackspace = 0x7f
)

// ErrIdle ends a console at which nothing was typed for too long.
var ErrIdle = errors.New("nothing was typed for too long")

// keyboard is the one reader of a terminal. It reads on while a command runs,
// so that it sees Ctrl-C and keeps what is typed ahead.
type keyboard struct {
	chunks chan []byte
	done   chan struct{}
	// interrupt, while set, is called for Ctrl-C instead of passing it on.
	interrupt atomic.Pointer[context.CancelFunc]
	idle      func() time.Duration

	unread  []byte
	afterCR bool
}

// Type-ahead is at most so many reads of this size; then the sender has to wait.
const typeAheadReads, readSize = 64, 512

func newKeyboard(r io.Reader, idle func() time.Duration) *keyboard {
	k := &keyboard{chunks: make(chan []byte, typeAheadReads), done: make(chan struct{}), idle: idle}
	go k.pump(r)
	return k
}

func (k *keyboard) pump(r io.Reader) {
	defer close(k.chunks)
	buffer := make([]byte, readSize)
	for {
		n, err := r.Read(buffer)
		chunk := buffer[:n]
		if cancel, at := k.interrupt.Load(), bytes.LastIndexByte(chunk, ctrlC); cancel != nil && at >= 0 {
			k.drain()
			(*cancel)()
			chunk = chunk[at+1:]
		}
		if len(chunk) > 0 {
			select {
			case k.chunks <- bytes.Clone(chunk):
			case <-k.done:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// waiting reports whether input is at hand, so that drawing can be put off.
func (k *keyboard) waiting() bool {
	if k.afterCR && len(k.unread) > 0 && (k.unread[0] == '\n' || k.unread[0] == 0) {
		k.unread, k.afterCR = k.unread[1:], false
	}
	return len(k.unread) > 0
}

func (k *keyboard) peek(ctx context.Context) (byte, error) {
	if len(k.unread) > 0 {
		return k.unread[0], nil
	}
	var timeout <-chan time.Time
	if k.idle != nil && k.idle() > 0 {
		timer := time.NewTimer(k.idle())
		defer timer.Stop()
		timeout = timer.C
	}
	select {
	case chunk, open := <-k.chunks:
		if k.unread = chunk; !open {
			return 0, io.EOF
		}
		return chunk[0], nil
	case <-timeout:
		return 0, ErrIdle
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (k *keyboard) byte(ctx context.Context) (byte, error) {
	b, err := k.peek(ctx)
	if err == nil {
		k.unread = k.unread[1:]
	}
	return b, err
}

// What was typed ahead of a Ctrl-C that cancels a command is dropped: by drain
// what the pump has queued, and by discardTypeAhead what was taken from it.
func (k *keyboard) drain() {
	for {
		select {
		case <-k.chunks:
		default:
			return
		}
	}
}

func (k *keyboard) discardTypeAhead() { k.unread = nil }

// plainRun takes the ordinary characters that are at hand, as a paste brings them.
func (k *keyboard) plainRun() string {
	n := 0
	for n < len(k.unread) && k.unread[n] >= ' ' && k.unread[n] <= '~' && k.unread[n] != '?' {
		n++
	}
	run := string(k.unread[:n])
	k.unread = k.unread[n:]
	return run
}

// key returns the next key. CR, LF, CR LF and CR NUL are each one Enter.
func (k *keyboard) key(ctx context.Context) (rune, error) {
	b, err := k.byte(ctx)
	endsLine := k.afterCR && b == '\n'
	k.afterCR = b == '\r'
	switch {
	case err != nil:
		return 0, err
	case endsLine || b == 0:
		return keyIgnored, nil
	case b == '\n':
		return keyEnter, nil
	case b == keyEscape:
		return k.escape(ctx)
	case b < utf8.RuneSelf:
		return rune(b), nil
	}
	encoded := []byte{b}
	for !utf8.FullRune(encoded) {
		if b, err = k.peek(ctx); err != nil || utf8.RuneStart(b) {
			return keyIgnored, err
		}
		encoded, k.unread = append(encoded, b), k.unread[1:]
	}
	if r, _ := utf8.DecodeRune(encoded); r != utf8.RuneError && unicode.IsGraphic(r) {
		return r, nil
	}
	return keyIgnored, nil
}

// escapes has what follows the escape character in the sequences of common terminals.
var escapes = map[string]rune{
	"[A": ctrlP, "[B": ctrlN, "[C": ctrlF, "[D": ctrlB, "OA": ctrlP, "OB": ctrlN, "OC": ctrlF, "OD": ctrlB,
	"[H": ctrlA, "OH": ctrlA, "[1~": ctrlA, "[7~": ctrlA, "[F": ctrlE, "OF": ctrlE, "[4~": ctrlE, "[8~": ctrlE,
	"[1;5D": keyWordBack, "[1;3D": keyWordBack, "b": keyWordBack, "[1;5C": keyWordForward, "[1;3C": keyWordForward, "f": keyWordForward,
	"[3~": keyDelete, "d": keyKillWord, "\x7f": keyKillWordBack,
}

func (k *keyboard) escape(ctx context.Context) (rune, error) {
	const longest = 16
	var sequence []byte
	for len(sequence) < longest {
		// A control character, such as Enter, is never part of a sequence.
		b, err := k.peek(ctx)
		if err != nil || b < ' ' {
			return keyIgnored, err
		}
		sequence, k.unread = append(sequence, b), k.unread[1:]
		if introduces := len(sequence) == 1 && (b == '[' || b == 'O'); !introduces && (len(sequence) == 1 || b >= '@') {
			break
		}
	}
	if key, known := escapes[string(sequence)]; known {
		return key, nil
	}
	return keyIgnored, nil
}
