package hardware_test

import (
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

// FuzzAgents sends any run of packets. Each request gets just one reply or is
// handed back, and nothing is done that a power cycle does not undo.
func FuzzAgents(f *testing.F) {
	for attr := mad.AttrNodeDescription; attr <= mad.AttrSMInfo; attr++ {
		for _, route := range []mad.Route{toB, tob, {LID: 2}, {LID: 1, Path: mad.Path{2}, ReturnLID: 3}} {
			var set, get mad.Packet
			set.SMP(route, mad.Set, attr, 1<<16|1)
			get.SMP(route, mad.Get, attr, 0)
			f.Add(set.DLID, slices.Concat(set.MAD[:], get.MAD[:]))
		}
	}
	f.Fuzz(func(t *testing.T, dlid uint16, data []byte) {
		r := newRig(t)
		r.routeAll()
		port, replies := hardwaretest.Attach(t, r.Network, "a"), 0
		port.Listen(func(*mad.Packet) { replies++ })
		for datagram := range slices.Chunk(data, mad.Size) {
			p := mad.Packet{DLID: dlid}
			copy(p.MAD[:], datagram)
			replies = 0
			if r.must(port.Send(&p)); !p.IsResponse() {
				want(r, "replies", replies, 1)
			}
		}
		for node := range r.Wiring().Nodes {
			r.SetPower(node, false)
			r.SetPower(node, true)
		}
		want(r, "after a power cycle", r.who(tob), "b")
	})
}
