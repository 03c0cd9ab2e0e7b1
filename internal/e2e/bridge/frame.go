package bridge

import "isrsh/internal/ib/mad"

// The kinds of frame. guest/softib.c has the same definitions, and explains them.
const (
	frameWire = iota
	frameLocal
	frameState
	frameReregister
	frameIsSM
	frameAdd
	frameRemove
)

const (
	flagGRH = 1 << iota
	flagIsSM
)

// Offsets in the data of frameState and frameAdd.
const statePortInfo, statePKeys, stateNodeInfo = 0, 64, 128

// frame is what passes through the guest's /dev/softib, in little-endian order.
type frame struct {
	Kind, Adapter, SL, Flags uint8
	DLID, SLID               uint16
	DestQP, SrcQP, Length    uint32
	GRH                      [40]byte
	Data                     [mad.Size]byte
}

func (f *frame) packet() *mad.Packet {
	return &mad.Packet{DLID: f.DLID, SLID: f.SLID, DestQP: f.DestQP, SrcQP: f.SrcQP, SL: f.SL, MAD: f.Data}
}

// isForHost tells IPoIB and subnet administration, which run between hosts, from what the emulator's agents answer.
func (f *frame) isForHost() bool {
	return f.Kind == frameWire && (f.DestQP > 1 || f.packet().Class() == mad.ClassAdministration)
}
