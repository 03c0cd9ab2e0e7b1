package mad

import "slices"

var (
	memberRecords  = RecordKind{0x38, 56, []int{128, 128, 32, 16, 2, 6, 8, 16, 2, 6, 2, 6, 4, 20, 8, 4, 4, 1}}
	informInfos    = RecordKind{AttrInformInfo, 40, nil}
	informRecords  = RecordKind{0xf3, 64, []int{128, 16, 48, 128, 16, 16, 16, 8, 8, 16, 16, 24, 3, 5, 8, 24}}
	serviceRecords = RecordKind{0x31, 176, slices.Concat([]int{64, 128, 16, 16, 32, 128, 512},
		slices.Repeat([]int{8}, 16), slices.Repeat([]int{16}, 8), []int{32, 32, 32, 32, 64, 64})}
)

// JoinState is the set of ways in which a port belongs to a multicast group.
type JoinState uint8

// The ways to belong. A group lives while it has a full member of either kind.
const (
	JoinFull JoinState = 1 << iota
	JoinNonMember
	JoinSendOnly
	JoinSendOnlyFull
)

// MemberRecord is the MCMemberRecord of 15.2.5.17: a multicast group and one port's place in it.
type MemberRecord struct {
	MGID, PortGID   GID
	QKey            uint32
	MLID            uint16
	MTU             Selected[MTU]
	TClass          uint8
	PKey            uint16
	Rate            Selected[Rate]
	Life            Selected[uint8]
	SL              uint8
	FlowLabel       uint32
	HopLimit, Scope uint8
	JoinState       JoinState
	Proxy           bool
}

// Components of a MemberRecord. The bit of a selector is the one below its value's.
const (
	MemberByMGID Components = 1 << iota
	MemberByPortGID
	MemberByQKey
	MemberByMLID
	_
	MemberByMTU
	MemberByTClass
	MemberByPKey
	_
	MemberByRate
	_
	MemberByLife
	MemberBySL
	MemberByFlowLabel
	MemberByHopLimit
	MemberByScope
	MemberByJoinState
	MemberByProxy
)

// Kind implements Record.
func (*MemberRecord) Kind() *RecordKind { return &memberRecords }

func (r *MemberRecord) layout(c codec) {
	c.bytes(r.MGID[:], 0)
	c.bytes(r.PortGID[:], 128)
	c.u32(&r.QKey, 256)
	c.u16(&r.MLID, 288)
	r.MTU.layout(c.at(304))
	c.u8(&r.TClass, 312)
	c.u16(&r.PKey, 320)
	r.Rate.layout(c.at(336))
	r.Life.layout(c.at(344))
	c.bits(&r.SL, 352, 4)
	c.wide(&r.FlowLabel, 356, 20)
	c.u8(&r.HopLimit, 376)
	c.bits(&r.Scope, 384, 4)
	c.bits((*uint8)(&r.JoinState), 388, 4)
	c.flag(&r.Proxy, 392)
}

// IsMulticast reports whether the GID names a group.
func (g GID) IsMulticast() bool { return g[0] == 0xff }

// ServiceRecord advertises a service at a port (15.2.5.14).
type ServiceRecord struct {
	ID   uint64
	GID  GID
	PKey uint16
	// Lease is in seconds.
	Lease uint32
	Key   [16]byte
	Name  NodeDescription
	// Data is 16 bytes, 8 words of 16 bits, 4 of 32 and 2 of 64, whose meaning is the service's.
	Data [64]byte
}

// Components of a ServiceRecord.
const (
	ServiceByID Components = 1 << iota
	ServiceByGID
	ServiceByPKey
	_
	ServiceByLease
	ServiceByKey
	ServiceByName
)

// EndlessLease is the lease of a service that never expires.
const EndlessLease = 0xffffffff

// Kind implements Record.
func (*ServiceRecord) Kind() *RecordKind { return &serviceRecords }

func (r *ServiceRecord) layout(c codec) {
	c.u64(&r.ID, 0)
	c.bytes(r.GID[:], 64)
	c.u16(&r.PKey, 192)
	c.u32(&r.Lease, 224)
	c.bytes(r.Key[:], 256)
	r.Name.layout(c.at(384))
	c.bytes(r.Data[:], 896)
}

// InformInfo asks for reports of notices, or for their end (13.4.8.3).
type InformInfo struct {
	// GID, or if that is zero the range of LIDs, says whom the notices must concern.
	GID                GID
	FirstLID, LastLID  uint16
	Generic, Subscribe bool
	Type, Trap         uint16
	QP                 uint32
	ResponseTime       uint8
	Producer           uint32
}

// The values by which an InformInfo takes any first LID, type or trap, and any producer.
const (
	InformAny         = 0xffff
	InformAnyProducer = 0xffffff
)

// Kind implements Record.
func (*InformInfo) Kind() *RecordKind { return &informInfos }

func (i *InformInfo) layout(c codec) {
	c.bytes(i.GID[:], 0)
	c.u16(&i.FirstLID, 128)
	c.u16(&i.LastLID, 144)
	c.flag(&i.Generic, 183)
	c.flag(&i.Subscribe, 191)
	c.u16(&i.Type, 192)
	c.u16(&i.Trap, 208)
	c.u24(&i.QP, 224)
	c.bits(&i.ResponseTime, 251, 5)
	c.u24(&i.Producer, 264)
}

// InformRecord is the InformInfoRecord of 15.2.5.12: one subscription of a port.
type InformRecord struct {
	Subscriber GID
	Serial     uint16
	Info       InformInfo
}

// InformBySubscriber is the first component of an InformRecord.
const InformBySubscriber Components = 1

// Kind implements Record.
func (*InformRecord) Kind() *RecordKind { return &informRecords }

func (r *InformRecord) layout(c codec) {
	c.bytes(r.Subscriber[:], 0)
	c.u16(&r.Serial, 128)
	r.Info.layout(c.at(192))
}
