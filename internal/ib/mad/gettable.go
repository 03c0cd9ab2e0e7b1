package mad

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	// tableTimeout is the wait for each segment. The first may take a while to compute.
	tableTimeout = time.Second
	tableTries   = 6
	// lostPause is the wait for the next try once all earlier ones have come back as lost.
	lostPause = 200 * time.Millisecond
)

// Table is the reply to a GetTable.
type Table struct {
	data       []byte
	recordSize int
	// Partial marks a full datagram that came without RMPP, so that more records may exist.
	Partial bool
}

// Len returns the number of records.
func (t Table) Len() int { return len(t.data) / max(t.recordSize, 1) }

// Load decodes the i-th record. Fields that the sender's records are too short for are zero.
func (t Table) Load(i int, into Record) {
	record := make([]byte, into.Kind().Size)
	copy(record, t.data[i*t.recordSize:(i+1)*t.recordSize])
	Decode(record, into)
}

// GetTable sends a request to subnet administration and collects the segments
// of its reply, which may hold up to limit bytes. A refusal is returned as its Status.
func (c *Client) GetTable(ctx context.Context, request *Packet, limit int) (Table, error) {
	t := tableTransfer{client: c, request: *request, arrived: make(chan Packet, 2*receiveWindow), reassembly: reassembly{limit: limit}}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, tid := range t.tids {
			delete(c.transfers, tid)
		}
	}()
	return t.run(ctx)
}

type tableTransfer struct {
	reassembly
	client *Client
	// request has the transaction id of the latest try, or once a reply has begun, of the try that it answers.
	request Packet
	arrived chan Packet
	// tids has the id of each try, and lost counts those that came back.
	tids []uint32
	lost int
	// tries counts the prompts since the last progress.
	tries int
	// silence is the error to give if they all go unanswered.
	silence error
}

func (t *tableTransfer) run(ctx context.Context) (table Table, err error) {
	timer := time.NewTimer(tableTimeout)
	defer timer.Stop()
	t.silence = ErrNoAnswer
	for err = t.prompt(); err == nil && !t.complete; {
		select {
		case <-ctx.Done():
			return Table{}, t.giveUp(RMPP{Type: RMPPStop, Status: RMPPNoResources}, ctx.Err())
		case <-timer.C:
			err = t.prompt()
			timer.Reset(tableTimeout)
		case p := <-t.arrived:
			had := t.have
			if err = t.take(&p, &table); t.have > had {
				t.tries, t.silence = 0, ErrNoAnswer
				timer.Reset(tableTimeout)
			} else if p.Lost && t.have == 0 && t.lost == len(t.tids) {
				timer.Reset(lostPause)
			}
		}
	}
	if err != nil {
		return Table{}, err
	}
	if table.recordSize > 0 {
		table.data = t.data
	}
	return table, nil
}

// prompt sends the request, or once the reply has begun, the latest ACK.
func (t *tableTransfer) prompt() error {
	switch t.tries++; {
	case t.tries > tableTries:
		return t.giveUp(RMPP{Type: RMPPAbort, Status: RMPPTooLong}, t.silence)
	case t.have == 0:
		return t.try()
	default:
		return t.tell(t.ack())
	}
}

// try sends the request under a new transaction id, since Linux refuses one that it still awaits an answer to.
func (t *tableTransfer) try() error {
	c := t.client
	c.mu.Lock()
	c.lastTID++
	tid := c.lastTID
	c.transfers[tid] = t.arrived
	c.mu.Unlock()
	t.tids = append(t.tids, tid)
	t.request.SetTID(uint64(tid))
	return c.port.Send(&t.request)
}

// take follows the first reply that begins, to whichever try.
func (t *tableTransfer) take(p *Packet, table *Table) error {
	tid := uint64(uint32(p.TID())) // the upper half is the kernel's
	if t.have == 0 && !p.Lost {
		t.request.SetTID(tid)
	}
	switch h := p.RMPP(); {
	case p.Lost:
		t.lost++
		return nil
	case tid != t.request.TID():
		if h.Active && h.Version != 0 && h.Type == RMPPData {
			_ = t.tellTry(tid, RMPP{Type: RMPPStop, Status: RMPPNoResources}) // a sender that misses it times out
		}
		return nil
	case p.Status()&StatusBusy != 0:
		t.silence = StatusBusy
		return nil
	case p.Status() != 0:
		return p.Status()
	case h.Type == RMPPStop || h.Type == RMPPAbort:
		return fmt.Errorf("the sender broke off its reply (RMPP status %d)", h.Status)
	case t.have == 0 && (!h.Active || h.Type == 0):
		t.takeUnsegmented(p, table)
		return nil
	case t.have == 0 && h.Version == 0 && h.First && h.Last:
		// Its sender has no RMPP, and would answer an ACK as a second request.
		table.recordSize = p.RecordSize()
		if failure := t.extend(p); failure != nil {
			return failure
		}
		return nil
	case h.First:
		table.recordSize = p.RecordSize()
	}
	switch acknowledge, failure := t.add(p); {
	case failure != nil && failure.status == RMPPNoResources:
		return t.giveUp(RMPP{Type: RMPPStop, Status: failure.status}, failure)
	case failure != nil:
		return t.giveUp(RMPP{Type: RMPPAbort, Status: failure.status}, failure)
	case acknowledge:
		return t.tell(t.ack())
	default:
		return nil
	}
}

// takeUnsegmented reads the reply of a manager that leaves RMPP to a driver
// which has none, as under ibsim. It has no length, so an empty record ends it.
func (t *tableTransfer) takeUnsegmented(p *Packet, table *Table) {
	size, rest := p.RecordSize(), p.Data()
	for size > 0 && len(rest) >= size && slices.Max(rest[:size]) != 0 {
		t.data, rest = append(t.data, rest[:size]...), rest[size:]
	}
	t.complete, table.recordSize, table.Partial = true, size, len(rest) < size
}

func (t *tableTransfer) tell(h RMPP) error { return t.tellTry(t.request.TID(), h) }

func (t *tableTransfer) tellTry(tid uint64, h RMPP) error {
	p := t.request
	p.SetTID(tid)
	clear(p.Data())
	p.SetRMPP(h)
	return t.client.port.Send(&p)
}

func (t *tableTransfer) giveUp(h RMPP, cause error) error {
	_ = t.tell(h) // a sender that misses it times out
	return cause
}
