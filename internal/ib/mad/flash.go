package mad

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseFirmware reads MAJOR.MINOR.PATCH.
func ParseFirmware(text string) (Firmware, error) {
	var numbers [3]uint8
	parts := strings.Split(text, ".")
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil || len(parts) != len(numbers) {
			return Firmware{}, fmt.Errorf("%.40q is no firmware version: write three numbers from 0 to 255, as in 1.2.0", text)
		}
		numbers[i] = uint8(n)
	}
	return Firmware{numbers[0], numbers[1], numbers[2]}, nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Firmware) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFirmware(string(text))
	return err
}

// Flash is the firmware in one chip.
type Flash struct {
	Version Firmware  `toml:"version"`
	Build   uint32    `toml:"build"`
	Date    time.Time `toml:"date"`
}

// Equal reports whether both are the same release.
func (f Flash) Equal(other Flash) bool {
	return f.Version == other.Version && f.Build == other.Build && f.Date.Equal(other.Date)
}

// SetFlash fills in the fields that describe the firmware.
func (g *GeneralInfo) SetFlash(f Flash) {
	bcd := func(n int) uint8 { return uint8(n/10<<4 | n%10) }
	year, month, day := f.Date.UTC().Date()
	g.Firmware, g.Build = f.Version, f.Build
	g.Year, g.Month, g.Day = uint16(bcd(year/100))<<8|uint16(bcd(year%100)), bcd(int(month)), bcd(day)
}
