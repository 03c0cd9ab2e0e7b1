package sa_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/sa"
)

const between = mad.PathBySLID | mad.PathByDLID

func TestRecordsAndMasks(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, leaf := r.host("a"), r.lid("L1")
		want(r, "nodes", len(table(a, &mad.NodeRecord{}, 0)), 7)
		want(r, "switches by type", len(table(a, &mad.NodeRecord{Info: mad.NodeInfo{Type: mad.Switch}}, 1<<4)), 3)
		want(r, "by description", table(a, &mad.NodeRecord{Description: "d"}, mad.NodeByDescription)[0].LID, r.lid("d"))
		b := table(a, &mad.NodeRecord{Info: mad.NodeInfo{PortGUID: r.port("b").GUID}}, mad.NodeByPortGUID)[0]
		want(r, "by port GUID", b.Description, "b")
		want(r, "by node GUID", table(a, &b, mad.NodeByGUID)[0].LID, r.lid("b"))
		want(r, "links", len(table(a, &mad.LinkRecord{}, 0)), 12)
		want(r, "link to d", table(a, &mad.LinkRecord{ToLID: r.lid("d")}, mad.LinkByToLID)[0], mad.LinkRecord{FromLID: r.lid("L2"), FromPort: 2, ToPort: 1, ToLID: r.lid("d")})
		want(r, "1X ports", len(table(a, &mad.PortInfoRecord{Info: mad.PortInfo{WidthActive: mad.Width1X, State: mad.Active}}, 1<<13|1<<15)), 2)
		want(r, "switch records", len(table(a, &mad.SwitchInfoRecord{}, 0)), 3)
		want(r, "route to b", table(a, &mad.LFTRecord{LID: leaf}, mad.ByLID)[0].Ports[r.lid("b")], 3)
		want(r, "lane maps", len(table(a, &mad.SLToVLRecord{LID: leaf, InPort: 1, OutPort: 2}, 7)), 1)
		want(r, "arbitration", table(a, &mad.ArbitrationRecord{LID: leaf, Port: 1, Block: mad.LowArbitration}, 7)[0].Weights[1], mad.Weight{VL: 1, Weight: 4})
		want(r, "GUIDs", table(a, &mad.GUIDInfoRecord{LID: r.lid("b")}, mad.ByLID)[0].GUIDs[0], r.port("b").GUID)
		want(r, "multicast blocks", len(table(a, &mad.MFTRecord{}, mad.MFTByPosition)), 3)
		want(r, "an empty table", len(table(a, &mad.NodeRecord{LID: 999}, mad.ByLID)), 0)
	})
}

func TestStatuses(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a := r.host("a")
		want(r, "one record", a.ask(mad.Get, &mad.NodeRecord{LID: r.lid("b")}, mad.ByLID), 0)
		want(r, "none", a.ask(mad.Get, &mad.NodeRecord{LID: 999}, mad.ByLID), mad.StatusNoRecords)
		want(r, "many", a.ask(mad.Get, &mad.NodeRecord{}, 0), mad.StatusTooManyRecords)
		want(r, "read only", a.ask(mad.Set, &mad.NodeRecord{}, 0), mad.StatusBadAttribute)
		want(r, "unknown method", a.ask(0x14, &mad.NodeRecord{}, 0), mad.StatusBadMethod)
		want(r, "half a path", a.ask(mad.Get, &mad.PathRecord{SLID: 1}, mad.PathBySLID), mad.StatusTooFewComponents)
		want(r, "unknown GID", a.ask(mad.Get, &mad.PathRecord{SLID: 1}, mad.PathBySLID|mad.PathByDGID), mad.StatusInvalidGID)
		want(r, "wrong key", a.withKey(1).ask(mad.Get, &mad.SAInfo{}, 0), mad.StatusDenied)
	})
}

func TestWrongKeysAreReportedOnceAMinute(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a := r.host("a")
		for range 2 {
			want(r, "no key", a.ask(mad.Get, &mad.SAInfo{}, 0), 0)
			want(r, "the sm-key", a.withKey(smKey).ask(mad.Get, &mad.SAInfo{}, 0), mad.StatusDenied)
			want(r, "another", a.withKey(9).ask(mad.Get, &mad.SAInfo{}, 0), mad.StatusDenied)
			pass(61 * time.Second)
			want(r, "reports", len(r.wrongKeys), 1)
			want(r, "port", <-r.wrongKeys, r.port("a").GUID)
		}
	})
}

