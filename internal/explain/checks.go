package explain

import (
	"fmt"
	"slices"

	"isrsh/internal/mad"
	"isrsh/internal/topology"
)

// The checks.
const (
	portState  = "port state"
	route      = "route"
	partition  = "partition"
	lanes      = "lanes"
	linkErrors = "errors"
	mtu        = "MTU"
	multicast  = "multicast"
	bottleneck = "bottleneck"
)

func (q *inquiry) checkAddresses(ends ...topology.End) bool {
	for _, end := range ends {
		if q.Graph.Port(end).LID == 0 {
			q.find(portState, Fails, q.Remedies.StartManager(), "%s has no LID: no subnet manager has configured it", q.Port(end))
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

func membership(key uint16) string {
	if key&mad.FullMember != 0 {
		return "full"
	}
	return "limited"
}

func (q *inquiry) checkMembership(from, to topology.End) {
	near, far, wanted := q.pkeys(from), q.pkeys(to), q.Question.PKey
	if wanted == 0 {
		wanted = mad.ChoosePKey(near, far)
	}
	q.keys, q.Explanation.PKey = [2]uint16{mad.KeyIn(near, wanted), mad.KeyIn(far, wanted)}, fmt.Sprintf("0x%04x", wanted|mad.FullMember)
	switch name := q.Explanation.PKey; {
	case wanted == 0:
		q.find(partition, Fails, q.Remedies.AddMember(mad.DefaultPKey, from), "%s is in no partition", q.Name(from.Node))
	case q.keys[0] == 0:
		q.find(partition, Fails, q.Remedies.AddMember(wanted, from), "%s is no member of partition %s", q.Name(from.Node), name)
	case q.keys[1] == 0:
		q.find(partition, Fails, q.Remedies.AddMember(wanted, to), "%s is no member of partition %s", q.Name(to.Node), name)
	case !mad.MayTalk(q.keys[0], q.keys[1]):
		q.find(partition, Fails, q.Remedies.AddMember(wanted, to), "both are limited members of partition %s, and those cannot talk to each other", name)
	default:
		q.pass(partition, "a %s and a %s member of %s", membership(q.keys[0]), membership(q.keys[1]), name)
	}
}

// serviceLevel is the one that a host would be told.
func (q *inquiry) serviceLevel(from, to topology.End) uint8 {
	if q.Question.SL >= 0 {
		return uint8(q.Question.SL)
	}
	records, _ := q.SA.Paths(q.ctx, q.Graph.Port(from).LID, q.Graph.Port(to).LID) // without an answer, hosts use 0
	for _, record := range records {
		if mad.SamePartition(record.PKey, q.keys[0]) {
			return record.SL
		}
	}
	return 0
}

func nominalMbps(width mad.Width, speed mad.Speed) int { return width.Lanes() * speed.NominalMbps() }

func gbps(mbps int) float64 { return float64(mbps) / 1000 }

func (q *inquiry) checkMulticast(ends ...topology.End) {
	key := max(q.keys[0], q.keys[1])
	group, err := q.SA.Broadcast(q.ctx, key)
	switch {
	case err != nil:
		q.pass(multicast, "not checked: %v", err)
		return
	case group == nil:
		q.pass(multicast, "the partition has no IPoIB group")
		return
	}
	rate, size := group.Rate.Value.Mbps(), group.MTU.Value.Bytes()
	for _, end := range ends {
		port := q.Graph.Port(end)
		switch own, ownSize := nominalMbps(port.Width, port.Speed), q.Subnet.Info(end).NeighborMTU.Bytes(); {
		case !port.Linked():
		case own < rate:
			q.find(multicast, Fails, q.Remedies.LowerGroup(key, "rate", gbps(mad.RateUpTo(own).Mbps())),
				"%s cannot join the IPoIB group of %g Gb/s, since its link runs at %g Gb/s (%v %v)", q.Name(end.Node), gbps(rate), gbps(own), port.Width, port.Speed)
		case ownSize < size:
			q.find(multicast, Fails, q.Remedies.LowerGroup(key, "mtu", float64(ownSize)),
				"%s cannot join the IPoIB group with an MTU of %d, since its link has %d", q.Name(end.Node), size, ownSize)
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
	peer, _ := q.Graph.Port(slowest.out).Peer()
	width, speed := q.Best(slowest.out, peer)
	switch ends := min(hops[0].mbps(), hops[max(len(q.Forward)-1, 0)].mbps()); {
	case width.Lanes()*speed.DataMbps() > slowest.mbps():
		q.find(bottleneck, Slow, q.Remedies.MendLink(slowest.out, width, speed), "the link from %s runs at %v %v, though both its ends can do %v %v",
			q.Link(slowest.out), slowest.Width, slowest.Speed, width, speed)
	case slowest.mbps() < ends:
		q.find(bottleneck, Slow, "", "the link from %s carries %g Gb/s of data, and the hosts' own %g", q.Link(slowest.out), gbps(slowest.mbps()), gbps(ends))
	default:
		q.pass(bottleneck, "it carries %g Gb/s of data, as the hosts' own links do", gbps(slowest.mbps()))
	}
}
