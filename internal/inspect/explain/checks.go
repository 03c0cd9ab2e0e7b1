package explain

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
	"isrsh/partition"
)

// The checks.
const (
	portState  = "port state"
	route      = "route"
	membership = "partition"
	lanes      = "lanes"
	linkErrors = "errors"
	mtu        = "MTU"
	multicast  = "multicast"
	bottleneck = "bottleneck"
)

func (q *inquiry) checkAddresses(ends ...topology.End) bool {
	for _, end := range ends {
		if q.Graph.Port(end).LID == 0 {
			q.find(portState, health.NoLID, end, q.remedies.StartManager(), "%s has no LID: no subnet manager has configured it", q.Port(end))
			return false
		}
	}
	return true
}

// pkeys reads a port's table, as far as it answers.
func (q *inquiry) pkeys(e topology.End) (table []uint16) {
	node := &q.Subnet.Nodes[e.Node]
	size, port := int(node.PartitionCap), uint32(0)
	if q.Graph.Nodes[e.Node].IsSwitch() && e.Port != 0 {
		size, port = int(node.Switch.EnforcementCap), uint32(e.Port)
	}
	for block := uint32(0); len(table) < size; block++ {
		var keys mad.PKeyBlock
		if q.SA.Client.Get(q.ctx, q.Subnet.Route(e), mad.AttrPKeyTable, port<<16|block, &keys) != nil {
			break
		}
		table = append(table, keys[:]...)
	}
	return table
}

// likeliestKey is the key with which two ports talk. If there is none, it is the
// one they were likeliest meant to: a tenant's, since opening Default undoes the isolation of all.
func likeliestKey(near, far []uint16) uint16 {
	chosen := mad.ChoosePKey(near, far)
	if mad.MayTalk(chosen, mad.KeyIn(far, chosen)) {
		return chosen
	}
	tenants := func(table []uint16) []uint16 {
		return slices.DeleteFunc(slices.Clone(table), func(key uint16) bool { return mad.SamePartition(key, mad.DefaultPKey) })
	}
	return cmp.Or(mad.ChoosePKey(tenants(near), far), mad.ChoosePKey(tenants(far), near), chosen)
}

func (q *inquiry) checkMembership(from, to topology.End) {
	near, far := q.pkeys(from), q.pkeys(to)
	wanted, others := cmp.Or(q.Question.PKey, likeliestKey(near, far), mad.DefaultPKey), ""
	if q.Question.PKey == 0 && !mad.SamePartition(wanted, mad.DefaultPKey) {
		others = "; no other partition lets them talk"
	}
	q.keys, q.Explanation.PKey = [2]uint16{mad.KeyIn(near, wanted), mad.KeyIn(far, wanted)}, fmt.Sprintf("0x%04x", wanted|mad.FullMember)
	switch name := q.Explanation.PKey; {
	case q.keys == [2]uint16{}:
		q.find(membership, health.NotMember, from, q.remedies.addMember(wanted, from, to), "neither is a member of partition %s", name)
	case q.keys[0] == 0:
		q.find(membership, health.NotMember, from, q.remedies.addMember(wanted, from), "%s is no member of partition %s%s", q.host(from), name, others)
	case q.keys[1] == 0:
		q.find(membership, health.NotMember, to, q.remedies.addMember(wanted, to), "%s is no member of partition %s%s", q.host(to), name, others)
	case !mad.MayTalk(q.keys[0], q.keys[1]):
		q.find(membership, health.NotMember, to, q.remedies.addMember(wanted, to), "both are limited members of partition %s, and those cannot talk to each other", name)
	case q.keys[0] == q.keys[1]:
		q.pass(membership, "both are full members of %s", name)
	default:
		q.pass(membership, "a full and a limited member of %s", name)
	}
}

// serviceLevel is the one that a host would be told.
func (q *inquiry) serviceLevel(from, to topology.End) uint8 {
	if q.Question.SL >= 0 {
		return uint8(q.Question.SL)
	}
	like := mad.PathRecord{SLID: q.Graph.Port(from).LID, DLID: q.Graph.Port(to).LID, PKey: q.keys[0] | mad.FullMember}
	records, _ := q.SA.Paths(q.ctx, like.SLID, like.DLID) // without an answer, hosts use 0
	for _, record := range records {
		if mad.SamePartition(record.PKey, like.PKey) {
			return record.SL
		}
	}
	if len(records) == 0 {
		// A manager offers no path on an SL that the ports would drop, so the settings must tell which that is.
		if p := settings.Policy(q.Switch.Config).Find(partition.Key(like.PKey &^ mad.FullMember)); p != nil && q.Switch.Manages {
			return p.Flags.SL
		}
		return 0
	}
	// Unasked, a manager offers only one of the partitions that two ports share.
	master, err := diag.MasterLID(q.ctx, q.SA.Client)
	if err != nil {
		return 0
	}
	var request mad.Packet
	request.SARequest(master, mad.GetTable, &like, mad.PathBySLID|mad.PathByDLID|mad.PathByPKey)
	request.SetSMKey(q.SA.Key)
	const room = 1 << 16
	if table, err := q.SA.Client.GetTable(q.ctx, &request, room); err == nil && table.Len() > 0 {
		table.Load(0, &like)
	}
	return like.SL
}

