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
	"time"

	"isrsh/internal/ib/mad"
)

// The limits on what hosts can make the server hold.
const (
	// MaxMLIDs is the most multicast LIDs in use, if all switches have room for as many.
	MaxMLIDs = 4096
	// MaxReply is the most bytes in a table.
	MaxReply = 32 << 20

	maxGroups             = 1 << 18
	maxMemberships        = 1 << 20
	maxServices           = 1 << 16
	maxServicesOfPort     = 256
	maxSubscriptionsOfOne = 16
	maxSubscribersOfPort  = 8
	maxPendingReports     = 1024

	maxTransfers       = 1024
	maxTransfersOfPort = 128
	maxReplyMemory     = 128 << 20
	// backlog is how many requests may wait for an answer before more are dropped.
	backlog = 4096
	batch   = 64
	// maxHeld is how many requests may be held until their ports are known, and holdTime for how long.
	maxHeld  = 4096
	holdTime = 5 * time.Second
)

// Options are what a server works with.
type Options struct {
	Client *mad.Client
	// Manager returns the master's own SMInfo.
	Manager func() mad.SMInfo
	// TrustedKey returns the key that earns a requester trust.
	TrustedKey func() uint64
	// WrongKey is told of a port that gave another key, at most once a minute. It may wait.
	WrongKey func(port mad.GUID)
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
	// learnt signals that more ports or aliases are known.
	learnt chan struct{}
	// outbox, held and wrongKeys belong to the goroutine of serve.
	outbox    []mad.Packet
	held      []heldRequest
	wrongKeys wrongKeys

	transfers transfers
	// replyMemory counts the bytes of all tables being built or sent.
	replyMemory atomic.Int64
	// hardwareTurn lets one query at a time read tables from nodes, whose agents have no flow control.
	hardwareTurn chan struct{}

	// mu guards the rest, and is never held while waiting for the fabric.
	mu      sync.Mutex
	stopped bool
	view    *view
	aliases aliases
	groups  groups
	// departed has the ports that are expected to join their groups again.
	departed    map[mad.GUID]bool
	services    map[mad.GUID][]service
	serviceSum  int
	subscribers map[mad.GUID][]*subscriber
}

// Start serves a fabric until Stop is called or ctx ends.
func Start(ctx context.Context, options Options, fabric SweepResult) *Server {
	ctx, cancel := context.WithCancel(ctx)
	s := &Server{
		Options: options, cancel: cancel, incoming: make(chan mad.Packet, backlog), hardwareTurn: make(chan struct{}, 1),
		transfers: newTransfers(), groups: newGroups(), services: map[mad.GUID][]service{}, subscribers: map[mad.GUID][]*subscriber{},
		learnt: make(chan struct{}, 1), aliases: aliases{blocks: map[aliasBlock]mad.GUIDBlock{}, read: map[mad.GUID]bool{}},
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
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	s.jobs.Wait()
}

// Update replaces the fabric, drops what belonged to ports that are gone, and tells the subscribers.
// It returns the ports that must be told to register again.
func (s *Server) Update(fabric SweepResult) (evicted []mad.GUID) {
	now := newView(fabric, &s.aliases.owners)
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.view
	s.view = now
	s.reviseAliases(before)
	s.dropOrphanedServices()
	s.reportPorts(before)
	s.noteDepartures()
	evicted = s.reviseGroups()
	s.releaseHeld()
	return evicted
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

// serve answers all that waits, up to a batch, before it sends the answers together.
func (s *Server) serve(ctx context.Context) {
	for {
		var p mad.Packet
		select {
		case <-ctx.Done():
			return
		case p = <-s.incoming:
			s.handleOrHold(ctx, &p)
			for range min(len(s.incoming), batch-1) {
				p = <-s.incoming
				s.handleOrHold(ctx, &p)
			}
		case <-s.learnt:
			s.retryHeld(ctx)
		}
		_ = mad.SendAll(s.Client.Port(), s.outbox) // a requester that hears nothing asks again
		s.outbox = s.outbox[:0]
	}
}
