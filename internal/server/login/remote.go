package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/server/sshd"
	"isrsh/internal/server/telnet"
	"isrsh/shell"
)

// spareConnections is how many connections a listener takes beyond the limit on logins.
const spareConnections = 256

// accept serves each connection on a goroutine of its own, until ctx ends and all have.
func (s *Service) accept(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
	context.AfterFunc(ctx, func() { listener.Close() })
	var running sync.WaitGroup
	var open atomic.Int32
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			<-ctx.Done()
		case err != nil:
			time.Sleep(100 * time.Millisecond) // out of descriptors, until someone leaves
		case int(open.Load()) >= settings.MaxLogins.Get(s.device.Config.Config())+spareConnections:
			conn.Close()
		default:
			open.Add(1)
			running.Go(func() {
				defer open.Add(-1)
				defer conn.Close()
				serve(ctx, conn)
			})
		}
	}
	running.Wait()
}

// lingering is how long last words may take to reach a client.
const lingering = time.Second

// ServeTelnet serves telnet logins until ctx ends.
func (s *Service) ServeTelnet(ctx context.Context, listener net.Listener) {
	s.accept(ctx, listener, func(ctx context.Context, conn net.Conn) {
		linger := func() { _ = conn.SetDeadline(time.Now().Add(lingering)) }
		defer context.AfterFunc(ctx, linger)()
		line, err := telnet.Accept(struct {
			io.Reader
			io.Writer
		}{conn, impatient{conn, func() { conn.Close() }}})
		if err != nil {
			return
		}
		console := shell.NewConsole(shell.Terminal{In: line, Out: line, Size: line.Size, Idle: s.idleTimeout})
		_ = s.logIn(ctx, console, account.User{Via: "telnet", Address: conn.RemoteAddr().String()}) // the user has been told
		// Closing with input unread would reset the connection, and lose the end of the output.
		if tcp, isTCP := conn.(*net.TCPConn); console.Close() == nil && isTCP && tcp.CloseWrite() == nil {
			linger()
			_, _ = io.Copy(io.Discard, conn)
		}
	})
}

// ServeSSH serves SSH logins until ctx ends.
func (s *Service) ServeSSH(ctx context.Context, listener net.Listener, hostKeys []ssh.Signer) {
	server := &sshd.Server{
		HostKeys: hostKeys, Run: s.runSSH,
		Timeouts: func() (login, idle time.Duration) { return s.seconds(settings.LoginTimeout), s.idleTimeout() },
		Password: func(ctx context.Context, address, user, password string) error {
			return s.CheckPassword(ctx, account.User{Name: user, Via: "ssh", Address: address}, password)
		},
		PublicKey: func(user string, key ssh.PublicKey) error {
			if s.roleOfKey(user, key) == "" {
				return account.ErrRefused
			}
			return nil
		},
	}
	s.accept(ctx, listener, server.Serve)
}

// roleOfKey returns "" for a key that does not let the user in.
func (s *Service) roleOfKey(user string, key ssh.PublicKey) (role settings.Role) {
	if now := s.device.Config.Config(); account.MayLogIn(now, user) {
		role, _ = settings.Keys.Get(now, settings.AuthorizedKey{User: user, Key: settings.KeyText(key)})
	}
	return role
}

func (s *Service) runSSH(ctx context.Context, session *sshd.Session) int {
	user := account.User{Name: session.User, Via: "ssh", Address: session.Address}
	var out, remarks io.Writer = impatient{session, session.HangUp}, impatient{session.Stderr, session.HangUp}
	if session.Key != nil {
		// A shared connection may outlive its key.
		if s.roleOfKey(user.Name, session.Key) == "" {
			s.device.Audit.AddAccess(user, "login", errors.New("the key no longer logs in"))
			fmt.Fprint(remarks, "% the key of this connection no longer logs in\r\n")
			return StatusFailed
		}
		user.Key = settings.KeyText(session.Key)
	}
	who := s.guest(user)
	if !session.IsCommand {
		console := shell.NewConsole(shell.Terminal{In: session, Out: out, Size: session.Size, Plain: !session.HasPty, Idle: s.idleTimeout})
		defer console.Close()
		return min(StatusOf(s.converse(ctx, who, console)), StatusFailed)
	}
	if session.HasPty {
		out = withCR{out}
		remarks = out
	}
	err := s.admit(who, func() error {
		return commands.NewSession(who).Run(ctx, shell.Batch{Script: session.Command, Results: out, Remarks: remarks})
	})
	if StatusOf(err) == StatusUnusable {
		fmt.Fprintf(remarks, "%% %v\n", err)
	}
	return StatusOf(err)
}

// withCR ends lines as a terminal needs.
type withCR struct{ io.Writer }

func (w withCR) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
	return len(p), err
}
