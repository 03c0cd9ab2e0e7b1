package sa

import (
	"context"
	"sync"
	"time"

	"isrsh/internal/ib/mad"
)

const (
	// ackTimeout is the wait for an ACK, after which the window is sent again, up to maxResends times in a row.
	ackTimeout = 250 * time.Millisecond
	maxResends = 8
	// transferLife ends a transfer however well it goes, so that a trickle of ACKs cannot pin its memory.
	transferLife = 2 * time.Minute
	ackBacklog   = 16
)

// transferID has the GID because the functions of one port share its LID, and choose their ids apart.
type transferID struct {
	lid uint16
	gid mad.GID
	tid uint64
}

func transferOf(p *mad.Packet) transferID { return transferID{p.SLID, p.GID, p.TID()} }

// transfers are the replies under way, each with the queue of its receiver's ACKs.
type transfers struct {
	mu     sync.Mutex
	open   map[transferID]chan mad.RMPP
	ofPort map[mad.GUID]int
}

func newTransfers() transfers {
	return transfers{open: map[transferID]chan mad.RMPP{}, ofPort: map[mad.GUID]int{}}
}

// begin returns nil for a request that repeats one under way, or that is one too many.
func (t *transfers) begin(r *request) chan mad.RMPP {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := transferOf(&r.Packet)
	if t.open[id] != nil || len(t.open) >= maxTransfers || t.ofPort[r.requester()] >= maxTransfersOfPort {
		return nil
	}
	t.open[id] = make(chan mad.RMPP, ackBacklog)
	t.ofPort[r.requester()]++
	return t.open[id]
}

func (t *transfers) end(r *request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, transferOf(&r.Packet))
	if t.ofPort[r.requester()]--; t.ofPort[r.requester()] == 0 {
		delete(t.ofPort, r.requester())
	}
}

func (t *transfers) deliver(p *mad.Packet) {
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case t.open[transferOf(p)] <- p.RMPP():
	default: // the transfer is over, or will time out and ask again
	}
}

// inBackground answers on a goroutine of its own. Beyond the limits it stays silent, and the requester asks again.
func (s *Server) inBackground(r *request, answer func(ctx context.Context, acks <-chan mad.RMPP)) {
	acks := s.transfers.begin(r)
	if acks == nil {
		return
	}
	r.background = true
	s.spawn(func(ctx context.Context) {
		defer s.transfers.end(r)
		ctx, cancel := context.WithTimeout(ctx, transferLife)
		defer cancel()
		answer(ctx, acks)
	})
}

func (s *Server) startTransfer(r *request, subject subject) {
	s.inBackground(r, func(ctx context.Context, acks <-chan mad.RMPP) {
		if r.Method() == mad.Get {
			s.get(ctx, r, subject)
			return
		}
		q, status := s.find(ctx, r, subject)
		defer q.release()
		if status != 0 {
			s.refuse(r, status)
			return
		}
		t := sender{send: s.send, packet: r.response(0, q.kind.Size), table: q.records, total: mad.Segments(len(q.records)), windowLast: 1}
		t.run(ctx, acks)
	})
}

// sender is the sending end of one RMPP transfer (13.6.5).
type sender struct {
	send   func(*mad.Packet)
	packet mad.Packet
	table  []byte
	// These count segments from 1.
	total, acknowledged, sent, windowLast int
}

func (t *sender) run(ctx context.Context, acks <-chan mad.RMPP) {
	timer := time.NewTimer(ackTimeout)
	defer timer.Stop()
	for resends := 0; t.acknowledged < t.total; {
		for t.sent < min(t.windowLast, t.total) && ctx.Err() == nil {
			t.sent++
			t.packet.SetSegment(t.table, t.sent)
			t.send(&t.packet)
		}
		if t.total == 1 {
			return // if it is lost, the request is repeated
		}
		select {
		case <-ctx.Done():
			t.abort(mad.RMPPTooLong)
			return
		case <-timer.C:
			if resends++; resends > maxResends {
				t.abort(mad.RMPPTooManyRetries)
				return
			}
			t.sent = t.acknowledged
			timer.Reset(ackTimeout)
		case h := <-acks:
			before := t.acknowledged
			if !t.take(h) {
				return
			}
			if t.acknowledged > before {
				resends = 0
				timer.Reset(ackTimeout)
			}
		}
	}
}

// take reports whether the transfer goes on.
func (t *sender) take(h mad.RMPP) bool {
	switch segment, windowLast := int(h.Segment), int(h.Length); {
	case h.Type == mad.RMPPStop || h.Type == mad.RMPPAbort:
	case h.Type != mad.RMPPAck:
		t.abort(mad.RMPPBadType)
	case windowLast < segment:
		t.abort(mad.RMPPWindowTooSmall)
	case segment > min(t.windowLast, t.total):
		t.abort(mad.RMPPSegmentTooBig)
	default:
		t.acknowledged, t.windowLast = max(t.acknowledged, segment), max(t.windowLast, windowLast)
		t.sent = max(t.sent, t.acknowledged)
		return true
	}
	return false
}

func (t *sender) abort(status uint8) {
	clear(t.packet.Data())
	t.packet.SetRMPP(mad.RMPP{Type: mad.RMPPAbort, Status: status})
	t.send(&t.packet)
}
