// Package local lets a console or batch work on the switch that another process
// runs, over a unix socket in the state folder. The session runs in that
// process; this one only carries its streams.
package local

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
)

// version changes with the frames, which both sides must agree on.
const version = 1

// Request says what a local user wants.
type Request struct {
	// User is the name on the host, and Directory what relative file names start from.
	User, Directory string
	// Process is the id of the user's isrsh.
	Process int
	// Fabric identifies the fabric that the user's flags name, if any.
	Fabric string
	// Batch is nil for a console. Serial makes that ask for a password.
	Batch         *Batch
	Serial, Paged bool
}

// Batch is a Script, or if it has a Name, the commands in the input stream.
type Batch struct {
	Script, Name                                string
	Piped, JSON, Echo, KeepGoing, Check, Atomic bool
	// Hidden tells that the user did not write the script, so that an error does not point into it.
	Hidden bool
}

// Streams are the user's end of a session.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	Size     func() (columns, rows int)
}

// Outcome is how a session ended. Error is what is left to tell the user.
type Outcome struct {
	Status int
	Error  string
}

// The client sends its request and then input, but only as it is asked for, so
// that the server is always free to notice a client that has gone.
type fromClient struct {
	Version int
	Request *Request
	// Input answers a WantInput. InputError is "EOF" at the end of a whole input.
	Input         []byte
	InputError    string
	Columns, Rows int
}

type fromServer struct {
	WantInput bool
	Out, Err  []byte
	Outcome   *Outcome
}

// sender lets several goroutines send frames.
type sender struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (s *sender) send(frame any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.encoder.Encode(frame)
}

// atSocket calls use with an address for a folder's socket. It goes through a
// descriptor, since a socket's path may have only 107 bytes.
func atSocket[T any](folder string, use func(address string) (T, error)) (result T, err error) {
	opened, err := os.Open(folder)
	if err != nil {
		return result, err
	}
	defer opened.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/socket", opened.Fd()))
}

// Listen opens the socket of a state folder, whose lock the caller holds.
func Listen(folder string) (net.Listener, error) {
	return atSocket(folder, func(address string) (net.Listener, error) {
		if err := os.Remove(address); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
		if err != nil {
			return nil, fmt.Errorf("cannot make a socket in %s: %w", folder, err)
		}
		listener.SetUnlinkOnClose(false) // the address will mean something else by then
		return listener, os.Chmod(address, 0o600)
	})
}

// Dial connects to the process that serves a state folder.
func Dial(folder string) (net.Conn, error) {
	return atSocket(folder, func(address string) (net.Conn, error) { return net.Dial("unix", address) })
}
