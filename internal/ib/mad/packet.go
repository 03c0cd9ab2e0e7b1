// Package mad holds InfiniBand's management datagrams: their wire formats, the
// Port they travel through, and a client that keeps many in flight.
//
// Section numbers refer to volume 1 of the InfiniBand Architecture Specification.
package mad

import (
	"encoding/binary"
	"fmt"
)

// Size is the length of every management datagram.
const Size = 256

// The LID space (4.1.3).
const (
	MaxUnicastLID     = 0xbfff
	FirstMulticastLID = 0xc000
	PermissiveLID     = 0xffff
)

// Class is a management class (13.4.4).
type Class uint8

// The classes in use here.
const (
	ClassSubnet         Class = 0x01
	ClassAdministration Class = 0x03
	ClassPerformance    Class = 0x04
	ClassMellanox       Class = 0x0a
	ClassPing           Class = 0x32
	ClassDirected       Class = 0x81
)

// IsSMP reports whether the class travels on queue pair 0 and VL15.
func (c Class) IsSMP() bool { return c == ClassSubnet || c == ClassDirected }

// Method is a management method (13.4.5).
type Method uint8

// The methods in use here.
const (
	Get         Method = 0x01
	Set         Method = 0x02
	Trap        Method = 0x05
	Report      Method = 0x06
	TrapRepress Method = 0x07
	GetTable    Method = 0x12
	Delete      Method = 0x15
	GetResp     Method = 0x81

	responseBit Method = 0x80
)

// Attr identifies an attribute within its class.
type Attr uint16

// Status is the status field of a response (13.4.7). Any but zero is an error.
type Status uint16

// The statuses common to all classes.
const (
	StatusBusy         Status = 0x01
	StatusRedirect     Status = 0x02
	StatusBadVersion   Status = 0x04
	StatusBadMethod    Status = 0x08
	StatusBadAttribute Status = 0x0c
	StatusBadValue     Status = 0x1c
)

func (s Status) Error() string {
	cause := "refused"
	switch s {
	case StatusBusy:
		cause = "busy"
	case StatusBadVersion:
		cause = "unsupported class version"
	case StatusBadMethod:
		cause = "unsupported method"
	case StatusBadAttribute:
		cause = "unsupported attribute"
	case StatusBadValue:
		cause = "invalid attribute value or modifier"
	}
	return fmt.Sprintf("%s (MAD status 0x%04x)", cause, uint16(s))
}

// Packet is a datagram and its addresses. The methods read and write the
// common header (13.4.3) in place.
type Packet struct {
	DLID, SLID    uint16
	DestQP, SrcQP uint32
	// QKey is 0 for that of queue pair 1. Only a request that was redirected has another.
	QKey uint32
	// SL and PKeyIndex are those that a request came with, which its answer must use too.
	SL        uint8
	PKeyIndex uint16
	// GID is that of the far end if the datagram has a global route header, as those of SR-IOV functions do.
	// An answer must keep it and the fields after it. LocalGID is the index of the port's own GID.
	GID                              [16]byte
	FlowLabel                        uint32
	LocalGID, TrafficClass, HopLimit uint8
	// Lost marks a request handed back to its sender because nothing answered.
	Lost bool
	MAD  [Size]byte
}

// directionBit marks a directed-route SMP on its way back.
const directionBit = 0x8000

var wire = binary.BigEndian

// Request resets p to an empty request for the agent at lid.
func (p *Packet) Request(lid uint16, class Class, method Method, attr Attr, modifier uint32) {
	*p = Packet{DLID: lid}
	p.MAD[0], p.MAD[1], p.MAD[2], p.MAD[3] = 1, byte(class), 1, byte(method)
	if class == ClassAdministration {
		p.MAD[2] = 2
	}
	if !class.IsSMP() {
		p.DestQP, p.SrcQP = 1, 1
	}
	wire.PutUint16(p.MAD[16:], uint16(attr))
	wire.PutUint32(p.MAD[20:], modifier)
}

// Answer turns the request p into its response, addressed to the sender.
func (p *Packet) Answer(status Status) {
	p.DLID, p.SLID = p.SLID, p.DLID
	p.DestQP, p.SrcQP = p.SrcQP, p.DestQP
	switch method := p.Method(); method {
	case Set:
		p.SetMethod(GetResp)
	case Trap:
		p.SetMethod(TrapRepress)
	default:
		p.SetMethod(method | responseBit)
	}
	if p.Class() == ClassDirected {
		status |= directionBit
	}
	wire.PutUint16(p.MAD[4:], uint16(status))
}

// redirect addresses the request p to where a reply's ClassPortInfo sends it (13.5.2), and reports whether that is elsewhere.
func (p *Packet) redirect(reply *Packet) bool {
	const slAt, lidAt, qpAt, qkeyAt = 25, 28, 32, 36
	info, before := reply.Data(), *p
	if p.Class().IsSMP() || wire.Uint16(info[lidAt:]) == 0 { // by GID alone it would take a path record
		return false
	}
	p.DLID, p.DestQP, p.QKey, p.SL = wire.Uint16(info[lidAt:]), wire.Uint32(info[qpAt:])&0xffffff, wire.Uint32(info[qkeyAt:]), info[slAt]>>4
	return *p != before
}

// BaseVersion is 1 in every datagram that this package understands.
func (p *Packet) BaseVersion() uint8 { return p.MAD[0] }

// Class returns the management class.
func (p *Packet) Class() Class { return Class(p.MAD[1]) }

// ClassVersion returns the version of the class.
func (p *Packet) ClassVersion() uint8 { return p.MAD[2] }

// Method returns the method, response bit included.
func (p *Packet) Method() Method { return Method(p.MAD[3]) }

// SetMethod replaces the method.
func (p *Packet) SetMethod(m Method) { p.MAD[3] = byte(m) }

// IsResponse reports whether p answers an earlier datagram.
func (p *Packet) IsResponse() bool {
	return p.Method()&responseBit != 0 || p.Method() == TrapRepress
}

// Status returns the status without a directed route's direction bit.
func (p *Packet) Status() Status {
	status := Status(wire.Uint16(p.MAD[4:]))
	if p.Class() == ClassDirected {
		status &^= directionBit
	}
	return status
}

// TID returns the transaction id. Only the low half is the application's:
// drivers and simulators use the high half to steer responses.
func (p *Packet) TID() uint64 { return wire.Uint64(p.MAD[8:]) }

// SetTID replaces the transaction id.
func (p *Packet) SetTID(tid uint64) { wire.PutUint64(p.MAD[8:], tid) }

// Attr returns the attribute id.
func (p *Packet) Attr() Attr { return Attr(wire.Uint16(p.MAD[16:])) }

// Modifier returns the attribute modifier.
func (p *Packet) Modifier() uint32 { return wire.Uint32(p.MAD[20:]) }

// Data returns the part of the datagram that holds the attribute.
func (p *Packet) Data() []byte {
	switch p.Class() {
	case ClassSubnet, ClassDirected:
		return p.MAD[64:128]
	case ClassAdministration:
		return p.MAD[56:]
	case ClassMellanox:
		return p.MAD[32:]
	case ClassPing:
		return p.MAD[40:]
	default:
		return p.MAD[64:]
	}
}

// Load decodes the packet's data into attribute.
func (p *Packet) Load(attribute Attribute) { Decode(p.Data(), attribute) }

// Store encodes attribute as the packet's data.
func (p *Packet) Store(attribute Attribute) { Encode(p.Data(), attribute) }
