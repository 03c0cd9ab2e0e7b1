package sm

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// engineSettings are those whose change calls for routes computed from scratch.
var engineSettings = []*config.Decl{settings.Algorithm.Decl, settings.Topology.Decl, settings.LMC.Decl, settings.NonCompute.Decl}

func requestFor(g *topology.Graph, c config.Config, avoided []settings.Socket) routing.Request {
	request := routing.Request{Graph: g, Engine: settings.Algorithm.Get(c), Stages: settings.Stages[settings.Topology.Get(c)]}
	request.Avoid = settings.DrainedIn(g, c)
	for _, link := range avoided {
		if end, present := link.In(g); present && !slices.Contains(request.Avoid, end) {
			request.Avoid = append(request.Avoid, end)
		}
	}
	request.NonCompute = settings.NonComputeNodes(c)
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
	earlier, request := s.term.routes, requestFor(s.subnet.Graph, s.config, s.orders.avoided)
	switch {
	case s.depth&KeepTables != 0:
		request.Engine = ""
		s.routes.Plan = routing.Adopt(request, s.installedTables())
		s.routes.Report = routing.Verify(s.subnet.Graph, s.routes.Plan.Tables)
	case s.depth&Reconfigure != 0 || earlier.isOutdated(s.subnet, s.config):
		s.routes = decide(request, s.config, nil)
	case earlier.Plan == nil:
		s.routes = decide(request, s.config, s.ownTables(request))
	case earlier.stands(request, s.term.config, s.config):
		s.routes = earlier
	default:
		s.routes = decide(request, s.config, earlier.Plan)
	}
	if s.routes.routedFor = s.config; s.routes.Plan == nil && earlier.Plan != nil {
		// The old tables stay, and so must the LIDs that they lead to.
		s.routes.keep(earlier)
		s.address(s.subnet, earlier.routedFor)
	}
	s.memory.noteLIDs(s.subnet.Graph)
	s.routes.avoided = s.orders.avoided
	s.routes.Request, s.routes.Written = requestFor(s.subnet.Graph, s.config, s.orders.avoided), earlier.Written

	if s.routes.Refusal != "" {
		s.complain(health.EngineRefused, health.Place{Subject: event.Subject{Key: string(settings.Algorithm.Get(s.config))}}, "%s", s.routes.Refusal)
	} else if mismatch := s.routes.mismatch(); mismatch != "" {
		s.complain(health.TopologyMismatch, health.WholeSubnet, "%s", mismatch)
	}
	return nil
}

// isOutdated reports routes that must be computed from scratch under a configuration.
func (r Routing) isOutdated(subnet *discover.Subnet, c config.Config) bool {
	return r.Plan != nil && (!sameEngine(r.routedFor, c) || renumbers(subnet, r.routedFor, c))
}

// stands reports routes that need no new decision.
func (r Routing) stands(request routing.Request, before, after config.Config) bool {
	return sameRouting(r.Request, request) && sameEngine(before, after) && config.Same(before, after, settings.Fallback.Decl)
}

// keep lets earlier tables stay, for want of an engine.
func (r *Routing) keep(earlier Routing) {
	r.Plan, r.Report, r.routedFor, r.Stale = earlier.Plan, earlier.Report, earlier.routedFor, true
}

// Serves reports routes that an engine has made for a fabric as it is. Only those are written, and only with those do switches adapt.
func (r Routing) Serves(g *topology.Graph) bool {
	return r.Plan != nil && r.Plan.Engine != "" && sameRouting(routing.Request{Graph: r.Plan.Graph}, routing.Request{Graph: g})
}

func (r Routing) mismatch() string {
	if r.Request.Stages == 0 || r.Plan.Engine == "" || r.Plan.Stages == r.Request.Stages {
		return ""
	}
	return fmt.Sprintf("the topology is set to %d stages, but the fabric is %s", r.Request.Stages, describeStages(r.Plan.Stages))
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
		if s.memory.tables == digestOf(request, tables) || s.succeedsPeer(request.Engine) {
			return routing.Resume(request, tables, s.memory.order, s.memory.cabling)
		}
	}
	return nil
}

// decide routes by the requested engine, or failing that by the default one.
// Its Plan is nil if neither may or can.
func decide(request routing.Request, c config.Config, earlier *routing.Plan) (routes Routing) {
	defer func() { routes.repairs = earlier != nil && earlier.Engine != "" }()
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
			if routes.Plan.Repaired {
				routes.freshLoad = sync.OnceValue(func() int64 { return freshLoad(request) })
			}
			return routes, nil
		}
	}
	return check(routing.Compute(request))
}

func freshLoad(request routing.Request) int64 {
	if fresh, err := check(routing.Compute(request)); err == nil {
		return fresh.Report.MaxLoad
	}
	return 0
}

// MuchBetterLoad returns the most pairs on one link under routes computed from scratch, if
// that is at most four fifths of what repairs have left; else 0. The first call computes them.
func (r Routing) MuchBetterLoad() int64 {
	if r.freshLoad == nil || 5*r.freshLoad() > 4*r.Report.MaxLoad {
		return 0
	}
	return r.freshLoad()
}

// transition returns the stages in which the routes are written over installed tables. Only a
// repair has several: routes computed from scratch differ in so many entries that most traffic would pause.
func (r Routing) transition(installed routing.Tables) routing.Transition {
	if r.repairs {
		return r.Plan.Transition(installed)
	}
	return routing.Transition{Stages: []routing.Tables{r.Plan.Tables}}
}

// Reroute returns the routes that a manager with earlier ones would give a fabric. It changes nothing.
func Reroute(g *topology.Graph, c config.Config, earlier Routing) Routing {
	routes := decide(requestFor(g, c, earlier.avoided), c, earlier.Plan)
	routes.avoided = earlier.avoided
	return routes
}

func check(plan *routing.Plan, err error) (Routing, error) {
	if err != nil {
		return Routing{}, err
	}
	report := plan.Verify()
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
