package explain

import (
	"context"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/arbitration"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Lane is how the packets of a path travel.
type Lane struct {
	SL uint8 `json:"sl"`
	// VL is that of the link on which it has the least Share: its part while every lane that some SL takes is busy.
	VL    uint8   `json:"vl"`
	Share float64 `json:"share"`
	// Rule is nil unless the QoS policy chose the SL.
	Rule *Rule `json:"qos_rule,omitempty"`
	// Faults are those of lanes, of the MTU, of the switches' P_Key tables and of the QoS policy.
	Faults []health.Finding `json:"-"`
}

// LaneOf examines only that of a path. It returns nil if the path is broken or a port does not give its tables.
func LaneOf(ctx context.Context, question Question) *Lane {
	q, from, to := newInquiry(ctx, question), question.From, question.To
	if !q.checkAddresses(from, to) {
		return nil
	}
	q.checkMembership(from, to)
	q.Explanation.SL = q.serviceLevel(from, to)
	hops := q.follow(from, to, q.keys[0])
	if q.fails(portState) || q.fails(route) || len(hops) == 0 {
		return nil
	}
	// A program that is given its SL asks for no path.
	if question.SL < 0 {
		q.checkPolicy(from, to)
	}
	lane, in := &Lane{SL: q.Explanation.SL, VL: hops[0].VL, Share: 1, Rule: q.Rule}, from
	for _, hop := range hops {
		share, known := q.share(in, hop)
		if !known {
			return nil
		}
		if share < lane.Share {
			lane.VL, lane.Share = hop.VL, share
		}
		in, _ = q.Graph.Port(hop.out).Peer()
	}
	for _, check := range q.Checks {
		if check.Fault != nil && slices.Contains([]health.Code{health.LaneBlocked, health.MTUMismatch, health.PKeyTableWrong, health.PathDenied}, check.Fault.Code) {
			lane.Faults = append(lane.Faults, *check.Fault)
		}
	}
	return lane
}

func (q *inquiry) share(in topology.End, hop Hop) (share float64, known bool) {
	info := q.Subnet.Info(hop.out)
	operational := mad.DataVLs(info.OperationalVLs)
	switch {
	case int(hop.VL) >= operational:
		return 0, true
	case operational == 1:
		return 1, true
	}
	lanesOf := q.laneMap(in, hop.out)
	low, lowErr := q.weights(hop.out, mad.LowArbitration, info.LowCap)
	high, highErr := q.weights(hop.out, mad.HighArbitration, info.HighCap)
	idle := func(w mad.Weight) bool { return int(w.VL) >= operational || !slices.Contains(lanesOf[:], w.VL) }
	return arbitration.Shares(slices.DeleteFunc(high, idle), slices.DeleteFunc(low, idle), info.HighLimit, hop.MTU)[hop.VL], lowErr == nil && highErr == nil
}

func (q *inquiry) laneMap(in, out topology.End) (lanesOf mad.SLToVL) {
	modifier := uint32(0)
	if q.Graph.Nodes[out.Node].IsSwitch() {
		modifier = uint32(in.Port)<<8 | uint32(out.Port)
	}
	_ = q.SA.Client.Get(q.ctx, q.Subnet.Route(out), mad.AttrSLToVL, modifier, &lanesOf) // a port without a map has only VL 0
	return lanesOf
}

// weights reads one of a port's two arbitration tables.
func (q *inquiry) weights(out topology.End, firstBlock uint32, size uint8) (table []mad.Weight, err error) {
	port := uint32(0)
	if q.Graph.Nodes[out.Node].IsSwitch() {
		port = uint32(out.Port)
	}
	for block := firstBlock; len(table) < int(size); block++ {
		var entries mad.ArbitrationBlock
		if err := q.SA.Client.Get(q.ctx, q.Subnet.Route(out), mad.AttrVLArbitration, block<<16|port, &entries); err != nil {
			return nil, err
		}
		table = append(table, entries[:]...)
	}
	return table[:size], nil
}
