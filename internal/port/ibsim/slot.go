package ibsim

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"isrsh/internal/ib/mad"
)

// slot is one client of a server.
type slot struct {
	number uint32
	// sender and inbox are the addresses of its two sockets.
	sender, inbox, node string
	socket              *socket
	port                mad.Port
	// probe is a second port at the same place, for answering control messages.
	probe  *mad.Client
	closed atomic.Bool
	// shim marks a program under ibsim's preload library.
	shim bool

	mu sync.Mutex
	// backlog waits for a client that is slow to read. While there is any, a goroutine sends it.
	backlog [][packetSize]byte
}

// longestBacklog is what a stalled client may cost; beyond it, datagrams are lost as on a full queue.
const longestBacklog = 4096

func (c *slot) open(fabric Attacher, isSM bool) error {
	if err := c.socket.connect(c.inbox); err != nil {
		return err
	}
	probe, err := fabric.AttachAt(c.node)
	if err != nil {
		return err
	}
	if hardware, emulated := probe.(interface{ ActAsDriver() }); emulated {
		hardware.ActAsDriver()
	}
	c.probe = mad.NewClient(probe)
	if c.port, err = fabric.AttachAt(c.node); err != nil {
		return err
	}
	c.port.Listen(c.deliver)
	return c.port.SetIsSM(isSM)
}

func (c *slot) close() {
	c.closed.Store(true)
	c.socket.close()
	if c.probe != nil {
		c.probe.Port().Close()
	}
	if c.port != nil {
		c.port.Close()
	}
}

// forward carries the client's datagrams into the fabric.
func (c *slot) forward() {
	var packet mad.Packet
	for buffer := make([]byte, packetSize+1); !c.closed.Load(); {
		n, err := c.socket.receive(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if !decodePacket(buffer[:n], &packet) {
			continue
		}
		// Every request must get an answer, since stock programs keep no timers.
		if packet.Lost = false; c.port.Send(&packet) != nil && !packet.IsResponse() {
			packet.Lost = true
			c.deliver(&packet)
		}
	}
}

func (c *slot) deliver(p *mad.Packet) {
	if c.shim && p.Class() == mad.ClassPerformance && p.Attr() == attrClassPortInfo && p.IsResponse() {
		p = withoutAdditionalCounters(*p)
	}
	var wire [packetSize]byte
	encodePacket(&wire, p)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.backlog) == 0 && !errors.Is(c.socket.send(wire[:], false), unix.EAGAIN) || len(c.backlog) == longestBacklog {
		return
	}
	if c.backlog = append(c.backlog, wire); len(c.backlog) == 1 {
		go c.sendBacklog()
	}
}

const attrClassPortInfo mad.Attr = 0x01

// withoutAdditionalCounters keeps a client to the narrow error counters. The last of the 64-bit ones lie
// beyond shimKeeps, where a stock tool would take what its buffer happened to hold for errors.
func withoutAdditionalCounters(classPortInfo mad.Packet) *mad.Packet {
	classPortInfo.Data()[7] &^= mad.Cap2AdditionalCounters << 5
	return &classPortInfo
}

func (c *slot) sendBacklog() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; len(c.backlog) > 0; c.backlog = c.backlog[1:] {
		wire := c.backlog[0]
		c.mu.Unlock()
		_ = c.socket.send(wire[:], true) // a client that is gone is reaped
		c.mu.Lock()
	}
}
