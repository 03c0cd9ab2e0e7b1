package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/spelling"
)

// factorySwitch matches what a switch calls itself that has no management to name it.
var factorySwitch = regexp.MustCompile(`(?i)^$|Mellanox Technologies|NVIDIA|Voltaire|QLogic|SilverStorm|Infiniscale|SwitchX|SwitchIB|Quantum|Sun DCS|Topspin|Cisco`)

// judgeNames passes over the nodes that share a name by design: aggregation nodes, and the chips of one system.
func judgeNames(e *evidence) (findings []health.Finding) {
	var unnamedAdapters, unnamedSwitches []int
	byName := make(map[string][]int, len(e.Graph.Nodes))
	for node := range e.Graph.Nodes {
		described := &e.Graph.Nodes[node]
		_, inChassis := e.Layout.Place(node)
		switch {
		case e.HasFactoryName(node) && described.Type == mad.Adapter:
			unnamedAdapters = append(unnamedAdapters, node)
		case described.IsHost() && described.Type == mad.Adapter, described.IsSwitch() && !inChassis && e.Given(node) == "":
			name := strings.TrimSpace(e.Description(node))
			byName[name] = append(byName[name], node)
		}
	}
	for name, nodes := range byName {
		first := &e.Graph.Nodes[nodes[0]]
		apart := func(node int) bool {
			return first.SystemGUID == 0 || e.Graph.Nodes[node].SystemGUID != first.SystemGUID
		}
		switch {
		case len(nodes) == 1 || first.IsSwitch() && !slices.ContainsFunc(nodes, apart):
		case first.IsSwitch() && factorySwitch.MatchString(name):
			unnamedSwitches = append(unnamedSwitches, nodes...)
		case first.IsSwitch():
			findings = append(findings, collective(health.NameDuplicate.At(e.atSeveral("name "+name, nodes),
				"%d nodes are called %q: %s", len(nodes), name, e.whereabouts(nodes)), "give each switch a host name of its own"))
		default:
			findings = append(findings, collective(health.NameDuplicate.At(e.atSeveral("name "+name, nodes),
				"%d nodes are called %q: %s", len(nodes), name, e.whereabouts(nodes)),
				"give each host a name of its own, and let rdma-ndd describe its adapters by host and device (its default, \"%h %d\")"))
		}
	}
	slices.SortFunc(findings, func(a, b health.Finding) int { return strings.Compare(a.Key, b.Key) })
	if unnamedAdapters != nil {
		findings = append(findings, e.factoryNames(unnamedAdapters))
	}
	if n := len(unnamedSwitches); n > 0 {
		findings = append(findings, collective(health.NameDuplicate.At(e.atSeveral("factory switches", unnamedSwitches),
			"%d switches share factory names such as %q", n, e.Description(slices.Min(unnamedSwitches))),
			"name them by GUID in a node-name map, and give it with --node-name-map").Rated(event.Info))
	}
	return findings
}

// factoryNames is one finding for all adapters that name no host. One alone is confused with no other.
func (e *evidence) factoryNames(nodes []int) health.Finding {
	byName := map[string][]int{}
	for _, node := range nodes {
		byName[e.Description(node)] = append(byName[e.Description(node)], node)
	}
	name := slices.MaxFunc(sortedKeys(byName), func(a, b string) int { return len(byName[a]) - len(byName[b]) })
	n, others := len(byName[name]), ""
	if n < len(nodes) {
		others = fmt.Sprintf(", and %d more lack a host's name too", len(nodes)-n)
	}
	f := collective(health.NameDuplicate.At(e.atSeveral("factory adapters", nodes), "%s %s the factory name %q%s; the first is %s",
		spelling.Count(n, "adapter"), pick(n, "has", "have"), name, others, e.whereabouts(byName[name][:1])),
		"start rdma-ndd on those hosts (systemctl enable --now rdma-ndd); a host that is still booting has such a name too")
	if len(nodes) == 1 {
		return f.Rated(event.Info)
	}
	return f
}

// whereabouts tells nodes apart that names cannot: adapters by the ports that they hang on, switches by GUID.
func (e *evidence) whereabouts(nodes []int) string {
	const most = 2
	var places []string
	for _, node := range nodes[:min(len(nodes), most)] {
		described := &e.Graph.Nodes[node]
		if peer, linked := described.Ports[described.FirstPort()].Peer(); linked {
			places = append(places, "on "+e.Port(peer))
		} else {
			places = append(places, described.GUID.String())
		}
	}
	if len(nodes) > most {
		return strings.Join(places, ", ") + " and elsewhere"
	}
	return strings.Join(places, " and ")
}
