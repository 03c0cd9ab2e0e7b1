package mad

// PortState is a port's logical state. Zero in a Set leaves it as it is.
type PortState uint8

// The logical states, in the order a port passes through them.
const (
	Down PortState = 1 + iota
	Init
	Armed
	Active
)

func (s PortState) String() string {
	return nameOf(uint8(s), "NoChange", "Down", "Initialize", "Armed", "Active")
}

// MarshalText implements encoding.TextMarshaler.
func (s PortState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// PhysState is a port's physical state. Zero in a Set leaves it as it is.
type PhysState uint8

// The physical states that a manager may set or meets at rest.
const (
	Sleep    PhysState = 1
	Polling  PhysState = 2
	Disabled PhysState = 3
	LinkUp   PhysState = 5
)

// IsTraining reports a port that has a signal, and is working on its link.
func (s PhysState) IsTraining() bool {
	const training, errorRecovery = 4, 6
	return s == training || s == errorRecovery
}

func (s PhysState) String() string {
	return nameOf(uint8(s), "NoChange", "Sleep", "Polling", "Disabled",
		"PortConfigurationTraining", "LinkUp", "LinkErrorRecovery", "PhyTest")
}

// MarshalText implements encoding.TextMarshaler.
func (s PhysState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Bits of PortInfo.Capabilities.
const (
	CapIsSM             = 1 << 1
	CapTraps            = 1 << 3
	CapSLMapping        = 1 << 6
	CapSystemGUID       = 1 << 11
	CapExtendedSpeeds   = 1 << 14
	CapCapabilities2    = 1 << 15
	CapVendorClass      = 1 << 20
	CapCapabilityNotice = 1 << 22
	CapClientReregister = 1 << 25
)

// Cap2ExtendedSpeeds2 is the bit of PortInfo.Capabilities2 that makes the XDR fields valid.
const Cap2ExtendedSpeeds2 = 1 << 11

// MTU is a payload size as InfiniBand encodes it: 1 is 256 bytes, 5 is 4096.
type MTU uint8

// The sizes that hardware offers as its largest.
const (
	MTU2048 MTU = 4
	MTU4096 MTU = 5
)

// Bytes returns the size, or 0 for an invalid code.
func (m MTU) Bytes() int {
	if m < 1 || m > MTU4096 {
		return 0
	}
	return 128 << m
}

// PortInfo is the attribute of 14.2.5.6. A switch keeps the fields that
// address it (keys, LIDs, capabilities) on port 0 only.
type PortInfo struct {
	MKey, Prefix        uint64
	LID, SMLID          uint16
	Capabilities        uint32
	DiagCode, MKeyLease uint16
	LocalPort           uint8

	WidthEnabled, WidthSupported, WidthActive Width
	SpeedEnabled, SpeedSupported, SpeedActive uint8
	ExtEnabled, ExtSupported, ExtActive       uint8
	Ext2Enabled, Ext2Supported, Ext2Active    uint8

	State             PortState
	Phys, DownDefault PhysState
	ProtectBits, LMC  uint8

	NeighborMTU, MTUCap         MTU
	SMSL, InitType, InitReply   uint8
	VLCap, OperationalVLs       uint8
	HighLimit, HighCap, LowCap  uint8
	StallCount, HeadOfQueueLife uint8

	EnforceInbound, EnforceOutbound     bool
	FilterRawInbound, FilterRawOutbound bool

	MKeyViolations, PKeyViolations, QKeyViolations uint16

	GUIDCap                       uint8
	ClientReregister              bool
	MulticastTrapSuppression      uint8
	SubnetTimeout, ResponseTime   uint8
	LocalPhyErrors, OverrunErrors uint8
	MaxCreditHint, Capabilities2  uint16
	RoundTrip                     uint32
}

func (p *PortInfo) layout(c codec) {
	c.u64(&p.MKey, 0)
	c.u64(&p.Prefix, 64)
	c.u16(&p.LID, 128)
	c.u16(&p.SMLID, 144)
	c.u32(&p.Capabilities, 160)
	c.u16(&p.DiagCode, 192)
	c.u16(&p.MKeyLease, 208)
	c.u8(&p.LocalPort, 224)
	c.u8((*uint8)(&p.WidthEnabled), 232)
	c.u8((*uint8)(&p.WidthSupported), 240)
	c.u8((*uint8)(&p.WidthActive), 248)
	c.bits(&p.SpeedSupported, 256, 4)
	c.bits((*uint8)(&p.State), 260, 4)
	c.bits((*uint8)(&p.Phys), 264, 4)
	c.bits((*uint8)(&p.DownDefault), 268, 4)
	c.bits(&p.ProtectBits, 272, 2)
	c.bits(&p.LMC, 277, 3)
	c.bits(&p.SpeedActive, 280, 4)
	c.bits(&p.SpeedEnabled, 284, 4)
	c.bits((*uint8)(&p.NeighborMTU), 288, 4)
	c.bits(&p.SMSL, 292, 4)
	c.bits(&p.VLCap, 296, 4)
	c.bits(&p.InitType, 300, 4)
	c.u8(&p.HighLimit, 304)
	c.u8(&p.HighCap, 312)
	c.u8(&p.LowCap, 320)
	c.bits(&p.InitReply, 328, 4)
	c.bits((*uint8)(&p.MTUCap), 332, 4)
	c.bits(&p.StallCount, 336, 3)
	c.bits(&p.HeadOfQueueLife, 339, 5)
	c.bits(&p.OperationalVLs, 344, 4)
	c.flag(&p.EnforceInbound, 348)
	c.flag(&p.EnforceOutbound, 349)
	c.flag(&p.FilterRawInbound, 350)
	c.flag(&p.FilterRawOutbound, 351)
	c.u16(&p.MKeyViolations, 352)
	c.u16(&p.PKeyViolations, 368)
	c.u16(&p.QKeyViolations, 384)
	c.u8(&p.GUIDCap, 400)
	c.flag(&p.ClientReregister, 408)
	c.bits(&p.MulticastTrapSuppression, 409, 2)
	c.bits(&p.SubnetTimeout, 411, 5)
	c.bits(&p.ResponseTime, 419, 5)
	c.bits(&p.LocalPhyErrors, 424, 4)
	c.bits(&p.OverrunErrors, 428, 4)
	c.u16(&p.MaxCreditHint, 432)
	c.bits(&p.Ext2Active, 449, 2)
	c.bits(&p.Ext2Supported, 451, 2)
	c.bits(&p.Ext2Enabled, 453, 3)
	c.u24(&p.RoundTrip, 456)
	c.u16(&p.Capabilities2, 480)
	c.bits(&p.ExtActive, 496, 4)
	c.bits(&p.ExtSupported, 500, 4)
	c.bits(&p.ExtEnabled, 507, 5)
}

// ExtendedSpeeds is the bit of PortInfo's modifier by which a requester says
// that it knows FDR and faster. Without it a Set must leave them alone.
const ExtendedSpeeds = 1 << 31

// Unchanged returns p as a Set that alters nothing: the fields in which zero
// means "as it is" are zero.
func (p PortInfo) Unchanged() PortInfo {
	p.State, p.Phys, p.DownDefault = 0, 0, 0
	p.WidthEnabled, p.SpeedEnabled, p.ExtEnabled, p.Ext2Enabled = 0, 0, 0, 0
	p.ClientReregister = false
	return p
}

// DataVLs turns a VLCap or OperationalVLs code into a number of lanes.
func DataVLs(code uint8) int {
	if code < 1 || code > 5 {
		return 0
	}
	return min(1<<(code-1), 15)
}

// MellanoxPort is the vendor's attribute that alone tells FDR10 from QDR.
type MellanoxPort struct {
	StateChangeEnable                         uint8
	SpeedSupported, SpeedEnabled, SpeedActive uint8
}

func (m *MellanoxPort) layout(c codec) {
	c.u8(&m.StateChangeEnable, 24)
	c.u8(&m.SpeedSupported, 56)
	c.u8(&m.SpeedEnabled, 88)
	c.u8(&m.SpeedActive, 120)
}
