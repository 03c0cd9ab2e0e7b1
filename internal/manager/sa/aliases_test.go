package sa_test

import (
	"fmt"
	"testing"

	"isrsh/internal/ib/mad"
)

const (
	chosen mad.GUID = 0x0014050000000001
	byGIDs          = mad.PathBySGID | mad.PathByDGID
)

func gidOf(guid mad.GUID) mad.GID { return mad.NewGID(mad.DefaultPrefix, guid) }

// alias sets or deletes one of a port's, as mlx4 does, and returns the entry of the response.
func (h host) alias(method mad.Method, of string, entry int, guid mad.GUID) (mad.GUID, mad.Status) {
	h.Helper()
	record := mad.GUIDInfoRecord{LID: h.lid(of), Block: uint8(entry / mad.GUIDBlockSize)}
	entry %= mad.GUIDBlockSize
	record.GUIDs[entry] = guid
	status := h.ask(method, &record, mad.ByLID|mad.GUIDsByBlock|mad.GUIDsByEntry(entry))
	return record.GUIDs[entry], status
}

func (h host) setAlias(entry int, guid mad.GUID) mad.GUID {
	h.Helper()
	guid, status := h.alias(mad.Set, h.name, entry, guid)
	want(h.rig, "status of the Set", status, 0)
	return guid
}

// guidInfo reads the port's own table, or writes it if one is given.
func (r *rig) guidInfo(name string, write ...mad.GUIDBlock) (block mad.GUIDBlock) {
	for _, block := range write {
		r.must(r.client.Set(r.Context(), mad.Route{LID: r.lid(name)}, mad.AttrGUIDInfo, 0, &block))
	}
	r.must(r.client.Get(r.Context(), mad.Route{LID: r.lid(name)}, mad.AttrGUIDInfo, 0, &block))
	return block
}

// lidOf asks for a path to a GUID, and returns 0 if there is none.
func (h host) lidOf(guid mad.GUID) uint16 {
	path := mad.PathRecord{SGID: h.gid(h.name), DGID: gidOf(guid)}
	if h.ask(mad.Get, &path, byGIDs) != 0 {
		return 0
	}
	return path.DLID
}

func TestAliasesAreWrittenToThePort(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, b := r.host("a"), r.host("b")
		want(r, "chosen", a.setAlias(1, chosen), chosen)
		assigned := a.setAlias(2, 0)
		want(r, "first byte of one assigned", assigned>>56, 2)
		want(r, "assigned again", a.setAlias(2, 0), assigned)
		want(r, "chosen again", a.setAlias(1, chosen), chosen)
		want(r, "twice on a port", a.setAlias(2, chosen), 0)
		want(r, "another port's alias", b.setAlias(1, chosen), 0)
		want(r, "another port's GUID", b.setAlias(1, r.port("d").GUID), 0)
		want(r, "table", r.guidInfo("a"), mad.GUIDBlock{r.port("a").GUID, chosen, assigned})

		for what, c := range map[string]struct {
			by     host
			entry  int
			status mad.Status
		}{
			"the port's own GUID": {a, 0, mad.StatusInvalidRequest}, "beyond the table": {a, 255, mad.StatusInvalidRequest},
			"by another port": {b, 1, mad.StatusDenied}, "by a function": {a.asFunction(2), 1, mad.StatusDenied}, "with the key": {b.withKey(saKey), 1, 0},
		} {
			_, status := c.by.alias(mad.Delete, "a", c.entry, 0)
			want(r, "deleting "+what, status, c.status)
		}
		want(r, "table afterwards", r.guidInfo("a"), mad.GUIDBlock{r.port("a").GUID, 0, assigned})
		want(r, "moved", b.setAlias(1, chosen), chosen)
		r.guidInfo("b", mad.GUIDBlock{})
		want(r, "moved from a port that was reset", a.setAlias(1, chosen), chosen)
		want(r, "path to it", b.lidOf(chosen), r.lid("a"))
	})
}

