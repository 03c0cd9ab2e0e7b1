package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

func judgeRoutes(e *evidence) (findings []health.Finding) {
	if e.routes == nil || e.lacking[routes] != "" {
		return nil
	}
	report := e.routes.report
	if report.Unreachable > 0 || report.ManagementUnreachable > report.BetweenSwitches {
		findings = e.brokenRoutes()
	}
	if loop := report.CreditLoop; loop != nil {
		findings = append(findings, e.creditLoop(loop))
	}
	return append(findings, e.imbalance()...)
}

func (e *evidence) creditLoop(loop []topology.End) health.Finding {
	var ports []string
	for _, end := range loop {
		ports = append(ports, e.Port(end))
	}
	place := e.atSeveral("subnet", nodesOf(loop))
	// A deadlock spreads to all hosts.
	place.Nodes = nil
	f := cured(health.CreditLoop.At(place, "routes between hosts make %d ports wait for each other in a circle: %s", len(loop), spelling.Abridged(ports)), e.routes.report.Hosts,
		e.byManager("route anew: "+ourSweep, "have the subnet manager route by an engine without credit loops, such as updn or ftree; route verify lists the circle"))
	if e.routes.levels > 1 {
		f.Cause += fmt.Sprintf("; the manager spreads paths over %d service levels, which may break it", e.routes.levels)
		f.Remedy = "none is needed if the engine keeps routes apart by lanes, as lash, dfsssp and torus-2QoS do, and QoS is on"
		f = f.Rated(event.Info)
	}
	return f
}

// brokenRoutes has one finding for each switch at fault, unless all have one cause.
func (e *evidence) brokenRoutes() (findings []health.Finding) {
	report := e.routes.report
	if report.Pairs > 0 && report.Unreachable == report.Pairs && !slices.ContainsFunc(e.Subnet.Switches(), e.lacksTable) && len(e.Subnet.Silent) == 0 {
		return []health.Finding{cured(health.Unreachable.At(health.WholeSubnet, "none of the %d host pairs has a route", report.Pairs), report.Hosts, e.sweepAgain())}
	}
	breaks := slices.DeleteFunc(routing.Breaks(e.routes.graph, e.routes.tables), e.isExplained)
	// Tables that nobody keeps, or that all still lead to links that are gone, have one cause.
	isStale := e.lacksMaster() || !slices.ContainsFunc(breaks, func(b routing.Break) bool { return !e.leadsNowhere(b) })
	for len(breaks) > 0 {
		node, count, pairs := breaks[0].At.Node, 0, int64(0)
		place, hosts := health.AtNode(e.Directory, node), 0
		var faults []string
		for ; count < len(breaks) && breaks[count].At.Node == node; count++ {
			b := breaks[count]
			pairs, faults = pairs+b.Pairs, append(faults, e.describeBreak(b))
			for _, target := range e.targetsOf(b) {
				place.Nodes, hosts = append(place.Nodes, e.Graph.Nodes[target].GUID), hosts+1
			}
		}
		slices.Sort(place.Nodes)
		place.Nodes = slices.Compact(place.Nodes)
		if len(faults) > 2 {
			faults = append(faults[:1], fmt.Sprintf("it has %d more such faults", len(faults)-1))
		}
		f := health.Unreachable.At(place, "%s, which cuts %s", strings.Join(faults, "; "), spelling.Count(pairs, "host pair"))
		if pairs == 0 {
			f = health.Unreachable.At(place, "%s, which hurts only management", strings.Join(faults, "; ")).Rated(event.Warning)
		}
		// Whoever hangs on the switch is concerned too, and only a waiver on the switch accepts it.
		f.Parts = [][]mad.GUID{{e.Graph.Nodes[node].GUID}, place.Nodes}
		findings, breaks = append(findings, cured(f, hosts+e.hostsOn(node), e.sweepAgain())), breaks[count:]
	}
	if isStale && len(findings) > 1 {
		return []health.Finding{e.staleRoutes(findings)}
	}
	return findings
}

// staleRoutes makes one finding of those of several switches, with the worst as its example.
func (e *evidence) staleRoutes(findings []health.Finding) health.Finding {
	worst := slices.MaxFunc(findings, func(a, b health.Finding) int {
		return cmp.Or(slices.Index(event.Severities, a.Code.Severity)-slices.Index(event.Severities, b.Code.Severity), a.Impact-b.Impact)
	})
	f := worst.Code.At(health.WholeSubnet, "the routes of %d switches are out of date: for one, %s", len(findings), worst.Cause)
	if lost := e.routes.report.Unreachable; lost > 0 {
		f.Cause += fmt.Sprintf(" of the %d without a route", lost)
	}
	for _, one := range findings {
		f.Nodes, f.Parts = append(f.Nodes, one.Nodes...), append(f.Parts, one.Parts...)
	}
	slices.Sort(f.Nodes)
	f.Nodes = slices.Compact(f.Nodes)
	return cured(f, len(f.Nodes), e.sweepAgain())
}

// leadsNowhere reports a route out of a port that has no link.
func (e *evidence) leadsNowhere(b routing.Break) bool {
	node := &e.Graph.Nodes[b.At.Node]
	return b.Kind == routing.WrongPort && b.At.Port != 0 && (int(b.At.Port) > node.PortCount() || !node.Ports[b.At.Port].Linked())
}

func (e *evidence) lacksTable(node int) bool { return e.routes.tables[node] == nil }

// isExplained reports a break that another finding tells of, or that only seems one, since the check cannot see where the route goes on.
func (e *evidence) isExplained(b routing.Break) bool {
	isDouble := func(d discover.Duplicate) bool { return d.Second == b.At }
	if b.Kind == routing.Forgotten {
		return slices.ContainsFunc(e.Subnet.Switches(), e.lacksTable)
	}
	return e.lacksTable(b.At.Node) || e.isJoining(b.At.Node) || b.Kind == routing.WrongPort && (slices.Contains(e.Subnet.Silent, b.At) || slices.ContainsFunc(e.Subnet.Duplicates, isDouble))
}

func (e *evidence) targetsOf(b routing.Break) (nodes []int) {
	for _, lid := range b.LIDs {
		if owner, found := e.LIDs.Owner(lid); found {
			nodes = append(nodes, owner.Node)
		}
	}
	return distinct(nodes)
}

func (e *evidence) describeBreak(b routing.Break) string {
	name, targets := e.Name(b.At.Node), e.list(e.targetsOf(b))
	if len(b.LIDs) == 1 {
		targets += fmt.Sprintf(" (LID %d)", b.LIDs[0])
	}
	switch {
	case b.Kind == routing.Forgotten:
		return "most switches have no route to " + targets
	case b.Kind == routing.NoEntry:
		return name + " has no route to " + targets
	case b.Kind == routing.Circle:
		return "packets for " + targets + " run in a circle through " + name
	case !e.leadsNowhere(b):
		return fmt.Sprintf("%s delivers packets for %s to the wrong port, %d", name, targets, b.At.Port)
	default:
		return fmt.Sprintf("%s sends packets for %s out of port %d, which has no link", name, targets, b.At.Port)
	}
}
