package sm

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/discover"
	"isrsh/internal/event"
	"isrsh/internal/routing"
	"isrsh/internal/settings"
	"isrsh/internal/topology"
)

// engineSettings are those whose change calls for routes computed from scratch.
var engineSettings = []*config.Decl{settings.Algorithm.Decl, settings.Topology.Decl, settings.LMC.Decl}

func requestFor(g *topology.Graph, c config.Config) routing.Request {
	request := routing.Request{Graph: g, Engine: settings.Algorithm.Get(c), Stages: settings.Stages[settings.Topology.Get(c)]}
	for _, guid := range settings.Spines.All(c) {
		request.Spines = append(request.Spines, guid)
	}
	return request
}

// sameEngine reports whether routes made under one configuration may be repaired under the other.
func sameEngine(a, b config.Config) bool {
	return config.Same(a, b, engineSettings...) && (settings.Algorithm.Get(a) != routing.UpDown || config.Same(a, b, settings.Spines.Decl))
}

// route decides on the tables. It writes nothing.
func (s *sweep) route(context.Context) error {
	earlier, request := s.term.routes, requestFor(s.subnet.Graph, s.config)
	switch {
	case s.depth&KeepTables != 0:
		request.Engine = ""
		s.routes.Plan = routing.Adopt(request, s.installedTables())
		s.routes.Report = routing.Verify(s.subnet.Graph, s.routes.Plan.Tables)
	case s.depth&Reconfigure != 0 || earlier.Plan != nil && !sameEngine(s.term.routedFor, s.config):
		s.routes = decide(request, s.config, nil)
	case earlier.Plan == nil:
		s.routes = decide(request, s.config, s.ownTables(request))
	case sameRouting(earlier.Request, request) && sameEngine(s.term.config, s.config) && config.Same(s.term.config, s.config, settings.Fallback.Decl):
		s.routes = earlier
	default:
		s.routes = decide(request, s.config, earlier.Plan)
	}
	if s.routedFor = s.config; s.routes.Plan == nil && earlier.Plan != nil {
		// The old tables stay, and so must the LIDs that they lead to.
		s.routes.Plan, s.routes.Report, s.routedFor = earlier.Plan, earlier.Report, s.term.routedFor
		assignLIDs(s.subnet, settings.LMC.Get(s.routedFor), s.memory.recall())
	}
	s.memory.noteLIDs(s.subnet.Graph)
	s.routes.Request, s.routes.Written = requestFor(s.subnet.Graph, s.config), earlier.Written

	switch plan := s.routes.Plan; {
	case s.routes.Refusal != "":
		s.problems = append(s.problems, problem{event.ConfigError, s.routes.Refusal, nil})
	case request.Stages != 0 && plan.Engine != "" && plan.Stages != request.Stages:
		s.problems = append(s.problems, problem{event.ConfigError,
			fmt.Sprintf("the topology is set to %d stages, but the fabric is %s", request.Stages, describeStages(plan.Stages)), nil})
	}
	return nil
}

func describeStages(stages int) string {
	if stages == 0 {
		return "no fat tree"
	}
	return fmt.Sprintf("a fat tree of %d", stages)
}

// ownTables returns the tables in the switches as a plan to go on from, if
// this manager wrote them by the requested engine or by the fall-back.
func (s *sweep) ownTables(request routing.Request) *routing.Plan {
	tables := s.installedTables()
	for _, request.Engine = range []routing.Engine{request.Engine, routing.Balanced} {
		if s.memory.tables == digestOf(request, tables) {
			return routing.Resume(request, tables, s.memory.order)
		}
	}
	return nil
}

