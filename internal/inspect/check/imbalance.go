package check

import (
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
)

// How many times the pairs that our routes would put on the busiest link are worth a word, and a warning.
const (
	noticeableImbalance = 1.5
	seriousImbalance    = 2
)

// imbalance is only information where each switch spreads its routes evenly. Those of minhop do, and yet
// meet on few links in a tree of three levels: that engine works as it should, but another would do better.
func (e *evidence) imbalance() []health.Finding {
	report, best := e.routes.report, e.routes.bestLoad
	ratio := float64(report.MaxLoad) / float64(max(best, 1))
	if best == 0 || ratio < noticeableImbalance {
		return nil
	}
	place := health.WholeSubnet
	place.Source = e.Link(report.Busiest)
	f := cured(health.RouteImbalance.At(place, "%d host pairs share the link from %s, %.1f times the %d of balanced routes", report.MaxLoad, place.Source, ratio, best),
		report.Hosts, e.byManager("route anew: "+ourSweep, "mend any missing cables, and have the subnet manager route anew by an engine that fits the fabric, such as ftree"))
	if ratio < seriousImbalance || !e.hasLopsidedSwitch() {
		f = f.Rated(event.Info)
	}
	return []health.Finding{f}
}

// hasLopsidedSwitch reports a switch that sends far more hosts' LIDs up one link than up the average one, or one that routes sideways.
func (e *evidence) hasLopsidedSwitch() bool {
	levels := routing.Levels(e.Graph)
	for _, node := range e.Subnet.Switches() {
		var entries [256]int
		for lid, port := range e.routes.tables[node] {
			if owner, found := e.LIDs.Owner(lid); found && e.Graph.Nodes[owner.Node].IsHost() {
				entries[port]++
			}
		}
		uplinks, all, most := 0, 0, 0
		for port, peer := range e.Graph.Nodes[node].Links() {
			switch {
			case !e.Graph.Nodes[peer.Node].IsSwitch():
			case levels[peer.Node] > levels[node]:
				uplinks, all, most = uplinks+1, all+entries[port], max(most, entries[port])
			case levels[peer.Node] == levels[node] && entries[port] > 0:
				return true
			}
		}
		if most > 1 && float64((most-1)*uplinks) >= noticeableImbalance*float64(all) {
			return true
		}
	}
	return false
}
