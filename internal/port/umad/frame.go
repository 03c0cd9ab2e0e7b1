// Package umad reaches a real fabric. The helper program isrsh-rdma holds the
// port through libibumad, so that isrsh itself stays a static binary; this
// package starts it, and holds the frames that the two exchange.
package umad

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
)

// Kind says what a frame is for.
type Kind uint8

// Version names the format of the frames. isrsh gives it as an argument, and a helper with another refuses.
const Version = "2"

// The kinds. The helper sends an Outcome once it has opened the port, and for each Announce, Withdraw and Probe.
// Failure is its last frame when the port stops working.
const (
	Datagram Kind = iota
	Announce
	Withdraw
	Outcome
	Probe
	Failure
)

// Frame is a datagram, or a word about the subnet manager.
type Frame struct {
	Kind Kind
	// Packet holds, in an Outcome or Failure, the text of any error. The GID of the first Outcome ends with the port's GUID.
	Packet mad.Packet
}

// The header and the datagram must stay where they are, so that every release can read a refusal.
const (
	headerSize = 18
	routeAt    = headerSize + mad.Size
	frameSize  = routeAt + 27
)

// OutcomeOf returns the frame that reports an error, or success for nil.
func OutcomeOf(err error) *Frame {
	f := &Frame{Kind: Outcome}
	if err != nil {
		copy(f.Packet.MAD[:], err.Error())
	}
	return f
}

func (f *Frame) err() error {
	if text := strings.TrimRight(string(f.Packet.MAD[:]), "\x00"); text != "" {
		return errors.New(text)
	}
	return nil
}

// Write sends the frame in one write, which on a pipe cannot mingle with another goroutine's.
func (f *Frame) Write(w io.Writer) error {
	var wire [frameSize]byte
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
	route := wire[routeAt:]
	copy(route, p.GID[:])
	order.PutUint32(route[16:], p.FlowLabel)
	route[20], route[21], route[22] = p.LocalGID, p.TrafficClass, p.HopLimit
	order.PutUint32(route[23:], p.QKey)
	_, err := w.Write(wire[:])
	return err
}

// Read takes the next frame.
func (f *Frame) Read(r io.Reader) error {
	var wire [frameSize]byte
	_, err := io.ReadFull(r, wire[:])
	order, route := binary.BigEndian, wire[routeAt:]
	f.Kind, f.Packet = Kind(wire[0]), mad.Packet{
		SL: wire[1], Lost: wire[2] != 0, DLID: order.Uint16(wire[4:]), SLID: order.Uint16(wire[6:]),
		DestQP: order.Uint32(wire[8:]), SrcQP: order.Uint32(wire[12:]), PKeyIndex: order.Uint16(wire[16:]), MAD: [mad.Size]byte(wire[headerSize:]),
		GID: [16]byte(route), FlowLabel: order.Uint32(route[16:]), LocalGID: route[20], TrafficClass: route[21], HopLimit: route[22],
		QKey: order.Uint32(route[23:]),
	}
	return err
}
