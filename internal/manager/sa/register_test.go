package sa_test

import (
	"fmt"
	"slices"
	"strings"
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

func solicited(scope uint8, id int) mad.GID {
	return mad.GID{0xff, 0x10 | scope, 0x60, 0x1b, 0xff, 0xff, 11: 0x01, 0xff, byte(id >> 16), byte(id >> 8), byte(id)}
}

// found creates or joins a group, and returns its MLID.
func (h host) found(mgid mad.GID) uint16 {
	h.Helper()
	record := mad.MemberRecord{MGID: mgid, PortGID: h.gid(h.name), PKey: mad.DefaultPKey, JoinState: mad.JoinFull}
	want(h.rig, "status of the join", h.ask(mad.Set, &record, creating), 0)
	return record.MLID
}

// trees lists each MLID with the number of its ports.
func (r *rig) trees() (text string) {
	for _, g := range r.Groups(r.fabric.Subnet.Graph) {
		text += fmt.Sprintf("%x:%d ", g.MLID, len(g.Members))
	}
	return text
}

func TestSolicitedNodeGroupsShareAnMLID(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		const groups = 5000
		a, b := r.host("a"), r.host("b")
		for id := range groups {
			want(r, "MLID", a.found(solicited(2, id)), 0xc001)
		}
		want(r, "another host's", b.found(solicited(2, groups)), 0xc001)
		want(r, "another scope", b.found(solicited(5, 1)), 0xc002)
		want(r, "all nodes", b.found(mad.GID{0xff, 0x12, 0x60, 0x1b, 0xff, 0xff, 15: 1}), 0xc003)
		want(r, "groups of the MLID", len(table(a, &mad.MemberRecord{MLID: 0xc001}, mad.MemberByMLID)), groups+1)
		for id := range groups - 1 {
			want(r, "leave", a.leave(solicited(2, id)), 0)
		}
		want(r, "while one of its groups is left", r.trees(), "c001:2 c002:1 c003:1 ")
		want(r, "leave", a.leave(solicited(2, groups-1)), 0)
		want(r, "with none left", r.trees(), "c001:1 c002:1 c003:1 ")
		want(r, "leave", b.leave(solicited(2, groups)), 0)
		want(r, "the MLID is free again", a.found(mad.GID{0xff, 0x12, 15: 1}), 0xc001)
		want(r, "and is not shared then", a.found(solicited(2, 1)), 0xc004)
	})
}

// subscription asks for one trap, as srp_daemon does.
func subscription(trap uint16) *mad.InformInfo {
	return &mad.InformInfo{FirstLID: mad.InformAny, Generic: true, Subscribe: true, Type: mad.InformAny, Trap: trap, Producer: mad.InformAnyProducer}
}

// collectReports answers them, and returns a function that lists those since its last call.
func (h host) collectReports(describe func(*mad.Packet, *mad.Notice) string) func() string {
	reports := make(chan string, 100)
	h.client.Serve(func(p *mad.Packet) {
		var notice mad.Notice
		p.Load(&notice)
		reports <- describe(p, &notice)
		response := *p
		response.Answer(0)
		h.must(h.client.Port().Send(&response))
	})
	return func() string {
		pass(time.Second)
		var all []string
		for len(reports) > 0 {
			all = append(all, <-reports)
		}
		slices.Sort(all)
		return strings.Join(all, ", ")
	}
}

func TestEachQueuePairSubscribesForItself(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a := r.host("a")
		reports := a.collectReports(func(p *mad.Packet, n *mad.Notice) string {
			want(r, "issuer", n.IssuerGID, r.gid("b"))
			return fmt.Sprint(n.Trap, " to ", p.DestQP)
		})
		from := func(qp uint32, info *mad.InformInfo) {
			request := r.request(mad.Set, info, 0)
			request.SrcQP = qp
			_, err := a.client.Query(r.Context(), request)
			r.must(err)
		}
		change := mad.CapabilityChange(mad.Adapter, r.lid("b"), 0)
		from(7, subscription(mad.TrapLocalChange))
		from(8, subscription(mad.TrapLocalChange))
		r.Forward(change)
		r.Forward(mad.LinkChange(r.lid("L1")))
		want(r, "reports", reports(), "144 to 7, 144 to 8")
		end := subscription(mad.TrapLocalChange)
		end.Subscribe, end.QP = false, 7
		from(7, end)
		r.Forward(change)
		want(r, "after one has ended", reports(), "144 to 8")
		for qp := range uint32(20) {
			from(100+qp, subscription(mad.TrapLocalChange))
		}
		want(r, "the oldest that is kept", table(a.withKey(saKey), &mad.InformRecord{}, 0)[0].Info.QP, 112)
	})
}

func TestSecurityTrapsAreForTheTrusted(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		trap := func(_ *mad.Packet, n *mad.Notice) string { return fmt.Sprint(n.Trap) }
		a, b := r.host("a"), r.host("b").withKey(saKey)
		toA, toB := a.collectReports(trap), b.collectReports(trap)
		want(r, "by number", a.ask(mad.Set, subscription(mad.TrapBadMKey), 0), mad.StatusInvalidRequest)
		want(r, "all", a.ask(mad.Set, subscription(mad.InformAny), 0), 0)
		want(r, "all, with the key", b.ask(mad.Set, subscription(mad.InformAny), 0), 0)
		r.Forward(mad.BadMKey(mad.Adapter, r.lid("d"), r.lid("c"), &mad.Packet{}))
		r.Forward(mad.LinkChange(r.lid("L1")))
		want(r, "untrusted", toA(), "128")
		want(r, "trusted", toB(), "128, 256")
	})
}
