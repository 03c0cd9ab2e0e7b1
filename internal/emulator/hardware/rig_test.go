package hardware_test

import (
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// The nodes of the rig, a - A = B - b. Each has its index plus one for a LID.
const (
	switchA = iota
	switchB
	hostA
	hostB
)

// Directed routes from host a. Ports 1 and 2 join the switches, and port 3 has the host.
var (
	self = mad.Route{}
	toA  = mad.Route{Path: mad.Path{1}}
	toB  = mad.Route{Path: mad.Path{1, 1}}
	tob  = mad.Route{Path: mad.Path{1, 1, 3}}
)

// rig is a small fabric and a program on host a.
type rig struct {
	*testing.T
	*hardware.Network
	*mad.Client
	traps []mad.Notice
}

func newRig(t *testing.T) *rig {
	t.Helper()
	g := hardwaretest.Sketch("A-B A-B A-a B-b")
	for end, port := range g.EndPorts() {
		port.LID = uint16(end.Node + 1)
	}
	r := &rig{T: t, Network: hardware.New(g)}
	r.Client = mad.NewClient(hardwaretest.Attach(t, r.Network, "a"))
	r.Serve(func(p *mad.Packet) {
		var notice mad.Notice
		p.Load(&notice)
		r.traps = append(r.traps, notice)
	})
	return r
}

func end(node int, port uint8) topology.End { return topology.End{Node: node, Port: port} }

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func want[T comparable](r *rig, what string, got, wanted T) {
	r.Helper()
	if got != wanted {
		r.Errorf("%s: got %+v, want %+v", what, got, wanted)
	}
}

func (r *rig) portInfo(route mad.Route, port uint32) (info mad.PortInfo) {
	r.Helper()
	r.must(r.Get(r.Context(), route, mad.AttrPortInfo, port, &info))
	return info
}

func (r *rig) setPort(route mad.Route, port uint32, change func(*mad.PortInfo)) error {
	info := r.portInfo(route, port).Unchanged()
	change(&info)
	return r.Set(r.Context(), route, mad.AttrPortInfo, port, &info)
}

func (r *rig) switchInfo(route mad.Route) (info mad.SwitchInfo) {
	r.Helper()
	r.must(r.Get(r.Context(), route, mad.AttrSwitchInfo, 0, &info))
	return info
}

// route gives a switch its ports for the LIDs from 1, and a top.
func (r *rig) route(route mad.Route, top uint16, ports ...byte) {
	var request mad.Packet
	request.SMP(route, mad.Set, mad.AttrLinearTable, 0)
	copy(request.Data()[1:], ports)
	_, err := r.Query(r.Context(), &request)
	r.must(err)
	r.must(r.Set(r.Context(), route, mad.AttrSwitchInfo, 0, &mad.SwitchInfo{LinearTop: top, PortStateChange: true}))
}

func (r *rig) routeAll() {
	r.route(toA, 4, 0, 1, 3, 1)
	r.route(toB, 4, 1, 0, 1, 3)
}

// who returns the description of the node that answers on a route, or "".
func (r *rig) who(route mad.Route) string {
	var description mad.NodeDescription
	_ = r.Get(r.Context(), route, mad.AttrNodeDescription, 0, &description)
	return string(description)
}