func TestUnknownPortIsHeldUntilTheSweepEnds(t *testing.T) {
	for delay, answers := range map[time.Duration]string{time.Second: "[0]", time.Minute: "[]"} {
		inRig(t, twoLeaves(), func(r *rig) {
			before, subnet := r.fabric, *r.fabric.Subnet
			subnet.Graph, before.Subnet = subnet.Graph.Clone(), &subnet
			subnet.Graph.Nodes[hardwaretest.Node(subnet.Graph, "a")].Ports[1].LID = 0
			r.Update(before)
			var statuses []uint16
			a := hardwaretest.Attach(r, r.hardware, "a")
			a.Listen(func(p *mad.Packet) { statuses = append(statuses, uint16(p.Status())) })
			r.must(a.Send(r.request(mad.Set, &mad.MemberRecord{MGID: broadcast(), PortGID: r.gid("a"), JoinState: mad.JoinFull}, joining)))
			pass(delay)
			r.Update(r.fabric)
			pass(0)
			want(r, "statuses", fmt.Sprint(statuses), answers)
		})
	}
}

func TestPathsForOtherSLs(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		r.fabric.DroppedSLs = map[topology.End]uint16{hardwaretest.Port(r.fabric.Subnet.Graph, "L2", 2): 1 << 5}
		r.Update(r.fabric)
		a := r.host("a")
		paths := func(from, to string, sl uint8) (found string) {
			for _, path := range table(a, &mad.PathRecord{SLID: r.lid(from), DLID: r.lid(to), SL: sl}, between|mad.PathBySL) {
				found += fmt.Sprint(path.SL, path.Reversible)
			}
			return found
		}
		want(r, "SL 1", paths("a", "d", 1), "1 true")
		want(r, "SL 5 elsewhere", paths("a", "b", 5), "5 true")
		want(r, "SL 5 into VL15", paths("a", "d", 5), "")
		want(r, "SL 5 the other way", paths("d", "a", 5), "5 false")
	})
}

func TestPathsKeepToTheMTUThatALinkIsSetTo(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		r.fabric.Subnet.Info(hardwaretest.Port(r.fabric.Subnet.Graph, "L2", 2)).NeighborMTU = mad.MTU2048 - 1
		r.Update(r.fabric)
		want(r, "MTU", table(r.host("a"), &mad.PathRecord{SLID: r.lid("a"), DLID: r.lid("d")}, between)[0].MTU.Value.Bytes(), 1024)
	})
}

func TestKeysAreForTheTrusted(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		const byMKey = 1 << 3
		a, b := r.host("a"), mad.PortInfoRecord{LID: r.lid("b"), Info: mad.PortInfo{MKey: mKey}}
		want(r, "hidden M_Key", table(a, &b, mad.ByLID)[0].Info.MKey, 0)
		want(r, "a right guess", len(table(a, &b, mad.ByLID|byMKey)), 0)
		want(r, "hidden SM_Key", table(a, &mad.SMInfoRecord{}, 0)[0].Info.Key, 0)
		want(r, "hidden P_Keys", a.ask(mad.Get, &mad.PKeyRecord{LID: b.LID}, 3), mad.StatusDenied)
		a = a.withKey(saKey)
		want(r, "M_Key", table(a, &b, mad.ByLID|byMKey)[0].Info.MKey, mKey)
		want(r, "SM_Key", table(a, &mad.SMInfoRecord{}, 0)[0].Info.Key, smKey)
		want(r, "P_Keys", table(a, &mad.PKeyRecord{LID: b.LID}, 3)[0].Keys[0], mad.DefaultPKey)
	})
}

func TestPathsHaveTheTermsOfTheirNarrowestLink(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a := r.host("a")
		for to, mbps := range map[string]int{"a": 40_000, "b": 40_000, "c": 2500, "d": 10_000, "L2": 10_000} {
			path := mad.PathRecord{SGID: r.gid("a"), DGID: r.gid(to), ServiceID: 7}
			want(r, "status", a.ask(mad.Get, &path, mad.PathBySGID|mad.PathByDGID|mad.PathByServiceID), 0)
			want(r, "rate to "+to, path.Rate.Value.Mbps(), mbps)
			if path.DLID != r.lid(to) || !path.Reversible || path.PKey != mad.DefaultPKey || path.ServiceID != 7 || (path.Life.Value == 0) != (to == "a") {
				r.Errorf("path to %s: %+v", to, path)
			}
		}
		const rate5, rate20, rate40 = 5, 6, 7
		for asked, mbps := range map[mad.Selected[mad.Rate]]int{
			{Selector: mad.GreaterThan, Value: rate5}: 10_000, {Selector: mad.GreaterThan, Value: mad.Rate10}: 0,
			{Selector: mad.LessThan, Value: mad.Rate10}: 5000, {Selector: mad.LessThan, Value: rate40}: 10_000,
			mad.Exact[mad.Rate](rate5): 5000, mad.Exact[mad.Rate](rate20): 0, mad.Exact[mad.Rate](63): 0, {Selector: mad.Best}: 10_000,
		} {
			got := 0
			for _, path := range table(a, &mad.PathRecord{SLID: r.lid("a"), DLID: r.lid("d"), Rate: asked}, between|mad.PathByRate.WithSelector()) {
				got += path.Rate.Value.Mbps()
			}
			if got != mbps {
				r.Errorf("asked for %+v: got %d Mb/s, want %d", asked, got, mbps)
			}
		}
		want(r, "all pairs", len(table(a, &mad.PathRecord{}, 0)), 49)
	})
}

