// Package ibsim speaks the socket protocol of the simulator ibsim, from both
// ends: stock tools reach our fabric by it, and our managers reach theirs.
package ibsim

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"golang.org/x/sys/unix"

	"isrsh/internal/ib/mad"
)

// The kinds of control message. A reply repeats the kind, or has failed.
const (
	failed, connect, disconnect, getPort, getVendor, getGID, getGUID = 0, 1, 2, 3, 4, 5, 6
	getNodeInfo, getPortInfo, setIsSM, getPKeys                      = 7, 8, 9, 10
)

const (
	magic       = 0xdeadbeef
	controlSize = 80
	packetSize  = 32 + mad.Size
	// A node's name has this many bytes in a connect message, with its closing NUL.
	nameAt, nameSize = 12, 32
	// signature stands behind the vendor's ids in our server's reply, where ibsim has nothing.
	signature, signatureAt = "isrsh", 24
)

// host is the byte order of control messages.
var host = binary.NativeEndian

type control struct {
	Magic, Slot, Kind, Length uint32
	Data                      [64]byte
}

func (c *control) encode() []byte {
	c.Magic = magic
	encoded, _ := binary.Append(nil, host, c) // fails only on a type of no fixed size
	return encoded
}

func decodeControl(message []byte) (c control, valid bool) {
	_, err := binary.Decode(message, host, &c)
	return c, err == nil && len(message) == controlSize && c.Magic == magic
}

func (c *control) name() string {
	name, _, _ := bytes.Cut(c.Data[nameAt:][:nameSize], []byte{0})
	return string(name)
}

// address names one of a simulator's sockets. The closing NUL is part of the name.
func address(simulator, role string, number ...uint32) string {
	for _, n := range number {
		role += fmt.Sprint(n)
	}
	return "@" + simulator + ":" + role + "\x00"
}

// CheckName refuses a simulator's name that no socket can have.
func CheckName(name string) error {
	const longest = 80
	if name == "" || len(name) > longest {
		return fmt.Errorf("a simulator's socket name has 1 to %d characters", longest)
	}
	return nil
}

func encodePacket(wire *[packetSize]byte, p *mad.Packet) {
	big := binary.BigEndian
	clear(wire[:32])
	big.PutUint16(wire[0:], p.DLID)
	big.PutUint16(wire[4:], p.SLID)
	big.PutUint32(wire[8:], p.DestQP)
	big.PutUint32(wire[12:], p.SrcQP)
	if p.Lost {
		big.PutUint32(wire[16:], uint32(unix.ETIMEDOUT))
	}
	big.PutUint64(wire[24:], uint64(shownLength(p)))
	copy(wire[32:], p.MAD[:])
}

func decodePacket(wire []byte, p *mad.Packet) (valid bool) {
	if len(wire) != packetSize {
		return false
	}
	big := binary.BigEndian
	*p = mad.Packet{
		DLID: big.Uint16(wire[0:]), SLID: big.Uint16(wire[4:]), DestQP: big.Uint32(wire[8:]), SrcQP: big.Uint32(wire[12:]),
		Lost: big.Uint32(wire[16:]) != 0,
	}
	copy(p.MAD[:], wire[32:])
	// A segment that is numbered comes from one of us, and is whole whatever length it shows.
	if length := int(min(big.Uint64(wire[24:]), mad.Size)); !isTable(p) || big.Uint32(p.MAD[segmentAt:]) == 0 {
		clear(p.MAD[length:])
		numberSegment(p, length)
	}
	return true
}

// The shim that stock tools run under has no RMPP, which on a real host is the
// kernel's work. These offsets of the RMPP header serve to stand in for it.
const (
	rmppVersionAt, rmppTypeAt, rmppFlagsAt, segmentAt, payloadLengthAt, payloadAt = 24, 25, 26, 28, 32, 36
	rmppData, activeFlag, firstAndLastFlags                                       = 1, 1, 6
	// shimKeeps is how much of a datagram reaches a program under the shim.
	shimKeeps = 224
)

func isTable(p *mad.Packet) bool {
	return p.Class() == mad.ClassAdministration && p.IsResponse() && p.MAD[rmppFlagsAt]&activeFlag != 0
}

// shownLength is the length from which a stock tool works out how many records it got.
func shownLength(p *mad.Packet) int {
	if !isTable(p) || p.MAD[rmppTypeAt] != rmppData {
		return mad.Size
	}
	return payloadAt + int(min(binary.BigEndian.Uint32(p.MAD[payloadLengthAt:]), shimKeeps-payloadAt))
}

// numberSegment makes what a stock manager wrote as a whole table the only segment of one.
// Version 0 tells that the sender has no RMPP.
func numberSegment(p *mad.Packet, length int) {
	if isTable(p) {
		p.MAD[rmppVersionAt], p.MAD[rmppTypeAt] = 0, rmppData
		p.MAD[rmppFlagsAt] |= firstAndLastFlags
		binary.BigEndian.PutUint32(p.MAD[segmentAt:], 1)
		binary.BigEndian.PutUint32(p.MAD[payloadLengthAt:], uint32(max(length-payloadAt, 0)))
	}
}
