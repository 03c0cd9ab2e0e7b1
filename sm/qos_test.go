package sm

import (
	"sync/atomic"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

func (r *running) editQoS(d *config.Decl, index, value string) {
	r.lab.Helper()
	edit, err := d.Edit(index, value)
	r.lab.must(err)
	r.settings = r.settings.With(edit)
}

// countQoS returns a function that tells how many QoS datagrams were sent since it was last called.
func (r *running) countQoS() func() int32 {
	var sent atomic.Int32
	r.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
		if p.Class().IsSMP() && (p.Attr() == mad.AttrSLToVL || p.Attr() == mad.AttrVLArbitration) {
			sent.Add(1)
		}
		onward(p)
	})))
	return func() int32 { return sent.Swap(0) }
}

// laneAt reads the lane of SL 1 at a node's port 1.
func (r *running) laneAt(name string) uint8 {
	r.lab.Helper()
	subnet := r.wantUp()
	var lanes mad.SLToVL
	r.lab.must(r.probe.Get(r.lab.Context(), subnet.Route(hardwaretest.Port(subnet.Graph, name, 1)), mad.AttrSLToVL, 3<<8|1, &lanes))
	return lanes[1]
}

func TestQoSWritesOnlyWhatIsLacking(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		const hosts, linkEnds, blocks = 6, 24, 3
		m := l.prepare("L1")
		sent, all, adapters := m.countQoS(), settings.QoSClasses[0], settings.QoSClasses[1]
		m.editQoS(all.SLToVL.Decl, "1", "6")
		m.set()
		want(l, "datagrams while QoS has never been on", sent(), 0)

		m.editQoS(settings.QoSMode.Decl, "", "enable")
		m.set()
		want(l, "datagrams to enable", sent(), linkEnds*blocks)
		want(l, "lane", m.laneAt("L3"), 6)
		m.sweep(Rediscover)
		want(l, "datagrams of a sweep", sent(), 0)

		m.editQoS(adapters.Low.Decl, "", "6:9")
		m.editQoS(adapters.HighLimit.Decl, "", "7")
		coming, err := m.PreviewQoS(l.Context(), m.wantUp(), m.settings)
		l.must(err)
		want(l, "ports in the preview", coming, hosts)
		sent()
		m.set()
		want(l, "datagrams for one table of the adapters", sent(), hosts)
		subnet := m.wantUp()
		want(l, "high limit", subnet.Info(hardwaretest.Port(subnet.Graph, "f", 1)).HighLimit, 7)

		l.power("f", false)
		l.power("f", true)
		want(l, "datagrams for a rebooted host", sent(), 2*blocks)
		want(l, "lane of a rebooted host", m.laneAt("f"), 6)
		l.power("L3", false)
		l.power("L3", true)
		want(l, "lane of a rebooted switch", m.laneAt("L3"), 6)
		m.set("mopvl=vl0-3")
		want(l, "lane of a narrower link", m.laneAt("f"), 2)

		// A host that is away while QoS is disabled still has the old tables when it returns.
		l.plug("f", 1, false)
		m.editQoS(settings.QoSMode.Decl, "", "disable")
		m.set()
		l.plug("f", 1, true)
		want(l, "neutral lanes", [2]uint8{m.laneAt("L3"), m.laneAt("f")}, [2]uint8{})
		subnet = m.wantUp()
		want(l, "neutral high limit", subnet.Info(hardwaretest.Port(subnet.Graph, "f", 1)).HighLimit, 0)
	})
}
