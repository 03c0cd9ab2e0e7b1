package mad

import "context"

// MaxPerNode is how many SMPs may be under way to one node, as in OpenSM. They travel
// on VL15, which has no flow control, so a node drops what it has no room for.
const MaxPerNode = 4

// Nodes share buckets by a hash of their route. Two in one bucket only get less at once.
const nodeBuckets = 1021

// nodeQueue is shared by all of a client's requests to a node, and serves them in turn. The client's lock guards it.
type nodeQueue struct {
	inFlight    int
	first, last *slot
	// tryTicks is how long a try waits for a node that has answered late, or 0.
	tryTicks int
}

type urgency struct{}

// Urgent marks a context whose requests go before all others that wait for a node, as a sweep's must.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgency{}, true) }

// nodeOf hashes the way to a request's node.
func nodeOf(p *Packet) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	hash := (offset ^ uint64(p.DLID)<<8) * prime
	if p.Class() == ClassDirected {
		for _, port := range p.InitialPath() {
			hash = (hash ^ uint64(port)) * prime
		}
	}
	return hash
}

// explores reports a request that asks who is at the end of a route. Any number of
// routes may lead to one node, so all such requests count as going to the same.
func explores(p *Packet) bool {
	return p.Class() == ClassDirected && p.Attr() == AttrNodeInfo && p.HopCount() > 0
}

// enter reports whether a slot may send now. If not, it is woken when it may.
func (c *Client) enter(s *slot) bool {
	switch q := s.queue; {
	case s.entered || !s.limited:
	case q.inFlight < MaxPerNode:
		q.inFlight++
		s.entered = true
	case q.first == nil:
		q.first, q.last = s, s
		return false
	case s.urgent:
		s.next, q.first = q.first, s
		return false
	default:
		q.last.next, q.last = s, s
		return false
	}
	return true
}

// leave gives a slot's place at its node to the next in the queue.
func (c *Client) leave(s *slot) {
	if !s.entered {
		return
	}
	s.entered = false
	next := s.queue.first
	if next == nil {
		s.queue.inFlight--
		return
	}
	s.queue.first, next.next, next.entered = next.next, nil, true
	next.woken <- next
}

// dequeue takes a slot out of its node's queue, if it waits there.
func (c *Client) dequeue(s *slot) {
	var before *slot
	for link := &s.queue.first; *link != nil; before, link = *link, &(*link).next {
		if *link == s {
			*link, s.next = s.next, nil
			if s.queue.last == s {
				s.queue.last = before
			}
			return
		}
	}
}
