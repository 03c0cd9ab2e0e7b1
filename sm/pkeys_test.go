package sm

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/sa"
	"isrsh/partition"
)

// partition takes a partitions.conf.
func (r *running) partition(format string, args ...any) {
	r.lab.Helper()
	policy, err := partition.Read("test", fmt.Sprintf(format, args...), nil, nil)
	r.lab.must(err)
	r.settings = r.settings.With(settings.ReplacePolicy(r.settings, policy)...)
	r.set()
}

func (l *lab) portGUID(host string) mad.GUID { return l.gid(host).GUID() }

func (r *running) keys(name string, port uint32) string {
	var block mad.PKeyBlock
	r.lab.must(r.probe.Get(r.lab.Context(), mad.Route{LID: r.lab.lid(name)}, mad.AttrPKeyTable, port<<16, &block))
	return fmt.Sprintf("%04x", block[:3])
}

// granted reports whether subnet administration gives a host what it asks for.
func (r *running) granted(host string, method mad.Method, record mad.Record, named mad.Components) bool {
	var request mad.Packet
	request.SARequest(r.lab.lid("L1"), method, record, named)
	_, err := mad.NewClient(hardwaretest.Attach(r.lab, r.lab.hardware, host)).Query(r.lab.Context(), &request)
	synctest.Wait()
	return err == nil
}

func TestOneMemberCostsTwoDatagrams(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r := l.start("L1")
		r.partition("blue=0x12 : %v=full ;", l.portGUID("a"))
		var sent atomic.Int32
		count := carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			sent.Add(1)
			onward(p)
		})
		r.tap.outgoing.Store(&count)
		before := r.Snapshot().Subnet
		r.partition("blue=0x12 : %v=full, %v ;", l.portGUID("a"), l.portGUID("c"))
		want(l, "datagrams", sent.Load(), 2)
		want(l, "discovered anew", r.Snapshot().Subnet != before, false)
		want(l, "host", r.keys("c", 0), "[7fff 0012 0000]")
		want(l, "switch port", r.keys("L2", 3), "[7fff 0012 0000]")
		subnet := r.wantUp()
		want(l, "enforced toward a host", subnet.Info(hardwaretest.Port(subnet.Graph, "L2", 3)).EnforceInbound, true)
		want(l, "enforced toward a switch", subnet.Info(hardwaretest.Port(subnet.Graph, "L2", 1)).EnforceInbound, false)
	})
}

func TestKeysFollowHostsAndSurviveTheManager(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.power("c", false)
		r := l.start("L1")
		r.partition("a=1 : %v ; b=2 : %[1]v ;", l.portGUID("c"))
		for _, name := range []string{"c", "L2"} {
			l.power(name, false)
			l.power(name, true)
			r.sweep(Light)
			want(l, "both tables after the start of "+name, r.keys("c", 0)+r.keys("L2", 3), "[7fff 0001 0002][7fff 0001 0002]")
		}
		r.partition("b=2 : %v ;", l.portGUID("c"))
		r.stop()
		next := l.prepare("L1")
		next.settings = r.settings
		next.set()
		want(l, "under the next manager", next.keys("c", 0), "[7fff 0000 0002]")
	})
}

func TestPortWaitsForItsKeys(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r := l.start("L1")
		l.power("c", false)
		r.partition("a=1 : %v ;", l.portGUID("c"))
		lose := carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
			if p.Attr() != mad.AttrPKeyTable || p.Method() != mad.Set {
				onward(p)
			}
		})
		r.tap.outgoing.Store(&lose)
		l.power("c", true)
		r.sweep(Light)
		subnet, _ := r.readBack()
		want(l, "state without keys", subnet.Info(hardwaretest.Port(subnet.Graph, "c", 1)).State, mad.Armed)
		r.tap.outgoing.Store(nil)
		r.sweep(Light)
		r.wantUp()
		want(l, "keys", r.keys("c", 0), "[7fff 0001 0000]")
	})
}

func TestPathsHonourMembership(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r := l.start("L1")
		r.partition("x=0x82b4 : %v=full, %v=full ; x=0x02b4 : %v, %v ;", l.portGUID("a"), l.portGUID("b"), l.portGUID("c"), l.portGUID("d"))
		for pair, reaches := range map[string]bool{"ab": true, "ac": true, "ca": true, "cd": false, "ae": false} {
			path := mad.PathRecord{SGID: l.gid(pair[:1]), DGID: l.gid(pair[1:])}
			want(l, pair, r.granted(pair[:1], mad.Get, &path, mad.PathBySGID|mad.PathByDGID), reaches)
		}
	})
}

func TestNoPathHasAKeyThatATableHasNoRoomFor(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, conf := l.start("L1"), ""
		for key := 1; key <= 8; key++ {
			conf += fmt.Sprintf("%d : ALL=full ;", key)
		}
		r.partition("%s", conf)
		reaches := func(to string, key uint16) bool {
			path := mad.PathRecord{SLID: l.lid("a"), DLID: l.lid(to), PKey: key}
			return r.granted("a", mad.Get, &path, mad.PathBySLID|mad.PathByDLID|mad.PathByPKey)
		}
		want(l, "a host, and a switch by its last key and by the one too many", fmt.Sprint(reaches("c", 0x8008), reaches("L2", 0x8007), reaches("L2", 0x8008)), "true true false")
		want(l, "problems", len(r.Snapshot().Problems), 0)
	})
}

func TestLowerRateLetsASlowHostJoin(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.must(l.hardware.SetRate(l.port("c", 1), mad.Width1X, mad.SDR))
		r := l.start("L1")
		joins := func(host string) bool {
			record := mad.MemberRecord{MGID: (&sa.Partition{PKey: 0x8012}).Broadcast().MGID, PortGID: l.gid(host), JoinState: mad.JoinFull}
			return r.granted(host, mad.Set, &record, mad.MemberByMGID|mad.MemberByPortGID|mad.MemberByJoinState)
		}
		const conf = "blue=0x12, ipoib, rate=%d : %v=full, %v=full ;"
		r.partition(conf, 3, l.portGUID("a"), l.portGUID("c"))
		want(l, "a member, a slow one and an outsider", fmt.Sprint(joins("a"), joins("c"), joins("e")), "true false false")
		r.partition(conf, 2, l.portGUID("a"), l.portGUID("c"))
		want(l, "the slow one at 2.5 Gb/s", joins("c"), true)
	})
}
