package settings

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the host may have no zone files

	"isrsh/internal/config"
)

// Address is an IPv4 address that a host may have.
var Address = config.Kind[netip.Addr]{Placeholder: "IP", Range: "An IPv4 address, such as 192.168.1.2", Format: netip.Addr.String,
	Parse: func(text string) (netip.Addr, error) {
		address, err := netip.ParseAddr(text)
		switch {
		case err != nil || !address.Is4():
			return address, fmt.Errorf("%.40q is no IPv4 address, such as 192.168.1.2", text)
		case !address.IsGlobalUnicast() && !address.IsLinkLocalUnicast() || address.As4()[0] == 0 || address.As4()[0] >= 240:
			return address, fmt.Errorf("%v is a loopback, multicast or reserved address", address)
		}
		return address, nil
	}}

// ParseMask returns the length of a netmask, which may also be given as that.
func ParseMask(text string) (int, error) {
	const longest = 31
	bits, err := strconv.Atoi(strings.TrimPrefix(text, "/"))
	if mask, notDotted := netip.ParseAddr(text); err != nil && notDotted == nil && mask.Is4() {
		bits, _ = net.IPMask(mask.AsSlice()).Size()
	}
	if bits < 1 || bits > longest {
		return 0, fmt.Errorf("%.40q is no netmask, such as 255.255.255.0", text)
	}
	return bits, nil
}

// Mask returns the netmask of an interface.
func Mask(p netip.Prefix) string { return net.IP(net.CIDRMask(p.Bits(), 32)).String() }

// LastAddress returns the usual broadcast address of an interface.
func LastAddress(p netip.Prefix) netip.Addr {
	address := p.Addr().As4()
	for i, mask := range net.CIDRMask(p.Bits(), 32) {
		address[i] |= ^mask
	}
	return netip.AddrFrom4(address)
}

// addressAndMask is spelt "IP MASK".
var addressAndMask = config.Kind[netip.Prefix]{
	Format: func(p netip.Prefix) string { return p.Addr().String() + " " + Mask(p) },
	Parse: func(text string) (netip.Prefix, error) {
		ip, mask, _ := strings.Cut(text, " ")
		address, addressErr := Address.Parse(ip)
		bits, maskErr := ParseMask(mask)
		if err := errors.Join(addressErr, maskErr); err != nil {
			return netip.Prefix{}, err
		}
		p := netip.PrefixFrom(address, bits)
		if bits < 31 && (address == p.Masked().Addr() || address == LastAddress(p)) {
			return p, fmt.Errorf("%v is the network or broadcast address of %v", address, p.Masked())
		}
		return p, nil
	}}

// Interface is one of the management board's two: fast is its Ethernet port, and local is IP over the fabric.
type Interface struct {
	Name               string
	Address            config.Setting[netip.Prefix]
	Broadcast, Gateway config.Setting[netip.Addr]
}

func newInterface(name string) Interface {
	declare := func(key, mode string, words ...string) config.Decl {
		return config.Decl{Key: "network." + name + "-" + key, Scope: config.Own, Mode: mode, Spell: func(_, value string) []string {
			return strings.Fields(strings.Join(words, " ") + " set " + value)
		}}
	}
	return Interface{
		name,
		config.NewSetting(declare("address", "interface "+name, "ip-address-"+name), addressAndMask),
		config.NewSetting(declare("broadcast", "interface "+name, "broadcast-"+name), Address),
		config.NewSetting(declare("gateway", "route", "default-gw", name), Address),
	}
}

// Misfit says how the broadcast address or the gateway does not fit the interface's subnet, or is nil.
func (i Interface) Misfit(c config.Config) error {
	own, broadcast, gateway := i.Address.Get(c), i.Broadcast.Get(c), i.Gateway.Get(c)
	switch {
	case !own.IsValid():
		return nil
	case broadcast.IsValid() && (!own.Contains(broadcast) || broadcast == own.Addr()):
		return fmt.Errorf("%v is no broadcast address for %v; the usual one is %v", broadcast, own, LastAddress(own))
	case gateway.IsValid() && (!own.Contains(gateway) || gateway == own.Addr() || own.Bits() < 31 && (gateway == LastAddress(own) || gateway == own.Masked().Addr())):
		return fmt.Errorf("the gateway %v is no other host in %v, the subnet of the interface %s", gateway, own.Masked(), i.Name)
	}
	return nil
}

// The switch's addresses and time. They are stored and shown, and never alter the host.
var (
	Interfaces = []Interface{newInterface("fast"), newInterface("local")}

	RouterAddresses = config.NewTable(config.Decl{Key: "network.routers", Scope: config.Own, Mode: "interface router", Spell: func(module, value string) []string {
		return append([]string{"ip-address-router", "set", module}, strings.Fields(value)...)
	}}, config.Text("MODULE", 16, nil), addressAndMask)

	TimeServer = config.NewSetting(config.Decl{Key: "ntp.server", Scope: config.Own, Mode: "ntp", Noun: "server", Label: "server", Help: "The time server; it is stored, and never asked"},
		config.Text("HOST", 253, func(host string) error {
			if _, err := netip.ParseAddr(host); err != nil && (!hostPattern.MatchString(host) || strings.Trim(host, "0123456789.") == "") {
				return fmt.Errorf("%.40q is no host name or address", host)
			}
			return nil
		}))

	TimeZone = config.NewSetting(config.Decl{Key: "ntp.time-zone", Scope: config.Own, Mode: "ntp", Noun: "time-zone", Label: "time zone", Default: "Local",
		Help: "The zone in which times are shown; Local is the host's"},
		config.Kind[*time.Location]{Placeholder: "ZONE", Range: "A zone such as UTC or Europe/Paris",
			Format: func(zone *time.Location) string {
				if zone == time.Local { // whose name follows $TZ
					return "Local"
				}
				return zone.String()
			},
			Parse: func(text string) (*time.Location, error) {
				zone, err := time.LoadLocation(text)
				if err != nil || text == "" {
					return nil, fmt.Errorf("%.40q is no time zone, such as UTC or Europe/Paris", text)
				}
				return zone, nil
			}})
)

// CheckAddresses refuses a change that gives two interfaces one address.
func CheckAddresses(_, after config.Config) error {
	owners := map[netip.Addr]string{}
	var err error
	claim := func(owner string, p netip.Prefix) {
		if other, taken := owners[p.Addr()]; taken && p.IsValid() {
			err = fmt.Errorf("both %s and %s would have the address %v", other, owner, p.Addr())
		}
		owners[p.Addr()] = owner
	}
	for _, i := range Interfaces {
		claim("the interface "+i.Name, i.Address.Get(after))
	}
	for module, p := range RouterAddresses.All(after) {
		claim(module, p)
	}
	return err
}
