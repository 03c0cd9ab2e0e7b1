package mad

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrNoAnswer reports a request that stayed unanswered through all its tries.
var ErrNoAnswer = errors.New("no answer")

const (
	defaultWindow = 16
	// A try waits as long as OpenSM's, but a late answer to it counts for as long as the request lives.
	// With a fifth of all datagrams lost each way, twelve tries fail once in 200,000.
	tryTimeout = 200 * time.Millisecond
	maxTries   = 12
	// tryBits of a transaction id number the tries of one request, since Linux refuses an id that is still pending.
	tryBits = 6
)

// Client matches responses to requests on one Port, for any number of goroutines.
type Client struct {
	port Port

	mu      sync.Mutex
	waiting map[uint32]*slot // by transaction id, without its tryBits
	// transfers has the queue of each GetTable under way, by transaction id.
	transfers map[uint32]chan<- Packet
	lastTID   uint32
	window    int
	// keys is replaced, never changed.
	keys  []uint64
	serve func(*Packet)
	nodes [nodeBuckets]nodeQueue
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
	s, serve := c.waiting[uint32(p.TID())>>tryBits], c.serve
	if answers && s != nil && s.class == p.Class() {
		c.take(s, p)
		c.mu.Unlock()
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

// take gives a slot the answer to any of its tries. It needs the lock.
func (c *Client) take(s *slot, p *Packet) {
	try := tryOf(p)
	if p.Lost {
		// Only the loss of the latest try is news: the others have been repeated already.
		if s.unanswered &^= 1 << try; try != s.tries-1 {
			return
		}
	} else {
		c.leave(s)
	}
	delete(c.waiting, s.id)
	s.reply = *p
	s.woken <- s // has room for every slot
}

func tryOf(p *Packet) int { return int(p.TID() & (1<<tryBits - 1)) }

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
