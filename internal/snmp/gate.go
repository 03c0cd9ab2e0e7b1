package snmp

import (
	"crypto/subtle"
	"net/netip"
	"slices"

	"github.com/gosnmp/gosnmp"
)

// maxSenders bounds the engines whose clocks a gate follows. Only one that knows a key is entered.
const maxSenders = 4096

// Gate lets in the messages that carry the right community or key, and counts the rest. It serves one goroutine.
type Gate struct {
	Engine      Clock
	Credentials func() Credentials
	Stats       *Stats
	// Takes lists the PDUs for Handle, which returns the reply or nil.
	Takes  []gosnmp.PDUType
	Handle func(*Request) []byte

	senders map[string]Stamp
}

// Request is a message that was let in.
type Request struct {
	*gosnmp.SnmpPacket
	From netip.AddrPort
	// User is nil below version 3.
	User   *User
	engine Stamp
}

// Response encodes the answer to the request.
func (r *Request) Response(status gosnmp.SNMPError, index int, variables []gosnmp.SnmpPDU) ([]byte, error) {
	p := &gosnmp.SnmpPacket{
		Version: r.Version, Community: r.Community, PDUType: gosnmp.GetResponse, MsgID: r.MsgID, RequestID: r.RequestID,
		ContextEngineID: r.ContextEngineID, ContextName: r.ContextName, Error: status, ErrorIndex: uint8(index), Variables: variables,
	}
	if r.User != nil {
		r.User.Secure(p, r.engine, r.User.Level())
	}
	return Encode(p)
}

// Answer returns the reply to a datagram, or nil.
func (g *Gate) Answer(datagram []byte, from netip.AddrPort) []byte {
	h, err := ReadHeader(datagram)
	if err != nil {
		g.Stats[Malformed].Add(1)
		return nil
	}
	r := &Request{From: from, engine: g.Engine.Now()}
	outcome := g.admit(h, datagram, r)
	if outcome == Accepted && (!slices.Contains(g.Takes, r.PDUType) || !exists(r.PDUType, r.Version)) {
		outcome = Unexpected
	}
	count := g.Stats[outcome].Add(1)
	switch {
	case outcome == Accepted:
		return g.Handle(r)
	case outcome <= WrongKey && h.Flags&gosnmp.Reportable != 0:
		return report(h, datagram, r, Counter32(count).At(USMStats.Sub(uint32(outcome), 0)), outcome == Untimely)
	default:
		return nil
	}
}

func exists(pdu gosnmp.PDUType, version gosnmp.SnmpVersion) bool {
	if version == gosnmp.Version1 {
		return pdu <= gosnmp.Trap
	}
	return pdu != gosnmp.Trap
}

func (g *Gate) admit(h Header, datagram []byte, r *Request) Outcome {
	allowed := g.Credentials()
	if h.Version == gosnmp.Version3 {
		return g.admitUser(h, datagram, r, allowed.Users[h.User])
	}
	if allowed.Community == "" || subtle.ConstantTimeCompare([]byte(h.Community), []byte(allowed.Community)) == 0 {
		return WrongCommunity
	}
	var err error
	if r.SnmpPacket, err = h.Decode(datagram, nil); err != nil {
		return Malformed
	}
	return Accepted
}

// admitUser follows RFC 3414, 3.2. A trap goes by its sender's engine, and all else by ours.
func (g *Gate) admitUser(h Header, datagram []byte, r *Request, user *User) Outcome {
	ours := h.Engine.ID == r.engine.ID
	switch {
	case !ours && (!validEngineID(h.Engine.ID) || !slices.Contains(g.Takes, gosnmp.SNMPv2Trap)):
		return UnknownEngine
	case user == nil:
		return UnknownUser
	case h.Level() != user.Level():
		return LowSecurity
	}
	var err error
	if r.SnmpPacket, err = h.Decode(datagram, user); err != nil {
		return WrongKey
	}
	r.User = user
	switch {
	case !ours && r.PDUType != gosnmp.SNMPv2Trap:
		return UnknownEngine
	case !ours && !g.follow(h.Engine):
		return Untimely
	case ours && (h.Engine.Boots != r.engine.Boots || max(h.Engine.Time, r.engine.Time)-min(h.Engine.Time, r.engine.Time) > timeWindow):
		return Untimely
	default:
		return Accepted
	}
}

// follow notes a sender's clock, and reports whether the reading is recent enough not to be a replay.
func (g *Gate) follow(s Stamp) bool {
	latest, known := g.senders[s.ID]
	if known && (s.Boots < latest.Boots || s.Boots == latest.Boots && s.Time <= latest.Time) {
		return s.Boots == latest.Boots && latest.Time-s.Time <= timeWindow
	}
	if g.senders == nil || !known && len(g.senders) >= maxSenders {
		g.senders = map[string]Stamp{}
	}
	g.senders[s.ID] = s
	return true
}

// report tells a version 3 sender why it was refused. One that gives our time is signed, so that it can be trusted.
func report(h Header, datagram []byte, r *Request, counter gosnmp.SnmpPDU, signed bool) []byte {
	p := &gosnmp.SnmpPacket{PDUType: gosnmp.Report, MsgID: h.ID, ContextEngineID: r.engine.ID, Variables: []gosnmp.SnmpPDU{counter}}
	if r.SnmpPacket == nil {
		r.SnmpPacket, _ = h.Decode(datagram, nil) // only for its request id, where that can be read
	}
	if r.SnmpPacket != nil {
		p.RequestID = r.RequestID
	}
	if signed {
		r.User.Secure(p, r.engine, gosnmp.AuthNoPriv)
	} else {
		Unsigned(p, r.engine, h.User)
	}
	reply, _ := Encode(p)
	return reply
}
