package sshd

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/account/share"
)

// Session is a shell or a command that a client asked for.
type Session struct {
	// Command is set if IsCommand is.
	Command           string
	IsCommand, HasPty bool

	io.Reader
	io.Writer
	Stderr io.Writer
	// HangUp closes the whole connection, and so ends a write that the client does not take.
	HangUp func()

	columns, rows atomic.Uint32
}

// Size returns the window's size, or zeros if the client has not told it.
func (s *Session) Size() (columns, rows int) {
	const largest = 1<<16 - 1
	return int(min(s.columns.Load(), largest)), int(min(s.rows.Load(), largest))
}

func (s *Server) serveSession(ctx context.Context, client *ssh.ServerConn, opened ssh.NewChannel) {
	channel, requests, err := opened.Accept()
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	hangUp := func() { client.Close() }
	in := newInput(func() *share.Seat { return s.Backlogs.Take(client.User(), maxBacklogs, hangUp) })
	session := &Session{Reader: in, Writer: channel, Stderr: channel.Stderr(), HangUp: hangUp}
	go func() { _, _ = io.Copy(io.Discard, channel.Stderr()) }() // a client may send on it too
	go func() {
		if !in.fill(channel) {
			defer time.AfterFunc(time.Second, hangUp).Stop()
			fmt.Fprintf(channel.Stderr(), "%% closed: more than %d sessions have been sent input far ahead of their commands\r\n", maxBacklogs)
			hangUp()
		}
	}()
	defer in.discard()
	var running sync.WaitGroup
	started := false
	for request := range requests {
		granted, starts := session.grant(request, started)
		_ = request.Reply(granted, nil) // a client that is gone closes the channel
		if request.Type == "signal" {
			cancel()
		}
		if starts {
			if started = true; session.IsCommand && namesInput(session.Command) {
				session.Reader = wholeInput{in, channel}
			} else if session.IsCommand {
				in.discard()
			}
			running.Go(func() {
				status := s.Run(ctx, session)
				_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status)}))
				channel.Close()
			})
		}
	}
	cancel()
	running.Wait()
}

// grant takes in a request of RFC 4254, section 6.
func (s *Session) grant(request *ssh.Request, started bool) (granted, starts bool) {
	var window struct {
		Columns, Rows uint32
		Rest          []byte `ssh:"rest"`
	}
	var named struct {
		Text string
		Rest []byte `ssh:"rest"`
	}
	payload := request.Payload
	switch kind := request.Type; {
	case started && kind != "window-change":
		return false, false
	case kind == "shell":
		return true, true
	case kind == "exec" && ssh.Unmarshal(payload, &named) == nil:
		s.Command, s.IsCommand = named.Text, true
		return true, true
	case kind == "pty-req" && ssh.Unmarshal(payload, &named) == nil:
		s.HasPty, payload = true, named.Rest
	case kind != "window-change":
		return false, false
	}
	if ssh.Unmarshal(payload, &window) == nil {
		s.columns.Store(window.Columns)
		s.rows.Store(window.Rows)
	}
	return true, false
}
