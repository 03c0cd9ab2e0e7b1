package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// lookUp finds a host's address, and prefers IPv4.
func lookUp(host string, port int, deadline time.Time) (netip.AddrPort, error) {
	address, err := netip.ParseAddr(host)
	if err != nil {
		ctx, cancel := context.WithDeadline(context.Background(), deadline)
		defer cancel()
		found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil {
			return netip.AddrPort{}, fmt.Errorf("cannot find the address of %.100q: %w", host, err)
		}
		address = found[max(slices.IndexFunc(found, func(a netip.Addr) bool { return a.Unmap().Is4() }), 0)]
	}
	if zone := address.Zone(); zone != "" {
		if _, err := net.InterfaceByName(zone); err != nil {
			return netip.AddrPort{}, fmt.Errorf("this host has no network interface %.40q", zone)
		}
	}
	return netip.AddrPortFrom(address.Unmap(), uint16(port)), nil
}

func sockaddrOf(a netip.AddrPort) *sockaddr {
	s := &sockaddr{family: syscall.AF_INET}
	binary.BigEndian.PutUint16(s.port[:], a.Port())
	if a.Addr().Is4() {
		s.flow = a.Addr().As4()
		return s
	}
	s.family, s.address = syscall.AF_INET6, a.Addr().As16()
	if link, err := net.InterfaceByName(a.Addr().Zone()); err == nil {
		s.scope = uint32(link.Index)
	}
	return s
}

func (s *sockaddr) host() netip.Addr {
	if s.family == syscall.AF_INET {
		return netip.AddrFrom4(s.flow)
	}
	return netip.AddrFrom16(s.address)
}
