package sa_test

import (
	"fmt"
	"testing"
	"time"

	"isrsh/internal/ib/mad"
)

const (
	joining  = mad.MemberByMGID | mad.MemberByPortGID | mad.MemberByJoinState
	creating = joining | mad.MemberByQKey | mad.MemberByPKey | mad.MemberBySL | mad.MemberByFlowLabel | mad.MemberByTClass
)

func broadcast() mad.GID { return defaultPartitions()[0].Groups[0].MGID }

func (h host) join(name string, mgid mad.GID, state mad.JoinState) mad.Status {
	return h.ask(mad.Set, &mad.MemberRecord{MGID: mgid, PortGID: h.gid(name), JoinState: state}, joining)
}

func (h host) leave(mgid mad.GID) mad.Status {
	return h.ask(mad.Delete, &mad.MemberRecord{MGID: mgid, PortGID: h.gid(h.name), JoinState: mad.JoinFull}, joining)
}

func (h host) create() (mad.MemberRecord, mad.Status) {
	record := mad.MemberRecord{PortGID: h.gid(h.name), PKey: mad.DefaultPKey, JoinState: mad.JoinFull}
	status := h.ask(mad.Set, &record, creating)
	return record, status
}

func TestBroadcastGroup(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, c := r.host("a"), r.host("c")
		g := mad.MemberRecord{MGID: broadcast(), PortGID: r.gid("a"), JoinState: mad.JoinFull}
		want(r, "join", a.ask(mad.Set, &g, joining), 0)
		want(r, "group", fmt.Sprintf("%v %x %x %x %x %x", g.MGID, g.MLID, g.QKey, g.MTU.Byte(), g.Rate.Byte(), g.Life.Byte()), "ff12:401b:ffff::ffff:ffff c000 b1b 84 83 92")
		want(r, "member shown to any host", table(c, &mad.MemberRecord{}, 0)[0].PortGID, mad.GID{})
		want(r, "member shown for the key", table(c.withKey(saKey), &mad.MemberRecord{}, 0)[0].PortGID, r.gid("a"))
		want(r, "path to it", table(a, &mad.PathRecord{SGID: r.gid("a"), DGID: g.MGID}, mad.PathBySGID|mad.PathByDGID)[0].DLID, g.MLID)

		g.QKey++
		want(r, "another Q_Key", a.ask(mad.Set, &g, joining|mad.MemberByQKey), mad.StatusInvalidRequest)
		want(r, "for another port", a.join("b", g.MGID, mad.JoinFull), mad.StatusDenied)
		for range 2 {
			want(r, "over a 1X link", c.join("c", g.MGID, mad.JoinFull), mad.StatusInvalidRequest)
		}
		want(r, "refusals", fmt.Sprint(r.refusals), "[its link runs at 2.5 Gb/s, and group ff12:401b:ffff::ffff:ffff at 10 Gb/s]")
		want(r, "leave", a.leave(g.MGID), 0)
		want(r, "groups without members", len(table(a, &mad.MemberRecord{}, 0)), 1)

		const rate2500 = 2
		r.fabric.Partitions[0].Groups[0].Rate.Value = rate2500
		r.Update(r.fabric)
		want(r, "at a lower rate", c.join("c", g.MGID, mad.JoinFull), 0)
	})
}

