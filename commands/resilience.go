package commands

import (
	"errors"
	"fmt"
	"io"
	"slices"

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

	Harm resilience.Harm `json:"harm"`
	// short is What with the names that people use.
	short string
}

type resilienceReport struct {
	MaxLoad int64 `json:"max_load_now"`
	Sampled bool  `json:"sampled"`
	// HostsOnOneLink counts the hosts that the failure of their own link cuts off.
	HostsOnOneLink int       `json:"hosts_on_one_link"`
	Failures       []failure `json:"failures"`

	all bool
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
	report := resilienceReport{MaxLoad: routes.Report.MaxLoad, Sampled: study.Sample, all: c.Has("all")}
	for _, each := range failures {
		report.Failures = append(report.Failures, describeFailure(f, each, report.MaxLoad))
	}
	for node := range f.Graph.Nodes {
		if f.Graph.Nodes[node].IsHost() && len(portsOf(f, node)) == 1 {
			report.HostsOnOneLink++
		}
	}
	return report, nil
}

func describeFailure(f view.Fabric, found resilience.Failure, loadNow int64) failure {
	described := failure{"switch", f.Formal().Name(found.At.Node), found.Alike, []string{}, found.MaxLoad, found.Unrouted, found.Harm(loadNow), f.Name(found.At.Node)}
	if found.At.Port != 0 {
		described.Kind, described.What, described.short = "link", f.Formal().Link(found.At), f.Link(found.At)
	}
	for _, host := range found.CutOff {
		described.CutOff = append(described.CutOff, f.Handle(host))
	}
	return described
}

// harms has how many rows each kind gets on the one screen, and the words for the failures beyond those.
var harms = []struct {
	kind  resilience.Harm
	rows  int
	words string
}{
	{resilience.NoRoutes, 2, "Others that leave a fabric which no engine routes"},
	{resilience.OtherHosts, 4, "Others that cut off hosts of other switches"},
	{resilience.OwnHosts, 2, "Other switches that take only their own hosts with them"},
	{resilience.Load, 5, "Others that cut off nobody, but raise the load by more than a tenth"},
	{resilience.Harmless, 0, "Harmless, as they cut off nobody and raise the load by a tenth at most"},
}

// rows gives failures of one kind and the same harm one row. Unless all are wanted, those that cut off as many hosts share one whatever their load.
func (r resilienceReport) rows() (rows []failure) {
	rowOf := map[string]int{}
	for _, f := range r.Failures {
		key := fmt.Sprintln(f.Kind, len(f.CutOff), f.Harm)
		if r.all || len(f.CutOff) == 0 {
			key += fmt.Sprint(f.MaxLoad)
		}
		if i, found := rowOf[key]; found {
			rows[i].Alike += f.Alike
		} else {
			rowOf[key], rows = len(rows), append(rows, f)
		}
	}
	return rows
}

// leading returns the rows that fit one screen, and sums up the others.
func leading(rows []failure) (shown []failure, sums []string) {
	shown = slices.Clone(rows)
	for _, harm := range harms {
		seen, cases, load := 0, 0, int64(0)
		shown = slices.DeleteFunc(shown, func(f failure) bool {
			if f.Harm != harm.kind {
				return false
			}
			if seen++; seen > harm.rows {
				cases, load = cases+f.Alike, max(load, f.MaxLoad)
			}
			return seen > harm.rows
		})
		if load > 0 {
			sums = append(sums, fmt.Sprintf("%s: %d, worst load %d.", harm.words, cases, load))
		} else if cases > 0 {
			sums = append(sums, fmt.Sprintf("%s: %d.", harm.words, cases))
		}
	}
	return shown, sums
}

func (r resilienceReport) WriteText(w io.Writer) {
	rows, tried := r.rows(), 0
	for _, f := range rows {
		tried += f.Alike
	}
	var sums []string
	if !r.all {
		rows, sums = leading(rows)
	}
	fmt.Fprintf(w, "Single failures of a switch or of a link between switches: %d. Now at most %d host pairs share a link.\n", tried, r.MaxLoad)
	if r.Sampled {
		fmt.Fprintf(w, "Only %d were tried, one of each set that looks alike; \"resilience check all\" tries each.\n", len(r.Failures))
	}
	table(rows, "Hosts cut off\tWorst load\tCases\tFor example", "None cuts off a host or raises the load notably.", func(f failure) []any {
		var load any = f.MaxLoad
		if f.Unrouted {
			load = "no routes"
		}
		return []any{len(f.CutOff), load, f.Alike, f.Kind + " " + f.short}
	}).WriteText(w)
	for _, sum := range sums {
		fmt.Fprintln(w, sum)
	}
	fmt.Fprintf(w, "Hosts with a single link, whose failure cuts off that host alone: %d.\n", r.HostsOnOneLink)
	if sums != nil {
		fmt.Fprintln(w, `"resilience check all" shows every row, and "pull check" all about one switch or cable.`)
	}
}
