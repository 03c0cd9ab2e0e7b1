package mad

import "fmt"

// receiveWindow is how many segments a sender may be ahead of the last ACK.
const receiveWindow = 32

// reassembly is the receiving end of one RMPP transfer (13.6.5). It does no I/O.
type reassembly struct {
	limit int
	data  []byte
	// have counts the segments that came without a gap, and windowLast is the last one allowed.
	have, windowLast uint32
	early            map[uint32]*Packet
	// announced is the payload length that the first segment gave, if any.
	announced uint32
	complete  bool
}

// transferError ends a transfer, with the status that tells the sender why.
type transferError struct {
	status uint8
	reason string
}

func (e *transferError) Error() string { return e.reason }

// add takes a segment, and reports whether an ACK is due.
func (r *reassembly) add(p *Packet) (acknowledge bool, failure *transferError) {
	h := p.RMPP()
	switch {
	case h.Version != rmppVersion:
		return false, &transferError{RMPPBadVersion, fmt.Sprintf("the reply has RMPP version %d", h.Version)}
	case h.Type != RMPPData:
		return false, &transferError{RMPPBadType, fmt.Sprintf("the reply has RMPP type %d", h.Type)}
	case h.Segment == 0 || h.First != (h.Segment == 1):
		return false, &transferError{RMPPBadSegment, "the reply's segments are misnumbered"}
	case h.Segment <= r.have:
		// The sender missed an ACK. One for each run of repeats is enough.
		return h.Segment == r.have, nil
	case h.Segment > max(r.windowLast, 1):
		return false, nil
	case h.Segment > r.have+1:
		if r.early == nil {
			r.early = map[uint32]*Packet{}
		}
		kept := *p
		r.early[h.Segment] = &kept
		return false, nil
	}
	for next := p; next != nil && !r.complete; next = r.early[r.have+1] {
		if failure := r.extend(next); failure != nil {
			return false, failure
		}
		delete(r.early, r.have)
	}
	return r.complete || r.have >= r.windowLast, nil
}

func (r *reassembly) extend(p *Packet) *transferError {
	h, payload := p.RMPP(), p.Data()
	if h.First {
		r.announced = h.Length
	}
	if h.Last {
		if h.Length < saHeaderSize || h.Length > saHeaderSize+SegmentSize {
			return &transferError{RMPPBadLength, fmt.Sprintf("the reply's last segment claims %d bytes", h.Length)}
		}
		payload = payload[:h.Length-saHeaderSize]
	}
	promised := int64(r.announced) / (saHeaderSize + SegmentSize) * SegmentSize
	if len(r.data)+len(payload) > r.limit || promised > int64(r.limit)+SegmentSize {
		return &transferError{RMPPNoResources, fmt.Sprintf("the reply exceeds the limit of %d bytes", r.limit)}
	}
	r.data, r.have, r.complete = append(r.data, payload...), r.have+1, h.Last
	if r.complete && r.announced != 0 && int(r.announced) != len(r.data)+int(r.have)*saHeaderSize {
		return &transferError{RMPPBadLength, "the reply is not as long as it announced"}
	}
	return nil
}

// ack returns the header that confirms what has come, and opens the window from there.
func (r *reassembly) ack() RMPP {
	r.windowLast = r.have + receiveWindow
	return RMPP{Type: RMPPAck, Segment: r.have, Length: r.windowLast}
}
