package sa

import (
	"context"
	"slices"
	"sync/atomic"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// query collects the records that match a Get or a GetTable.
type query struct {
	*request
	kind *mad.RecordKind
	// bits marks what each record must share with the request's.
	bits    []byte
	records []byte
	// memory is the server's count of reply bytes, to which charged has been added.
	memory  *atomic.Int64
	charged int
	// overflow is set once there are more records than can be returned.
	overflow mad.Status
}

// find runs a query, which the caller must release.
func (s *Server) find(ctx context.Context, r *request, subject subject) (*query, mad.Status) {
	q := &query{request: r, kind: subject.kind, memory: &s.replyMemory}
	if status := subject.list(s, ctx, q); status != 0 {
		return q, status
	}
	if r.Method() == mad.Get && len(q.records) == 0 {
		return q, mad.StatusNoRecords
	}
	return q, q.overflow
}

func (q *query) release() { q.memory.Add(int64(-q.charged)) }

func (s *Server) get(ctx context.Context, r *request, subject subject) {
	q, status := s.find(ctx, r, subject)
	defer q.release()
	if status != 0 {
		s.refuse(r, status)
		return
	}
	s.respond(r, 0, q.kind.Size, func(response *mad.Packet) { copy(response.Data(), q.records) })
}

// settle reports whether the request names a component, which the caller then
// judges in place of the comparison. It must come before the first offer.
func (r *request) settle(component mad.Components) bool {
	named := r.named&component != 0
	r.named &^= component
	return named
}

// offer adds a record if it matches. What the requester may not see must be
// gone from it by now, or else a match would give it away.
func (q *query) offer(record mad.Record) {
	// Encoded where it belongs if it matches, which spares a table a buffer for each record.
	q.records = slices.Grow(q.records, q.kind.Size)
	room := q.records[len(q.records):][:q.kind.Size]
	clear(room)
	mad.Encode(room, record)
	q.offerEncoded(room)
}

func (q *query) offerEncoded(record []byte) {
	switch size := len(q.records) + len(record); {
	case q.overflow != 0 || !q.matches(record):
	case q.Method() == mad.Get && size > len(record):
		q.overflow = mad.StatusTooManyRecords
	case size > MaxReply || !q.charge(size):
		q.overflow = mad.StatusNoResources
	default:
		q.records = append(q.records, record...)
	}
}

// matches compares as much of a record as it is given.
func (q *query) matches(record []byte) bool {
	if q.named == 0 {
		return true
	}
	if q.bits == nil {
		q.bits = q.kind.Bits(q.named)
	}
	asked := q.Data()
	for i, b := range record {
		if (b^asked[i])&q.bits[i] != 0 {
			return false
		}
	}
	return true
}

// charge books memory in steps. The first is free, so that large replies cannot starve small ones.
func (q *query) charge(size int) bool {
	const step = 16 << 10
	if size <= q.charged+step {
		return true
	}
	q.charged += step
	return q.memory.Add(step) <= maxReplyMemory
}

// visible returns the end ports that the requester may see: the one with the LID if byLID is set, or else all.
func (q *query) visible(byLID bool, lid uint16) (ports []topology.End) {
	candidates := q.ports
	if byLID {
		candidates = oneOrNone(q.byLID.Owner(int(lid)))
	}
	for _, end := range candidates {
		if q.sees(end) {
			ports = append(ports, end)
		}
	}
	return ports
}

// addressed is visible for the records that start with a LID. Any LID of a port's range names it.
func (q *query) addressed() []topology.End {
	var first mad.LinkRecord
	q.Load(&first)
	return q.visible(q.settle(mad.ByLID), first.FromLID)
}

func oneOrNone(end topology.End, found bool) []topology.End {
	if !found {
		return nil
	}
	return []topology.End{end}
}

// portsBehind returns the ports that answer to an end port's LID: itself, or all those of its switch.
func (v *view) portsBehind(e topology.End) []topology.End {
	node := &v.graph.Nodes[e.Node]
	if !node.IsSwitch() {
		return []topology.End{e}
	}
	ports := make([]topology.End, len(node.Ports))
	for number := range ports {
		ports[number] = topology.End{Node: e.Node, Port: uint8(number)}
	}
	return ports
}
