package hardware

import (
	"cmp"
	"fmt"
	"time"

	"isrsh/internal/ib/arbitration"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/traffic"
)

// MaxFlows is room for all-to-all traffic among a thousand hosts.
const MaxFlows = 1 << 20

// FlowStatus is a flow and how it fares.
type FlowStatus struct {
	Flow
	// Key is the P_Key that it is sent with, and VL its lane on the first link.
	Key uint16
	VL  uint8
	// DeliveredMbps is 0 if there is a Loss, which happens at LostAt.
	DeliveredMbps float64
	Loss          Loss
	LostAt        topology.End
}

// flows is the traffic on a fabric.
type flows struct {
	all []FlowStatus
	// busy lists the ports whose counters they move.
	busy []*port
	// staleSince is when the fabric changed under them, or zero.
	staleSince time.Time
}

// settleDelay lets a sweep write many tables before the flows are worked out again.
const settleDelay = 50 * time.Millisecond

// AddFlows starts flows, which run until ClearFlows.
func (f *Network) AddFlows(more ...Flow) error {
	return f.operate(func() error {
		if len(f.flows.all)+len(more) > MaxFlows {
			return fmt.Errorf("that makes %d flows, and the limit is %d", len(f.flows.all)+len(more), MaxFlows)
		}
		for _, flow := range more {
			f.flows.all = append(f.flows.all, FlowStatus{Flow: flow})
		}
		f.disturbFlows()
		return nil
	})
}

// ClearFlows stops all traffic.
func (f *Network) ClearFlows() {
	_ = f.operate(func() error {
		f.settleFlows()
		f.flows.all, f.flows.staleSince = nil, time.Now()
		f.settleFlows()
		return nil
	})
}

// Flows returns the flows as they fare now.
func (f *Network) Flows() (all []FlowStatus) {
	_ = f.operate(func() error {
		f.settleFlows()
		all = append(all, f.flows.all...)
		return nil
	})
	return all
}

// Transfer sends so many bytes at once, apart from the running flows.
func (f *Network) Transfer(flow Flow, bytes uint64) (status FlowStatus) {
	_ = f.operate(func() error {
		j := f.carry(&flow)
		status = FlowStatus{Flow: flow}
		f.note(&status, &j)
		size := uint64(max(j.mtu.Bytes(), 1))
		j.tally(float64((bytes+3)/4), float64((bytes+size-1)/size), func(p *port, c mad.Counter, amount float64) { p.count(c, uint64(amount)) })
		return nil
	})
	return status
}

// disturbFlows notes that something has changed on which flows may depend.
func (f *Network) disturbFlows() {
	f.edits.Add(1)
	if len(f.flows.all) == 0 || !f.flows.staleSince.IsZero() {
		return
	}
	f.flows.staleSince = time.Now()
	time.AfterFunc(settleDelay, func() {
		_ = f.operate(func() error {
			f.settleFlows()
			return nil
		})
	})
}

// note takes in a flow's journey, and raises the trap for a violation that is new.
func (f *Network) note(status *FlowStatus, j *journey) {
	at := topology.End{}
	if j.loss != "" {
		at = j.at.end()
	}
	if j.loss == BadPKey && (status.Loss != j.loss || status.LostAt != at) {
		f.reportViolation(&status.Flow, j)
	}
	if status.Key, status.Loss, status.LostAt, status.VL = j.key, j.loss, at, 0; len(j.legs) > 0 {
		status.VL = j.legs[0].vl
	}
}

// tally calls add for each counter that so many words and packets move.
func (j *journey) tally(words, packets float64, add func(*port, mad.Counter, float64)) {
	for _, l := range j.legs {
		share := float64(cmp.Or(l.strands, traffic.AllStrands)) / traffic.AllStrands
		add(l.out, mad.XmitData, share*words)
		add(l.out, mad.XmitPackets, share*packets)
		add(l.out.peer, mad.RcvData, share*words)
		add(l.out.peer, mad.RcvPackets, share*packets)
	}
	if j.loss != "" && j.counter != uncounted {
		add(j.at, j.counter, packets)
	}
}

// settleFlows works the flows out anew if the fabric has changed. The new rates count from that change.
func (f *Network) settleFlows() {
	since := f.flows.staleSince
	if since.IsZero() {
		return
	}
	for _, p := range f.flows.busy {
		p.accrue(since)
		clear(p.meter.traffic[:])
		p.meter.busy = false
	}
	f.flows.busy, f.flows.staleSince = nil, time.Time{}
	for _, n := range f.nodes {
		for i := range n.ports {
			n.ports[i].strands = 0
		}
	}
	journeys := make([]journey, len(f.flows.all))
	for i := range journeys {
		journeys[i] = f.spread(&f.flows.all[i].Flow)
		f.note(&f.flows.all[i], &journeys[i])
	}
	count := func(p *port, c mad.Counter, perSecond float64) {
		if p.accrue(since); !p.metered(since).busy {
			p.meter.busy, f.flows.busy = true, append(f.flows.busy, p)
		}
		p.meter.traffic[c] += perSecond
	}
	ports, links, wanted := f.demands(journeys)
	rates := traffic.Solve(links, wanted)
	for i, mbps := range rates {
		j, bytes := &journeys[i], mbps*1e6/8
		if f.flows.all[i].DeliveredMbps = mbps; j.loss != "" {
			f.flows.all[i].DeliveredMbps = 0
		}
		j.tally(bytes/4, bytes/float64(max(j.mtu.Bytes(), 1)), count)
	}
	for i, part := range traffic.Waits(links, wanted, rates) {
		if p := ports[i]; part > 0 {
			count(p, mad.XmitWait, part*links[i].Mbps*1e6/8/float64(p.node.tick().Bytes(p.info.WidthActive)))
		}
	}
}

// demands puts journeys in the terms of the traffic model. Ports and links are parallel.
func (f *Network) demands(journeys []journey) (ports []*port, links []traffic.Link, wanted []traffic.Flow) {
	indexes, wanted := map[*port]int32{}, make([]traffic.Flow, len(journeys))
	for i, j := range journeys {
		wanted[i] = traffic.Flow{Mbps: f.flows.all[i].Mbps, Hops: make([]traffic.Hop, len(j.legs))}
		for hop, l := range j.legs {
			index, known := indexes[l.out]
			if !known {
				index = int32(len(links))
				indexes[l.out], ports, links = index, append(ports, l.out), append(links, l.out.asLink())
			}
			wanted[i].Hops[hop] = traffic.Hop{Link: index, VL: l.vl, Strands: l.strands, Depth: l.depth}
		}
	}
	return ports, links, wanted
}

func (p *port) asLink() traffic.Link {
	// Under strict priority a lane has no share of a full link, and still gets what the others leave.
	const leftovers = 1e-9
	t := p.readTables()
	weights := arbitration.Shares(t.high[:], t.low[:], p.info.HighLimit, p.info.NeighborMTU.Bytes())
	for vl := range weights {
		weights[vl] = max(weights[vl], leftovers)
	}
	return traffic.Link{Mbps: float64(p.info.WidthActive.Lanes() * p.speed.DataMbps()), Weights: &weights}
}
