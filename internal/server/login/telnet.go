package login

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/server/telnet"
	"isrsh/shell"
)

// ServeTelnet serves telnet logins until ctx ends.
func (s *Service) ServeTelnet(ctx context.Context, listener net.Listener) {
	s.acceptRemote(ctx, listener, func(ctx context.Context, conn net.Conn, known func()) {
		ctx, gone := context.WithCancel(ctx)
		defer gone()
		linger := func() { _ = conn.SetDeadline(time.Now().Add(lingering)) }
		defer context.AfterFunc(ctx, linger)()
		line, err := telnet.Accept(struct {
			io.Reader
			io.Writer
		}{conn, impatient{conn, func() { conn.Close() }}})
		if err != nil {
			return
		}
		p := &pacer{service: s}
		console := shell.NewConsole(shell.Terminal{In: watched{ctx, line, gone}, Out: line, Size: line.Size, Idle: s.idleTimeout, Pacer: p})
		_ = s.logIn(ctx, console, p, account.User{Via: "telnet", Address: conn.RemoteAddr().String()}, known) // the user has been told
		// Closing with input unread would reset the connection, and lose the end of the output.
		if tcp, isTCP := conn.(*net.TCPConn); console.Close() == nil && isTCP && tcp.CloseWrite() == nil {
			linger()
			_, _ = io.Copy(io.Discard, conn)
		}
	})
}

// watched is the input of a telnet line. It calls gone once the client has left.
type watched struct {
	ctx  context.Context
	line *telnet.Conn
	gone func()
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.line.Read(p)
	if errors.Is(err, io.EOF) {
		go w.probe()
	}
	return n, err
}

// probe tells a client that has left from one that has only ended its input, as nc does. Only a write can.
func (w watched) probe() {
	const interval = 500 * time.Millisecond
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-time.After(interval):
		}
		if w.line.Probe() != nil {
			w.gone()
		}
	}
}
