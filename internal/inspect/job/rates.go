package job

import (
	"math"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/congestion"
)

func gbps(mbps float64) float64 { return math.Round(mbps/100) / 10 }

// scenario is the job as it is, or as it could be.
type scenario struct {
	// without has the hosts that are dropped, and mended tells that no link is slow and no adapter missing.
	without map[string]bool
	mended  bool
}

// railMbps is what a host sends over the rails while nothing holds it back. A rail that few hosts have does not count.
func (q *inquiry) railMbps() (sum float64, rails int) {
	for _, r := range q.rails {
		if len(r.ports) > 1 && 2*len(r.ports) >= len(q.hosts) {
			sum, rails = sum+r.mbps, rails+1
		}
	}
	return sum, rails
}

// lineMbps adds the rails that most of the job's hosts should have, and lack.
func (q *inquiry) lineMbps() float64 {
	sum, rails := q.railMbps()
	due := rails
	for _, h := range q.hosts {
		if h.lacks > 0 {
			due = max(due, len(h.ports)+h.lacks)
		}
	}
	return sum * float64(due) / float64(max(rails, 1))
}

// hostMbps is what a host could send over sound links.
func (q *inquiry) hostMbps(h *host) (sum float64) {
	for _, port := range h.ports {
		sum += q.soundMbps(port)
	}
	return sum
}

func (h *host) part() float64 { return float64(len(h.ports)) / float64(len(h.ports)+h.lacks) }

func (q *inquiry) linkRates(s scenario) func(topology.End) float64 {
	if s.mended {
		return q.soundMbps
	}
	return q.mbps
}

// gbpsAt is what a host gets where the links allow a pace. All wait for the host with the fewest adapters.
func (q *inquiry) gbpsAt(pace float64, s scenario) float64 {
	mbps, _ := q.railMbps()
	if s.mended {
		mbps = q.lineMbps()
	}
	mbps *= pace
	for _, h := range q.hosts {
		switch {
		case s.without[h.name] || len(h.ports) == 0:
		case s.mended:
			mbps = min(mbps, q.hostMbps(h)/h.part())
		default:
			mbps = min(mbps, q.hostMbps(h))
		}
	}
	return gbps(mbps)
}

// rates returns what a host gets in each pattern. Where the real routes are unknown, that is what the cabling allows.
func (q *inquiry) rates(s scenario) (rates []float64) {
	if q.ownRoutes() {
		return []float64{allToAll: q.best(allToAll, s), ring: q.best(ring, s)}
	}
	loads := q.loads
	if s.without != nil {
		loads = q.lay(s.without)
	}
	for _, load := range loads {
		rates = append(rates, q.gbpsAt(q.pace(load, q.linkRates(s)), s))
	}
	return rates
}

// pace is the part of their rates that the hosts get under a load, over links of the given rates.
func (q *inquiry) pace(load *congestion.Load, mbps func(topology.End) float64) float64 {
	pace := 1.0
	for port, wanted := range load.Mbps {
		if wanted > 0 {
			pace = min(pace, mbps(q.network.End(congestion.Port(port)))/wanted)
		}
	}
	return pace
}

// best is the rate that no routes can beat.
func (q *inquiry) best(kind int, s scenario) float64 {
	return q.gbpsAt(min(q.bound(kind, s, func(leaf int) int { return leaf }), q.bound(kind, s, func(leaf int) int { return q.shape.Pods[leaf] })), s)
}

// bound is the pace of the hosts' own links, and of all links that leave a group of switches together.
func (q *inquiry) bound(kind int, s scenario, groupOf func(node int) int) float64 {
	pace, leaving, mbps := 1.0, map[int]float64{}, q.linkRates(s)
	for _, r := range q.railsWithout(s.without) {
		n, members := len(r.ports), map[int]int{}
		for i := 0; n > 1 && i < n; i++ {
			pace = min(pace, mbps(r.ports[i])/r.mbps)
			group := groupOf(q.peer(r.ports[i]).Node)
			if members[group]++; kind == ring && group != groupOf(q.peer(r.ports[(i+1)%n]).Node) {
				leaving[group] += r.mbps
			}
		}
		for group, m := range members {
			if kind == allToAll {
				leaving[group] += r.mbps * float64(m*(n-m)) / float64(n-1)
			}
		}
	}
	room := make([]float64, len(q.Graph.Nodes))
	for _, node := range q.Subnet.Switches() {
		if group := groupOf(node); group >= 0 && leaving[group] > 0 {
			for port, far := range q.Graph.Nodes[node].Links() {
				if out := (topology.End{Node: node, Port: port}); q.Graph.Nodes[far.Node].IsSwitch() && groupOf(far.Node) != group && !slices.Contains(q.drained, out) {
					room[group] += mbps(out)
				}
			}
		}
	}
	for group, wanted := range leaving {
		if group >= 0 && wanted > 0 && room[group] > 0 {
			pace = min(pace, room[group]/wanted)
		}
	}
	return pace
}
