// Package umad reaches a real fabric. The helper program isrsh-rdma holds the
// port through libibumad, so that isrsh itself stays a static binary; this
// package starts it, and holds the frames that the two exchange.
package umad

import (
	"encoding/binary"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
)

// Kind says what a frame is for.
type Kind uint8

// The kinds. The helper sends an Outcome once it has opened the port, and for each Announce and Withdraw.
const (
	Datagram Kind = iota
	Announce
	Withdraw
	Outcome
)

// Frame is a datagram, or a word about the subnet manager.
type Frame struct {
	Kind Kind
	// Packet holds, in an Outcome, the text of any error.
	Packet mad.Packet
}

const headerSize = 18

// OutcomeOf returns the frame that reports an error, or success for nil.
func OutcomeOf(err error) *Frame {
	f := &Frame{Kind: Outcome}
	if err != nil {
		copy(f.Packet.MAD[:], err.Error())
	}
	return f
}

func (f *Frame) text() string { return strings.TrimRight(string(f.Packet.MAD[:]), "\x00") }

// Write sends the frame in one write, which on a pipe cannot mingle with another goroutine's.
func (f *Frame) Write(w io.Writer) error {
	var wire [headerSize + mad.Size]byte
	p, order := &f.Packet, binary.BigEndian
	if wire[0], wire[1] = byte(f.Kind), p.SL; p.Lost {
		wire[2] = 1
	}
	order.PutUint16(wire[4:], p.DLID)
	order.PutUint16(wire[6:], p.SLID)
	order.PutUint32(wire[8:], p.DestQP)
	order.PutUint32(wire[12:], p.SrcQP)
	order.PutUint16(wire[16:], p.PKeyIndex)
	copy(wire[headerSize:], p.MAD[:])
	_, err := w.Write(wire[:])
	return err
}

// Read takes the next frame.
func (f *Frame) Read(r io.Reader) error {
	var wire [headerSize + mad.Size]byte
	_, err := io.ReadFull(r, wire[:])
	order := binary.BigEndian
	f.Kind, f.Packet = Kind(wire[0]), mad.Packet{
		SL: wire[1], Lost: wire[2] != 0, DLID: order.Uint16(wire[4:]), SLID: order.Uint16(wire[6:]),
		DestQP: order.Uint32(wire[8:]), SrcQP: order.Uint32(wire[12:]), PKeyIndex: order.Uint16(wire[16:]), MAD: [mad.Size]byte(wire[headerSize:]),
	}
	return err
}
