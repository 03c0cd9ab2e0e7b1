package web

import (
	"context"
	"net"
	"net/http"
	"sync"

	"isrsh/internal/account"
	"isrsh/internal/account/share"
)

const maxConnections = 1024

// connections keeps room for a new one, at the cost of the account or the host that holds the most.
type connections struct {
	seats share.Seats
	// open has for each net.Conn the function that gives up its seat.
	open sync.Map
}

type seatKey struct{}

func (c *connections) admit(ctx context.Context, conn net.Conn) context.Context {
	ctx, end := context.WithCancel(ctx)
	seat := c.seats.Insist(account.Host(conn.RemoteAddr().String()), maxConnections, func() {
		end()
		go conn.Close() // closing TLS may wait for the client
	})
	c.open.Store(conn, func() {
		end()
		seat.Leave()
	})
	return context.WithValue(ctx, seatKey{}, seat)
}

func (c *connections) follow(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		if leave, open := c.open.LoadAndDelete(conn); open {
			leave.(func())()
		}
	}
}

// charge counts a request's connection to an account.
func charge(r *http.Request, user string) {
	if seat, has := r.Context().Value(seatKey{}).(*share.Seat); has {
		seat.UseAs(user)
	}
}
