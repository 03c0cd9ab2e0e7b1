package check

import (
	"context"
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
	e.lackIf(e.isTwin && !e.known.LoadedRoutes && (plan == nil || plan.Engine != ""), notRecorded, routes)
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
	if found.report.CreditLoop != nil && !e.manages && !e.isTwin {
		found.levels = r.countLevels(ctx)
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

// countLevels asks for the paths from a few hosts on the loop to one host of each switch.
func (r *reader) countLevels(ctx context.Context) int {
	const mostSources, mostTargets = 8, 32
	g, sa, levels := r.e.routes.graph, diag.SA{Client: r.Client}, map[uint8]bool{}
	firstHosts := func(switches []int, most int) (lids []uint16) {
		for _, node := range switches {
			for _, peer := range g.Nodes[node].Links() {
				if g.Nodes[peer.Node].IsHost() && g.Port(peer).LID != 0 && len(lids) < most {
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
				return len(levels)
			}
			if len(paths) > 0 && from != to {
				levels[paths[0].SL] = true
			}
		}
	}
	return len(levels)
}

func (r *reader) readMulticast(ctx context.Context) (err error) {
	e := r.e
	if e.lackIf(r.Background, inBackground, multicast); e.lacking[multicast] != "" {
		return nil
	}
	// Only our own manager is sure to tell the members. Without them, the ports that the tables deliver to count as such.
	if e.manages {
		e.groups, _ = diag.SA{Client: r.Client, Key: settings.TrustedKey(r.Config)}.Memberships(ctx, e.Fabric)
	}
	var unread []int
	e.trees, err = e.Subnet.MulticastTrees(ctx, r.Client, func(node int) { unread = append(unread, node) })
	// A tree with a piece missing would look broken.
	switch {
	case len(unread) > 0:
		e.lack("no multicast table can be read of "+e.list(unread), multicast)
	case len(e.Subnet.Silent) > 0 && len(e.trees) > 0:
		e.lack("the trees may pass a node that does not answer", multicast)
	}
	if e.lacking[multicast] != "" {
		e.trees, e.groups = nil, nil
	}
	return err
}
