package ibsim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"isrsh/internal/ib/mad"
)

// Attacher is what a server lets its clients work on.
type Attacher interface {
	// AttachAt opens a port at the node that a client names; "" is the default one.
	AttachAt(node string) (mad.Port, error)
}

const (
	maxClients = 1024
	// reapEvery is how often the server looks for clients that were killed, since those say nothing.
	reapEvery = time.Second
)

// Server stands in for ibsim.
type Server struct {
	name    string
	fabric  Attacher
	control *net.UnixConn
	// The rest belongs to the goroutine of Serve.
	slots   map[uint32]*slot
	replies map[string]int // by sender
	running sync.WaitGroup
}

// Listen takes a simulator's name.
func Listen(name string, fabric Attacher) (*Server, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		return errors.Join(raw.Control(func(descriptor uintptr) {
			err = unix.SetsockoptInt(int(descriptor), unix.SOL_SOCKET, unix.SO_PASSCRED, 1)
		}), err)
	}}
	conn, err := config.ListenPacket(context.Background(), "unixgram", address(name, "ctl"))
	if errors.Is(err, unix.EADDRINUSE) {
		return nil, fmt.Errorf("another simulator has the name %q", name)
	}
	if err != nil {
		return nil, err
	}
	return &Server{name: name, fabric: fabric, control: conn.(*net.UnixConn), slots: map[uint32]*slot{}, replies: map[string]int{}}, nil
}

// Serve answers control messages until ctx ends.
func (s *Server) Serve(ctx context.Context) {
	context.AfterFunc(ctx, func() { s.control.Close() })
	// There is room for the sender's credentials alone, so descriptors sent along are dropped.
	message, credentials := make([]byte, controlSize+1), make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	for reapAt := time.Now(); ctx.Err() == nil; {
		if time.Now().After(reapAt) {
			s.reap()
			s.renewAllowances()
			reapAt = time.Now().Add(reapEvery)
			_ = s.control.SetReadDeadline(reapAt) // fails only once it is closed
		}
		n, credentialsSize, _, from, err := s.control.ReadMsgUnix(message, credentials)
		request, valid := decodeControl(message[:max(n, 0)])
		if err != nil || !valid || from == nil {
			continue
		}
		sender := from.Name + "\x00" // which Go drops
		if !s.allowance(sender) {
			continue
		}
		if !isTrusted(credentials[:credentialsSize]) || !s.answer(&request, sender) {
			request.Kind = failed
		}
		s.reply(&request, sender)
	}
	for _, client := range s.slots {
		s.drop(client)
	}
	s.running.Wait()
}

// allowance limits what one sender is answered. Replies that it leaves unread
// count against the control socket's buffer, and would leave no room for others'.
func (s *Server) allowance(sender string) bool {
	const maxReplies = 32
	s.replies[sender]++
	return s.replies[sender] <= maxReplies
}

// renewAllowances waits until all replies have been read, or their readers are gone.
func (s *Server) renewAllowances() {
	if raw, err := s.control.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) {
			if unread, _ := unix.IoctlGetInt(int(descriptor), unix.SIOCOUTQ); unread == 0 {
				clear(s.replies)
			}
		})
	}
	maps.DeleteFunc(s.replies, func(sender string, _ int) bool { return !isBound(sender) })
}

// isTrusted lets in the server's own user and root: an abstract socket has no file permissions.
func isTrusted(ancillary []byte) bool {
	messages, err := unix.ParseSocketControlMessage(ancillary)
	if err != nil || len(messages) == 0 {
		return false
	}
	sender, err := unix.ParseUnixCredentials(&messages[0])
	return err == nil && (sender.Uid == 0 || int(sender.Uid) == os.Geteuid())
}

// reply never waits: a client that does not read goes without.
func (s *Server) reply(message *control, to string) {
	if raw, err := s.control.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) {
			_ = unix.Sendto(int(descriptor), message.encode(), unix.MSG_DONTWAIT, &unix.SockaddrUnix{Name: to})
		})
	}
}

func (s *Server) answer(message *control, sender string) bool {
	if message.Kind == connect {
		return s.admit(message, sender)
	}
	client := s.slots[message.Slot]
	switch {
	case client == nil || client.sender != sender:
		return false
	case message.Kind == disconnect:
		s.drop(client)
		return true
	case message.Kind == setIsSM:
		s.reap() // a manager that was killed may still hold the port
		return client.port.SetIsSM(host.Uint32(message.Data[:]) != 0) == nil
	default:
		return client.describe(message)
	}
}

func (s *Server) admit(message *control, sender string) bool {
	inbox, isSM := address(s.name, "in", host.Uint32(message.Data[:])), host.Uint32(message.Data[8:]) != 0
	for _, other := range s.slots {
		if other.inbox == inbox {
			s.drop(other) // its process id has been given to this client
		}
	}
	if isSM || len(s.slots) >= maxClients {
		s.reap()
	}
	client := &slot{sender: sender, inbox: inbox, node: message.name(), shim: host.Uint32(message.Data[:]) < firstOwnID}
	if !s.bindSlot(client) {
		return false
	}
	s.slots[client.number] = client
	if err := client.open(s.fabric, isSM); err != nil {
		s.drop(client)
		return false
	}
	s.running.Go(client.forward)
	host.PutUint32(message.Data[:], client.number)
	return true
}

func (s *Server) bindSlot(client *slot) bool {
	for client.number = 0; client.number < maxClients; client.number++ {
		if s.slots[client.number] != nil {
			continue
		}
		var err error
		if client.socket, err = bind(address(s.name, "out", client.number)); !errors.Is(err, unix.EADDRINUSE) {
			return err == nil
		}
	}
	return false
}

func (s *Server) drop(client *slot) {
	delete(s.slots, client.number)
	client.close()
}

func (s *Server) reap() {
	for _, client := range s.slots {
		if !isBound(client.inbox) {
			s.drop(client)
		}
	}
}
