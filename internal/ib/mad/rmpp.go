package mad

// RMPPType tells the packets of a reliable multi-packet transfer apart (13.6.2.1).
type RMPPType uint8

// The types of RMPP packets.
const (
	RMPPData RMPPType = 1 + iota
	RMPPAck
	RMPPStop
	RMPPAbort
)

// The reasons for which a transfer is stopped or aborted (13.6.2.2).
const (
	RMPPNoResources    = 1
	RMPPTooLong        = 118
	RMPPBadLength      = 119
	RMPPBadSegment     = 120
	RMPPBadType        = 121
	RMPPWindowTooSmall = 122
	RMPPSegmentTooBig  = 123
	RMPPBadVersion     = 125
	RMPPTooManyRetries = 126
)

const (
	// SegmentSize is how many bytes of a table one datagram carries.
	SegmentSize = 200
	// saHeaderSize is repeated in each segment, and counts as payload.
	saHeaderSize = 20

	rmppVersion = 1
	rmppOffset  = 24
	// noResponseTime leaves the timeouts to the peer.
	noResponseTime = 0x1f
)

// RMPP is the header that follows the common one in subnet administration.
type RMPP struct {
	Version             uint8
	Type                RMPPType
	ResponseTime        uint8
	Last, First, Active bool
	Status              uint8
	Segment             uint32
	// Length is the payload of the whole transfer in the first segment, and of the
	// last in the last. In an ACK it is the last segment that may be sent.
	Length uint32
}

func (h *RMPP) layout(c codec) {
	c.u8(&h.Version, 0)
	c.u8((*uint8)(&h.Type), 8)
	c.bits(&h.ResponseTime, 16, 5)
	c.flag(&h.Last, 21)
	c.flag(&h.First, 22)
	c.flag(&h.Active, 23)
	c.u8(&h.Status, 24)
	c.u32(&h.Segment, 32)
	c.u32(&h.Length, 64)
}

// RMPP returns the packet's RMPP header, which means nothing unless it is Active.
func (p *Packet) RMPP() (h RMPP) {
	h.layout(codec{p.MAD[rmppOffset:], false})
	return h
}

// SetRMPP makes p part of a transfer, or with a zero header a datagram on its own.
func (p *Packet) SetRMPP(h RMPP) {
	if h.Type != 0 {
		h.Version, h.Active, h.ResponseTime = rmppVersion, true, noResponseTime
	}
	h.layout(codec{p.MAD[rmppOffset:], true})
}

// Segments returns how many datagrams a table of that many bytes takes.
func Segments(size int) int { return max((size+SegmentSize-1)/SegmentSize, 1) }

// SetSegment makes the response p one segment of a table, counting from 1.
func (p *Packet) SetSegment(table []byte, number int) {
	count := Segments(len(table))
	h := RMPP{Type: RMPPData, Segment: uint32(number), First: number == 1, Last: number == count}
	filled := copy(p.Data(), table[(number-1)*SegmentSize:])
	clear(p.Data()[filled:])
	switch {
	case h.First:
		h.Length = uint32(len(table) + count*saHeaderSize)
	case h.Last:
		h.Length = uint32(filled + saHeaderSize)
	}
	p.SetRMPP(h)
}
