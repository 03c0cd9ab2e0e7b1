package hostping

import (
	"bytes"
	"strconv"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/topology"
)

// A reliable connection as rping asks for it.
const (
	retries = 7
	// ackTimeout is 4.096 µs × 2^14, the usual wait before a retry.
	ackTimeout = 4096 << 14 * time.Nanosecond
	// descriptorSize is that of each SEND, and managementSize that of each step in connecting.
	descriptorSize, managementSize = 16, 256
)

// connection is the two ends of a ping, with their memory.
type connection struct {
	wire *hardware.Wire
	mtu  int
	// source and sink are the client's buffers, and mirror the server's.
	source, mirror, sink []byte
	control              [2][managementSize]byte

	elapsed     time.Duration
	retransmits int
	droppedAt   topology.End
}

// move carries a message and its acknowledgement. A packet that is not acknowledged is sent again, until the retries are spent.
func (c *connection) move(direction int, message, into []byte) bool {
	for tries := 0; ; {
		packet := message[:min(len(message), c.mtu)]
		took, at, arrived := c.wire.Send(direction, packet, into)
		last := len(packet) == len(message)
		if arrived && last {
			_, at, arrived = c.wire.Send(1-direction, nil, nil)
		}
		switch c.elapsed += took; {
		case arrived && last:
			c.elapsed += c.wire.Delay(direction)
			return true
		case arrived:
			message, into, tries = message[len(packet):], into[len(packet):], 0
		case tries == retries:
			c.droppedAt = at
			return false
		default:
			tries, c.retransmits, c.elapsed, c.droppedAt = tries+1, c.retransmits+1, c.elapsed+ackTimeout, at
		}
	}
}

func (c *connection) send(direction, size int) bool {
	return c.move(direction, c.control[direction][:size], c.control[1-direction][:size])
}

// connect is the request, the reply and the ready-to-use of the connection manager.
func (c *connection) connect() bool {
	return c.send(hardware.Out, managementSize) && c.send(hardware.Back, managementSize) && c.send(hardware.Out, managementSize)
}

// ping is one round of rping: the server reads the client's source by RDMA, and writes it to the client's sink.
func (c *connection) ping(sequence int) (took time.Duration, returned bool) {
	fill(c.source, sequence)
	clear(c.sink)
	c.elapsed = c.wire.Delay(hardware.Back) // the request of the read, which stands for its acknowledgement too
	returned = c.send(hardware.Out, descriptorSize) && c.move(hardware.Out, c.source, c.mirror) && c.send(hardware.Back, descriptorSize) &&
		c.send(hardware.Out, descriptorSize) && c.move(hardware.Back, c.mirror, c.sink) && c.send(hardware.Back, descriptorSize)
	return c.elapsed, returned && bytes.Equal(c.source, c.sink)
}

var letters = func() (all []byte) {
	for letter := byte('A'); letter <= 'z'; letter++ {
		all = append(all, letter)
	}
	return append(all, all...)
}()

// fill writes rping's payload, which differs from each ping to the next.
func fill(payload []byte, sequence int) {
	var title [32]byte
	rest := payload[copy(payload, append(strconv.AppendInt(append(title[:0], "rdma-ping-"...), int64(sequence), 10), ": "...)):]
	for cycle := letters[sequence%(len(letters)/2):][:len(letters)/2]; len(rest) > 0; {
		rest = rest[copy(rest, cycle):]
	}
	payload[len(payload)-1] = 0
}
