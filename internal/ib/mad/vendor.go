package mad

import (
	"fmt"
	"math"
)

// Vendor ids.
const (
	VendorMellanox = 0x0002c9
	VendorVoltaire = 0x0008f1
)

// AttrGeneralInfo is the attribute of ClassMellanox that vendstat -N reads.
const AttrGeneralInfo Attr = 0x17

// Firmware is a version of a chip's firmware.
type Firmware struct{ Major, Minor, Patch uint8 }

func (f Firmware) String() string { return fmt.Sprintf("%d.%d.%d", f.Major, f.Minor, f.Patch) }

// MarshalText implements encoding.TextMarshaler.
func (f Firmware) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// GeneralInfo is what a Mellanox chip says of its hardware and firmware.
// The parts of the date are binary-coded decimal.
type GeneralInfo struct {
	HardwareRevision, DeviceID uint16
	Uptime                     uint32
	Firmware                   Firmware
	Build                      uint32
	Month, Day                 uint8
	Year                       uint16
	PSID                       [16]byte
	// Extended is the version on later chips, whose numbers, as in 28.40.1000, do not fit Firmware.
	Extended [3]uint32
}

func (g *GeneralInfo) layout(c codec) {
	c.u16(&g.HardwareRevision, 0)
	c.u16(&g.DeviceID, 16)
	c.u32(&g.Uptime, 224)
	c.u8(&g.Firmware.Major, 264)
	c.u8(&g.Firmware.Minor, 272)
	c.u8(&g.Firmware.Patch, 280)
	c.u32(&g.Build, 288)
	c.u8(&g.Month, 320)
	c.u8(&g.Day, 328)
	c.u16(&g.Year, 336)
	c.bytes(g.PSID[:], 384)
	for i := 0; i < len(g.Extended) && len(c.data) >= 80; i++ { // not all classes have room for it
		c.u32(&g.Extended[i], 544+32*i)
	}
}

// Version returns the firmware's three numbers. They are all zero if the chip does not tell.
func (g *GeneralInfo) Version() [3]uint32 {
	if g.Extended[0] != 0 {
		return g.Extended
	}
	return [3]uint32{uint32(g.Firmware.Major), uint32(g.Firmware.Minor), uint32(g.Firmware.Patch)}
}

// SetVersion puts the numbers into the fields that have room for them.
func (g *GeneralInfo) SetVersion(v [3]uint32) {
	g.Extended = v
	if max(v[0], v[1], v[2]) <= math.MaxUint8 {
		g.Firmware = Firmware{uint8(v[0]), uint8(v[1]), uint8(v[2])}
	}
}
