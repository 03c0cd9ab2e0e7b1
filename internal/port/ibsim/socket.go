package ibsim

import (
	"errors"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// socket is a datagram socket whose calls block their thread. A tool waits for
// each answer before it asks again, so the detour through Go's poller would
// cost more than the answer does.
type socket struct {
	file *os.File
	raw  syscall.RawConn
}

func bind(name string) (*socket, error) {
	descriptor, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	s := &socket{file: os.NewFile(uintptr(descriptor), name)}
	if s.raw, err = s.file.SyscallConn(); err == nil && name != "" {
		err = unix.Bind(descriptor, &unix.SockaddrUnix{Name: name})
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) do(call func(descriptor int) error) (err error) {
	if closed := s.raw.Control(func(descriptor uintptr) {
		for err = call(int(descriptor)); errors.Is(err, unix.EINTR); {
			err = call(int(descriptor))
		}
	}); closed != nil {
		return net.ErrClosed
	}
	return err
}

func (s *socket) connect(name string) error {
	return s.do(func(descriptor int) error { return unix.Connect(descriptor, &unix.SockaddrUnix{Name: name}) })
}

// receive returns 0 for an empty datagram, and once the socket is closing.
func (s *socket) receive(buffer []byte) (n int, err error) {
	err = s.do(func(descriptor int) (err error) {
		n, err = unix.Read(descriptor, buffer)
		return err
	})
	return max(n, 0), err
}

// send waits for room only if told to, and else fails with EAGAIN.
func (s *socket) send(datagram []byte, wait bool) error {
	flags := unix.MSG_NOSIGNAL
	if !wait {
		flags |= unix.MSG_DONTWAIT
	}
	return s.do(func(descriptor int) error { return unix.Sendto(descriptor, datagram, flags, nil) })
}

// close also ends the calls that are waiting.
func (s *socket) close() {
	if s.raw != nil {
		_ = s.do(func(descriptor int) error { return unix.Shutdown(descriptor, unix.SHUT_RDWR) })
	}
	s.file.Close()
}

// isBound reports whether some process holds a socket of that name.
func isBound(name string) bool {
	probe, err := bind("")
	if err != nil {
		return true
	}
	defer probe.close()
	return !errors.Is(probe.connect(name), unix.ECONNREFUSED)
}
