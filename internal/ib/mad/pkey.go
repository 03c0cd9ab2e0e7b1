package mad

// The traps by which an end port, and a switch's other ports, report a wrong P_Key.
const (
	TrapBadPKey         = 257
	TrapBadPKeyAtSwitch = 259
)

// SamePartition reports whether two P_Keys are of one partition, whatever their membership.
func SamePartition(a, b uint16) bool { return (a^b)&^FullMember == 0 && a&^FullMember != 0 }

// MayTalk reports whether the holders of two P_Keys may exchange packets (10.9.3).
func MayTalk(a, b uint16) bool { return SamePartition(a, b) && (a|b)&FullMember != 0 }

// KeyIn returns the best key of a partition in a port's table, or 0.
func KeyIn(table []uint16, partition uint16) (best uint16) {
	for _, key := range table {
		if SamePartition(key, partition) {
			best = max(best, key)
		}
	}
	return best
}

// ChoosePKey returns the key with which one port would send to another: that of the first
// partition in which they may talk, or else of one that they share, or else its first.
func ChoosePKey(from, to []uint16) (chosen uint16) {
	for _, key := range from {
		switch theirs := KeyIn(to, key); {
		case MayTalk(KeyIn(from, key), theirs):
			return KeyIn(from, key)
		case key&^FullMember != 0 && (chosen == 0 || theirs != 0 && KeyIn(to, chosen) == 0):
			chosen = key
		}
	}
	return chosen
}

// PKeyViolation is a packet that a port refused for its P_Key.
type PKeyViolation struct {
	SLID, DLID, PKey uint16
	// Port is set if a switch refused it.
	Port uint8
}

const violationPortAt = 50

// Notice returns the trap that the node at lid sends of it.
func (v PKeyViolation) Notice(producer NodeType, lid uint16) Notice {
	n := Notice{Generic: true, Type: NoticeSecurity, Producer: uint32(producer), Trap: TrapBadPKey, IssuerLID: lid}
	wire.PutUint16(n.Details[2:], v.SLID)
	wire.PutUint16(n.Details[4:], v.DLID)
	if producer != Switch {
		wire.PutUint16(n.Details[8:], v.PKey)
		return n
	}
	const lidsKeyAndPortValid = 0xe060
	n.Trap, n.Details[violationPortAt] = TrapBadPKeyAtSwitch, v.Port
	wire.PutUint16(n.Details[:], lidsKeyAndPortValid)
	wire.PutUint16(n.Details[6:], v.PKey)
	wire.PutUint16(n.Details[48:], lid)
	return n
}

// Violation is the reverse of PKeyViolation.Notice.
func (n *Notice) Violation() (v PKeyViolation, isOne bool) {
	v = PKeyViolation{SLID: wire.Uint16(n.Details[2:]), DLID: wire.Uint16(n.Details[4:]), PKey: wire.Uint16(n.Details[8:])}
	if n.Trap == TrapBadPKeyAtSwitch {
		v.PKey, v.Port = wire.Uint16(n.Details[6:]), n.Details[violationPortAt]
	}
	return v, n.Generic && (n.Trap == TrapBadPKey || n.Trap == TrapBadPKeyAtSwitch)
}
