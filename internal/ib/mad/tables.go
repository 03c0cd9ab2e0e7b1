package mad

// NoRoute is the forwarding entry that discards packets.
const NoRoute = 0xff

// How many entries one datagram carries of each table.
const (
	LinearBlockSize      = 64
	MulticastBlockSize   = 32
	PKeyBlockSize        = 32
	ArbitrationBlockSize = 32
	GUIDBlockSize        = 8
)

// A block of the linear forwarding table (14.2.5.10) is a port for each of 64
// LIDs, which is Packet.Data as it stands.

// MulticastBlock is the attribute of 14.2.5.12: for each of 32 multicast LIDs,
// a mask of 16 ports.
type MulticastBlock [MulticastBlockSize]uint16

func (b *MulticastBlock) layout(c codec) { c.words(b[:]) }

// MulticastModifier selects a block, and with position the ports from 16*position.
func MulticastModifier(block, position int) uint32 { return uint32(position)<<28 | uint32(block) }

// FullMember is the bit of a P_Key that makes its holder a full member.
const FullMember = 0x8000

// DefaultPKey is full membership of the default partition.
const DefaultPKey = 0xffff

// PKeyBlock is the attribute of 14.2.5.7.
type PKeyBlock [PKeyBlockSize]uint16

func (b *PKeyBlock) layout(c codec) { c.words(b[:]) }

func (c codec) words(words []uint16) {
	for i := range words {
		c.u16(&words[i], 16*i)
	}
}

// SLToVL is the attribute of 14.2.5.8: the lane for each service level.
type SLToVL [16]uint8

func (t *SLToVL) layout(c codec) {
	for sl := range t {
		c.bits(&t[sl], 4*sl, 4)
	}
}

// Weight is one turn of a lane in an arbitration table, in units of 64 bytes.
type Weight struct {
	VL     uint8 `json:"vl"`
	Weight uint8 `json:"weight"`
}

// ArbitrationBlock is the attribute of 14.2.5.9.
type ArbitrationBlock [ArbitrationBlockSize]Weight

// The first block of each arbitration table, for the high half of the modifier.
const (
	LowArbitration  = 1
	HighArbitration = 3
)

func (b *ArbitrationBlock) layout(c codec) {
	for i := range b {
		c.bits(&b[i].VL, 16*i+4, 4)
		c.u8(&b[i].Weight, 16*i+8)
	}
}

// GUIDBlock is the attribute of 14.2.5.5.
type GUIDBlock [GUIDBlockSize]GUID

func (b *GUIDBlock) layout(c codec) {
	for i := range b {
		c.guid(&b[i], 64*i)
	}
}

// ManagementVL carries only subnet management packets. Data that is mapped to it is dropped.
const ManagementVL = 15
