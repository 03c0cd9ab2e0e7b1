package job

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/congestion"
)

// Others is who else is where the job is.
type Others struct {
	// Neighbours is a hostlist of the Count other hosts on the job's leaves.
	Count      int    `json:"neighbour_count"`
	Neighbours string `json:"neighbours"`
	// Unnamed counts the adapters there that name no host, and so may be the job's.
	Unnamed int `json:"unnamed_adapters"`
	// Busy is a hostlist of those that move data now, and BusyGbps what they send and receive there.
	Busy     string       `json:"busy_neighbours"`
	BusyGbps float64      `json:"busy_gbps"`
	Links    []SharedLink `json:"hot_links"`

	neighbours, busy party
	read             bool
}

// SharedLink is a hot link, and the other hosts whose routes cross it. Those are in hostlists.
type SharedLink struct {
	Link string `json:"link"`
	// Gbps is what it carries now.
	Gbps float64 `json:"gbps_now"`
	From string  `json:"routes_from"`
	To   string  `json:"routes_to"`
	// Senders are those of From that send now, by a route across it to a host that receives.
	Senders string `json:"senders"`
	// UnnamedSenders counts such adapters that name no host.
	UnnamedSenders int `json:"unnamed_senders"`

	from, to, senders party
}

// busyPart is how much of its link a port must use to count as more than housekeeping.
const busyPart = 0.01

// isOther reports an adapter of a machine that is not the job's.
func (q *inquiry) isOther(node int) bool {
	return q.Graph.Nodes[node].IsHost() && !slices.ContainsFunc(q.Adapters(node), func(adapter int) bool { return q.hostOf[adapter] != nil })
}

// hostPorts lists the cabled ports of some adapters.
func (q *inquiry) hostPorts(wanted func(end topology.End) bool) (ports []topology.End) {
	for end, port := range q.Graph.EndPorts() {
		if q.Graph.Nodes[end.Node].IsHost() && port.Linked() && wanted(end) {
			ports = append(ports, end)
		}
	}
	return ports
}

// sends and receives go by the switch's end of a host's link.
func (q *inquiry) sends(port topology.End) float64 {
	return q.counted[q.peer(port)].mbps(mad.RcvData, wordBytes)
}

func (q *inquiry) receives(port topology.End) float64 { return q.sentMbps(q.peer(port)) }

// readOthers reads, once, the routes to other hosts and the counters of the switches that the job does not pass.
func (q *inquiry) readOthers(ctx context.Context) error {
	if q.Others.read {
		return nil
	}
	q.Others.read = true
	if err := q.readTables(ctx, false); err != nil {
		return err
	}
	var ports []topology.End
	for _, node := range q.Subnet.Switches() {
		for port := range q.Graph.Nodes[node].Links() {
			if end := (topology.End{Node: node, Port: port}); !q.passed[node] && q.counted[end] == nil {
				ports = append(ports, end)
			}
		}
	}
	more, err := q.Counters(ctx, ports)
	maps.Copy(q.counted, more)
	return err
}

// crossing lists the senders and receivers between which some route takes a link.
func (q *inquiry) crossing(out topology.End, senders, receivers []topology.End) (sources, targets []topology.End) {
	ports, found := q.numbered(senders), map[congestion.Port]bool{}
	for _, receiver := range receivers {
		over := q.loads[ring].Crossing(q.network.At(out), ports, q.network.At(receiver))
		if over != nil {
			targets = append(targets, receiver)
		}
		for _, port := range over {
			if !found[port] {
				found[port], sources = true, append(sources, q.network.End(port))
			}
		}
	}
	return sources, targets
}

// shareOut works out who else is on a link, once.
func (q *inquiry) shareOut(out topology.End) SharedLink {
	shared := SharedLink{Link: q.Link(out), Gbps: gbps(min(q.sentMbps(out), q.mbps(out)))}
	if i := slices.IndexFunc(q.Others.Links, func(s SharedLink) bool { return s.Link == shared.Link }); i >= 0 {
		return q.Others.Links[i]
	}
	others := q.hostPorts(func(end topology.End) bool { return q.isOther(end.Node) })
	from, to := q.crossing(out, others, others)
	shared.from, shared.to = q.partyOf(from), q.partyOf(to)
	if q.sentMbps(out) >= busyPart*q.mbps(out) {
		// What the job's hosts receive is from each other, unless it is more than they send.
		surplus := 0.0
		for _, port := range q.hostPorts(func(end topology.End) bool { return !q.isOther(end.Node) }) {
			surplus += q.receives(port) - (1+busyPart)*q.sends(port)
		}
		senders := slices.DeleteFunc(others, func(end topology.End) bool { return q.sends(end) < busyPart*q.mbps(end) })
		senders, _ = q.crossing(out, senders, q.hostPorts(func(end topology.End) bool {
			return q.receives(end) >= busyPart*q.mbps(end) && (q.isOther(end.Node) || surplus > 0)
		}))
		shared.senders = q.partyOf(senders)
	}
	shared.From, shared.To, shared.Senders = shared.from.hostlist(), shared.to.hostlist(), shared.senders.hostlist()
	shared.UnnamedSenders = shared.senders.unnamed
	q.Others.Links = append(q.Others.Links, shared)
	return shared
}

func (q *inquiry) findOthers(ctx context.Context) error {
	o, leaves := &q.Others, map[int]bool{}
	for _, h := range q.hosts {
		for _, port := range h.ports {
			leaves[q.peer(port).Node] = true
		}
	}
	ports := q.hostPorts(func(end topology.End) bool { return leaves[q.peer(end).Node] && q.isOther(end.Node) })
	o.neighbours = q.partyOf(ports)
	mbps := 0.0
	o.busy = q.partyOf(slices.DeleteFunc(ports, func(end topology.End) bool {
		moved := q.sends(end) + q.receives(end)
		mbps += moved
		return moved < busyPart*q.mbps(end)
	}))
	o.Count, o.Neighbours, o.Unnamed = len(o.neighbours.names), o.neighbours.hostlist(), o.neighbours.unnamed
	o.Busy, o.BusyGbps = o.busy.hostlist(), gbps(mbps)
	for _, p := range q.Patterns {
		// Nobody else's route takes a link of one of the job's hosts.
		if i := slices.IndexFunc(p.HotLinks, func(h HotLink) bool { return q.hostsAt(h.out) == nil }); i >= 0 && !p.OwnRoutes {
			if err := q.readOthers(ctx); err != nil {
				return err
			}
			q.shareOut(p.HotLinks[i].out)
		}
	}
	o.Links = append([]SharedLink{}, o.Links...)
	slices.SortStableFunc(o.Links, func(a, b SharedLink) int { return cmp.Compare(b.senders.size(), a.senders.size()) })
	return nil
}
