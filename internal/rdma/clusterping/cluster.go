package clusterping

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"isrsh/internal/rdma/rping"
)

// How many pings an adapter has under way at once, as a client and as a server.
const (
	perClient = 8
	perServer = rping.DefaultClients / 2
)

// endpoint is an adapter on a real host. Its functions wait for their step, which is done once.
type endpoint struct {
	Adapter
	host    *host
	address func() (string, error)
	server  func() (*server, error)
}

type server struct {
	// listen starts it. Afterwards its end, if that comes early, arrives in ended.
	listen func() error
	ended  atomic.Pointer[error]
	slots  chan struct{}
}

type cluster struct {
	Settings
	report    *Report
	endpoints []*endpoint
	servers   sync.Map
	watching  sync.WaitGroup
}

// PingHosts tests every pair on real hosts. It returns when no process of the test is left.
func PingHosts(ctx context.Context, settings Settings, report *Report) {
	c := &cluster{Settings: settings, report: report}
	ctx, cancel := context.WithCancel(ctx)
	hosts := map[string]*host{}
	for _, a := range report.adapters {
		if hosts[a.Host] == nil {
			hosts[a.Host] = dial(a.Host, settings, report)
		}
		e := &endpoint{Adapter: a, host: hosts[a.Host]}
		e.address = sync.OnceValues(func() (string, error) { return c.resolve(ctx, e) })
		e.server = sync.OnceValues(func() (*server, error) { return c.serve(ctx, e) })
		c.endpoints = append(c.endpoints, e)
	}
	var testing sync.WaitGroup
	for client, e := range c.endpoints {
		c.watching.Go(func() { _, _ = e.server() }) // early, so that all timeouts run together; its pairs get the error
		var taken atomic.Int64
		for range min(perClient, len(c.endpoints)) {
			testing.Go(func() {
				for server := int(taken.Add(1)) - 1; server < len(c.endpoints) && ctx.Err() == nil; server = int(taken.Add(1)) - 1 {
					if err := c.ping(ctx, e, c.endpoints[server]); ctx.Err() == nil {
						report.outcome(server*len(c.endpoints)+client, err)
					}
				}
			})
		}
	}
	// Closing also frees a write to a host that has stopped reading.
	var closing sync.WaitGroup
	for _, h := range hosts {
		closing.Go(func() {
			<-ctx.Done()
			h.close()
		})
	}
	testing.Wait()
	cancel()
	c.watching.Wait()
	closing.Wait()
}

// step bounds one step on a host that lives. One that does not is noticed first, with a better cause.
func (c *cluster) step(ctx context.Context, what string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Timeout+beatEvery, fmt.Errorf("%s within %v", what, c.Timeout))
}

func (c *cluster) resolve(ctx context.Context, e *endpoint) (string, error) {
	ctx, cancel := c.step(ctx, "netname "+e.Netname+" was not found in dat.conf and the name service")
	defer cancel()
	r, err := e.host.call(ctx, order{Resolve: &e.Adapter, DatConf: c.DatConf})
	return r.Address, onHost(e.Host, err)
}

// serve starts the server for an adapter. Netnames with one address share it.
func (c *cluster) serve(ctx context.Context, e *endpoint) (*server, error) {
	address, err := e.address()
	if err != nil {
		return nil, err
	}
	s := &server{slots: make(chan struct{}, perServer)}
	failed := func(err error) error {
		if e.host.alive.Err() == nil {
			err = fmt.Errorf("the server on %s, port %d: %w", e.Netname, c.Port, err)
		}
		return onHost(e.Host, err)
	}
	s.listen = sync.OnceValue(func() error {
		starting, cancel := c.step(ctx, "it did not listen")
		defer cancel()
		_, replies := e.host.send(order{Serve: &rping.Options{Address: address, Port: c.Port, Size: c.Size, Timeout: c.Timeout}})
		if _, err := e.host.await(starting, replies); err != nil {
			return failed(err)
		}
		c.watching.Go(func() {
			if _, err := e.host.await(ctx, replies); err != nil {
				err = failed(err)
				s.ended.Store(&err)
			}
		})
		return nil
	})
	first, _ := c.servers.LoadOrStore([2]string{e.Host, address}, s)
	return first.(*server), first.(*server).listen()
}

func (c *cluster) ping(ctx context.Context, from, to *endpoint) error {
	source, sourceErr := from.address()
	s, err := to.server()
	if err := cmp.Or(err, sourceErr); err != nil {
		return err
	}
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	if ended := s.ended.Load(); ended != nil {
		return *ended
	}
	address, _ := to.address() // the server has it
	_, err = from.host.call(ctx, order{Ping: &rping.Options{
		Address: address, Source: source, Port: c.Port, Count: c.Pings, Size: c.Size, Connections: c.Connections, Timeout: c.Timeout,
	}})
	switch ended := s.ended.Load(); {
	case err == nil || from.host.alive.Err() != nil:
		return onHost(from.Host, err)
	case ended != nil:
		return *ended
	default:
		return fmt.Errorf("host %s (%s) to host %s (%s): %w", from.Host, source, to.Host, address, err)
	}
}
