package partition

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
)

// Flags describe a multicast group. Zero stands for the default: 2048 bytes,
// 10 Gb/s, link-local scope, and IPoIB's Q_Key for an IP group.
type Flags struct {
	// MTU is in bytes.
	MTU, Mbps  int
	SL, TClass uint8
	// Scopes has a bit for each scope in which the group exists.
	Scopes          uint16
	QKey, FlowLabel uint32
}

const (
	defaultMTU, defaultMbps = 2048, 10_000
	lastRateCode            = 63
)

func mtuCode(bytes int) mad.MTU {
	code := mad.MTU4096
	for code > 0 && code.Bytes() != bytes {
		code--
	}
	return code
}

func gbps(mbps int) string { return strconv.FormatFloat(float64(mbps)/1000, 'f', -1, 64) }

func parseRate(text string) (int, error) {
	var rates []int
	for code := range mad.Rate(lastRateCode) {
		if mbps := code.Mbps(); mbps != 0 && gbps(mbps) == strings.TrimSuffix(text, ".0") {
			return mbps, nil
		} else if mbps != 0 {
			rates = append(rates, mbps)
		}
	}
	var valid []string
	for _, mbps := range slices.Sorted(slices.Values(rates)) {
		valid = append(valid, gbps(mbps))
	}
	return 0, fmt.Errorf("rate %.40q is none of %s Gb/s", text, strings.Join(valid, ", "))
}

func parseUpTo[T uint8 | uint32](name, text string, most T) (T, error) {
	n, err := parseNumber(text, 32)
	if err != nil || n > uint64(most) {
		return 0, fmt.Errorf("%s %.40q is not a number from 0 to %d", name, text, most)
	}
	return T(n), nil
}

// Set takes mtu in bytes, rate in Gb/s, sl, scope as a list with commas, qkey, tclass or flow-label.
func (f *Flags) Set(name, value string) (err error) {
	switch name {
	case "mtu":
		if f.MTU, _ = strconv.Atoi(value); mtuCode(f.MTU) == 0 {
			err = fmt.Errorf("mtu %.40q is none of 256, 512, 1024, 2048, 4096 bytes", value)
		}
	case "rate":
		f.Mbps, err = parseRate(value)
	case "sl":
		f.SL, err = parseUpTo[uint8](name, value, 15)
	case "scope":
		f.Scopes = 0
		for text := range strings.SplitSeq(value, ",") {
			scope, bad := parseUpTo[uint8](name, text, 15)
			f.Scopes, err = f.Scopes|1<<scope, cmp.Or(err, bad)
		}
	case "qkey":
		f.QKey, err = parseUpTo[uint32](name, value, 1<<32-1)
	case "tclass":
		f.TClass, err = parseUpTo[uint8](name, value, 255)
	case "flow-label":
		f.FlowLabel, err = parseUpTo[uint32](name, value, 1<<20-1)
	default:
		err = fmt.Errorf("%.40q is none of mtu, rate, sl, scope, qkey, tclass, flow-label", name)
	}
	return err
}

func (f Flags) scopes() (scopes []string) {
	for scope := range 16 {
		if f.Scopes&(1<<scope) != 0 {
			scopes = append(scopes, strconv.Itoa(scope))
		}
	}
	return scopes
}

// String returns the names and values that Set takes, for the flags that are not zero.
func (f Flags) String() string {
	var words []string
	for _, flag := range [][2]string{
		{"mtu", fmt.Sprint(f.MTU)}, {"rate", gbps(f.Mbps)}, {"sl", fmt.Sprint(f.SL)}, {"scope", strings.Join(f.scopes(), ",")},
		{"qkey", fmt.Sprintf("%#x", f.QKey)}, {"tclass", fmt.Sprint(f.TClass)}, {"flow-label", fmt.Sprint(f.FlowLabel)},
	} {
		if value := flag[1]; value != "" && value != "0" && value != "0x0" {
			words = append(words, flag[:]...)
		}
	}
	return strings.Join(words, " ")
}

func (f Flags) check() (err error) {
	for pair := range slices.Chunk(strings.Fields(f.String()), 2) {
		err = cmp.Or(err, new(Flags).Set(pair[0], pair[1]))
	}
	return err
}

// MGID is the address of a multicast group.
type MGID [16]byte

// ParseMGID takes the form of an IPv6 address.
func ParseMGID(text string) (MGID, error) {
	address, err := netip.ParseAddr(text)
	if err != nil || address.As16()[0] != 0xff {
		return MGID{}, fmt.Errorf("%.50q is no multicast GID, such as ff12:401b::1", text)
	}
	return address.As16(), nil
}

func (g MGID) String() string { return netip.AddrFrom16(g).String() }

func (g MGID) isIP() bool { return (g[2] == 0x40 || g[2] == 0x60) && g[3] == 0x1b }

func (p *Partition) checkGroup(mgid MGID, f Flags) error {
	mtu, mbps := cmp.Or(p.Flags.MTU, defaultMTU), cmp.Or(p.Flags.Mbps, defaultMbps)
	switch key := Key(binary.BigEndian.Uint16(mgid[4:]) &^ fullBit); {
	case mgid.isIP() && key != 0 && key != p.Key:
		return fmt.Errorf("the IP group %v holds P_Key %v, but %s has %v", mgid, key, p.Name, p.Key)
	case mgid.isIP() && (cmp.Or(f.MTU, mtu) != mtu || cmp.Or(f.Mbps, mbps) != mbps):
		return fmt.Errorf("the IP group %v must have the MTU and rate of %s: %d bytes and %s Gb/s", mgid, p.Name, mtu, gbps(mbps))
	default:
		return f.check()
	}
}
