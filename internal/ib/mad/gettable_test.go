package mad

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// tableSender answers each request with one segment, and counts all that it is sent.
type tableSender struct {
	Port
	version uint8
	receive func(*Packet)
	heard   int
}

func (s *tableSender) Listen(receive func(*Packet)) { s.receive = receive }

func (s *tableSender) Send(p *Packet) error {
	if s.heard++; !p.RMPP().Active {
		reply := *p
		reply.Answer(0)
		reply.SetRecordSize(8)
		reply.SetSegment(make([]byte, 16), 1)
		reply.MAD[rmppOffset] = s.version
		s.receive(&reply)
	}
	return nil
}

func TestOnlyASenderWithRMPPIsAcknowledged(t *testing.T) {
	for version, want := range map[uint8]int{0: 1, rmppVersion: 2} {
		var request Packet
		request.SARequest(1, GetTable, &LinkRecord{}, 0)
		sender := &tableSender{version: version}
		table, err := NewClient(sender).GetTable(t.Context(), &request, 100)
		if err != nil || table.Len() != 2 || sender.heard != want {
			t.Errorf("version %d: %d records after %d datagrams, want 2 after %d: %v", version, table.Len(), sender.heard, want, err)
		}
	}
}

// slowSA is an SA behind Linux, which hands a request back if its id is pending or if it cannot be sent.
// Its replies have two segments, and each segment takes the delay.
type slowSA struct {
	Port
	delay, downFor time.Duration
	start          time.Time
	receive        func(*Packet)

	mu               sync.Mutex
	pending, stopped []uint64
}

func (s *slowSA) Listen(receive func(*Packet)) { s.receive = receive }

func (s *slowSA) Send(p *Packet) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := *p
	answer := func(segment int) {
		reply.Answer(0)
		reply.SetRecordSize(8)
		reply.SetSegment(make([]byte, 320), segment)
		reply.SetTID(7<<32 | p.TID())
		time.AfterFunc(s.delay, func() { s.receive(&reply) })
	}
	switch h := p.RMPP(); {
	case h.Type == RMPPStop:
		s.stopped = append(s.stopped, p.TID())
	case h.Active && h.Segment == 1 && p.TID() == s.pending[0]:
		answer(2)
	case h.Active:
	case slices.Contains(s.pending, p.TID()) || time.Since(s.start) < s.downFor:
		reply.Lost = true
		s.receive(&reply)
	default:
		s.pending = append(s.pending, p.TID())
		answer(1)
	}
	return nil
}

func TestGetTableOutlastsASlowSA(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		delay, downFor, took time.Duration
		stopped              []uint64
		err                  error
	}{
		"slow":         {delay: 1500 * ms, took: 3000 * ms, stopped: []uint64{2}},
		"slower":       {delay: 3500 * ms, took: 7000 * ms, stopped: []uint64{2, 3, 4}},
		"briefly down": {downFor: 500 * ms, took: 600 * ms},
		"down":         {downFor: time.Hour, took: 1200 * ms, err: ErrNoAnswer},
	} {
		synctest.Test(t, func(t *testing.T) {
			var request Packet
			request.SARequest(1, GetTable, &LinkRecord{}, 0)
			sa := &slowSA{delay: c.delay, downFor: c.downFor, start: time.Now()}
			client := NewClient(sa)
			table, err := client.GetTable(t.Context(), &request, 1000)
			if took := time.Since(sa.start); !errors.Is(err, c.err) || took != c.took || err == nil && table.Len() != 40 {
				t.Errorf("%s: %d records after %v: %v", name, table.Len(), took, err)
			}
			if !slices.Equal(sa.stopped, c.stopped) || len(client.transfers) != 0 {
				t.Errorf("%s: the tries %v were stopped, and %d are left", name, sa.stopped, len(client.transfers))
			}
		})
	}
}
