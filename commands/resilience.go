package commands

import (
	"errors"
	"fmt"
	"io"

	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/resilience"
	"isrsh/shell"
	"isrsh/sm"
)

// maxWork is the failures times the switches up to which all failures are tried unasked: some ten seconds' worth.
const maxWork = 500_000

type failure struct {
	Kind     string   `json:"kind"`
	What     string   `json:"what"`
	Alike    int      `json:"stands_for"`
	CutOff   []string `json:"hosts_cut_off"`
	MaxLoad  int64    `json:"max_load"`
	Unrouted bool     `json:"unrouted,omitempty"`
}

type resilienceReport struct {
	MaxLoad int64 `json:"max_load_now"`
	Sampled bool  `json:"sampled"`
	// HostsOnOneLink counts the hosts that the failure of their own link cuts off.
	HostsOnOneLink int       `json:"hosts_on_one_link"`
	Failures       []failure `json:"failures"`
}

func checkResilience(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	now, routes := c.Device.Config.Config(), c.Device.Manager.Snapshot().Routing
	if routes.Plan == nil || routes.Plan.Engine == "" {
		routes.Plan = nil
		routes = sm.Reroute(f.Graph, now, routes)
	}
	if routes.Plan == nil || routes.Report.Pairs == 0 {
		return nil, errors.New("there are no routes to go by: that takes two hosts with a LID, and an engine that serves the fabric")
	}
	study := resilience.Study{Graph: f.Graph, Reroute: func(g *topology.Graph) *routing.Report { return sm.Reroute(g, now, routes).Report }}
	study.Sample = !c.Has("all") && len(study.Failures())*f.Graph.Census().Switches > maxWork
	failures, err := study.Run(c.Context())
	if err != nil {
		return nil, err
	}
	report := resilienceReport{MaxLoad: routes.Report.MaxLoad, Sampled: study.Sample}
	for _, each := range failures {
		report.Failures = append(report.Failures, describeFailure(f, each))
	}
	for node := range f.Graph.Nodes {
		if f.Graph.Nodes[node].IsHost() && len(portsOf(f, node)) == 1 {
			report.HostsOnOneLink++
		}
	}
	return report, nil
}

func describeFailure(f view.Fabric, found resilience.Failure) failure {
	described := failure{"switch", f.Formal().Name(found.At.Node), found.Alike, []string{}, found.MaxLoad, found.Unrouted}
	if found.At.Port != 0 {
		described.Kind, described.What = "link", f.Formal().Link(found.At)
	}
	for _, host := range found.CutOff {
		described.CutOff = append(described.CutOff, f.Handle(host))
	}
	return described
}

// WriteText gives failures of one kind and the same harm one row.
func (r resilienceReport) WriteText(w io.Writer) {
	var rows []failure
	rowOf, tried := map[string]int{}, 0
	for _, f := range r.Failures {
		harm := fmt.Sprint(f.Kind, len(f.CutOff), f.MaxLoad, f.Unrouted)
		if i, found := rowOf[harm]; found {
			rows[i].Alike += f.Alike
		} else {
			rowOf[harm], rows = len(rows), append(rows, f)
		}
		tried += f.Alike
	}
	fmt.Fprintf(w, "Single failures of a switch or of a link between switches: %d. Now at most %d host pairs share a link.\n", tried, r.MaxLoad)
	if r.Sampled {
		fmt.Fprintf(w, "Only %d were tried, one of each set that looks alike; \"resilience check all\" tries each.\n", len(r.Failures))
	}
	table(rows, "Hosts cut off\tWorst load\tCases\tFor example", "", func(f failure) []any {
		var load any = f.MaxLoad
		if f.Unrouted {
			load = "no routes"
		}
		return []any{len(f.CutOff), load, f.Alike, f.Kind + " " + f.What}
	}).WriteText(w)
	fmt.Fprintf(w, "Hosts with a single link, whose failure cuts off that host alone: %d.\n", r.HostsOnOneLink)
}
