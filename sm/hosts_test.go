package sm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/partition"
)

func (l *lab) node(name string) int { return hardwaretest.Node(l.wiring, name) }

func (l *lab) runIPoIB(hosts string) {
	for _, host := range hosts {
		l.hardware.SetIPoIB(l.node(string(host)), true)
	}
	l.pass(time.Second)
}

// served names the hosts that believe they are in all their groups, and get broadcasts.
func (l *lab) served() (hosts string) {
	for _, each := range l.hardware.Interfaces() {
		if each.Joined == each.Wanted && each.Delivered {
			hosts += l.wiring.Nodes[each.Node].Description
		}
	}
	return hosts
}

func (r *running) alarmed(kind event.Kind) bool {
	return slices.ContainsFunc(r.events.Alarms(), func(a event.Alarm) bool { return a.Kind == kind })
}

func (r *running) wantProblems(patterns ...string) {
	r.lab.Helper()
	if got := r.Snapshot().Problems; !slices.EqualFunc(got, patterns, matches) {
		r.lab.Errorf("problems:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(patterns, "\n"))
	}
}

func TestHostsRejoinAfterTheyWereOutOfSight(t *testing.T) {
	for name, cables := range map[string][]topology.End{
		"the manager's own cable": {{Node: 5, Port: 1}},
		"a leaf's uplinks":        {{Node: 4, Port: 1}, {Node: 4, Port: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			inSketch(t, twoSpines, func(l *lab) {
				m := l.start("a")
				l.runIPoIB("acef")
				for _, plugged := range []bool{false, true} {
					for _, cable := range cables {
						l.must(l.hardware.SetPlugged(cable, plugged))
					}
					l.pass(20 * time.Second)
				}
				m.wantUp()
				want(l, "hosts in the groups", l.served(), "acef")
				want(l, "hosts awaited", len(m.Unjoined()), 0)
			})
		})
	}
}

func TestHostsRejoinANewMaster(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		first := l.start("a")
		l.start("e", "priority=1")
		l.runIPoIB("bcdf")
		first.stop()
		l.pass(time.Minute)
		want(l, "hosts in the groups", l.served(), "bcdf")
	})
}

func TestAHostThatDoesNotRejoinIsAwaited(t *testing.T) {
	for _, end := range []string{"hears the reminder", "is excused"} {
		inSketch(t, twoSpines, func(l *lab) {
			m := l.start("a")
			l.runIPoIB("ce")
			m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
				if p.Attr() == mad.AttrPortInfo && p.Class().IsSMP() {
					p.Data()[51] &^= 0x80 // ClientReregister
				}
				onward(p)
			})))
			l.hardware.Mute(l.node("e"))
			m.sweep(Rediscover)
			l.power("e", true)
			m.sweep(Rediscover)
			want(l, "hosts in the groups", l.served(), "c")
			want(l, "awaited", fmt.Sprint(m.Unjoined()), fmt.Sprint([]uint64{uint64(l.wiring.Port(l.port("e", 1)).GUID)}))
			want(l, "an alarm at once", m.alarmed(event.NotRejoined), false)
			l.pass(rejoinGrace)
			want(l, "an alarm in the end", m.alarmed(event.NotRejoined), true)
			if end == "is excused" {
				m.events.Dismiss(m.events.Alarms()[0].Sequence, "ann")
			} else {
				m.tap.outgoing.Store(nil)
			}
			l.pass(time.Minute)
			want(l, "awaited once it "+end, len(m.Unjoined()), 0)
			want(l, "an alarm once it "+end, m.alarmed(event.NotRejoined), false)
		})
	}
}

func TestDeletingAnIndex0PartitionKeepsTheCarrier(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("a")
		l.runIPoIB("c")
		policy, err := partition.Read("conf", "Default=0x7fff,ipoib:ALL=full;\nblue=0x12,ipoib,indx0:ALL=full;", nil, nil)
		l.must(err)
		for _, c := range []struct {
			policy partition.Policy
			first  uint16
		}{{policy, 0x8012}, {nil, 0xffff}} {
			l.must(m.Apply(Settings{Partitions: c.policy}))
			m.sweep(0)
			l.pass(20 * time.Second)
			want(l, "P_Key at index 0", l.hardware.Interfaces()[0].PKey, c.first)
			want(l, "hosts in the groups", l.served(), "c")
		}
	})
}

func TestLinksInServiceKeepTheirLanesAtATakeover(t *testing.T) {
	lanesAt := func(m *running, name string) string {
		subnet := m.wantUp()
		return fmt.Sprint(mad.DataVLs(subnet.Info(hardwaretest.Port(subnet.Graph, name, 1)).OperationalVLs))
	}
	inSketch(t, twoSpines, func(l *lab) {
		l.start("L1", "mopvl=vl0-3").stop()
		m := l.prepare("L1")
		var downs int
		m.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			var info mad.PortInfo
			if p.Load(&info); p.Attr() == mad.AttrPortInfo && p.Method() == mad.Set && info.State == mad.Down {
				downs++
			}
			onward(p)
		})))
		subnet, tables := m.readBack()
		if coming := m.Preview(subnet, tables, m.with()); coming.Kept != 12 || coming.Resets+coming.Links != 0 {
			l.Errorf("the preview has %d kept, %d reset and %d changed", coming.Kept, coming.Resets, coming.Links)
		}
		m.set()
		m.sweep(Reconfigure)
		want(l, "lanes after the takeover", lanesAt(m, "c")+lanesAt(m, "L2"), "44")
		l.plug("c", 1, false)
		l.plug("c", 1, true)
		want(l, "lanes of a link that came up since", lanesAt(m, "c"), "8")
		want(l, "resets so far", downs, 0)

		subnet, tables = m.readBack()
		want(l, "resets foreseen", m.Preview(subnet, tables, m.with("mopvl=vl0-1")).Resets, 6)
		m.set("mopvl=vl0-1")
		want(l, "lanes after a change of the setting", lanesAt(m, "c")+lanesAt(m, "L2"), "22")
		want(l, "resets", downs, 6)
		m.stop()

		m = l.start("L1", "mopvl=vl0")
		m.wantProblems("keep more lanes than mopvl allows: 12")
		m.sweep(Reconfigure)
		want(l, "lanes once asked for", lanesAt(m, "c"), "1")
		m.wantProblems()
	})
}
