package commands

import (
	"errors"
	"fmt"
	"io"
	"math"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/congestion"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

// Beyond so many flows, some seconds' worth, only some of the stages are tried.
const (
	maxRatedFlows    = 300_000
	maxAdaptiveFlows = 2_000_000
)

func congestionCommands() []*shell.Command {
	return list(query("congestion show [(shift [DISTANCE]|all-to-all|random|schedule FILE)] [sl SL] [top COUNT] [compare-ar]",
		"Name the links on which the flows of a pattern meet, by default under all shifts", showCongestion,
		numberArg("DISTANCE", "In the order of the hosts' names", 1, topology.MaxNodes),
		fileArg(`Lines of SOURCE DESTINATION, and "stage" between stages`), levelArg, numberArg("COUNT", "How many links to name", 0, 1000)))
}

type congestionReport struct {
	SL       int  `json:"sl"`
	Adaptive bool `json:"adaptive"`
	// Choosers counts the switches that can choose among ports, if that matters.
	Choosers      int                  `json:"adaptive_switches,omitempty"`
	PatternStages int                  `json:"pattern_stages"`
	Stages        int                  `json:"stages"`
	Flows         int                  `json:"flows"`
	Lost          int                  `json:"lost"`
	Worst         float64              `json:"worst_hot_spot_degree"`
	Mean          float64              `json:"mean_hot_spot_degree"`
	SharedLinks   int                  `json:"shared_links"`
	Links         []congestion.HotSpot `json:"worst_links"`
	RatedStages   int                  `json:"bandwidth_stages"`
	Rates         []congestionRate     `json:"modelled_bandwidth"`
	Faults        []string             `json:"faults"`

	summary  *congestion.Summary
	compared bool
}

type congestionRate struct {
	Adaptive bool    `json:"adaptive"`
	Model    string  `json:"model"`
	Worst    float64 `json:"worst_hot_spot_degree"`
	Least    float64 `json:"least_gbps"`
	Mean     float64 `json:"mean_gbps"`
	Total    float64 `json:"total_gbps"`
}

func showCongestion(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	tables, err := f.Subnet.LinearTables(c.Context(), c.Device.Client, f.Subnet.Switches())
	if err != nil {
		return nil, err
	}
	study := congestion.Study{Network: congestion.New(f.Directory, tables)}
	pattern, err := c.congestionPattern(study.Network)
	if err != nil {
		return nil, err
	}
	r := &congestionReport{SL: c.number("SL"), PatternStages: len(pattern), Faults: []string{}, Rates: []congestionRate{}, compared: c.Has("compare-ar")}
	var groups []routing.SwitchGroups
	enabled := settings.AdaptiveMask.Get(c.Device.Config.Config())>>r.SL&1 != 0
	if enabled || r.compared {
		groups, r.Choosers = adaptiveGroups(f, c.Device.Manager.Snapshot().Routing.Plan)
	}
	rated := pattern.Sample(maxRatedFlows)
	switch {
	case r.compared && groups == nil:
		return nil, errors.New("adaptive routing takes routes that this switch's subnet manager computed, and these are loaded or another's")
	case r.compared && rated == nil:
		return nil, fmt.Errorf("compare-ar takes stages of up to %d flows", maxRatedFlows)
	}
	study.Pattern, r.Adaptive = pattern, enabled && r.Choosers > 0
	if r.Adaptive {
		if study.Groups, study.Pattern = groups, pattern.Sample(maxAdaptiveFlows); study.Pattern == nil {
			return nil, fmt.Errorf("with adaptive routing a stage may have up to %d flows", maxAdaptiveFlows)
		}
	}
	if err := r.findHotSpots(c, study); err != nil {
		return nil, err
	}
	study.Pattern = rated
	if err := r.rate(c, study, groups); err != nil {
		return nil, err
	}
	if r.Lost > 0 {
		return r, fmt.Errorf("the tables lose %s", count(r.Lost, "flow"))
	}
	return r, nil
}

func (c call) congestionPattern(n *congestion.Network) (p congestion.Pattern, err error) {
	switch hosts := n.Hosts(); {
	case c.Has("FILE"):
		err = c.Files.Read(c.text("FILE"), func(r io.Reader) (err error) {
			p, err = n.ReadSchedule(c.text("FILE"), r, false)
			return err
		})
		return p, err
	case c.Has("all-to-all"):
		return congestion.AllToAll(hosts)
	case c.Has("random"):
		return congestion.Random(hosts)
	case c.Has("DISTANCE"):
		return congestion.Shifts(hosts, c.number("DISTANCE"), c.number("DISTANCE"))
	default:
		return congestion.Shifts(hosts, 1, len(hosts)-1)
	}
}

// adaptiveGroups returns a plan's groups by the nodes of f, and counts the switches that can use them. Loaded tables have none.
func adaptiveGroups(f view.Fabric, plan *routing.Plan) (groups []routing.SwitchGroups, able int) {
	if plan == nil {
		return nil, 0
	}
	planned := plan.Groups()
	if planned == nil {
		return nil, 0
	}
	groups = make([]routing.SwitchGroups, len(f.Graph.Nodes))
	for node := range groups {
		described := &f.Graph.Nodes[node]
		if known, found := plan.Graph.Find(described.GUID); found && described.IsSwitch() && chassis.CanAdapt(described) {
			groups[node], able = planned[known], able+1
		}
	}
	return groups, able
}

func (r *congestionReport) findHotSpots(c call, study congestion.Study) (err error) {
	if r.summary, err = study.Run(c.Context(), nil); err != nil {
		return err
	}
	s, top := r.summary, 5
	r.Stages, r.Flows, r.Lost, r.Worst, r.Mean = s.Stages, s.Flows, s.Lost, s.Worst, s.Mean
	for _, fault := range s.Faults {
		r.Faults = append(r.Faults, study.Network.Explain(fault))
	}
	if c.Has("COUNT") {
		top = c.number("COUNT")
	}
	r.Links, r.SharedLinks, err = s.HotSpots(c.Context(), top)
	return err
}

// rate works out bandwidths. Back-pressure is modelled only for flows that keep to one path.
func (r *congestionReport) rate(c call, study congestion.Study, groups []routing.SwitchGroups) error {
	type variant struct {
		model  congestion.Model
		groups []routing.SwitchGroups
	}
	variants := []variant{{congestion.Fair, nil}, {congestion.BackPressure, nil}}
	switch r.RatedStages = len(study.Pattern); {
	case r.RatedStages == 0:
		return nil
	case r.compared:
		variants[1] = variant{congestion.Fair, groups}
	case r.Adaptive:
		variants = []variant{{congestion.Fair, groups}}
	}
	for _, v := range variants {
		study.Model, study.Groups = v.model, v.groups
		s, err := study.Run(c.Context(), nil)
		if err != nil {
			return err
		}
		gbps := func(mbps float64) float64 { return math.Round(mbps) / 1000 }
		r.Rates = append(r.Rates, congestionRate{v.groups != nil, v.model.String(), s.Worst, gbps(s.Mbps.Least), gbps(s.Mbps.Mean), gbps(s.Throughput)})
	}
	return nil
}

func (r *congestionReport) WriteText(w io.Writer) {
	if r.Adaptive {
		fmt.Fprintf(w, "SL %d is routed adaptively on %s; a flow counts on each link by the part of it that goes there.\n", r.SL, count(r.Choosers, "switch"))
	} else {
		fmt.Fprintf(w, "SL %d follows the forwarding tables.\n", r.SL)
	}
	if r.Stages < r.PatternStages {
		fmt.Fprintf(w, "Only %d of the %d stages were tried, evenly spaced.\n", r.Stages, r.PatternStages)
	}
	fmt.Fprint(w, r.summary)
	for _, fault := range r.Faults {
		fmt.Fprintln(w, "Lost:", fault)
	}
	fmt.Fprintf(w, "Links that carry more than one flow: %d\n", r.SharedLinks)
	for _, spot := range r.Links {
		fmt.Fprint(w, spot)
	}
	if r.RatedStages == 0 {
		fmt.Fprintf(w, "Bandwidths are worked out only for stages of up to %d flows.\n", maxRatedFlows)
		return
	}
	fmt.Fprintf(w, "\nModelled Gb/s, over %d of %s:\n", r.RatedStages, count(r.PatternStages, "stage"))
	table(r.Rates, "Adaptive routing\tModel\tWorst degree\tSlowest flow\tMean flow\tThroughput", "", func(rate congestionRate) []any {
		return []any{spelling.YesOrNo(rate.Adaptive), rate.Model, rate.Worst, fmt.Sprintf("%.3f", rate.Least), fmt.Sprintf("%.3f", rate.Mean), fmt.Sprintf("%.3f", rate.Total)}
	}).WriteText(w)
	switch {
	case !r.compared:
	case r.Choosers == 0:
		fmt.Fprintln(w, "No switch of this fabric can route adaptively.")
	case r.Rates[0].Total > 0:
		fmt.Fprintf(w, "Adaptive routing on %s gives %.2f times the throughput.\n", count(r.Choosers, "switch"), r.Rates[1].Total/r.Rates[0].Total)
	}
}
