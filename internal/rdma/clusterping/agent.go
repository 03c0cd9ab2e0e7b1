package clusterping

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"isrsh/internal/rdma/rping"
)

// AgentFlag makes the command an agent: the part that runs on each host.
const AgentFlag = "agent"

// marker starts each line of an agent, to tell it from what a login prints. The number is the protocol's.
const (
	markerStem = "isrsh-clusterping/"
	marker     = markerStem + "1 "
)

// beatEvery is how often an agent shows that it lives. The shortest timeout is a second.
const beatEvery = 200 * time.Millisecond

// order is a line of an agent's input. One of Resolve, Serve and Ping is set.
type order struct {
	ID          int
	Resolve     *Adapter       `json:",omitempty"`
	DatConf     string         `json:",omitempty"`
	Serve, Ping *rping.Options `json:",omitempty"`
}

// reply answers an order; without an ID it is a sign of life. A server replies when it listens, and again if it fails.
type reply struct {
	ID                     int    `json:",omitempty"`
	Address, Detail, Error string `json:",omitempty"`
}

type agent struct {
	network network
	ping    func(context.Context, rping.Options) (rping.Result, error)
	serve   func(context.Context, rping.Options, func()) error
}

// RunAgent carries out orders until they end, and returns when all that it started is gone.
func RunAgent(ctx context.Context, orders io.Reader, replies io.Writer) error {
	return agent{localNetwork(), rping.Ping, rping.Serve}.run(ctx, orders, replies)
}

func (a agent) run(ctx context.Context, orders io.Reader, replies io.Writer) error {
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var writing sync.Mutex
	send := func(r reply) {
		line, _ := json.Marshal(r) // it holds only strings and a number
		writing.Lock()
		defer writing.Unlock()
		if _, err := fmt.Fprintf(replies, "%s%s\n", marker, line); err != nil {
			cancel(io.EOF)
		}
	}
	incoming := make(chan order)
	go func() {
		for decoder := json.NewDecoder(orders); ctx.Err() == nil; {
			var o order
			if err := decoder.Decode(&o); err != nil {
				cancel(fmt.Errorf("the agent cannot read its orders: %w", err))
				return
			}
			select {
			case incoming <- o:
			case <-ctx.Done():
			}
		}
	}()
	beat := time.NewTicker(beatEvery)
	defer beat.Stop()
	for {
		select {
		case <-beat.C:
			send(reply{})
		case o := <-incoming:
			if o.Resolve != nil {
				go a.obey(ctx, o, send) // it starts no process, and may hang on a dead file server
			} else {
				working.Go(func() { a.obey(ctx, o, send) })
			}
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		}
	}
}

func (a agent) obey(ctx context.Context, o order, send func(reply)) {
	r := reply{ID: o.ID}
	var err error
	switch {
	case o.Resolve != nil:
		r.Address, r.Detail, err = a.resolve(ctx, o)
	case o.Serve != nil:
		if err = a.serve(ctx, *o.Serve, func() { send(r) }); err == nil {
			err = errors.New("it ended early")
		}
	case o.Ping != nil:
		var result rping.Result
		result, err = a.ping(ctx, *o.Ping)
		r.Detail = fmt.Sprintf("%d sent, %d received", result.Sent, result.Received)
	default:
		err = errors.New("the agent got an order that it does not know")
	}
	if err != nil {
		r.Error = err.Error()
	}
	if ctx.Err() == nil {
		send(r)
	}
}

func (a agent) resolve(ctx context.Context, o order) (address, detail string, err error) {
	conf, err := loadDatConf(o.DatConf)
	if err != nil {
		return "", "", err
	}
	found, entry, err := a.network.resolve(ctx, conf, *o.Resolve)
	if err != nil {
		return "", "", err
	}
	return found.String(), fmt.Sprintf("%s is %s, adapter %s (%s:%d)", o.Resolve.Netname, found, entry.name, conf.path, entry.line), nil
}
