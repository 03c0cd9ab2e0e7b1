package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

// faults are each done to a host's port or the switch port that faces it. Another is a host on another switch.
var faults = []struct {
	code  health.Code
	plant func(l *lab, host, facing, another topology.End)
}{
	{health.NoLID, func(l *lab, host, _, _ topology.End) { l.setPort(host, func(p *mad.PortInfo) { p.LID = 0 }) }},
	{health.LIDDuplicate, func(l *lab, host, _, another topology.End) {
		l.setPort(host, func(p *mad.PortInfo) { p.LID = l.f.Graph.Port(another).LID })
	}},
	{health.MasterUnknown, func(l *lab, host, _, _ topology.End) { l.setPort(host, func(p *mad.PortInfo) { p.SMLID = 9999 }) }},
	{health.MTUMismatch, func(l *lab, _, facing, _ topology.End) {
		l.setPort(facing, func(p *mad.PortInfo) { p.NeighborMTU = 2 })
	}},
	{health.LanesMismatch, func(l *lab, host, _, _ topology.End) { l.setPort(host, func(p *mad.PortInfo) { p.OperationalVLs = 2 }) }},
	{health.FirmwareMixed, func(l *lab, host, _, _ topology.End) {
		l.Must(l.Emulator.Flash(map[mad.GUID]mad.Flash{l.f.Graph.Nodes[host.Node].GUID: {Version: mad.Firmware{Minor: 9}}}))
	}},
	{health.PortErrors, func(l *lab, _, facing, _ topology.End) {
		l.Run(fmt.Sprintf("emulator counter add %s SymbolErrorCounter 500", l.f.Spell(facing)))
	}},
	{health.NotMember, func(l *lab, host, _, _ topology.End) { l.setHostKeys(host) }},
	{health.PKeyTableWrong, func(l *lab, _, facing, _ topology.End) { l.setKeys(facing, 0x8005) }},
	{health.NotIsolated, func(l *lab, host, _, _ topology.End) { l.setHostKeys(host, 0xffff, 0x8005) }},
	{health.LaneBlocked, func(l *lab, host, _, _ topology.End) { l.setLanes(host, mad.SLToVL{15}) }},
	{health.QoSDiffers, func(l *lab, host, _, _ topology.End) { l.setLanes(host, mad.SLToVL{0, 3}) }},
	{health.Unreachable, func(l *lab, host, _, another topology.End) {
		leaf, _ := l.f.Graph.Port(another).Peer()
		l.setRoute(leaf.Node, int(l.f.Graph.Port(host).LID), mad.NoRoute)
	}},
	{health.LinkInactive, func(l *lab, _, facing, _ topology.End) {
		l.Run("config sm sm-info mode set disable")
		l.setPort(facing, func(p *mad.PortInfo) { p.State = mad.Down })
	}},
}

func TestPlantedFaults(t *testing.T) {
	testkit.LongComputation(t)
	for name, build := range map[string]func(*testing.T) *topology.Graph{
		"three levels": func(*testing.T) *topology.Graph { return hardwaretest.FatTree(4, 3) },
		"ISR 9096":     func(*testing.T) *topology.Graph { return chassis.Model{Number: 9096}.Build() },
		"PlaFRIM": func(t *testing.T) *topology.Graph {
			t.Helper()
			source, err := emulator.Find(testkit.Corpus(t, "ibnetdiscover-ports/plafrim-subnet0.txt"), files.Local(""))
			if err != nil {
				t.Fatal(err)
			}
			return source.Graph
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, random, found, spurious := build(t), rand.New(rand.NewPCG(1, uint64(len(name)))), 0, 0
			before := own(start(t, g.Clone()).check(foreign))
			rounds := max(100/len(g.Nodes), 1)
			for i := range rounds * len(faults) {
				fault, l := faults[i%len(faults)], start(t, g.Clone())
				host, facing, another := l.twoHosts(random)
				fault.plant(l, host, facing, another)
				isFound := false
				for _, f := range serious(own(l.check(foreign))) {
					switch {
					case !isFound && f.Code.Name == fault.code.Name && slices.Contains(f.Nodes, l.f.Graph.Nodes[host.Node].GUID):
						isFound, found = true, found+1
					case slices.ContainsFunc(before, f.Same), f.Code == health.NoMaster && fault.code == health.LinkInactive:
					default:
						spurious++
						t.Errorf("%s at %s also gives %s: %s", fault.code.Name, l.f.Port(host), f.Code.Name, f.Cause)
					}
				}
				if !isFound {
					t.Errorf("%s at %s is missed", fault.code.Name, l.f.Port(host))
				}
			}
			t.Logf("%d planted, %d found, %d false", rounds*len(faults), found, spurious)
		})
	}
}

func (l *lab) twoHosts(random *rand.Rand) (host, facing, another topology.End) {
	var hosts []topology.End
	for end := range l.f.Graph.EndPorts() {
		if l.f.Graph.Nodes[end.Node].IsHost() {
			hosts = append(hosts, end)
		}
	}
	for {
		host, another = hosts[random.IntN(len(hosts))], hosts[random.IntN(len(hosts))]
		facing, _ = l.f.Graph.Port(host).Peer()
		if far, _ := l.f.Graph.Port(another).Peer(); far.Node != facing.Node {
			return host, facing, another
		}
	}
}

func TestSoundFabricsGiveNoWarning(t *testing.T) {
	testkit.LongComputation(t)
	for _, g := range []*topology.Graph{
		chassis.Model{Number: 9024}.Build(), chassis.Model{Number: 9288}.Build(), hardwaretest.FatTree(6, 3), hardwaretest.Sketch("A-h1"),
	} {
		l := start(t, g)
		for _, change := range []string{"", "config sm sm-info lmc set 2; config qos enable; config sm sm-info algorithm set up-down"} {
			l.Run(change)
			for _, o := range [][]health.Finding{l.check().Findings, l.check(foreign).Findings, l.check(l.background).Findings} {
				want(t, serious(o))
			}
		}
	}
}
