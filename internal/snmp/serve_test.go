package snmp

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"
)

func TestRepliesLeaveFromTheAddressAsked(t *testing.T) {
	for network, addresses := range map[string][]string{"udp4": {"127.0.0.1", "127.0.0.2"}, "udp": {"127.0.0.1", "127.0.0.2", "::1"}} {
		t.Run(network, func(t *testing.T) {
			listener, err := net.ListenUDP(network, nil)
			if err != nil {
				t.Fatal(err)
			}
			gate := testGate()
			gate.Takes = append(gate.Takes, gosnmp.InformRequest)
			ctx, stop := context.WithCancel(t.Context())
			var serving sync.WaitGroup
			serving.Go(func() { gate.Serve(ctx, listener) })
			defer serving.Wait()
			defer stop()
			for _, address := range addresses {
				asked := netip.AddrPortFrom(netip.MustParseAddr(address), netip.MustParseAddrPort(listener.LocalAddr().String()).Port())
				own := net.IPv4(127, 0, 0, 1)
				if asked.Addr().Is6() {
					own = net.IPv6loopback
				}
				client, err := net.ListenUDP("udp", &net.UDPAddr{IP: own})
				if err != nil {
					t.Skip(err)
				}
				defer client.Close()
				for _, pdu := range []gosnmp.PDUType{gosnmp.GetRequest, gosnmp.InformRequest} {
					_ = client.SetDeadline(time.Now().Add(5 * time.Second))
					_, _ = client.WriteToUDPAddrPort(message(t, pdu, with(gosnmp.Version2c, "sesame")), asked) // the read tells
					if _, from, err := client.ReadFromUDPAddrPort(make([]byte, 1500)); from != asked {
						t.Errorf("%v to %v was answered from %v: %v", pdu, asked, from, err)
					}
				}
			}
			if lost := gate.Stats[Overflowed].Load(); lost != 0 {
				t.Errorf("%d datagrams are said to be lost", lost)
			}
		})
	}
}