func nominalMbps(width mad.Width, speed mad.Speed) int { return width.Lanes() * speed.NominalMbps() }

func gbps(mbps int) float64 { return float64(mbps) / 1000 }

func (q *inquiry) checkMulticast(ends ...topology.End) {
	key := max(q.keys[0], q.keys[1])
	if key == 0 {
		return
	}
	group, err := q.SA.Broadcast(q.ctx, key)
	switch {
	case err != nil:
		q.pass(multicast, "not checked: %v", err)
		return
	case group == nil && q.SA.Key == 0 && mad.KeyIn(q.pkeys(q.Subnet.Self), key) == 0:
		q.pass(multicast, "not checked: the manager shows a partition's groups and SL only to its members, and this switch is none")
		return
	case group == nil:
		q.pass(multicast, "the partition has no IPoIB group")
		return
	}
	rate, size := group.Rate.Value.Mbps(), group.MTU.Value.Bytes()
	// The slower end comes first, so that the verdict's rate suits both.
	slices.SortStableFunc(ends, func(a, b topology.End) int {
		near, far := q.Graph.Port(a), q.Graph.Port(b)
		return nominalMbps(near.Width, near.Speed) - nominalMbps(far.Width, far.Speed)
	})
	for _, end := range ends {
		port := q.Graph.Port(end)
		switch own, ownSize := nominalMbps(port.Width, port.Speed), q.Subnet.Info(end).NeighborMTU.Bytes(); {
		case !port.Linked():
		case own < rate:
			q.find(multicast, health.CannotJoin, end, q.remedies.lowerGroup(key, "rate", gbps(mad.RateUpTo(own).Mbps())),
				"%s cannot join the IPoIB group of %g Gb/s, since its link runs at %g Gb/s (%v %v)", q.host(end), gbps(rate), gbps(own), port.Width, port.Speed)
		case ownSize < size:
			q.find(multicast, health.CannotJoin, end, q.remedies.lowerGroup(key, "mtu", float64(ownSize)),
				"%s cannot join the IPoIB group with an MTU of %d, since its link has %d", q.host(end), size, ownSize)
		}
	}
	q.pass(multicast, "both can join the IPoIB group of %g Gb/s and MTU %d", gbps(rate), size)
}

// checkRates comes last, so that its finding can stand in the verdict on a sound path.
func (q *inquiry) checkRates() {
	hops := slices.Concat(q.Forward, q.Back)
	if len(hops) == 0 {
		return
	}
	q.pass(mtu, "the path takes %d bytes", slices.MinFunc(hops, func(a, b Hop) int { return a.MTU - b.MTU }).MTU)
	slowest := slices.MinFunc(hops, func(a, b Hop) int { return a.mbps() - b.mbps() })
	var seen []topology.End
	for _, hop := range hops {
		peer, _ := q.Graph.Port(hop.out).Peer()
		if hop.mbps() == slowest.mbps() && !slices.Contains(seen, peer) {
			seen = append(seen, hop.out)
			q.checkTraining(hop, peer)
		}
	}
	switch ends := min(hops[0].mbps(), hops[max(len(q.Forward)-1, 0)].mbps()); {
	case slowest.mbps() < ends:
		q.find(bottleneck, health.Bottleneck, slowest.out, "", "the link from %s carries %g Gb/s of data, and the hosts' own %g", q.Link(slowest.out), gbps(slowest.mbps()), gbps(ends))
	default:
		q.pass(bottleneck, "it carries %g Gb/s of data, as the hosts' own links do", gbps(slowest.mbps()))
	}
}

// checkTraining finds a link that runs below what both its ends can do.
func (q *inquiry) checkTraining(hop Hop, peer topology.End) {
	width, speed := q.Best(hop.out, peer)
	if width.Lanes()*speed.DataMbps() <= hop.mbps() {
		return
	}
	remedy := q.remedies.mendLink(hop.out, width, speed)
	for _, end := range []topology.End{peer, hop.out} {
		info := q.Subnet.Info(end)
		if width != hop.Width && info.WidthEnabled&width == 0 || speed != hop.Speed && info.SpeedSupported&^info.SpeedEnabled > info.SpeedEnabled {
			remedy = fmt.Sprintf("%s is set to run no faster; enable all its widths and speeds with ibportstate, and reset it", q.Port(end))
		}
	}
	q.find(bottleneck, health.LinkSlow, hop.out, remedy, "the link from %s runs at %v %v, though both its ends can do %v %v", q.Link(hop.out), hop.Width, hop.Speed, width, speed)
}
