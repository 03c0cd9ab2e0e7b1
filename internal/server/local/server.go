package local

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// Serve runs one client's session. Its context ends when the client goes away.
func Serve(ctx context.Context, conn net.Conn, run func(context.Context, Request, Streams) Outcome) {
	// At a shutdown the session has a moment for its last words.
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(time.Second)) })()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, in := &client{out: sender{encoder: gob.NewEncoder(conn)}, inputs: make(chan fromClient, 1), gone: ctx.Done()}, gob.NewDecoder(conn)
	var first fromClient
	if in.Decode(&first) != nil || first.Request == nil {
		return
	}
	c.latest.Store(&first)
	go func() {
		defer cancel()
		for {
			var frame fromClient
			if in.Decode(&frame) != nil || len(c.inputs) > 0 {
				return
			}
			c.latest.Store(&frame)
			c.inputs <- frame
		}
	}()
	outcome := Outcome{Status: 2, Error: "the running switch is another release of isrsh; restart it"}
	if first.Version == version {
		outcome = run(ctx, *first.Request, Streams{In: c, Out: stream{c, false}, Err: stream{c, true}, Size: c.size})
	}
	_ = c.out.send(fromServer{Outcome: &outcome}) // nobody is left to tell
}

// client is the far end as the server sees it. It reads as the client's input.
type client struct {
	out    sender
	inputs chan fromClient
	gone   <-chan struct{}
	latest atomic.Pointer[fromClient]
	unread fromClient
}

func (c *client) size() (columns, rows int) {
	latest := c.latest.Load()
	return latest.Columns, latest.Rows
}

// Read tells a client that went away from the end of its input, so that half a line is never taken for a whole one.
func (c *client) Read(p []byte) (int, error) {
	for len(c.unread.Input) == 0 {
		switch text := c.unread.InputError; {
		case text == io.EOF.Error():
			return 0, io.EOF
		case text != "":
			return 0, errors.New(text)
		}
		if err := c.out.send(fromServer{WantInput: true}); err != nil {
			return 0, err
		}
		select {
		case c.unread = <-c.inputs:
		case <-c.gone:
			return 0, context.Canceled
		}
	}
	n := copy(p, c.unread.Input)
	c.unread.Input = c.unread.Input[n:]
	return n, nil
}

type stream struct {
	*client
	remarks bool
}

func (s stream) Write(p []byte) (int, error) {
	if s.remarks {
		return len(p), s.out.send(fromServer{Err: p})
	}
	return len(p), s.out.send(fromServer{Out: p})
}
