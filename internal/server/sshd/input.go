package sshd

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/account/share"
)

// The SSH library takes up to 2 MiB for a session that does not read, and does not tell how much it holds.
// So a session reads ahead itself, and needs a seat for as long as that is not enough.
const readAhead, maxBacklogs = 32 << 10, 32

// input is what a client has sent to a session.
type input struct {
	// takeSeat returns nil if there is none.
	takeSeat func() *share.Seat

	mu        sync.Mutex
	changed   sync.Cond
	unread    bytes.Buffer
	seat      *share.Seat
	ended     error
	discarded bool
}

func newInput(takeSeat func() *share.Seat) *input {
	in := &input{takeSeat: takeSeat}
	in.changed.L = &in.mu
	return in
}

// fill reads until the end, or reports that the client is too far ahead.
func (in *input) fill(from io.Reader) bool {
	for buffer := make([]byte, 1024); ; {
		n, err := from.Read(buffer)
		if !in.add(buffer[:n], err) {
			return false
		}
		if err != nil {
			return true
		}
	}
}

func (in *input) add(data []byte, err error) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.discarded {
		in.unread.Write(data)
		in.ended = err
		in.changed.Broadcast()
	}
	if in.unread.Len() >= readAhead && in.seat == nil {
		if in.seat = in.takeSeat(); in.seat == nil {
			return false
		}
	}
	for in.unread.Len() >= readAhead {
		in.changed.Wait()
	}
	return true
}

func (in *input) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.unread.Len() == 0 {
		if in.leaveSeat(); in.ended != nil {
			return 0, in.ended
		}
		in.changed.Wait()
	}
	in.changed.Broadcast()
	return in.unread.Read(p)
}

// discard drops all input from now on.
func (in *input) discard() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unread, in.ended, in.discarded = bytes.Buffer{}, io.EOF, true
	in.leaveSeat()
	in.changed.Broadcast()
}

func (in *input) leaveSeat() {
	if in.seat != nil {
		in.seat.Leave()
		in.seat = nil
	}
}

// namesInput reports a command with the word "-". What is sent to any other is dropped, and so needs no seat.
func namesInput(command string) bool {
	return slices.Contains(strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\n;|\"'", r) }), "-")
}

// wholeInput tells the end of a client's input from the loss of the client, which the SSH library reports alike.
type wholeInput struct {
	io.Reader
	channel ssh.Channel
}

func (w wholeInput) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		// A client that is still there answers any request, if only with a refusal.
		if _, lost := w.channel.SendRequest("keepalive@openssh.com", true, nil); lost != nil {
			return n, errors.New("the connection was lost before its end")
		}
	}
	return n, err
}
