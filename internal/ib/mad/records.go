package mad

var (
	nodeRecords   = RecordKind{0x11, 112, []int{16, 16, 8, 8, 8, 8, 64, 64, 64, 16, 16, 32, 8, 24, 512}}
	switchRecords = RecordKind{0x14, 24, []int{16, 16, 16, 16, 16, 16, 8, 8, 8, 5, 1, 2, 16, 16, 1, 1, 1, 1, 1, 11, 16}}
	smRecords     = RecordKind{0x18, 32, []int{16, 16, 64, 64, 32, 4, 4}}
	linkRecords   = RecordKind{0x20, 8, []int{16, 8, 8, 16}}
	portRecords   = RecordKind{0x12, 72, []int{
		16, 8, 8, 64, 64, 16, 16, 32, 16, 16, 8, 8, 8, 8, 4, 4, 4, 4, 2, 3, 3, 4, 4, 4, 4, 4, 4, 8, 8, 8, 4, 4, 3, 5,
		4, 1, 1, 1, 1, 16, 16, 16, 8, 1, 2, 5, 3, 5, 4, 4, 16, 8, 24, 16, 4, 4, 3, 5,
	}}
)

// NodeRecord describes a node as seen through one end port (15.2.5.2).
type NodeRecord struct {
	LID         uint16
	Info        NodeInfo
	Description NodeDescription
}

// Components of a NodeRecord.
const (
	NodeByGUID        Components = 1 << 7
	NodeByPortGUID    Components = 1 << 8
	NodeByDescription Components = 1 << 14
)

// Kind implements Record.
func (*NodeRecord) Kind() *RecordKind { return &nodeRecords }

func (r *NodeRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	r.Info.layout(c.at(32))
	r.Description.layout(c.at(352))
}

// PortInfoRecord is the record of 15.2.5.3.
type PortInfoRecord struct {
	LID           uint16
	Port, Options uint8
	Info          PortInfo
}

// Components of a PortInfoRecord.
const (
	PortByNumber       Components = 1 << 1
	PortByOptions      Components = 1 << 2
	PortByCapabilities Components = 1 << 7
)

// AtLeastCapabilities is the modifier by which a query for PortInfoRecords also
// matches the ports that have more capabilities than it names.
const AtLeastCapabilities = 1 << 31

// Kind implements Record.
func (*PortInfoRecord) Kind() *RecordKind { return &portRecords }

func (r *PortInfoRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	c.u8(&r.Port, 16)
	c.u8(&r.Options, 24)
	r.Info.layout(c.at(32))
}

// SwitchInfoRecord is the record of 15.2.5.5.
type SwitchInfoRecord struct {
	LID  uint16
	Info SwitchInfo
}

// Kind implements Record.
func (*SwitchInfoRecord) Kind() *RecordKind { return &switchRecords }

func (r *SwitchInfoRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	r.Info.layout(c.at(32))
}

// SMInfoRecord is the record of 15.2.5.10.
type SMInfoRecord struct {
	LID  uint16
	Info SMInfo
}

// Kind implements Record.
func (*SMInfoRecord) Kind() *RecordKind { return &smRecords }

func (r *SMInfoRecord) layout(c codec) {
	c.u16(&r.LID, 0)
	r.Info.layout(c.at(32))
}

// LinkRecord is one direction of a cable (15.2.5.13).
type LinkRecord struct {
	FromLID          uint16
	FromPort, ToPort uint8
	ToLID            uint16
}

// Components of a LinkRecord, whose FromLID is ByLID.
const (
	LinkByFromPort Components = 2 << iota
	LinkByToPort
	LinkByToLID
)

// Kind implements Record.
func (*LinkRecord) Kind() *RecordKind { return &linkRecords }

func (r *LinkRecord) layout(c codec) {
	c.u16(&r.FromLID, 0)
	c.u8(&r.FromPort, 16)
	c.u8(&r.ToPort, 24)
	c.u16(&r.ToLID, 32)
}
