package mad

// The attributes of performance management (16.1.3 and 16.1.4).
const (
	AttrPortCounters         Attr = 0x12
	AttrPortCountersExtended Attr = 0x1d
)

// AllPorts in place of a port's number selects the sum over a switch.
const AllPorts = 0xff

// The capabilities that a performance agent announces in ClassPortInfo.
const (
	CapAllPortSelect    = 1 << 8
	CapExtendedCounters = 1 << 9
	CapXmitWait         = 1 << 12
)

// Cap2AdditionalCounters announces AdditionalCounters in the CapabilityMask2 of ClassPortInfo.
const Cap2AdditionalCounters = 1 << 1

// Counter is a field of PortCounters, numbered as its bit in the select mask.
type Counter int

// The counters. Data is counted in words of 4 bytes.
const (
	SymbolErrors Counter = iota
	LinkRecoveries
	LinkDowned
	RcvErrors
	RcvRemotePhysicalErrors
	RcvSwitchRelayErrors
	XmitDiscards
	XmitConstraintErrors
	RcvConstraintErrors
	LocalLinkIntegrityErrors
	ExcessiveBufferOverruns
	VL15Dropped
	XmitData
	RcvData
	XmitPackets
	RcvPackets
	XmitWait

	CounterCount = iota
)

var counters = [CounterCount]struct {
	name         string
	offset, bits int
}{
	{"SymbolErrorCounter", 32, 16}, {"LinkErrorRecoveryCounter", 48, 8}, {"LinkDownedCounter", 56, 8}, {"PortRcvErrors", 64, 16},
	{"PortRcvRemotePhysicalErrors", 80, 16}, {"PortRcvSwitchRelayErrors", 96, 16}, {"PortXmitDiscards", 112, 16},
	{"PortXmitConstraintErrors", 128, 8}, {"PortRcvConstraintErrors", 136, 8}, {"LocalLinkIntegrityErrors", 152, 4},
	{"ExcessiveBufferOverrunErrors", 156, 4}, {"VL15Dropped", 176, 16},
	{"PortXmitData", 192, 32}, {"PortRcvData", 224, 32}, {"PortXmitPkts", 256, 32}, {"PortRcvPkts", 288, 32}, {"PortXmitWait", 320, 32},
}

// String returns the name that perfquery prints.
func (c Counter) String() string { return counters[c].name }

// IsError tells the counters of faults from those of traffic.
func (c Counter) IsError() bool { return c < XmitData }

// Max is the value at which the counter stops.
func (c Counter) Max() uint32 { return 1<<counters[c].bits - 1 }

// PortCounters is the attribute of 16.1.3.5. A Set clears the counters in Select.
type PortCounters struct {
	Port   uint8
	Select uint32
	Values [CounterCount]uint32
}

func (p *PortCounters) layout(c codec) {
	low, high := uint16(p.Select), uint8(p.Select>>16)
	c.u8(&p.Port, 8)
	c.u16(&low, 16)
	c.u8(&high, 144)
	p.Select = uint32(high)<<16 | uint32(low)
	for i := range counters {
		c.number(&p.Values[i], counters[i].offset, counters[i].bits)
	}
}

// number moves a field of up to 8 bits, or of 16 or 32.
func (c codec) number(v *uint32, offset, width int) {
	switch small, medium := uint8(*v), uint16(*v); width {
	case 32:
		c.u32(v, offset)
	case 16:
		c.u16(&medium, offset)
		*v = uint32(medium)
	default:
		c.bits(&small, offset, width)
		*v = uint32(small)
	}
}

// ExtendedCounters is PortCountersExtended (16.1.4.11). Values are, as their
// bits in Select: data out and in, packets out and in, unicast packets out and
// in, and multicast packets out and in.
type ExtendedCounters struct {
	Port   uint8
	Select uint16
	Values [8]uint64
}

func (e *ExtendedCounters) layout(c codec) {
	c.u8(&e.Port, 8)
	c.u16(&e.Select, 16)
	for i := range e.Values {
		c.u64(&e.Values[i], 64*(i+1))
	}
}

// AdditionalCounters is the rest of PortCountersExtended, on ports that have it. Values are, as
// their bits in Select: the error counters in the order of PortCounters, PortXmitWait and QP1Dropped.
type AdditionalCounters struct {
	Select uint32
	Values [14]uint64
}

// AdditionalSet holds the counters that AdditionalCounters has in 64 bits.
const AdditionalSet = ErrorCounters | 1<<XmitWait

// AdditionalIndex returns the place in AdditionalCounters of a counter in AdditionalSet.
func (c Counter) AdditionalIndex() int { return int(min(c, VL15Dropped+1)) }

func (a *AdditionalCounters) layout(c codec) {
	c.u32(&a.Select, 32)
	for i := range a.Values {
		c.u64(&a.Values[i], 576+64*i)
	}
}
