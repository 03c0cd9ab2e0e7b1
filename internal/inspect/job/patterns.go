package job

import (
	"cmp"
	"math"
	"slices"

	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/congestion"
)

// The patterns.
const (
	allToAll = iota
	ring
)

var patternNames = [...]string{allToAll: "all-to-all", ring: "ring"}

// Pattern is how one kind of collective would fare if the job were alone. It goes at the pace of its most overloaded link.
type Pattern struct {
	Name string `json:"name"`
	// LineGbps is what a host could send over all its adapters, and Gbps what it gets.
	LineGbps float64 `json:"line_gbps"`
	Gbps     float64 `json:"modelled_gbps"`
	// BestGbps is the most that any routes could give over these links.
	BestGbps float64 `json:"best_gbps"`
	// Adaptive tells that switches choose among ports, so that Gbps is an estimate.
	Adaptive bool `json:"adaptive"`
	// OwnRoutes tells that the real routes are unknown, and ours were followed.
	OwnRoutes bool `json:"own_routes"`
	// HotLinks has the worst of the Overloaded links.
	Overloaded int       `json:"overloaded_links"`
	HotLinks   []HotLink `json:"hot_links"`
}

// HotLink is a link that is asked for more than it carries.
type HotLink struct {
	Link       string  `json:"link"`
	Gbps       float64 `json:"gbps"`
	WantedGbps float64 `json:"wanted_gbps"`
	// Flows are those of a ring that meet on it.
	Flows []string `json:"flows,omitempty"`

	out topology.End
}

const (
	maxHotLinks = 10
	// overload is by how much a link must be overasked to count.
	overload = 1.05
)

func gbps(mbps float64) float64 { return math.Round(mbps/100) / 10 }

// lineMbps is what a host sends while nothing holds it back. A rail that few hosts have does not count.
func (q *inquiry) lineMbps() (sum float64) {
	for _, r := range q.rails {
		if len(r.ports) > 1 && 2*len(r.ports) >= len(q.hosts) {
			sum += r.mbps
		}
	}
	return sum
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

// adapterPace is the part of its adapters that the poorest host has left, which all others wait for.
func (q *inquiry) adapterPace(without map[string]bool) float64 {
	pace := 1.0
	for _, h := range q.hosts {
		if !without[h.name] {
			pace = min(pace, h.part())
		}
	}
	return pace
}

func (h *host) part() float64 { return float64(len(h.ports)) / float64(len(h.ports)+h.lacks) }

// ratePatterns rates none for a job that cannot run.
func (q *inquiry) ratePatterns() {
	line := q.lineMbps()
	if line == 0 || q.fails() || q.loads[allToAll].Lost != nil {
		return
	}
	for kind, load := range q.loads {
		best := min(q.bound(kind, func(leaf int) int { return leaf }), q.bound(kind, func(leaf int) int { return q.shape.Pods[leaf] }), q.adapterPace(nil))
		p := Pattern{
			Name: patternNames[kind], LineGbps: gbps(line), Gbps: gbps(line * min(q.pace(load, q.mbps), q.adapterPace(nil))),
			BestGbps: gbps(line * best), Adaptive: q.groups != nil, OwnRoutes: q.ownRoutes(), HotLinks: []HotLink{},
		}
		hot := q.overloaded(load)
		p.Overloaded = len(hot)
		for _, out := range hot[:min(len(hot), maxHotLinks)] {
			p.HotLinks = append(p.HotLinks, HotLink{Link: q.Link(out), Gbps: gbps(q.mbps(out)), WantedGbps: gbps(load.Mbps[q.network.At(out)]), out: out})
		}
		if kind == ring && q.groups == nil {
			q.nameFlows(p.HotLinks)
		}
		q.Patterns = append(q.Patterns, p)
	}
}

// overloaded lists the ports whose links are asked for too much, the worst first.
func (q *inquiry) overloaded(load *congestion.Load) (hot []topology.End) {
	asked := func(e topology.End) float64 { return math.Round(1000*load.Mbps[q.network.At(e)]/q.mbps(e)) / 1000 }
	for _, out := range q.crossed {
		if asked(out) > overload {
			hot = append(hot, out)
		}
	}
	slices.SortStableFunc(hot, func(a, b topology.End) int { return cmp.Compare(asked(b), asked(a)) })
	return hot
}

func (q *inquiry) nameFlows(hot []HotLink) {
	for _, r := range q.rails {
		for i := 0; len(hot) > 0 && len(r.ports) > 1 && i < len(r.ports); i++ {
			from, to := r.ports[i], r.ports[(i+1)%len(r.ports)]
			for _, link := range q.network.Route(congestion.Flow{From: q.network.At(from), To: q.network.At(to)}) {
				if at := slices.IndexFunc(hot, func(h HotLink) bool { return h.out == q.network.End(link) }); at >= 0 {
					hot[at].Flows = append(hot[at].Flows, q.hostOf[from.Node].name+" -> "+q.hostOf[to.Node].name)
				}
			}
		}
	}
}

// bound is the pace that no routes can beat: that of the hosts' own links, and of all links that leave a group of switches together.
func (q *inquiry) bound(kind int, groupOf func(node int) int) float64 {
	pace, leaving := 1.0, map[int]float64{}
	for _, r := range q.rails {
		n, members := len(r.ports), map[int]int{}
		for i := 0; n > 1 && i < n; i++ {
			pace = min(pace, q.mbps(r.ports[i])/r.mbps)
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
	room := map[int]float64{}
	for a, b := range q.Graph.Cables() {
		if q.Graph.Nodes[a.Node].IsSwitch() && q.Graph.Nodes[b.Node].IsSwitch() && groupOf(a.Node) != groupOf(b.Node) {
			room[groupOf(a.Node)] += q.mbps(a)
			room[groupOf(b.Node)] += q.mbps(a)
		}
	}
	for group, wanted := range leaving {
		if group >= 0 && wanted > 0 && room[group] > 0 {
			pace = min(pace, room[group]/wanted)
		}
	}
	return pace
}
