package clusterping

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// network is what a host knows of its own names and interfaces.
type network struct {
	lookUp      func(ctx context.Context, name string) ([]netip.Addr, error)
	interfaceOf func(netip.Addr) string
	// class is /sys/class.
	class fs.FS
}

func localNetwork() network {
	return network{
		lookUp: func(ctx context.Context, name string) ([]netip.Addr, error) {
			if address, err := netip.ParseAddr(name); err == nil {
				return []netip.Addr{address}, nil // a resolver drops the zone
			}
			addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
			for i, address := range addresses {
				addresses[i] = address.Unmap()
			}
			return addresses, err
		},
		interfaceOf: localInterface, class: os.DirFS("/sys/class"),
	}
}

// localInterface returns the name of the interface that has an address, or "".
func localInterface(address netip.Addr) string {
	interfaces, _ := net.Interfaces() // without any, no address is local
	for _, candidate := range interfaces {
		if address.IsLoopback() && candidate.Flags&net.FlagLoopback != 0 {
			return candidate.Name
		}
		owned, _ := candidate.Addrs()
		for _, own := range owned {
			if prefix, err := netip.ParsePrefix(own.String()); err == nil && prefix.Addr() == address.WithZone("") {
				return candidate.Name
			}
		}
	}
	return ""
}

// resolve returns the address of an adapter of this host, and its entry in dat.conf.
func (n network) resolve(ctx context.Context, conf datConf, a Adapter) (netip.Addr, datEntry, error) {
	addresses, err := n.lookUp(ctx, a.Netname)
	if err != nil {
		return netip.Addr{}, datEntry{}, fmt.Errorf("netname %s has no address: %w", a.Netname, err)
	}
	err = fmt.Errorf("netname %s is %v, which no interface of this host has", a.Netname, addresses)
	for _, address := range addresses {
		link := n.interfaceOf(address)
		if link == "" {
			continue
		}
		var entry datEntry
		entry, err = conf.find(a, fmt.Sprintf("%s (%s on %s)", a.Netname, address, link), func(e datEntry) bool {
			if literal, err := netip.ParseAddr(e.target); err == nil {
				return literal.WithZone("") == address.WithZone("")
			}
			if base, _, _ := strings.Cut(e.target, ":"); base == link || sameHostname(e.target, a.Netname) || n.carries(e.target, e.port, link) {
				return true
			}
			// Only a named entry is looked up as an alias: asking DNS for each of a stock file's devices takes too long.
			if a.Name == "" || n.isHardware(e.target) {
				return false
			}
			aliased, _ := n.lookUp(ctx, e.target)
			return slices.Contains(aliased, address)
		})
		if err == nil {
			return address, entry, nil
		}
	}
	return netip.Addr{}, datEntry{}, err
}

func (n network) isHardware(name string) bool {
	return n.exists("net", name) || n.exists("infiniband", name)
}

func (n network) exists(parts ...string) bool {
	_, err := fs.Stat(n.class, path.Join(parts...))
	return err == nil
}

func (n network) holds(file, value string) bool {
	content, _ := fs.ReadFile(n.class, file) // an unused GID's files cannot be read
	return strings.TrimSpace(string(content)) == value
}

// carries reports whether a network interface runs over a port of an RDMA device. Port 0 is any.
func (n network) carries(device string, port int, link string) bool {
	if n.exists("net", link, "device/infiniband", device) && (port == 0 || n.holds(path.Join("net", link, "dev_port"), strconv.Itoa(port-1))) {
		return true
	}
	// A VLAN or Soft-RoCE shares no PCI function with its device, but is named in the GID table.
	ports := "*"
	if port != 0 {
		ports = strconv.Itoa(port)
	}
	named, _ := fs.Glob(n.class, path.Join("infiniband", device, "ports", ports, "gid_attrs/ndevs/*"))
	return slices.ContainsFunc(named, func(file string) bool { return n.holds(file, link) })
}
