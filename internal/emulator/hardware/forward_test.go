package hardware_test

import (
	"errors"
	"net"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

func TestDirectedRoutes(t *testing.T) {
	r := newRig(t)
	r.must(r.AddCable(end(hostB, 2), end(switchA, 4)))
	for path, node := range map[string]string{
		"0": "a", "0,1": "A", "0,1,2": "B", "0,1,1,3": "b", "0,1,1,2,3": "a", "0,1,4": "b",
		"0,2": "", "0,1,9": "", "0,1,200": "", "0,1,0": "", "0,1,1,3,2": "",
	} {
		parsed, err := mad.ParsePath(path)
		r.must(err)
		want(r, path, r.who(mad.Route{Path: parsed}), node)
	}
	var request mad.Packet
	request.SMP(mad.Route{Path: mad.Path{1, 2, 3}}, mad.Get, mad.AttrNodeInfo, 0)
	reply, err := r.Query(r.Context(), &request)
	r.must(err)
	want(r, "return path", reply.ReturnPath().String(), "0,3,2,1")
}

func TestForwardingGoesOnlyByTheTables(t *testing.T) {
	const none = mad.NoRoute
	byLID, mixed := mad.Route{LID: 4}, mad.Route{LID: 2, Path: mad.Path{3}, ReturnLID: 3}
	for _, c := range []struct {
		name   string
		route  mad.Route
		top    uint16
		a, b   []byte
		answer string
	}{
		{"routed", byLID, 4, []byte{0, 1, 3, 1}, []byte{1, 0, 2, 3}, "b"},
		{"no entry", byLID, 4, []byte{0, 1, 3, none}, []byte{1, 0, 1, 3}, ""},
		{"no way back", byLID, 4, []byte{0, 1, 3, 1}, []byte{1, 0, none, 3}, ""},
		{"above the top", byLID, 3, []byte{0, 1, 3, 1}, []byte{1, 0, 1, 3}, ""},
		{"loop", byLID, 4, []byte{0, 1, 3, 1}, []byte{1, 0, 1, 2}, ""},
		{"to the wrong host", byLID, 4, []byte{0, 1, 3, 3}, []byte{1, 0, 1, 3}, ""},
		{"to a switch", mad.Route{LID: 2}, 4, []byte{0, 1, 3, 1}, []byte{1, 0, 1, 3}, "B"},
		{"to a switch without its own entry", mad.Route{LID: 2}, 4, []byte{0, 1, 3, 1}, []byte{1, none, 1, 3}, ""},
		{"mixed", mixed, 4, []byte{0, 1, 3, none}, []byte{1, 0, 1, none}, "b"},
		{"mixed with no way back", mixed, 4, []byte{0, 1, 3, 1}, []byte{1, 0, none, 3}, ""},
	} {
		r := newRig(t)
		want(r, "before any table", r.who(c.route), "")
		r.route(toA, c.top, c.a...)
		r.route(toB, c.top, c.b...)
		want(r, c.name, r.who(c.route), c.answer)
	}
}

func TestPortAnswersToAllLIDsOfItsLMC(t *testing.T) {
	r := newRig(t)
	r.route(toA, 6, 0, 1, 3, 1, 1, 1)
	r.route(toB, 6, 1, 0, 1, 3, 3, 3)
	r.must(r.setPort(tob, 0, func(p *mad.PortInfo) { p.LMC = 1 }))
	want(r, "LIDs 5 and 6", [2]string{r.who(mad.Route{LID: 5}), r.who(mad.Route{LID: 6})}, [2]string{"b", ""})
}

func TestOnlySMPsCrossALinkThatIsNotActive(t *testing.T) {
	r := newRig(t)
	r.routeAll()
	for _, state := range []mad.PortState{0, mad.Armed, mad.Active} {
		r.must(r.setPort(self, 0, func(p *mad.PortInfo) { p.State = state }))
		r.must(r.setPort(toA, 3, func(p *mad.PortInfo) { p.State = state }))
		var request mad.Packet
		request.Request(1, mad.ClassMellanox, mad.Get, mad.AttrGeneralInfo, 0)
		_, err := r.Query(r.Context(), &request)
		want(r, "answered when "+state.String(), err == nil, state == mad.Active)
	}
}

func TestTraps(t *testing.T) {
	for _, c := range []struct {
		name string
		do   func(r *rig)
		from []uint16
	}{
		{"spare link", func(r *rig) { r.must(r.SetPlugged(end(switchA, 2), false)) }, []uint16{1, 2}},
		{"link that the trap needs", func(r *rig) { r.must(r.SetPlugged(end(switchA, 1), false)) }, []uint16{1}},
		{"host off", func(r *rig) { r.SetPower(hostB, false) }, []uint16{2}},
		{"switch off, one trap for two links", func(r *rig) { r.SetPower(switchB, false) }, []uint16{1}},
		{"hung switch", func(r *rig) { r.Mute(switchB); r.SetPower(hostB, false) }, nil},
		{"no change", func(r *rig) { r.must(r.SetPlugged(end(switchA, 1), true)) }, nil},
	} {
		r := newRig(t)
		r.routeAll()
		r.must(r.Port().SetIsSM(true))
		for _, route := range []mad.Route{toA, toB} {
			r.must(r.setPort(route, 0, func(p *mad.PortInfo) { p.SMLID = 3 }))
		}
		c.do(r)
		want(r, c.name, len(r.traps), len(c.from))
		for i := range min(len(r.traps), len(c.from)) {
			want(r, c.name, r.traps[i], mad.LinkChange(c.from[i]))
		}
		want(r, c.name+": flag", r.switchInfo(toA).PortStateChange, len(c.from) > 0 && c.from[0] == 1)
	}
}

func TestManagerIsAnnounced(t *testing.T) {
	r := newRig(t)
	r.routeAll()
	r.must(r.Port().SetIsSM(true))
	r.must(r.setPort(tob, 0, func(p *mad.PortInfo) { p.SMLID = 3 }))
	other := hardwaretest.Attach(t, r.Network, "b")
	r.must(other.SetIsSM(true))
	capabilities := r.portInfo(tob, 0).Capabilities
	want(r, "IsSM", capabilities&mad.CapIsSM, mad.CapIsSM)
	want(r, "trap", r.traps[0], mad.CapabilityChange(mad.Adapter, 4, capabilities))
	want(r, "a second on the port is refused", hardwaretest.Attach(t, r.Network, "b").SetIsSM(true) != nil, true)

	r.must(other.Close())
	want(r, "closed", errors.Is(other.Send(&mad.Packet{}), net.ErrClosed) && errors.Is(other.SetIsSM(true), net.ErrClosed), true)
	want(r, "IsSM once closed", r.portInfo(tob, 0).Capabilities&mad.CapIsSM, 0)
}
