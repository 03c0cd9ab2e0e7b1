// Package sa is subnet administration: the service by which hosts look up
// nodes and paths, join multicast groups, and register services and subscriptions.
//
// One goroutine answers from the subnet that the manager last handed in. What
// takes long, such as a table, gets a goroutine of its own within fixed limits.
package sa

import (
	"context"
	"sync"
	"sync/atomic"

	"isrsh/internal/ib/mad"
)

// The limits on what hosts can make the server hold.
const (
	// MaxGroups is the most multicast groups, if all switches have room for as many.
	MaxGroups = 4096
	// MaxReply is the most bytes in a table.
	MaxReply = 32 << 20

	maxMemberships        = 1 << 20
	maxServices           = 1 << 16
	maxServicesOfPort     = 256
	maxSubscriptionsOfOne = 16
	maxPendingReports     = 1024

	maxTransfers       = 1024
	maxTransfersOfPort = 128
	maxReplyMemory     = 128 << 20
	// backlog is how many requests may wait for an answer before more are dropped.
	backlog = 4096
)

// Options are what a server works with.
type Options struct {
	Client *mad.Client
	// Manager returns the master's own SMInfo. Its key is the one that earns trust.
	Manager func() mad.SMInfo
	// Regrouped is called when the result of Groups has changed. It must not wait.
	Regrouped func()
	// Refused is told, once, why a port cannot join a group. It must not wait.
	Refused func(port mad.GUID, reason string)
}

// Server is the subnet administration of one master, from its first sweep until it steps down.
type Server struct {
	Options
	cancel context.CancelFunc
	// spawn runs a job that Stop waits for.
	spawn    func(job func(context.Context))
	jobs     sync.WaitGroup
	incoming chan mad.Packet

	transfers transfers
	// replyMemory counts the bytes of all tables being built or sent.
	replyMemory atomic.Int64
	// hardwareTurn lets one query at a time read tables from nodes, whose agents have no flow control.
	hardwareTurn chan struct{}

	// mu guards the rest, and is never held while waiting for the fabric.
	mu     sync.Mutex
	view   *view
	groups groups
	// departed has the ports that are expected to join their groups again.
	departed    map[mad.GUID]bool
	services    map[mad.GUID][]service
	serviceSum  int
	subscribers map[mad.GUID]*subscriber
}

// Start serves a fabric until Stop is called or ctx ends.
func Start(ctx context.Context, options Options, fabric SweepResult) *Server {
	ctx, cancel := context.WithCancel(ctx)
	s := &Server{
		Options: options, cancel: cancel, incoming: make(chan mad.Packet, backlog), hardwareTurn: make(chan struct{}, 1),
		transfers: newTransfers(), groups: newGroups(), services: map[mad.GUID][]service{}, subscribers: map[mad.GUID]*subscriber{},
	}
	s.departed = map[mad.GUID]bool{}
	s.spawn = func(job func(context.Context)) { s.jobs.Go(func() { job(ctx) }) }
	s.Update(fabric)
	s.spawn(s.serve)
	return s
}

// Stop returns once nothing more is sent. It must not run beside Update.
func (s *Server) Stop() {
	s.cancel()
	s.jobs.Wait()
}

// Update replaces the fabric, drops what belonged to ports that are gone, and tells the subscribers.
func (s *Server) Update(fabric SweepResult) {
	now := newView(fabric)
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.view
	s.view = now
	s.dropOrphanedServices()
	s.reportPorts(before)
	s.noteDepartures()
	s.reviseGroups()
}

// Receive takes a datagram of the class without waiting.
func (s *Server) Receive(p *mad.Packet) {
	if h := p.RMPP(); h.Active && h.Type > mad.RMPPData {
		s.transfers.deliver(p)
		return
	}
	select {
	case s.incoming <- *p:
	default: // the requester will try again
	}
}

func (s *Server) serve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-s.incoming:
			s.handle(ctx, &request{Packet: p, named: p.Components()})
		}
	}
}
