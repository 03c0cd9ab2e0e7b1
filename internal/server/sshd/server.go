// Package sshd is an SSH server that offers shells and commands, and nothing else.
package sshd

import (
	"context"
	"net"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/account/share"
)

// Server says who gets in and what they get. All fields but Program must be set.
type Server struct {
	HostKeys []ssh.Signer
	// Password and PublicKey return an error to refuse. PublicKey only says
	// whether the key would do; that the client holds it is checked later.
	Password  func(ctx context.Context, user, password string) error
	PublicKey func(user string, key ssh.PublicKey) error
	// LoggedIn may still refuse a client that has passed. Key is nil if it gave a password.
	LoggedIn func(user string, key ssh.PublicKey) error
	// Backlogs are the seats, among all connections, of sessions that were sent more than they have read.
	Backlogs *share.Seats
	// Timeouts returns how long a client has to log in, and how long it may then stay without a session; 0 is for ever.
	Timeouts func() (login, idle time.Duration)
	// Program may return a function that serves a client which is no person, in place of sessions.
	Program func(user string) func(context.Context, *ssh.ServerConn, <-chan ssh.NewChannel)
	// Run serves a session and returns its exit status.
	Run func(ctx context.Context, s *Session) int
}

// maxSessions bounds what one connection may multiplex, as OpenSSH does.
const maxSessions = 10

// Serve talks to one client until it leaves or ctx ends, and closes the connection.
func (s *Server) Serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { conn.Close() })
	login, _ := s.Timeouts()
	timeout := time.AfterFunc(login, hangUp)
	defer timeout.Stop()
	client, channels, requests, err := ssh.NewServerConn(conn, s.config(ctx))
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	if key, _ := client.Permissions.ExtraData[provenKey{}].(ssh.PublicKey); s.LoggedIn(client.User(), key) != nil {
		hangUp() // the channels end with the connection, and must be read until then
	}

	if s.Program != nil {
		if serve := s.Program(client.User()); serve != nil {
			timeout.Stop()
			serve(ctx, client, channels)
			return
		}
	}

	var running sync.WaitGroup
	var mu sync.Mutex
	open := 0
	// count adds to the open sessions, and runs the timeout while there are none.
	count := func(more int) int {
		mu.Lock()
		defer mu.Unlock()
		open += more
		if _, idle := s.Timeouts(); open == 0 && idle > 0 {
			timeout.Reset(idle)
		} else {
			timeout.Stop()
		}
		return open
	}
	count(0)
	for channel := range channels {
		switch {
		case ctx.Err() != nil:
		case channel.ChannelType() != "session":
			_ = channel.Reject(ssh.Prohibited, "this switch forwards nothing")
		case count(0) >= maxSessions:
			_ = channel.Reject(ssh.ResourceShortage, "too many sessions on one connection")
		default:
			count(1)
			running.Go(func() {
				defer count(-1)
				s.serveSession(ctx, client, channel)
			})
		}
	}
	hangUp()
	running.Wait()
}

// provenKey is the entry of a connection's permissions that has the key with which it logged in.
type provenKey struct{}

func (s *Server) config(ctx context.Context) *ssh.ServerConfig {
	config := &ssh.ServerConfig{
		ServerVersion: "SSH-2.0-isrsh",
		PasswordCallback: func(client ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return &ssh.Permissions{}, s.Password(ctx, client.User(), string(password))
		},
		PublicKeyCallback: func(client ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return &ssh.Permissions{ExtraData: map[any]any{provenKey{}: key}}, s.PublicKey(client.User(), key)
		},
	}
	for _, key := range s.HostKeys {
		config.AddHostKey(key)
	}
	return config
}
