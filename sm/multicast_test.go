package sm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/manager/sa"
)

var broadcast = (&sa.Partition{PKey: mad.DefaultPKey}).Broadcast().MGID

// administer sends a request from a host, which must be granted.
func (r *running) administer(host *mad.Client, method mad.Method, record mad.Record, named mad.Components) {
	r.lab.Helper()
	var request mad.Packet
	subnet := r.Snapshot().Subnet
	request.SARequest(subnet.Graph.Port(subnet.Self).LID, method, record, named)
	_, err := host.Query(r.lab.Context(), &request)
	r.lab.must(err)
	synctest.Wait()
}

func (l *lab) gid(host string) mad.GID {
	return mad.NewGID(mad.DefaultPrefix, l.wiring.Port(l.port(host, 1)).GUID)
}

// broadcast lets hosts join the broadcast group with Set, or leave it with Delete.
func (r *running) broadcast(method mad.Method, state mad.JoinState, hosts ...string) {
	r.lab.Helper()
	for _, host := range hosts {
		record := mad.MemberRecord{MGID: broadcast, PortGID: r.lab.gid(host), JoinState: state}
		r.administer(mad.NewClient(hardwaretest.Attach(r.lab, r.lab.hardware, host)), method, &record, mad.MemberByMGID|mad.MemberByPortGID|mad.MemberByJoinState)
	}
}

func (r *running) verdict() *diag.Verdict {
	r.lab.Helper()
	subnet, _ := r.readBack()
	f := view.Fabric{Subnet: subnet, Directory: naming.New(subnet.Graph, subnet.Self.Node, nil)}
	verdict, err := diag.VerifyRoutes(r.lab.Context(), r.probe, f, settings.SMKey.Get(r.settings))
	r.lab.must(err)
	return verdict
}

func (r *running) wantSoundMulticast(lids int) {
	r.lab.Helper()
	if v := r.verdict(); !v.OK || !v.MembersKnown || v.MulticastLIDs != lids {
		r.lab.Fatalf("%v; %d multicast LIDs, want %d; members known: %v; faults: %q", v.Err(), v.MulticastLIDs, lids, v.MembersKnown, v.Faults)
	}
}

// masks reads the first block of a switch's multicast table, or writes it if one is given.
func (r *running) masks(name string, write ...mad.MulticastBlock) (block mad.MulticastBlock) {
	route := mad.Route{LID: r.lab.lid(name)}
	for _, block := range write {
		r.lab.must(r.probe.Set(r.lab.Context(), route, mad.AttrMulticastTable, 0, &block))
	}
	r.lab.must(r.probe.Get(r.lab.Context(), route, mad.AttrMulticastTable, 0, &block))
	return block
}

func TestJoinsWriteOnlyTheirBranch(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r := l.start("L1")
		r.broadcast(mad.Set, mad.JoinFull, "a", "c")
		sets := r.tap.sets.Load()
		r.broadcast(mad.Set, mad.JoinFull, "d", "d")
		want(l, "writes for a neighbour's join", r.tap.sets.Load()-sets, 1)
		r.broadcast(mad.Set, mad.JoinSendOnly, "e")
		want(l, "host ports of the sender's leaf", r.masks("L3")[0]>>3, 0)
		r.wantSoundMulticast(1)
		r.broadcast(mad.Delete, mad.JoinFull|mad.JoinSendOnly, "a", "c", "d", "e")
		r.wantSoundMulticast(0)
	})
}

func TestLeafThatComesLateJoinsTheTree(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.power("L3", false)
		r := l.start("L1")
		r.broadcast(mad.Set, mad.JoinFull, "a", "b", "c", "d")
		l.power("L3", true)
		r.broadcast(mad.Set, mad.JoinFull, "e", "f")
		r.wantUp()
		r.wantSoundMulticast(1)
		for _, spine := range []string{"S1", "S2"} {
			l.power(spine, false)
			r.wantSoundMulticast(1)
			l.power(spine, true)
			r.wantSoundMulticast(1)
		}
		l.plug("f", 1, false)
		l.plug("f", 1, true)
		want(l, "host ports of a leaf whose second host was away", r.masks("L3")[0]>>3, 1)
	})
}

