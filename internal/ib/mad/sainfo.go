package mad

var saInfos = RecordKind{0x01, 72, nil}

// SAInfo is the ClassPortInfo (13.4.8.1) of subnet administration.
type SAInfo struct {
	BaseVersion, ClassVersion uint8
	Capabilities              uint16
	Capabilities2             uint32
	ResponseTime              uint8
	Redirect, Trap            AgentAddress
}

// Bits of SAInfo.Capabilities, and from SACap2 on of Capabilities2 (15.2.1.3).
const (
	SACapMulticast       = 1 << 9
	SACapCapabilityMatch = 1 << 13

	SACap2MulticastTop   = 1 << 3
	SACap2AliasGUIDs     = 1 << 5
	SACap2FullPortInfo   = 1 << 6
	SACap2ExtendedSpeeds = 1 << 7
	SACap2SendOnlyFull   = 1 << 12
)

// Kind implements Record.
func (*SAInfo) Kind() *RecordKind { return &saInfos }

func (i *SAInfo) layout(c codec) {
	c.u8(&i.BaseVersion, 0)
	c.u8(&i.ClassVersion, 8)
	c.u16(&i.Capabilities, 16)
	c.wide(&i.Capabilities2, 32, 27)
	c.bits(&i.ResponseTime, 59, 5)
	i.Redirect.layout(c.at(64))
	i.Trap.layout(c.at(320))
}

// AgentAddress is where a class sends its requesters, or its traps.
type AgentAddress struct {
	GID GID
	// Flow holds the traffic class, the SL and the flow label, and QP also the hop limit.
	Flow      uint32
	LID, PKey uint16
	QP, QKey  uint32
}

func (a *AgentAddress) layout(c codec) {
	c.bytes(a.GID[:], 0)
	c.u32(&a.Flow, 128)
	c.u16(&a.LID, 160)
	c.u16(&a.PKey, 176)
	c.u32(&a.QP, 192)
	c.u32(&a.QKey, 224)
}
