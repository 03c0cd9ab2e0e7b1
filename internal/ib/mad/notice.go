package mad

// The generic trap numbers in use here (14.2.5.1).
const (
	TrapGIDInService    = 64
	TrapGIDOutOfService = 65
	TrapGroupCreated    = 66
	TrapGroupDeleted    = 67
	TrapLinkChange      = 128
	TrapLinkIntegrity   = 129
	TrapBufferOverrun   = 130
	TrapFlowControl     = 131
	TrapLocalChange     = 144
	TrapBadMKey         = 256
	TrapBadQKey         = 258
)

// The notice types in use here.
const (
	NoticeUrgent   = 1
	NoticeSecurity = 2
	NoticeSubnet   = 3
	NoticeInfo     = 4
)

// ProducerManager is the producer type of notices that a class manager issues.
// Agents give their NodeType.
const ProducerManager = 4

// Notice is the attribute of 13.4.8.2.
type Notice struct {
	Generic   bool
	Type      uint8
	Producer  uint32
	Trap      uint16
	IssuerLID uint16
	Details   [54]byte
	// IssuerGID is in reports only: a trap has no room for it.
	IssuerGID GID
}

func (n *Notice) layout(c codec) {
	c.flag(&n.Generic, 0)
	c.bits(&n.Type, 1, 7)
	c.u24(&n.Producer, 8)
	c.u16(&n.Trap, 32)
	c.u16(&n.IssuerLID, 48)
	c.bytes(n.Details[:], 80)
	c.bytes(n.IssuerGID[:], 512)
}

// LinkChange is trap 128: a port of the switch at lid went up or down.
func LinkChange(lid uint16) Notice {
	n := Notice{Generic: true, Type: NoticeUrgent, Producer: uint32(Switch), Trap: TrapLinkChange, IssuerLID: lid}
	wire.PutUint16(n.Details[:], lid)
	return n
}

// CapabilityChange is trap 144: the port at lid has new capabilities.
func CapabilityChange(producer NodeType, lid uint16, capabilities uint32) Notice {
	n := Notice{Generic: true, Type: NoticeInfo, Producer: uint32(producer), Trap: TrapLocalChange, IssuerLID: lid}
	wire.PutUint16(n.Details[2:], lid)
	wire.PutUint32(n.Details[6:], capabilities)
	return n
}

// subjectAt is where the details of traps 64 to 67 hold their GID.
const subjectAt = 6

// GIDChange is one of the traps 64 to 67: a port or a multicast group came or went.
func GIDChange(trap uint16, subject GID, issuerLID uint16, issuer GID) Notice {
	n := Notice{Generic: true, Type: NoticeSubnet, Producer: ProducerManager, Trap: trap, IssuerLID: issuerLID, IssuerGID: issuer}
	copy(n.Details[subjectAt:], subject[:])
	return n
}

// Subject returns the port or the group that one of the traps 64 to 67 is about.
func (n *Notice) Subject() GID { return GID(n.Details[subjectAt:]) }

// BadMKey is trap 256: the port at lid refused a request from the port at sender.
func BadMKey(producer NodeType, lid, sender uint16, refused *Packet) Notice {
	n := Notice{Generic: true, Type: NoticeSecurity, Producer: uint32(producer), Trap: TrapBadMKey, IssuerLID: lid}
	wire.PutUint16(n.Details[2:], sender)
	n.Details[6] = byte(refused.Method())
	wire.PutUint16(n.Details[8:], uint16(refused.Attr()))
	wire.PutUint32(n.Details[10:], refused.Modifier())
	wire.PutUint64(n.Details[14:], refused.MKey())
	if refused.Class() == ClassDirected {
		const directed = 0x80
		wire.PutUint16(n.Details[2:], PermissiveLID) // a directed route names no sender
		n.Details[23] = directed | byte(copy(n.Details[24:], refused.ReturnPath()))
	}
	return n
}

// KeyViolation is what traps 256 and 258 tell of the packet that was refused.
type KeyViolation struct {
	// Sender is PermissiveLID for a directed route, of which ReturnPath has the ports that it came in by.
	Sender     uint16
	ReturnPath Path
	Key        uint64
}

// KeyViolation reads trap 256 or 258.
func (n *Notice) KeyViolation() KeyViolation {
	if n.Trap == TrapBadQKey {
		return KeyViolation{Sender: wire.Uint16(n.Details[2:]), Key: uint64(wire.Uint32(n.Details[6:]))}
	}
	const hopBits = 0x3f
	return KeyViolation{wire.Uint16(n.Details[2:]), n.Details[24:][:min(int(n.Details[23]&hopBits), len(n.Details)-24)], wire.Uint64(n.Details[14:])}
}

// Port returns the number of the port that one of the traps 129 to 131 is about.
func (n *Notice) Port() uint8 { return n.Details[4] }
