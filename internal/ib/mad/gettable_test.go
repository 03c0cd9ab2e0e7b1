package mad

import "testing"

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
