package mad

import (
	"fmt"
	"strings"
)

// Width is a link width as PortInfo encodes it: one bit for each, so that a
// value may also be a set.
type Width uint8

// The link widths.
const (
	Width1X Width = 1 << iota
	Width4X
	Width8X
	Width12X
	Width2X
)

// Widths lists the widths from the narrowest up.
var Widths = [...]Width{Width1X, Width2X, Width4X, Width8X, Width12X}

// Lanes returns the number of lanes of a single width, else 0.
func (w Width) Lanes() int {
	switch w {
	case Width1X:
		return 1
	case Width2X:
		return 2
	case Width4X:
		return 4
	case Width8X:
		return 8
	case Width12X:
		return 12
	default:
		return 0
	}
}

func (w Width) String() string {
	if w.Lanes() == 0 {
		return "??"
	}
	return fmt.Sprintf("%dx", w.Lanes())
}

// MarshalText implements encoding.TextMarshaler.
func (w Width) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads a width such as "4x".
func (w *Width) UnmarshalText(text []byte) error {
	for _, width := range Widths {
		if strings.EqualFold(string(text), width.String()) {
			*w = width
			return nil
		}
	}
	return fmt.Errorf("%q is no link width: give 1x, 2x, 4x, 8x or 12x", text)
}

// Speed is a lane speed. Faster speeds compare greater.
type Speed uint8

// The lane speeds.
const (
	SDR Speed = 1 + iota
	DDR
	QDR
	FDR10
	FDR
	EDR
	HDR
	NDR
	XDR
)

// speeds holds each speed's name, its nominal and its data rate in Mb/s for a
// lane, and its bits in PortInfo's three generations of speed fields.
var speeds = [...]struct {
	name            string
	nominal, data   int
	base, ext, ext2 uint8
}{
	{name: "???"},
	SDR:   {"SDR", 2500, 2000, 1, 0, 0},
	DDR:   {"DDR", 5000, 4000, 2, 0, 0},
	QDR:   {"QDR", 10000, 8000, 4, 0, 0},
	FDR10: {"FDR10", 10000, 10000, 4, 0, 0},
	FDR:   {"FDR", 14000, 13636, 4, 1, 0},
	EDR:   {"EDR", 25000, 25000, 4, 2, 0},
	HDR:   {"HDR", 50000, 50000, 4, 4, 0},
	NDR:   {"NDR", 100000, 100000, 4, 8, 0},
	XDR:   {"XDR", 200000, 200000, 4, 8, 2},
}

func (s Speed) String() string { return speeds[s].name }

// NominalMbps is the rate by which a lane is sold, and which path records carry.
func (s Speed) NominalMbps() int { return speeds[s].nominal }

// DataMbps is what a lane carries once the line code is taken off.
func (s Speed) DataMbps() int { return speeds[s].data }

// Bits returns the speed's bit in PortInfo's base, extended and second extended fields.
func (s Speed) Bits() (base, ext, ext2 uint8) { return speeds[s].base, speeds[s].ext, speeds[s].ext2 }

// MarshalText implements encoding.TextMarshaler.
func (s Speed) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a speed such as "QDR".
func (s *Speed) UnmarshalText(text []byte) error {
	for speed := SDR; speed <= XDR; speed++ {
		if strings.EqualFold(string(text), speed.String()) {
			*s = speed
			return nil
		}
	}
	return fmt.Errorf("%q is no link speed: give SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR or XDR", text)
}

// Speed returns the active speed, FDR10 counting as QDR. The capabilities that
// make the extended fields valid are those of end, which on a switch is port 0.
func (p *PortInfo) Speed(end *PortInfo) Speed {
	if end.Capabilities&CapCapabilities2 != 0 && end.Capabilities2&Cap2ExtendedSpeeds2 != 0 && p.Ext2Active == speeds[XDR].ext2 {
		return XDR
	}
	for speed := FDR; speed <= NDR && end.Capabilities&CapExtendedSpeeds != 0; speed++ {
		if p.ExtActive == speeds[speed].ext {
			return speed
		}
	}
	for speed := SDR; speed <= QDR; speed++ {
		if p.SpeedActive == speeds[speed].base {
			return speed
		}
	}
	return 0
}