// decide routes by the requested engine, or failing that by the default one.
// Its Plan is nil if neither may or can.
func decide(request routing.Request, c config.Config, earlier *routing.Plan) Routing {
	routes, err := verified(request, earlier)
	if err == nil {
		return routes
	}
	refusal := fmt.Sprintf("%s cannot route this fabric: %v", request.Engine, err)
	if settings.Fallback.Get(c) && request.Engine != routing.Balanced {
		request.Engine = routing.Balanced
		if routes, err = verified(request, earlier); err == nil {
			routes.Refusal = fmt.Sprintf("%s; %s takes its place", refusal, request.Engine)
			return routes
		}
	}
	return Routing{Refusal: refusal + "; the tables stay as they are"}
}

// verified repairs an earlier plan of the same engine, or else computes a new
// one. Either way it returns only tables that have passed the check.
func verified(request routing.Request, earlier *routing.Plan) (routes Routing, err error) {
	if earlier != nil && earlier.Engine == request.Engine {
		if routes, err = check(routing.Repair(request, earlier)); err == nil {
			return routes, nil
		}
	}
	return check(routing.Compute(request))
}

func check(plan *routing.Plan, err error) (Routing, error) {
	if err != nil {
		return Routing{}, err
	}
	report := routing.Verify(plan.Graph, plan.Tables)
	if err := report.Err(); err != nil {
		return Routing{}, fmt.Errorf("its tables fail the check: %w", err)
	}
	return Routing{Plan: plan, Report: report}, nil
}

// sameRouting reports whether two requests have the same nodes, in the same order, cabled and addressed alike.
func sameRouting(a, b routing.Request) bool {
	return a.Graph != nil && slices.Equal(a.Avoid, b.Avoid) && slices.EqualFunc(a.Graph.Nodes, b.Graph.Nodes, func(x, y topology.Node) bool {
		return x.GUID == y.GUID && slices.EqualFunc(x.Ports, y.Ports, func(p, q topology.Port) bool {
			return p == q || !p.Linked() && !q.Linked() && p.LID == q.LID
		})
	})
}

// Forecast is what a sweep would do to a fabric.
type Forecast struct {
	// Graph is the fabric with the LIDs that it would have.
	Graph *topology.Graph
	// Routing has a nil Plan if the tables would stay for want of an engine.
	Routing Routing
	// The numbers of end ports whose LIDs, prefix or M_Key would change, of
	// ports whose link settings would, and of forwarding entries.
	LIDs, Prefixes, Keys, Links, Entries int
}

// Preview works out what a sweep under a configuration would do to a subnet
// whose switches hold the installed tables. It changes nothing.
func (m *Manager) Preview(subnet *discover.Subnet, installed routing.Tables, c config.Config) Forecast {
	wanted := *subnet
	wanted.Graph = subnet.Graph.Clone()
	assignLIDs(&wanted, settings.LMC.Get(c), m.memory.recall())
	f := Forecast{Graph: wanted.Graph}
	request, now := requestFor(wanted.Graph, c), m.Snapshot().Routing
	switch {
	case now.Plan == nil || !sameEngine(m.inbox.config(), c):
		f.Routing = decide(request, c, nil)
	case sameRouting(now.Request, request) && now.Plan.Graph == now.Request.Graph:
		f.Routing = now
	default:
		f.Routing = decide(request, c, now.Plan)
	}
	if f.Routing.Plan != nil {
		f.Entries = routing.Differences(installed, f.Routing.Plan.TablesFor(wanted.Graph))
	}
	count := func(counter *int, differs bool) {
		if differs {
			*counter++
		}
	}
	rules := newPortRules(&wanted, c)
	for end := range managedPorts(wanted.Graph) {
		has, wants := subnet.Info(end), rules.wanted(end)
		count(&f.LIDs, has.LID != wants.LID || has.LMC != wants.LMC)
		count(&f.Prefixes, has.Prefix != wants.Prefix)
		count(&f.Keys, rules.changesKey(end))
		count(&f.Links, has.OperationalVLs != wants.OperationalVLs || has.HeadOfQueueLife != wants.HeadOfQueueLife || has.NeighborMTU != wants.NeighborMTU)
	}
	return f
}
