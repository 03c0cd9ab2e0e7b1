package login

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/share"
	"isrsh/internal/config/settings"
)

// accept serves each connection on a goroutine of its own, until ctx ends and all have.
func accept(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
	context.AfterFunc(ctx, func() { listener.Close() })
	var running sync.WaitGroup
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			<-ctx.Done()
		case err != nil:
			time.Sleep(100 * time.Millisecond) // out of descriptors, until someone leaves
		default:
			running.Go(func() {
				defer conn.Close()
				serve(ctx, conn)
			})
		}
	}
	running.Wait()
}

// maxConnections leaves room beyond the limit on logins, so that those who are refused can be told why.
func (s *Service) maxConnections() int {
	const spare = 256
	return settings.MaxLogins.Get(s.device.Config.Config()) + spare
}

// acceptRemote bounds the connections that have not logged in, which serve ends by calling known.
// A new one takes the place of the oldest from the host with the most, so that silent ones lock nobody out.
func (s *Service) acceptRemote(ctx context.Context, listener net.Listener, serve func(ctx context.Context, conn net.Conn, known func())) {
	var strangers share.Seats
	accept(ctx, listener, func(ctx context.Context, conn net.Conn) {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		seat := strangers.Insist(account.Host(conn.RemoteAddr().String()), s.maxConnections(), func() {
			conn.Close()
			hangUp()
		})
		defer seat.Leave()
		serve(ctx, conn, seat.Leave)
	})
}

// lingering is how long last words may take to reach a client.
const lingering = time.Second
