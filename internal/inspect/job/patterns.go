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
	// OwnRoutes tells that the real routes are unknown, so that Gbps is BestGbps. OwnGbps and the hot links are then those of our routes.
	OwnRoutes bool    `json:"own_routes"`
	OwnGbps   float64 `json:"gbps_on_own_routes,omitempty"`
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

// ratePatterns rates none for a job that cannot run.
func (q *inquiry) ratePatterns() {
	line := q.lineMbps()
	if line == 0 || q.fails() || q.loads[allToAll].Lost != nil {
		return
	}
	rates := q.rates(scenario{})
	for kind, load := range q.loads {
		p := Pattern{
			Name: patternNames[kind], LineGbps: gbps(line), Gbps: rates[kind], BestGbps: rates[kind],
			Adaptive: q.groups != nil, OwnRoutes: q.ownRoutes(), HotLinks: []HotLink{},
		}
		if p.OwnRoutes {
			p.OwnGbps = q.gbpsAt(q.pace(load, q.mbps), scenario{})
		} else {
			p.BestGbps = q.best(kind, scenario{})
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