func TestTablesHoldNoLoopWhileTheTreeMoves(t *testing.T) {
	inSketch(t, "A-B B-C C-D D-E E-A A-a B-b C-c D-d E-e", func(l *lab) {
		r := l.start("A")
		r.broadcast(mad.Set, mad.JoinFull, "a", "b", "c", "d", "e")
		var watch carrier = func(p *mad.Packet, onward func(*mad.Packet)) {
			if onward(p); p.Method() == mad.Set && p.Attr() == mad.AttrMulticastTable {
				if faults := strings.Join(r.verdict().Faults, "\n"); strings.Contains(faults, "0xc000 runs in a loop") {
					l.Error(faults)
				}
			}
		}
		r.tap.outgoing.Store(&watch)
		for _, name := range []string{"A", "B", "C", "D", "E"} {
			for _, plugged := range []bool{false, true} {
				l.plug(name, 2, plugged)
				r.sweep(Light)
				r.wantSoundMulticast(1)
			}
		}
	})
}

func TestStaleEntriesAreFoundAndCleared(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r := l.start("L1")
		r.broadcast(mad.Set, mad.JoinFull, "a", "c")
		r.masks("L2", mad.MulticastBlock{})
		for _, name := range []string{"L1", "L3", "S1", "S2"} {
			block := r.masks(name)
			block[5] = 0b1110
			r.masks(name, block)
		}
		v := r.verdict()
		if faults := strings.Join(v.Faults, "\n"); v.OK || !matches(faults, "0xc000 does not reach its member c*0xc005 runs in a loop") {
			l.Errorf("OK: %v; faults:\n%s", v.OK, faults)
		}
		r.stop()
		l.start("L2").wantSoundMulticast(0)
	})
}

func TestJoinsSurviveLostWrites(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, random := l.start("L1"), rand.New(rand.NewPCG(1, 2))
		var lossy carrier = func(p *mad.Packet, onward func(*mad.Packet)) {
			if p.Attr() != mad.AttrMulticastTable || p.Method() != mad.Set || random.IntN(4) == 0 {
				onward(p)
			}
		}
		r.tap.outgoing.Store(&lossy)
		r.broadcast(mad.Set, mad.JoinFull, "a", "b", "c", "d", "e", "f")
		l.pass(time.Minute)
		r.wantSoundMulticast(1)
	})
}

func TestSubscribersHearOfPorts(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, host := l.start("L1"), mad.NewClient(hardwaretest.Attach(l, l.hardware, "a"))
		var last atomic.Value
		host.Serve(func(p *mad.Packet) {
			var notice mad.Notice
			p.Load(&notice)
			last.Store(fmt.Sprint(notice.Trap, notice.Subject()))
			response := *p
			response.Answer(0)
			l.must(host.Port().Send(&response))
		})
		r.administer(host, mad.Set, &mad.InformInfo{
			GID: l.gid("e"), Generic: true, Subscribe: true, Type: mad.InformAny, Trap: mad.InformAny, Producer: mad.InformAnyProducer,
		}, 0)
		for _, trap := range []int{mad.TrapGIDOutOfService, mad.TrapGIDInService} {
			l.plug("e", 1, trap == mad.TrapGIDInService)
			l.plug("f", 1, trap == mad.TrapGIDInService)
			want[any](l, "report", last.Load(), fmt.Sprint(trap, l.gid("e")))
		}
	})
}

func TestRefusedJoinRaisesAnEvent(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.must(l.hardware.SetRate(l.port("c", 1), mad.Width1X, mad.SDR))
		r := l.start("L1")
		var request mad.Packet
		record := mad.MemberRecord{MGID: broadcast, PortGID: l.gid("c"), JoinState: mad.JoinFull}
		request.SARequest(l.lid("L1"), mad.Set, &record, mad.MemberByMGID|mad.MemberByPortGID|mad.MemberByJoinState)
		_, _ = mad.NewClient(hardwaretest.Attach(l, l.hardware, "c")).Query(l.Context(), &request)
		synctest.Wait()
		r.wantNews("join-refused: c *cannot join*2.5 Gb/s*10 Gb/s")
	})
}
