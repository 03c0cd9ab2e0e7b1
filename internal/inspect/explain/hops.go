package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
)

// Hop is one link of a path.
type Hop struct {
	Out   view.Port `json:"out"`
	In    view.Port `json:"in"`
	Width mad.Width `json:"width"`
	Speed mad.Speed `json:"speed"`
	VL    uint8     `json:"vl"`
	MTU   int       `json:"mtu"`
	// Errors has the error counters of both ends that are not zero.
	Errors map[string]uint64 `json:"errors"`
	// Unread says that an end did not give its counters, so that Errors may lack some.
	Unread bool `json:"errors_unread,omitempty"`

	out               topology.End
	outWords, inWords string
}

func (h Hop) mbps() int { return h.Width.Lanes() * h.Speed.DataMbps() }

// follow asks each node on the way, and returns the hops as far as a packet would get.
func (q *inquiry) follow(from, to topology.End, key uint16) []Hop {
	hops, lid := []Hop{}, q.Graph.Port(to).LID
	for in := from; (topology.End{Node: in.Node, Port: q.Graph.Nodes[in.Node].EndPort(in.Port)}) != to; {
		out, err := diag.WayOut(q.ctx, q.SA.Client, q.Fabric, in, lid, len(hops) == 0)
		if err == nil && slices.ContainsFunc(hops, func(h Hop) bool { return h.out == out }) {
			err = fmt.Errorf("the route to %s runs in a loop through %s", q.host(to), q.Port(out))
		}
		if err != nil {
			q.find(route, health.Unreachable, in, q.remedies.Reroute(), "%v", err)
			break
		}
		info, usable := q.checkState(out)
		if !usable {
			break
		}
		peer, _ := q.Graph.Port(out).Peer()
		hop := Hop{
			Out: view.Identify(q.Directory, out), In: view.Identify(q.Directory, peer), Width: info.WidthActive, Speed: q.Graph.Port(out).Speed,
			VL: q.checkLane(in, out, &info), MTU: info.NeighborMTU.Bytes(),
			out: out, outWords: q.Port(out), inWords: q.Port(peer),
		}
		hop.Errors, hop.Unread = q.checkErrors(out, peer)
		q.checkRecorded(out, peer)
		far := q.Subnet.Info(peer)
		if far.NeighborMTU != info.NeighborMTU {
			q.find(mtu, health.MTUMismatch, out, q.remedies.Reroute(), "the ends of the link from %s disagree on its MTU: %d and %d", q.Link(out), hop.MTU, far.NeighborMTU.Bytes())
		}
		if info.EnforceOutbound && !mad.MayTalk(key, mad.KeyIn(q.pkeys(out), key)) {
			q.refusedAt(out, key)
		}
		if far.EnforceInbound && mad.KeyIn(q.pkeys(peer), key) < key {
			q.refusedAt(peer, key)
		}
		hops, in = append(hops, hop), peer
	}
	return hops
}

// refusedAt is news only if the hosts' own tables let them talk.
func (q *inquiry) refusedAt(at topology.End, key uint16) {
	if mad.MayTalk(q.keys[0], q.keys[1]) {
		q.find(membership, health.PKeyTableWrong, at, q.remedies.Reroute(), "%s enforces partitions, and its table lacks the P_Key 0x%04x", q.Port(at), key)
	}
}

func (q *inquiry) checkState(out topology.End) (info mad.PortInfo, usable bool) {
	switch err := q.SA.Client.Get(q.ctx, q.Subnet.Route(out), mad.AttrPortInfo, uint32(out.Port), &info); {
	case err != nil:
		q.find(portState, health.Unreachable, out, "", "%s: %v", q.Port(out), err)
	case info.State == mad.Down:
		q.find(portState, health.LinkInactive, out, q.remedies.Reroute(), "the route leaves by %s, which is Down (%v)", q.Port(out), info.Phys)
	case !q.Graph.Port(out).Linked():
		q.find(portState, health.Unreachable, out, "", "nothing answers behind %s", q.Port(out))
	case info.State != mad.Active:
		q.find(portState, health.LinkInactive, out, q.Activate(out), "the link from %s is in state %v: no subnet manager has activated it", q.Link(out), info.State)
	default:
		return info, true
	}
	return info, false
}

func (q *inquiry) checkLane(in, out topology.End, info *mad.PortInfo) uint8 {
	sl, operational := q.Explanation.SL, mad.DataVLs(info.OperationalVLs)
	vl := q.laneMap(in, out)[sl]
	mayHaveTurn := func(firstBlock uint32, size uint8) bool {
		table, err := q.weights(out, firstBlock, size)
		return err != nil || slices.ContainsFunc(table, func(w mad.Weight) bool { return w.VL == vl && w.Weight > 0 })
	}
	switch {
	case q.fails(lanes): // the first link says it for all
	case vl == mad.ManagementVL:
		q.find(lanes, health.LaneBlocked, out, q.remedies.mapLevel(sl), "%s maps SL %d to VL15, which drops data", q.Port(out), sl)
	case operational == 1:
		return 0
	case int(vl) >= operational:
		remedy := q.remedies.mapLevel(sl)
		if q.lacksLane(out, vl) {
			remedy = q.remedies.resetLink(out)
		}
		q.find(lanes, health.LaneBlocked, out, remedy, "%s maps SL %d to VL %d, but its link runs only %d lanes", q.Port(out), sl, vl, operational)
	case !mayHaveTurn(mad.LowArbitration, info.LowCap) && !mayHaveTurn(mad.HighArbitration, info.HighCap):
		q.find(lanes, health.LaneBlocked, out, q.remedies.weighLane(vl), "%s maps SL %d to VL %d, which has no weight in its arbitration tables", q.Port(out), sl, vl)
	}
	return vl
}

// physical are the counters that tell of a bad cable rather than of traffic that was refused or of a link that was pulled.
var physical = []mad.Counter{mad.SymbolErrors, mad.LinkRecoveries, mad.RcvErrors, mad.LocalLinkIntegrityErrors, mad.ExcessiveBufferOverruns}

func (q *inquiry) checkErrors(ends ...topology.End) (found map[string]uint64, unread bool) {
	found = map[string]uint64{}
	readings := counters.Of(q.Fabric, ends)
	if counters.Read(q.ctx, q.SA.Client, readings) != nil {
		return found, true
	}
	for i, end := range ends {
		if readings[i].Err != nil {
			unread = true
			if q.unread == "" {
				q.unread = fmt.Sprintf("%s did not give its error counters: %v", q.Port(end), readings[i].Err)
			}
			continue
		}
		if !q.hasRealCounters(end) {
			unread, q.unread = true, cmp.Or(q.unread, fmt.Sprintf("the source has no counters of %s; only what the emulator adds can show", q.Port(end)))
		}
		var bad []string
		values := readings[i].Values()
		for c, value := range values[:mad.XmitData] {
			if counter := mad.Counter(c); value > 0 {
				if found[counter.String()] += value; slices.Contains(physical, counter) {
					bad = append(bad, fmt.Sprintf("%v %d", counter, value))
				}
			}
		}
		if bad != nil {
			q.find(linkErrors, health.PortErrors, end, "reseat or replace that cable, then clear its error counters", "the link from %s has errors: %s", q.Link(end), strings.Join(bad, ", "))
		}
	}
	return found, unread
}
