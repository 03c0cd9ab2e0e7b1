package check

import (
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// judgeDrains lists what is drained, lest it be forgotten, and warns where hosts use it all the same.
func judgeDrains(e *evidence) (findings []health.Finding) {
	if !e.manages {
		return nil
	}
	for _, node := range settings.DrainedSwitchesIn(e.Graph, e.config) {
		findings = append(findings, cured(health.Drained.At(health.AtNode(e.Directory, node), "the switch %s is drained", e.Name(node)), 1,
			"once the work on it is done: utilities switch undrain "+spelling.Quote(e.Handle(node))))
	}
	var links []topology.End
	for socket, drained := range settings.Drained.All(e.config) {
		if end, present := socket.In(e.Graph); present && drained {
			links = append(links, end)
		}
	}
	if links != nil {
		slices.SortFunc(links, compareEnds)
		findings = append(findings, cured(health.Drained.At(e.atSeveral("links", distinct(nodesOf(links))), "%s drained: %s",
			pick(len(links), "a link is", "links are"), e.listPorts(links)), 1, "once the work is done: utilities port undrain NODE PORTS"))
	}
	for _, end := range routing.Needed(e.Graph, settings.DrainedIn(e.Graph, e.config)) {
		findings = append(findings, cured(health.DrainInUse.At(health.AtLink(e.Directory, end), "the link from %s is drained, but hosts have no other way, and use it", e.Link(end)),
			e.hostsOver(end), "do not pull it while they run; give them another way, by an undrain or by mending a link that has failed"))
	}
	return findings
}
