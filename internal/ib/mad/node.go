package mad

import (
	"bytes"
	"strings"
	"unicode"
)

// The attributes of subnet management (14.2.5).
const (
	AttrNotice          Attr = 0x02
	AttrNodeDescription Attr = 0x10
	AttrNodeInfo        Attr = 0x11
	AttrSwitchInfo      Attr = 0x12
	AttrGUIDInfo        Attr = 0x14
	AttrPortInfo        Attr = 0x15
	AttrPKeyTable       Attr = 0x16
	AttrSLToVL          Attr = 0x17
	AttrVLArbitration   Attr = 0x18
	AttrLinearTable     Attr = 0x19
	AttrMulticastTable  Attr = 0x1b
	AttrSMInfo          Attr = 0x20
	AttrMellanoxPort    Attr = 0xff90
)

// NodeType tells adapters, switches and routers apart.
type NodeType uint8

// The node types.
const (
	Adapter NodeType = 1 + iota
	Switch
	Router
)

func (t NodeType) String() string {
	return nameOf(uint8(t), "unknown", "Channel Adapter", "Switch", "Router")
}

// MarshalText implements encoding.TextMarshaler.
func (t NodeType) MarshalText() ([]byte, error) {
	return []byte(nameOf(uint8(t), "unknown", "adapter", "switch", "router")), nil
}

// nameOf picks the name of an enumerated value; the first stands for any unknown one.
func nameOf(value uint8, names ...string) string {
	if int(value) >= len(names) {
		value = 0
	}
	return names[value]
}

// NodeInfo is the attribute of 14.2.5.3.
type NodeInfo struct {
	BaseVersion, ClassVersion  uint8
	Type                       NodeType
	Ports                      uint8
	SystemGUID, GUID, PortGUID GUID
	PartitionCap, DeviceID     uint16
	Revision                   uint32
	LocalPort                  uint8
	VendorID                   uint32
}

func (n *NodeInfo) layout(c codec) {
	c.u8(&n.BaseVersion, 0)
	c.u8(&n.ClassVersion, 8)
	c.u8((*uint8)(&n.Type), 16)
	c.u8(&n.Ports, 24)
	c.guid(&n.SystemGUID, 32)
	c.guid(&n.GUID, 96)
	c.guid(&n.PortGUID, 160)
	c.u16(&n.PartitionCap, 224)
	c.u16(&n.DeviceID, 240)
	c.u32(&n.Revision, 256)
	c.u8(&n.LocalPort, 288)
	c.u24(&n.VendorID, 296)
}

// NodeDescription is the attribute of 14.2.5.2. Any host can set its own, so
// decoding replaces control characters and broken UTF-8 with spaces.
type NodeDescription string

// DescriptionSize is the most bytes that a description holds.
const DescriptionSize = 64

func (d *NodeDescription) layout(c codec) {
	field := c.data[:DescriptionSize]
	if c.encoding {
		clear(field[copy(field, *d):])
		return
	}
	*d = NodeDescription(printable(field))
}

// AsHeld cuts and cleans a description as a trip through a MAD does.
func (d NodeDescription) AsHeld() NodeDescription {
	return NodeDescription(printable([]byte(d[:min(len(d), DescriptionSize)])))
}

// printable returns the text before the first NUL, safe to show.
func printable(field []byte) string {
	field, _, _ = bytes.Cut(field, []byte{0})
	return strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, string(field))
}

// SwitchInfo is the attribute of 14.2.5.4.
type SwitchInfo struct {
	LinearCap, RandomCap, MulticastCap uint16
	LinearTop                          uint16
	DefaultPort                        uint8
	DefaultMulticastPrimaryPort        uint8
	DefaultMulticastOtherPort          uint8
	LifeTime                           uint8
	// PortStateChange is cleared by setting it.
	PortStateChange                     bool
	OptimizedSLToVL                     uint8
	LIDsPerPort, EnforcementCap         uint16
	EnforcesInbound, EnforcesOutbound   bool
	FilterRawInbound, FilterRawOutbound bool
	EnhancedPort0                       bool
	MulticastTop                        uint16
}

func (s *SwitchInfo) layout(c codec) {
	c.u16(&s.LinearCap, 0)
	c.u16(&s.RandomCap, 16)
	c.u16(&s.MulticastCap, 32)
	c.u16(&s.LinearTop, 48)
	c.u8(&s.DefaultPort, 64)
	c.u8(&s.DefaultMulticastPrimaryPort, 72)
	c.u8(&s.DefaultMulticastOtherPort, 80)
	c.bits(&s.LifeTime, 88, 5)
	c.flag(&s.PortStateChange, 93)
	c.bits(&s.OptimizedSLToVL, 94, 2)
	c.u16(&s.LIDsPerPort, 96)
	c.u16(&s.EnforcementCap, 112)
	c.flag(&s.EnforcesInbound, 128)
	c.flag(&s.EnforcesOutbound, 129)
	c.flag(&s.FilterRawInbound, 130)
	c.flag(&s.FilterRawOutbound, 131)
	c.flag(&s.EnhancedPort0, 132)
	c.u16(&s.MulticastTop, 144)
}

// SMState is a subnet manager's place in the election (14.4.1).
type SMState uint8

// The states of a subnet manager.
const (
	SMNotActive SMState = iota
	SMDiscovering
	SMStandby
	SMMaster
)

func (s SMState) String() string {
	return nameOf(uint8(s), "not active", "discovering", "standby", "master")
}

// MarshalText implements encoding.TextMarshaler.
func (s SMState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// The modifiers of Set(SMInfo), by which managers command each other.
const (
	SMHandover    = 1
	SMAcknowledge = 2
	SMDisable     = 3
	SMGoStandby   = 4
	SMDiscover    = 5
)

// SMInfo is the attribute of 14.2.5.13.
type SMInfo struct {
	GUID     GUID
	Key      uint64
	Activity uint32
	Priority uint8
	State    SMState
}

func (s *SMInfo) layout(c codec) {
	c.guid(&s.GUID, 0)
	c.u64(&s.Key, 64)
	c.u32(&s.Activity, 128)
	c.bits(&s.Priority, 160, 4)
	c.bits((*uint8)(&s.State), 164, 4)
}
