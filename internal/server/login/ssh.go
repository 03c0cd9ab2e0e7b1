package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/account/share"
	"isrsh/internal/config/settings"
	"isrsh/internal/manager/pair"
	"isrsh/internal/server/sshd"
	"isrsh/shell"
)

// ServeSSH serves SSH logins until ctx ends.
func (s *Service) ServeSSH(ctx context.Context, listener net.Listener, hostKeys []ssh.Signer) {
	var connections, backlogs share.Seats
	s.acceptRemote(ctx, listener, func(ctx context.Context, conn net.Conn, known func()) {
		c := &sshConnection{Service: s, user: account.User{Via: "ssh", Address: conn.RemoteAddr().String()}}
		defer c.close()
		server := sshd.Server{
			HostKeys: hostKeys, Password: c.checkPassword, PublicKey: s.checkKey, Run: c.run, Backlogs: &backlogs,
			Timeouts: func() (login, idle time.Duration) { return s.seconds(settings.LoginTimeout), s.idleTimeout() },
			LoggedIn: func(user string, key ssh.PublicKey) error {
				known()
				if c.seat = connections.Take(user, s.maxConnections(), func() { conn.Close() }); c.seat == nil {
					return errors.New("too many connections")
				}
				return c.logIn(user, key)
			},
			Program: func(user string) func(context.Context, *ssh.ServerConn, <-chan ssh.NewChannel) {
				if user != pair.User {
					return nil
				}
				return func(ctx context.Context, conn *ssh.ServerConn, channels <-chan ssh.NewChannel) {
					s.device.Pair.ServeSSH(ctx, conn, c.key, channels)
				}
			},
		}
		server.Serve(ctx, conn)
	})
}

// sshConnection is a client, whose sessions all rest on one proof.
type sshConnection struct {
	*Service
	user account.User
	key  ssh.PublicKey
	seat *share.Seat
}

func (c *sshConnection) checkPassword(ctx context.Context, name, password string) (err error) {
	c.user.Name = name
	c.user.Proof, err = c.prove(ctx, c.user, password)
	return err
}

func (s *Service) checkKey(user string, key ssh.PublicKey) error {
	if user == pair.User {
		return s.device.Pair.CheckKey(key)
	}
	now := s.device.Config.Config()
	if _, listed := settings.Keys.Get(now, settings.AuthorizedKey{User: user, Key: settings.KeyText(key)}); !listed || !account.MayLogIn(now, user) {
		return account.ErrRefused
	}
	return nil
}

// logIn has nothing left to do for a password.
func (c *sshConnection) logIn(name string, key ssh.PublicKey) (err error) {
	if key == nil {
		return nil
	}
	if name == pair.User {
		c.key = key
		return nil
	}
	checked := c.device.Config.Config()
	if err := c.checkKey(name, key); err != nil {
		return err
	}
	c.user.Name, c.user.Key, c.key = name, settings.KeyText(key), key
	c.user.Proof, err = c.device.Users.Prove(c.user, checked)
	return err
}

func (c *sshConnection) close() {
	if c.seat != nil {
		c.seat.Leave()
	}
	if c.user.Proof != nil {
		c.user.Proof.Close()
	}
}

func (c *sshConnection) run(ctx context.Context, session *sshd.Session) int {
	c.seat.UseAs(c.user.Name)
	defer func() {
		if c.user.Proof.Err() != nil {
			time.AfterFunc(lingering, session.HangUp) // it has been told, and is of no more use
		}
	}()
	var out, remarks io.Writer = impatient{session, session.HangUp}, impatient{session.Stderr, session.HangUp}
	// A connection that deleted its own key keeps its sessions, but gets no new one.
	if c.key != nil && c.checkKey(c.user.Name, c.key) != nil {
		c.device.Audit.AddAccess(c.user, "login", errors.New("the key no longer logs in"))
		fmt.Fprint(remarks, "% the key of this connection no longer logs in\r\n")
		return StatusFailed
	}
	who, p := c.guest(c.user), &pacer{service: c.Service}
	if !session.IsCommand {
		console := shell.NewConsole(shell.Terminal{In: session, Out: out, Size: session.Size, Plain: !session.HasPty, Idle: c.idleTimeout, Pacer: p})
		defer console.Close()
		return min(StatusOf(c.converse(ctx, who, console, p)), StatusFailed)
	}
	if session.HasPty {
		out = withCR{out}
		remarks = out
	}
	who.Files = who.Files.WithInput(session)
	err := c.admit(ctx, who, p, func(ctx context.Context, who commands.Login) error {
		return commands.NewSession(who).Run(ctx, shell.Batch{Script: session.Command, Results: out, Remarks: remarks, Pacer: p})
	})
	if StatusOf(err) == StatusUnusable {
		fmt.Fprintf(remarks, "%% %s\n", shell.Printable(err.Error()))
		if c.user.Proof.Err() != nil {
			return StatusFailed
		}
	}
	return StatusOf(err)
}

// withCR ends lines as a terminal needs.
type withCR struct{ io.Writer }

func (w withCR) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
	return len(p), err
}
