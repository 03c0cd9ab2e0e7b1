package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/drain"
	"isrsh/shell"
)

type routingStatus struct {
	State     mad.SMState    `json:"sm_state"`
	Requested routing.Engine `json:"requested_engine"`
	Active    string         `json:"active_engine"`
	Reason    string         `json:"reason,omitempty"`
	Topology  string         `json:"topology"`
	Roots     []string       `json:"roots"`
	Pairs     int64          `json:"pairs"`
	MaxLoad   int64          `json:"max_load"`
	Entries   int            `json:"last_change_entries"`
	Blocks    int            `json:"last_change_blocks"`
	Seconds   float64        `json:"last_change_seconds"`
	// FreshLoad is what a full computation would make of MaxLoad, if that is much less.
	FreshLoad int64    `json:"max_load_if_recomputed,omitempty"`
	Drained   []string `json:"drained"`
	Problems  []string `json:"problems"`
	// Outside has the switches whose hosts the engine serves by exception.
	Outside []string `json:"outside_rule,omitempty"`
	// Stale tells that the tables follow neither failures nor drains, since the engine refuses.
	Stale       bool  `json:"tables_stale"`
	Unreachable int64 `json:"pairs_without_route"`
	diag.LoadBound

	DrainedSwitches []drain.Switch `json:"drained_switches"`
	// DrainedLinks tells more of each of Drained.
	DrainedLinks []drainedLink `json:"drained_links,omitempty"`

	// routed tells tables that an engine made.
	routed bool
}

type drainedLink struct {
	GUID mad.GUID `json:"guid"`
	Port uint8    `json:"port"`
	Link string   `json:"link"`
	// ByHand is false for a link that only bad-ports routes round.
	ByHand bool `json:"by_hand"`
}

func showRouting(c call) (shell.Result, error) {
	snapshot := c.Device.Manager.Snapshot()
	routes := snapshot.Routing
	status := routingStatus{
		State: snapshot.State, Requested: settings.Algorithm.Get(c.Device.Config.Config()), Active: routes.Plan.Origin(),
		Reason: routes.Refusal, Topology: topologyText(routes.Plan), Roots: []string{}, Drained: []string{}, DrainedSwitches: []drain.Switch{},
		Entries: routes.Written.Entries, Blocks: routes.Written.Blocks, Seconds: routes.Written.Took.Seconds(),
		Problems: slices.DeleteFunc(append([]string{}, snapshot.Problems...), func(p string) bool { return p == routes.Refusal }),
	}
	if snapshot.State != mad.SMMaster {
		status.Reason = fmt.Sprintf("this switch's subnet manager is %v", snapshot.State)
	}
	if plan := routes.Plan; plan != nil {
		f, err := c.fabric()
		if err != nil {
			return nil, err
		}
		status.Roots = presentNames(f.Formal(), plan.Graph, plan.Roots)
		status.routed = plan.Engine != ""
		status.Outside = presentNames(f.Formal(), plan.Graph, plan.Outside(routes.Request.NonCompute))
		report, g := routes.Report, plan.Graph
		status.Stale = routes.Stale
		if status.Stale {
			g = routes.Request.Graph
			report = routing.Verify(g, plan.TablesFor(g))
		}
		status.Pairs, status.MaxLoad, status.Unreachable = report.Pairs, report.MaxLoad, report.Unreachable
		if report.Unreachable == 0 && !status.Stale {
			status.LoadBound = c.Device.LoadBound(g, status.MaxLoad)
		}
		status.FreshLoad = routes.MuchBetterLoad()
	}
	err := status.listDrains(c)
	return status, err
}

// listDrains looks at the fabric only if there are any: beside another manager that takes a scan.
func (s *routingStatus) listDrains(c call) error {
	now, links := c.Device.Config.Config(), c.Device.BadLinks()
	for port := range settings.Drained.All(now) {
		links = append(links, port)
	}
	if len(links) == 0 && config.Same(config.Config{}, now, settings.DrainedSwitches.Decl) {
		return nil
	}
	f, err := c.fabric()
	if err != nil {
		return err
	}
	s.DrainedSwitches = drain.Switches(f.Directory, now, c.Device.Events.Alarms())
	slices.SortFunc(links, settings.Socket.Compare)
	for _, port := range slices.Compact(links) {
		words := port.String()
		if end, present := port.In(f.Graph); present {
			words = f.Formal().Link(end)
		}
		_, byHand := settings.Drained.Get(now, port)
		s.Drained, s.DrainedLinks = append(s.Drained, words), append(s.DrainedLinks, drainedLink{port.Node, port.Port, words, byHand})
	}
	return nil
}

// presentNames returns the sorted names of those nodes of another graph that a directory has.
func presentNames(names *naming.Directory, g *topology.Graph, nodes []int) []string {
	found := []string{}
	for _, was := range nodes {
		if node, present := names.Graph.Find(g.Nodes[was].GUID); present {
			found = append(found, names.Name(node))
		}
	}
	slices.Sort(found)
	return found
}

func firstFew(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (s routingStatus) WriteText(w io.Writer) {
	line := func(label string, value any) { fmt.Fprintf(w, "%-18s%v\n", label+":", value) }
	line("Requested engine", s.Requested)
	line("Active engine", s.Active)
	if s.Reason != "" {
		line("Reason", s.Reason)
	}
	if s.routed {
		line("Topology", s.Topology)
		if len(s.Roots) > 0 {
			line("Roots", firstFew(s.Roots))
		}
		if len(s.Outside) > 0 {
			line("Outside the rule", firstFew(s.Outside)+": some routes of their hosts go down and up again; if they run no jobs, use config sm non-compute add")
		}
		line("Load", fmt.Sprintf("at most %d of %d host pairs on one link", s.MaxLoad, s.Pairs))
		if s.LowerBound > 0 {
			line("Lower bound", s.Beside(s.MaxLoad))
		}
		line("Last change", fmt.Sprintf("%s in %s, after %.0f ms", count(s.Entries, "entry"), count(s.Blocks, "block"), 1000*s.Seconds))
	}
	if s.Unreachable > 0 {
		line("No route", fmt.Sprintf("%d of %d host pairs; utilities route verify names them", s.Unreachable, s.Pairs))
	}
	if s.Stale {
		line("Warning", "until an engine serves, no failure is repaired and no new drain takes effect")
	}
	if s.FreshLoad > 0 {
		line("Advice", fmt.Sprintf("routes computed from scratch would put at most %d pairs on a link; sm-info sm-initiate-fabric-configuration set does that", s.FreshLoad))
	}
	for _, whole := range s.DrainedSwitches {
		line("Drained", "switch "+whole.String())
	}
	for _, link := range s.Drained {
		line("Drained", link)
	}
	for _, problem := range s.Problems {
		line("Problem", problem)
	}
}
