package check

import (
	"context"
	"math/bits"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
	"isrsh/sm"
)

// routeEvidence is the forwarding tables, and what they do.
type routeEvidence struct {
	// graph lacks the LIDs whose faults other checks report.
	graph *topology.Graph
	// tables is nil for a switch that did not give its own.
	tables routing.Tables
	report *routing.Report
	// bestLoad is the most pairs on one link under the routes that we would compute, or 0 if that is not worth knowing.
	bestLoad int64
	// levels counts the service levels that the manager gives to paths. It is asked only about a credit loop.
	levels int
}

func (r *reader) readRoutes(ctx context.Context) error {
	e := r.e
	r.reachable = slices.Repeat([]bool{true}, len(e.Graph.Nodes))
	plan := r.plan()
	isLoaded := e.known.LoadedRoutes
	if plan != nil {
		isLoaded = plan.Engine == ""
	}
	e.lackIf(e.isTwin && (!isLoaded || e.known.ModelledRoutes), notRecorded, routes)
	e.lackIf(e.known.LacksCabling(), "the source is incomplete, so they may use links that it lacks", routes)
	e.lackIf(r.Background && plan == nil, inBackground, routes)
	if e.lacking[routes] != "" {
		return nil
	}
	found := &routeEvidence{graph: e.addressable()}
	if e.routes = found; r.Background {
		if found.tables = plan.TablesFor(e.Graph); plan.Graph == e.Graph && found.graph == e.Graph {
			found.report = r.Manager.Routing.Report
		}
	} else if err := r.readTables(ctx); err != nil {
		return err
	}
	if found.report == nil {
		found.report = routing.Verify(found.graph, found.tables)
	}
	for node := range r.reachable {
		own := topology.End{Node: node, Port: e.Graph.Nodes[node].FirstPort()}
		r.reachable[node] = found.leads(e.Subnet.Self, own) && found.leads(own, e.Subnet.Self)
	}
	found.bestLoad = r.bestLoad()
	// The levels of a QoS policy are not chosen to break loops.
	if found.report.CreditLoop != nil && !e.manages && !e.isTwin && !settings.PathPolicyApplies(e.config) {
		found.levels = r.countLevels(ctx)
	}
	if found.levels > 1 {
		e.gaps = append(e.gaps, Skipped{"credit loops", "the manager spreads paths over service levels, and we take all to share one lane"})
	}
	return nil
}

// plan is nil unless our manager is master and has tables in the switches.
func (r *reader) plan() *routing.Plan {
	if !r.e.manages {
		return nil
	}
	return r.Manager.Routing.Plan
}

func (r *reader) readTables(ctx context.Context) (err error) {
	e := r.e
	var unread []int
	e.routes.tables, err = e.Subnet.SomeLinearTables(ctx, r.Client, e.Subnet.Switches(), func(node int, _ error) { unread = append(unread, node) })
	if len(unread) > 0 && len(unread) == len(e.Subnet.Switches()) {
		e.lack("no switch gives its forwarding table", routes)
	} else {
		e.unread(routes, "no forwarding table can be read of", unread)
	}
	return err
}

// addressable returns the graph without the LIDs that are repeated, or whose port is not in service.
func (e *evidence) addressable() *topology.Graph {
	var doubtful []topology.End
	for _, ports := range sharedLIDs(e.Graph, true) {
		doubtful = append(doubtful, ports...)
	}
	for end := range e.Graph.EndPorts() {
		if end.Port != 0 && !e.isUp(end) && !e.isTwin {
			doubtful = append(doubtful, end)
		}
	}
	if doubtful == nil {
		return e.Graph
	}
	g := e.Graph.Clone()
	for _, end := range doubtful {
		g.Port(end).LID = 0
	}
	return g
}

// leads reports false if the tables are known not to take packets from one end port to another.
func (found *routeEvidence) leads(from, to topology.End) bool {
	g, at := found.graph, from
	lid := int(g.Port(to).LID)
	for hops := 0; lid != 0 && hops < mad.MaxHops && from != to; hops++ {
		if node := &g.Nodes[at.Node]; node.IsSwitch() {
			if found.tables[at.Node] == nil {
				return true
			}
			if at.Port = found.tables.Port(at.Node, lid); at.Port == 0 || int(at.Port) > node.PortCount() {
				return at == to
			}
		} else if hops > 0 {
			return at == to
		}
		var linked bool
		if at, linked = g.Port(at).Peer(); !linked {
			return false
		}
	}
	return from == to
}

// bestLoad routes the fabric anew, unless the tables cannot be much worse than the result.
func (r *reader) bestLoad() int64 {
	report, plan := r.e.routes.report, r.plan()
	ours := plan != nil && plan.Engine != "" && r.Manager.Routing.Report != nil && r.Manager.Routing.Report.MaxLoad == report.MaxLoad
	switch {
	case report.Unreachable > 0 || float64(report.MaxLoad) < noticeableImbalance*report.MeanLoad:
		return 0
	case float64(report.MaxLoad) < noticeableImbalance*float64(routing.QuickBound(r.e.routes.graph)):
		return 0
	case ours:
		return r.Manager.Routing.MuchBetterLoad()
	}
	// Links that our own manager is told to avoid stay avoided.
	c, earlier := config.Config{}, sm.Routing{}
	if r.e.manages {
		c, earlier = r.Config, r.Manager.Routing
		earlier.Plan = nil
	}
	if fresh := sm.Reroute(r.e.routes.graph, c, earlier); fresh.Report != nil {
		return fresh.Report.MaxLoad
	}
	return 0
}

// countLevels asks for the paths from a few hosts on the loop to hosts of other switches.
// It counts within a partition: that partitions have their own levels breaks no loop.
func (r *reader) countLevels(ctx context.Context) (most int) {
	const mostSources, mostTargets = 8, 32
	g, sa, levels := r.e.routes.graph, diag.SA{Client: r.Client}, map[uint16]uint16{}
	firstHosts := func(switches []int, limit int) (lids []uint16) {
		for _, node := range switches {
			for _, peer := range g.Nodes[node].Links() {
				if g.Nodes[peer.Node].IsHost() && g.Port(peer).LID != 0 && len(lids) < limit {
					lids = append(lids, g.Port(peer).LID)
					break
				}
			}
		}
		return lids
	}
	all := slices.Concat(nodesOf(r.e.routes.report.CreditLoop), r.e.Subnet.Switches())
	for _, from := range firstHosts(all, mostSources) {
		for _, to := range firstHosts(all, mostTargets) {
			paths, err := sa.Paths(ctx, from, to)
			if err != nil {
				return most
			}
			if len(paths) > 0 && from != to {
				key := paths[0].PKey | mad.FullMember
				levels[key] |= 1 << paths[0].SL
				most = max(most, bits.OnesCount16(levels[key]))
			}
		}
	}
	return most
}
