package sm

import (
	"fmt"
	"testing"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

func (l *lab) clientAt(host string) *mad.Client {
	return mad.NewClient(hardwaretest.Attach(l, l.hardware, host))
}

func TestVerifyKnowsSharedMLIDsAndAliases(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		const alias, creating = 0x0014050000000001, mad.MemberByMGID | mad.MemberByPortGID | mad.MemberByJoinState |
			mad.MemberByQKey | mad.MemberByPKey | mad.MemberBySL | mad.MemberByFlowLabel | mad.MemberByTClass
		r := l.start("L1")
		r.administer(l.clientAt("e"), mad.Set, &mad.GUIDInfoRecord{LID: l.lid("e"), GUIDs: mad.GUIDBlock{1: alias}}, mad.ByLID|mad.GUIDsByBlock|mad.GUIDsByEntry(1))
		for host, gid := range map[string]mad.GID{"a": l.gid("a"), "c": l.gid("c"), "e": mad.NewGID(mad.DefaultPrefix, alias)} {
			mgid := mad.GID{0xff, 0x12, 0x60, 0x1b, 0xff, 0xff, 11: 0x01, 0xff, 15: host[0]}
			r.administer(l.clientAt(host), mad.Set, &mad.MemberRecord{MGID: mgid, PortGID: gid, PKey: mad.DefaultPKey, JoinState: mad.JoinFull}, creating)
		}
		r.wantSoundMulticast(1)
		r.masks("L3", mad.MulticastBlock{})
		want(l, "broken LIDs without the alias's leaf", r.verdict().BrokenMulticastLIDs, 1)
	})
}

func TestCapabilityChangeReachesSubscribers(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, a, notices := l.start("L1"), l.clientAt("a"), make(chan mad.Notice, 100)
		a.Serve(func(p *mad.Packet) {
			var notice mad.Notice
			p.Load(&notice)
			notices <- notice
			response := *p
			response.Answer(0)
			l.must(a.Port().Send(&response))
		})
		r.administer(a, mad.Set, &mad.InformInfo{
			FirstLID: mad.InformAny, Generic: true, Subscribe: true, Type: mad.InformAny, Trap: mad.TrapLocalChange, Producer: uint32(mad.Adapter),
		}, 0)
		l.must(l.clientAt("c").Port().SetIsSM(true))
		l.pass(time.Second)
		if len(notices) != 1 {
			t.Fatalf("%d reports, want 1", len(notices))
		}
		want(l, "issuer", (<-notices).IssuerGID, l.gid("c"))
	})
}

func TestSAKeyReplacesTheSMKey(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, a := l.start("L1"), l.clientAt("a")
		statuses := func() (all []uint16) {
			for key := range uint64(3) {
				var request mad.Packet
				request.SARequest(l.lid("L1"), mad.Get, &mad.SAInfo{}, 0)
				request.SetSMKey(key)
				reply, _ := a.Query(l.Context(), &request)
				all = append(all, uint16(reply.Status()))
			}
			l.pass(time.Second)
			return all
		}
		r.news()
		want(l, "keys 0 to 2", fmt.Sprintf("%x", statuses()), "[0 0 700]")
		r.wantNews("sa-key-violation*asked subnet administration with a wrong key")
		r.set("sa-key=0x2")
		want(l, "with an sa-key", fmt.Sprintf("%x", statuses()), "[0 700 0]")
	})
}

func TestNoPathForAnSLThatQoSDrops(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		r, a := l.start("L1"), l.clientAt("a")
		r.editQoS(settings.QoSMode.Decl, "", "enable")
		r.editQoS(settings.QoSClasses[0].SLToVL.Decl, "2", "15")
		r.set()
		for sl, status := range []mad.Status{0, 0, mad.StatusNoRecords} {
			var request mad.Packet
			request.SARequest(l.lid("L1"), mad.Get, &mad.PathRecord{SLID: l.lid("a"), DLID: l.lid("c"), SL: uint8(sl)}, mad.PathBySLID|mad.PathByDLID|mad.PathBySL)
			reply, _ := a.Query(l.Context(), &request)
			want(l, fmt.Sprint("status for SL ", sl), reply.Status(), status)
		}
	})
}