func TestPathsFollowTheTables(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		broken, g := r.fabric, r.fabric.Subnet.Graph
		leaf := hardwaretest.Node(g, "L2")
		broken.Tables = slices.Clone(broken.Tables)
		broken.Tables[leaf] = slices.Clone(broken.Tables[leaf])
		broken.Tables[leaf][r.lid("a")] = mad.NoRoute
		broken.Tables[leaf][r.lid("b")] = 2 // back to d
		r.Update(broken)
		a, there := r.host("a"), mad.PathRecord{SLID: r.lid("a"), DLID: r.lid("d"), Reversible: true}
		want(r, "one way is reversible", table(a, &there, between)[0].Reversible, false)
		want(r, "paths both ways", len(table(a, &there, between|mad.PathByReversible)), 0)
		want(r, "paths from d", len(table(a, &mad.PathRecord{SLID: r.lid("d")}, mad.PathBySLID)), 5)
	})
}

func TestPathsWithAnLMC(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, like := r.host("a"), mad.PathRecord{SGID: r.gid("a"), DGID: r.gid("d"), Paths: 4, DLID: r.lid("d") + 3}
		const byGIDs = mad.PathBySGID | mad.PathByDGID
		want(r, "all", len(table(a, &like, byGIDs)), 16)
		want(r, "to one LID", len(table(a, &like, byGIDs|mad.PathByDLID)), 4)
		paths := table(a, &like, byGIDs|mad.PathByPaths)
		want(r, "limited", len(paths), 4)
		for i, path := range paths {
			want(r, "LIDs", [2]uint16{path.SLID, path.DLID}, [2]uint16{r.lid("a") + uint16(i), r.lid("d") + uint16(i)})
		}
		want(r, "a Get", a.ask(mad.Get, &like, byGIDs), 0)
	}, setting(t, settings.LMC.Decl, "2"))
}

func TestPartitions(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		tenant := sa.Partition{PKey: 0x8001, SL: 3, MTU: mad.MTU2048, Rate: mad.Rate10, Membership: func(port mad.GUID) sa.Membership {
			return map[mad.GUID]sa.Membership{r.port("a").GUID: sa.Full, r.port("b").GUID: sa.Limited, r.port("c").GUID: sa.Limited}[port]
		}}
		tenant.Groups = []mad.MemberRecord{tenant.Broadcast()}
		want(r, "join before", r.host("d").join("d", broadcast(), mad.JoinFull), 0)
		r.fabric.Partitions = []sa.Partition{tenant}
		r.Update(r.fabric)
		b, d := r.host("b"), r.host("d")
		paths := table(b, &mad.PathRecord{SLID: r.lid("b")}, mad.PathBySLID)
		want(r, "paths of a limited member", len(paths), 2)
		want(r, "P_Key and SL", [2]int{int(paths[0].PKey), int(paths[0].SL)}, [2]int{0x8001, 3})
		want(r, "nodes that an outsider sees", len(table(d, &mad.NodeRecord{}, 0)), 1)
		want(r, "groups that it sees", len(table(d, &mad.MemberRecord{}, 0)), 0)
		want(r, "its join", d.join("d", tenant.Groups[0].MGID, mad.JoinFull), mad.StatusInvalidRequest)
		want(r, "a member's join", b.join("b", tenant.Groups[0].MGID, mad.JoinFull), 0)
		want(r, "groups left", len(table(b.withKey(saKey), &mad.MemberRecord{}, 0)), 1)
	})
}

// FuzzRequests sends any datagram of the class. Whatever it does, the server goes on answering.
func FuzzRequests(f *testing.F) {
	r := newRig(f, twoLeaves())
	a := r.host("a")
	for _, record := range []mad.Record{
		&mad.NodeRecord{}, &mad.PortInfoRecord{}, &mad.LinkRecord{}, &mad.LFTRecord{}, &mad.MFTRecord{}, &mad.SLToVLRecord{}, &mad.InformRecord{},
		&mad.PathRecord{SLID: 1, DGID: broadcast()}, &mad.ServiceRecord{GID: r.gid("a")}, &mad.InformInfo{Subscribe: true},
		&mad.MemberRecord{PortGID: r.gid("a"), PKey: mad.DefaultPKey, JoinState: mad.JoinFull},
	} {
		for _, method := range []mad.Method{mad.Get, mad.GetTable, mad.Set, mad.Delete} {
			f.Add(r.request(method, record, 0).MAD[:])
			f.Add(r.request(method, record, creating|mad.PathBySLID).MAD[:])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p := r.request(mad.Get, &mad.SAInfo{}, 0)
		hostile := *p
		copy(hostile.MAD[:], data)
		hostile.MAD[1] = byte(mad.ClassAdministration)
		if err := a.client.Port().Send(&hostile); err != nil {
			t.Fatal(err)
		}
		if _, err := a.client.Query(t.Context(), p); err != nil {
			t.Fatal(err)
		}
	})
}
