package mad

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// ErrNoAnswer reports a request that stayed unanswered through all its tries.
var ErrNoAnswer = errors.New("no answer")

const (
	defaultWindow = 16
	// A try waits as long as OpenSM's. With one datagram in twenty lost, six
	// tries fail once in a million.
	tryTimeout = 200 * time.Millisecond
	maxTries   = 6
)

// Client matches responses to requests on one Port, for any number of goroutines.
type Client struct {
	port Port

	mu      sync.Mutex
	waiting map[uint32]*slot // by transaction id
	// transfers has the queue of each GetTable under way, likewise.
	transfers map[uint32]chan<- Packet
	lastTID   uint32
	window    int
	keys      []uint64
	serve     func(*Packet)
}

// NewClient takes over the receiving side of port.
func NewClient(port Port) *Client {
	c := &Client{port: port, waiting: map[uint32]*slot{}, transfers: map[uint32]chan<- Packet{}, window: defaultWindow, keys: []uint64{0}}
	port.Listen(c.receive)
	return c
}

// Port returns the port, for sending what expects no answer.
func (c *Client) Port() Port { return c.port }

// SetWindow sets how many requests each Run keeps in flight.
func (c *Client) SetWindow(requests int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.window = max(requests, 1)
}

// UseMKey sets the key that SMPs carry. The key before it stays in use for
// retries, since a port still wants the old key while it is given the new.
func (c *Client) UseMKey(key uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if previous := c.keys[0]; previous != key {
		c.keys = []uint64{key, previous}
	}
}

// HoldsMKey reports whether the client may manage a port that has this key.
func (c *Client) HoldsMKey(key uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return key == 0 || slices.Contains(c.keys, key)
}

// Serve names the function that gets whatever is no answer to a request of
// this client. The rules of Port.Listen hold for it.
func (c *Client) Serve(serve func(*Packet)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serve = serve
}

func (c *Client) receive(p *Packet) {
	answers := p.IsResponse() || p.Lost
	c.mu.Lock()
	s, serve := c.waiting[uint32(p.TID())], c.serve
	if answers && s != nil && s.request.Class() == p.Class() {
		delete(c.waiting, s.tid)
		s.reply = *p
		c.mu.Unlock()
		s.answered <- s // has room for every slot
		return
	}
	transfer := c.transfers[uint32(p.TID())]
	c.mu.Unlock()
	if answers && transfer != nil && p.Class() == ClassAdministration {
		select {
		case transfer <- *p:
		default: // the sender will repeat it
		}
		return
	}
	if serve != nil && !p.Lost {
		serve(p)
	}
}

// Query sends one request and returns its response.
func (c *Client) Query(ctx context.Context, request *Packet) (response *Packet, failure error) {
	err := c.Run(ctx, 1, func(_ int, p *Packet) { *p = *request }, func(_ int, reply *Packet, err error) {
		response, failure = reply, err
	})
	return response, errors.Join(err, failure)
}

// Get reads one subnet management attribute.
func (c *Client) Get(ctx context.Context, route Route, attr Attr, modifier uint32, into Attribute) error {
	var request Packet
	request.SMP(route, Get, attr, modifier)
	return c.exchange(ctx, &request, into)
}

// Set writes one subnet management attribute, and leaves in value what the node made of it.
func (c *Client) Set(ctx context.Context, route Route, attr Attr, modifier uint32, value Attribute) error {
	var request Packet
	request.SMP(route, Set, attr, modifier)
	request.Store(value)
	return c.exchange(ctx, &request, value)
}

func (c *Client) exchange(ctx context.Context, request *Packet, into Attribute) error {
	reply, err := c.Query(ctx, request)
	if err == nil {
		reply.Load(into)
	}
	return err
}
