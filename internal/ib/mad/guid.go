package mad

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// GUID is a globally unique identifier. In JSON and TOML it is a string,
// because neither holds all 64-bit integers.
type GUID uint64

// ParseGUID reads hex digits behind 0x, or behind ibnetdiscover's S-, H- or R-.
func ParseGUID(text string) (GUID, error) {
	if len(text) > 2 {
		switch strings.ToLower(text[:2]) {
		case "0x", "s-", "h-", "r-":
			if value, err := strconv.ParseUint(text[2:], 16, 64); err == nil {
				return GUID(value), nil
			}
		}
	}
	return 0, fmt.Errorf("%q is no GUID: give 0x and up to 16 hex digits", text)
}

func (g GUID) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

// MarshalText implements encoding.TextMarshaler.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *GUID) UnmarshalText(text []byte) (err error) {
	*g, err = ParseGUID(string(text))
	return err
}

// DefaultPrefix is the link-local subnet prefix that ports have at power-on.
const DefaultPrefix = 0xfe80 << 48

// AdministrationGUID stands for subnet administration in a global route header, wherever it runs.
const AdministrationGUID GUID = 0x0200000000000002

// GID is a subnet prefix followed by a port GUID, or a multicast address (4.1.1).
type GID [16]byte

// NewGID joins a prefix and a GUID.
func NewGID(prefix uint64, guid GUID) (gid GID) {
	wire.PutUint64(gid[:], prefix)
	wire.PutUint64(gid[8:], uint64(guid))
	return gid
}

// Prefix returns the high half.
func (g GID) Prefix() uint64 { return wire.Uint64(g[:]) }

// GUID returns the low half.
func (g GID) GUID() GUID { return GUID(wire.Uint64(g[8:])) }

func (g GID) String() string { return netip.AddrFrom16(g).String() }

// MarshalText implements encoding.TextMarshaler.
func (g GID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }
