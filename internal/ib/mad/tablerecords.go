package mad

var (
	laneRecords        = RecordKind{0x13, 16, []int{16, 8, 8, 32, 64}}
	linearRecords      = RecordKind{0x15, 72, []int{16, 16, 32, 512}}
	multicastRecords   = RecordKind{0x17, 72, []int{16, 4, 3, 9, 32, 512}}
	guidRecords        = RecordKind{0x30, 72, []int{16, 8, 8, 32, 64, 64, 64, 64, 64, 64, 64, 64}}
	pkeyRecords        = RecordKind{0x33, 72, []int{16, 16, 8, 24, 512}}
	arbitrationRecords = RecordKind{0x36, 72, []int{16, 8, 8, 32, 512}}
)

// TableRecordHeader is how many bytes of each table record precede its block of the table.
const TableRecordHeader = 8

// The components that follow ByLID in the table records.
const (
	SLToVLByInPort     Components = 1 << 1
	SLToVLByOutPort    Components = 1 << 2
	LFTByBlock         Components = 1 << 1
	MFTByPosition      Components = 1 << 1
	MFTByBlock         Components = 1 << 3
	GUIDsByBlock       Components = 1 << 1
	PKeysByBlock       Components = 1 << 1
	PKeysByPort        Components = 1 << 2
	ArbitrationByPort  Components = 1 << 1
	ArbitrationByBlock Components = 1 << 2
)

// GUIDsByEntry is the component of the i-th GUID of a GUIDInfoRecord.
func GUIDsByEntry(i int) Components { return 1 << (4 + i) }

// SLToVLRecord is the record of 15.2.5.4.
type SLToVLRecord struct {
	LID             uint16
	InPort, OutPort uint8
	Lanes           SLToVL
}

// Kind implements Record.
func (*SLToVLRecord) Kind() *RecordKind { return &laneRecords }

func (r *SLToVLRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u8(&r.InPort, 16)
	c.u8(&r.OutPort, 24)
	r.Lanes.layout(c.at(64))
}

// LFTRecord is a block of a linear forwarding table (15.2.5.6).
type LFTRecord struct {
	LID, Block uint16
	Ports      [LinearBlockSize]uint8
}

// Kind implements Record.
func (*LFTRecord) Kind() *RecordKind { return &linearRecords }

func (r *LFTRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u16(&r.Block, 16)
	c.bytes(r.Ports[:], 64)
}

// MFTRecord is a block of a multicast forwarding table (15.2.5.8).
type MFTRecord struct {
	LID      uint16
	Position uint8
	Block    uint32
	Masks    MulticastBlock
}

// Kind implements Record.
func (*MFTRecord) Kind() *RecordKind { return &multicastRecords }

func (r *MFTRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.bits(&r.Position, 16, 4)
	c.wide(&r.Block, 23, 9)
	r.Masks.layout(c.at(64))
}

// GUIDInfoRecord is the record of 15.2.5.18.
type GUIDInfoRecord struct {
	LID   uint16
	Block uint8
	GUIDs GUIDBlock
}

// Kind implements Record.
func (*GUIDInfoRecord) Kind() *RecordKind { return &guidRecords }

func (r *GUIDInfoRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u8(&r.Block, 16)
	r.GUIDs.layout(c.at(64))
}

// PKeyRecord is a block of a port's P_Key table (15.2.5.11).
type PKeyRecord struct {
	LID, Block uint16
	Port       uint8
	Keys       PKeyBlock
}

// Kind implements Record.
func (*PKeyRecord) Kind() *RecordKind { return &pkeyRecords }

func (r *PKeyRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u16(&r.Block, 16)
	c.u8(&r.Port, 32)
	r.Keys.layout(c.at(64))
}

// ArbitrationRecord is a block of a port's arbitration tables (15.2.5.9).
type ArbitrationRecord struct {
	LID         uint16
	Port, Block uint8
	Weights     ArbitrationBlock
}

// Kind implements Record.
func (*ArbitrationRecord) Kind() *RecordKind { return &arbitrationRecords }

func (r *ArbitrationRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u8(&r.Port, 16)
	c.u8(&r.Block, 24)
	r.Weights.layout(c.at(64))
}