func TestGroupLivesWithItsFullMembers(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, b, unknown := r.host("a"), r.host("b"), mad.GID{0xff, 0x12, 15: 1}
		want(r, "too little to create", a.join("a", unknown, mad.JoinFull), mad.StatusTooFewComponents)
		want(r, "a sender cannot create", a.join("a", unknown, mad.JoinSendOnly), mad.StatusInvalidRequest)
		want(r, "no multicast GID", a.join("a", r.gid("b"), mad.JoinFull), mad.StatusInvalidGID)
		g, status := a.create()
		want(r, "created", fmt.Sprintf("%d %v %x", status, g.MGID, g.MLID), "0 ff12:a01b:ffff::c001 c001")
		want(r, "second way", a.join("a", g.MGID, mad.JoinNonMember), 0)
		want(r, "sender", b.join("b", g.MGID, mad.JoinSendOnly), 0)
		want(r, "own state", table(a, &g, mad.MemberByPortGID)[0].JoinState, mad.JoinFull|mad.JoinNonMember)
		want(r, "leaving a way not joined", b.leave(g.MGID), mad.StatusInvalidRequest)
		want(r, "last full member", a.leave(g.MGID), 0)
		want(r, "group afterwards", a.ask(mad.Get, &g, mad.MemberByMGID), mad.StatusNoRecords)

		created := 0
		for _, status = a.create(); status == 0; _, status = a.create() {
			created++
		}
		want(r, "groups beside the broadcast group", created+1, int(r.fabric.Subnet.Nodes[0].Switch.MulticastCap))
		want(r, "one more", status, mad.StatusNoResources)
	})
}

func TestServices(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		const identity = mad.ServiceByID | mad.ServiceByGID
		const all = identity | mad.ServiceByLease | mad.ServiceByKey | mad.ServiceByName
		a, b := r.host("a"), r.host("b")
		service := mad.ServiceRecord{ID: 1, GID: r.gid("a"), Lease: 10, Key: [16]byte{9}, Name: "store"}
		want(r, "for another port", b.ask(mad.Set, &service, all), mad.StatusDenied)
		want(r, "register", a.ask(mad.Set, &service, all), 0)
		pass(4 * time.Second)
		found := table(b, &service, mad.ServiceByName)[0]
		want(r, "lease left", found.Lease, 6)
		want(r, "key shown", found.Key, [16]byte{})
		want(r, "delete without the key", a.ask(mad.Delete, &service, identity), mad.StatusDenied)
		want(r, "renew", a.ask(mad.Set, &service, all), 0)
		pass(9 * time.Second)
		want(r, "renewed", len(table(b, &service, 0)), 1)
		pass(time.Second)
		want(r, "expired", len(table(b, &service, 0)), 0)

		for a.ask(mad.Set, &mad.ServiceRecord{ID: service.ID, GID: service.GID}, identity) == 0 {
			service.ID++
		}
		want(r, "services of one port", len(table(b, &service, 0)), 256)
		service.ID = 1
		want(r, "delete", a.ask(mad.Delete, &service, identity), 0)
		want(r, "delete again", a.ask(mad.Delete, &service, identity), mad.StatusNoRecords)
	})
}

func TestReportsAreRepeatedAndInOrder(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, b, silent := r.host("a"), r.host("b"), r.host("d")
		var traps []uint16
		ignored := 0
		b.client.Serve(func(p *mad.Packet) {
			if ignored++; ignored > 8 {
				var notice mad.Notice
				p.Load(&notice)
				traps = append(traps, notice.Trap)
				response := *p
				response.Answer(0)
				r.must(b.client.Port().Send(&response))
			}
		})
		all := mad.InformInfo{FirstLID: mad.InformAny, Generic: true, Subscribe: true, Type: mad.InformAny, Trap: mad.InformAny, Producer: mad.InformAnyProducer, QP: 1}
		for _, h := range []host{silent, b, b} {
			want(r, "subscribe", h.ask(mad.Set, &all, 0), 0)
		}
		want(r, "subscriptions", len(table(a, &mad.InformRecord{}, 0)), 2)
		comeAndGo := func() {
			g, _ := a.create()
			want(r, "leave", a.leave(g.MGID), 0)
			pass(5 * time.Second)
		}
		comeAndGo()
		all.Subscribe = false
		want(r, "unsubscribe", b.ask(mad.Set, &all, 0), 0)
		want(r, "unsubscribe again", b.ask(mad.Set, &all, 0), mad.StatusInvalidRequest)
		comeAndGo()
		want(r, "traps", fmt.Sprint(traps), "[66 67]")
	})
}
