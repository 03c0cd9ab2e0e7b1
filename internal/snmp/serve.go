package snmp

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// Serve answers datagrams one at a time until ctx ends, and closes conn. The
// socket's buffer is the only queue, so a flood takes no memory.
func (g *Gate) Serve(ctx context.Context, conn *net.UDPConn) {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// Without these two a burst loses more, and its losses go uncounted.
	_ = conn.SetReadBuffer(4 << 20)
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RXQ_OVFL, 1) })
	}
	// Each fails on a socket that takes no datagrams of its family.
	_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	_ = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	const controlRoom = 256
	datagram, control, lost := make([]byte, 1<<16), make([]byte, controlRoom), uint32(0)
	for {
		size, controlSize, _, from, err := conn.ReadMsgUDPAddrPort(datagram, control)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue
		}
		if total, found := overflowCount(control[:controlSize]); found {
			g.Stats[Overflowed].Add(uint64(total - lost))
			lost = total
		}
		peer := netip.AddrPortFrom(from.Addr().Unmap(), from.Port())
		reply := g.Answer(datagram[:size], peer)
		if reply == nil {
			continue
		}
		if _, _, err := conn.WriteMsgUDPAddrPort(reply, replySource(peer.Addr(), control[:controlSize]), from); err != nil {
			// A broadcast or multicast address cannot be a source. If this fails too, the asker will ask again.
			_, _ = conn.WriteToUDPAddrPort(reply, from)
		}
	}
}

// overflowCount finds in control messages how many datagrams the socket has dropped so far.
func overflowCount(control []byte) (total uint32, found bool) {
	messages, _ := syscall.ParseSocketControlMessage(control)
	for _, m := range messages {
		if m.Header.Level == syscall.SOL_SOCKET && m.Header.Type == syscall.SO_RXQ_OVFL && len(m.Data) >= 4 {
			return binary.NativeEndian.Uint32(m.Data), true
		}
	}
	return 0, false
}

// replySource returns the control message that sends a reply from the address that was asked.
// A wildcard listener would otherwise choose by route, and the asker or its firewall would drop the reply.
func replySource(peer netip.Addr, control []byte) []byte {
	if peer.Is4() {
		var asked ipv4.ControlMessage
		if asked.Parse(control) != nil {
			return nil
		}
		return (&ipv4.ControlMessage{Src: asked.Dst}).Marshal()
	}
	var asked ipv6.ControlMessage
	if asked.Parse(control) != nil {
		return nil
	}
	source := ipv6.ControlMessage{Src: asked.Dst}
	if asked.Dst.IsLinkLocalUnicast() {
		source.IfIndex = asked.IfIndex
	}
	return source.Marshal()
}
