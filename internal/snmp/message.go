package snmp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gosnmp/gosnmp"
)

// MostDatagram is the most that UDP carries.
const MostDatagram = 65507

var errMalformed = errors.New("malformed message")

// Header is what a message says before it is checked. gosnmp has no way to
// read that alone, and it decides which keys to check the message with.
type Header struct {
	Version   gosnmp.SnmpVersion
	Community string

	ID, MaxSize uint32
	Flags       gosnmp.SnmpV3MsgFlags
	Engine      Stamp
	User        string
}

// reader takes BER elements off the front of data. After a fault it yields only zeros.
type reader struct {
	data   []byte
	failed *bool
}

func (r *reader) next(tag gosnmp.Asn1BER) reader {
	if len(r.data) >= 2 && r.data[0] == byte(tag) {
		size, rest := uint64(r.data[1]), r.data[2:]
		if digits := int(size) - 0x80; digits > 0 && digits <= min(4, len(rest)) {
			size, rest = unsigned(rest[:digits]), rest[digits:]
		} else if digits >= 0 {
			size = math.MaxUint64
		}
		if size <= uint64(len(rest)) {
			r.data = rest[size:]
			return reader{rest[:size], r.failed}
		}
	}
	*r.failed, r.data = true, nil
	return *r
}

func unsigned(digits []byte) (n uint64) {
	for _, digit := range digits {
		n = n<<8 | uint64(digit)
	}
	return n
}

func (r *reader) sequence() reader { return r.next(gosnmp.Asn1BER(gosnmp.Sequence)) }

func (r *reader) text() string { return string(r.next(gosnmp.OctetString).data) }

func (r *reader) number() uint32 {
	digits := r.next(gosnmp.Integer).data
	n := unsigned(digits)
	*r.failed = *r.failed || len(digits) == 0 || len(digits) > 5 || n > math.MaxUint32
	return uint32(n)
}

// ReadHeader checks nothing but the form.
func ReadHeader(datagram []byte) (h Header, err error) {
	failed := false
	message := (&reader{datagram, &failed}).sequence()
	switch version := message.number(); version {
	case uint32(gosnmp.Version1), uint32(gosnmp.Version2c):
		h.Version, h.Community = gosnmp.SnmpVersion(version), message.text()
	case uint32(gosnmp.Version3):
		global := message.sequence()
		h.Version, h.ID, h.MaxSize = gosnmp.Version3, global.number(), global.number()
		flags, model := global.text(), global.number()
		wrapped := message.next(gosnmp.OctetString)
		usm := wrapped.sequence()
		h.Engine, h.User = Stamp{usm.text(), usm.number(), usm.number()}, usm.text()
		if len(flags) != 1 || model != uint32(gosnmp.UserSecurityModel) || h.MaxSize < 484 || len(h.Engine.ID) > 32 || len(h.User) > 32 {
			return h, errMalformed
		}
		h.Flags = gosnmp.SnmpV3MsgFlags(flags[0])
		failed = failed || h.Level() == gosnmp.AuthPriv&^gosnmp.AuthNoPriv // encrypted, but not signed
	default:
		failed = true
	}
	if failed {
		return h, errMalformed
	}
	return h, nil
}

// Level returns the security level that the message claims.
func (h Header) Level() gosnmp.SnmpV3MsgFlags { return h.Flags & gosnmp.AuthPriv }

// Decode reads the message. If it claims to be signed, it must be signed by user.
func (h Header) Decode(datagram []byte, user *User) (p *gosnmp.SnmpPacket, err error) {
	defer contain(&err)
	codec := gosnmp.GoSNMP{Version: h.Version}
	switch {
	case h.Version != gosnmp.Version3:
	case h.Level() == gosnmp.NoAuthNoPriv:
		codec.SecurityParameters = h.Engine.parameters(h.User)
	case user == nil:
		return nil, errMalformed
	default:
		codec.SecurityParameters = user.parameters(h.Engine)
	}
	// SnmpDecodePacket would not check the signature. Both overwrite their input.
	if p, err = codec.UnmarshalTrap(bytes.Clone(datagram), true); err != nil {
		return nil, err
	}
	// If gosnmp read another header than we did, it checked with other keys.
	usm, _ := p.SecurityParameters.(*gosnmp.UsmSecurityParameters)
	if p.Version != h.Version || p.Version == gosnmp.Version3 && (p.MsgFlags != h.Flags || p.SecurityModel != gosnmp.UserSecurityModel ||
		h.Engine != Stamp{usm.AuthoritativeEngineID, usm.AuthoritativeEngineBoots, usm.AuthoritativeEngineTime}) {
		return nil, errMalformed
	}
	return p, nil
}

// Encode is MarshalMsg without its panics, which a value echoed from a request may cause.
func Encode(p *gosnmp.SnmpPacket) (datagram []byte, err error) {
	defer contain(&err)
	if p.Version == gosnmp.Version3 || p.RequestID <= math.MaxInt32 {
		return p.MarshalMsg()
	}
	// gosnmp would write a negative request id as a large positive one, which its owner does not know again.
	standIn := *p
	standIn.RequestID = math.MaxInt32
	if datagram, err = standIn.MarshalMsg(); err == nil {
		message := (&reader{datagram, new(bool)}).sequence()
		_, _ = message.number(), message.text()
		pdu := message.next(gosnmp.Asn1BER(p.PDUType))
		binary.BigEndian.PutUint32(pdu.next(gosnmp.Integer).data, p.RequestID)
	}
	return datagram, err
}

func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", errMalformed, cause)
	}
}

// Unsigned makes p a version 3 message with no security, as discovery and most reports are.
func Unsigned(p *gosnmp.SnmpPacket, at Stamp, user string) {
	p.Version, p.SecurityModel, p.SecurityParameters, p.MsgMaxSize = gosnmp.Version3, gosnmp.UserSecurityModel, at.parameters(user), MostDatagram
}
