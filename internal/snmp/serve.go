package snmp

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"syscall"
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
	datagram, control, lost := make([]byte, 1<<16), make([]byte, syscall.CmsgSpace(4)), uint32(0)
	for {
		size, controlSize, _, from, err := conn.ReadMsgUDPAddrPort(datagram, control)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue
		}
		if controlSize >= syscall.CmsgLen(4) {
			total := binary.NativeEndian.Uint32(control[syscall.CmsgLen(0):])
			g.Stats[Overflowed].Add(uint64(total - lost))
			lost = total
		}
		if reply := g.Answer(datagram[:size], netip.AddrPortFrom(from.Addr().Unmap(), from.Port())); reply != nil {
			_, _ = conn.WriteToUDPAddrPort(reply, from) // the asker will ask again
		}
	}
}