func TestFunctionsAreServedUnderTheirAliases(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, b := r.host("a"), r.host("b")
		a.setAlias(1, chosen)
		f, gid := a.asFunction(1), gidOf(chosen)
		path := mad.PathRecord{SGID: gid, DGID: r.gid("b")}
		want(r, "path", f.ask(mad.Get, &path, byGIDs), 0)
		want(r, "its source", fmt.Sprint(path.SGID, path.SLID), fmt.Sprint(gid, r.lid("a")))
		back := table(b, &mad.PathRecord{SGID: r.gid("b"), DGID: gid}, byGIDs)[0]
		want(r, "path to it", back.DGID, gid)
		plain := table(b, &mad.PathRecord{SGID: r.gid("b"), DGID: r.gid("a")}, byGIDs)[0]
		want(r, "hop limits from it, to it and to its port", fmt.Sprint(path.HopLimit, back.HopLimit, plain.HopLimit), "2 2 0")

		var segments int
		a.client.Port().Listen(func(p *mad.Packet) {
			want(r, "GID index of a segment", p.LocalGID, 1)
			segments++
		})
		request := r.request(mad.GetTable, &mad.NodeRecord{}, 0)
		f.address(request)
		r.must(a.client.Port().Send(request))
		pass(0)
		want(r, "segments before an ACK", segments, 1)

		a = r.host("a")
		f = a.asFunction(1)
		want(r, "a whole table", len(table(f, &mad.NodeRecord{}, 0)), 7)
		want(r, "join", f.ask(mad.Set, &mad.MemberRecord{MGID: broadcast(), PortGID: gid, JoinState: mad.JoinFull}, joining), 0)
		want(r, "join for its port", f.join("a", broadcast(), mad.JoinFull), mad.StatusDenied)
		want(r, "the port's own join", a.join("a", broadcast(), mad.JoinFull), 0)
		want(r, "the port's leave", a.leave(broadcast()), 0)
		want(r, "service", f.ask(mad.Set, &mad.ServiceRecord{ID: 1, GID: gid}, mad.ServiceByID|mad.ServiceByGID), 0)
		want(r, "subscription", f.ask(mad.Set, subscription(mad.TrapGIDInService), 0), 0)
		reports := a.collectReports(func(p *mad.Packet, n *mad.Notice) string { return fmt.Sprint(n.Subject(), " at ", p.LocalGID) })
		r.Update(r.fabric)
		other := b.setAlias(1, 0)
		want(r, "reports", reports(), fmt.Sprint(gidOf(other), " at 1"))
		registered := func() string {
			return fmt.Sprint(r.trees(), len(table(b, &mad.ServiceRecord{}, 0)), len(table(b, &mad.InformRecord{}, 0)))
		}
		want(r, "trees, services and subscriptions", registered(), "c000:1 1 1")
		_, status := a.alias(mad.Delete, "a", 1, 0)
		want(r, "delete", status, 0)
		want(r, "the same without the alias", registered(), "0 0")
		want(r, "path without it", b.lidOf(chosen), 0)
	})
}

func TestNewMasterFindsTheAliases(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		a, d := r.host("a"), r.host("d")
		d.setAlias(3, chosen)
		for what, works := range map[string]func() bool{
			"path":      func() bool { return a.lidOf(chosen) == r.lid("d") },
			"duplicate": func() bool { return a.setAlias(1, chosen) == 0 },
			"join": func() bool {
				return d.asFunction(3).ask(mad.Set, &mad.MemberRecord{MGID: broadcast(), PortGID: gidOf(chosen), JoinState: mad.JoinFull}, joining) == 0
			},
			"subscription": func() bool { return d.asFunction(3).ask(mad.Set, subscription(mad.InformAny), 0) == 0 },
		} {
			r.Stop()
			r.start()
			want(r, what, works(), true)
		}
	})
}
