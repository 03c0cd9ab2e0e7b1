package explain

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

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
	own := func(end topology.End) int { return nominalMbps(q.Graph.Port(end).Width, q.Graph.Port(end).Speed) }
	// The end that is slower when sound comes first, so that the verdict's rate suits both.
	slices.SortStableFunc(ends, func(a, b topology.End) int {
		return cmp.Or(nominalMbps(q.soundRate(a))-nominalMbps(q.soundRate(b)), own(a)-own(b))
	})
	for _, end := range ends {
		switch {
		case !q.Graph.Port(end).Linked():
		case own(end) < rate:
			q.tooSlowToJoin(end, key, rate)
		case q.Subnet.Info(end).NeighborMTU.Bytes() < size:
			q.tooSmallToJoin(end, key, size)
		}
	}
	q.pass(multicast, "both can join the IPoIB group of %g Gb/s and MTU %d", gbps(rate), size)
}

// tooSlowToJoin blames the group's rate, which is that of all hosts, only for what a sound link could not do either.
func (q *inquiry) tooSlowToJoin(end topology.End, key uint16, rate int) {
	port := q.Graph.Port(end)
	width, speed := q.soundRate(end)
	own, sound := nominalMbps(port.Width, port.Speed), nominalMbps(width, speed)
	remedy, degraded := q.remedies.lowerGroup(key, "rate", gbps(mad.RateUpTo(sound).Mbps())), ""
	if peer, _ := port.Peer(); sound > own {
		degraded = fmt.Sprintf("; its cable to %s should run at %v %v", q.Port(peer), width, speed)
		if mend := q.mendSlowLink(end, width, speed); sound >= rate {
			remedy = mend
		} else {
			remedy = mend + "; " + remedy
		}
	}
	q.find(multicast, health.CannotJoin, end, remedy, "%s cannot join the IPoIB group of %g Gb/s, since its link runs at %g Gb/s (%v %v)%s",
		q.host(end), gbps(rate), gbps(own), port.Width, port.Speed, degraded)
}

func (q *inquiry) tooSmallToJoin(end topology.End, key uint16, size int) {
	peer, _ := q.Graph.Port(end).Peer()
	own, able := q.Subnet.Info(end).NeighborMTU.Bytes(), min(q.Subnet.Info(end).MTUCap, q.Subnet.Info(peer).MTUCap).Bytes()
	remedy, degraded := q.remedies.lowerGroup(key, "mtu", float64(max(own, able))), ""
	if able > own {
		degraded = fmt.Sprintf(", though both its ends can do %d", able)
		if reset := q.remedies.resetLink(end); able >= size {
			remedy = reset
		} else {
			remedy = reset + "; " + remedy
		}
	}
	q.find(multicast, health.CannotJoin, end, remedy, "%s cannot join the IPoIB group with an MTU of %d, since its link has %d%s", q.host(end), size, own, degraded)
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

// checkTraining finds a link that runs below what both its ends can do, or below its like.
func (q *inquiry) checkTraining(hop Hop, peer topology.End) {
	width, speed := q.soundRate(hop.out)
	if width.Lanes()*speed.DataMbps() <= hop.mbps() {
		return
	}
	though := "its like run at"
	if bestWidth, bestSpeed := q.Best(hop.out, peer); bestWidth == width && bestSpeed == speed && !q.isAbilityModelled(hop.out) {
		though = "both its ends can do"
	}
	q.find(bottleneck, health.LinkSlow, hop.out, q.mendSlowLink(hop.out, width, speed),
		"the link from %s runs at %v %v, though %s %v %v", q.Link(hop.out), hop.Width, hop.Speed, though, width, speed)
}
