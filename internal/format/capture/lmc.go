package capture

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// unusedLMC returns the LMC that the routes imply for a graph that has none, as most formats do not tell it. That is
// so if every host's switch sends it not only its own LID, but also the free ones that follow.
func (t *Tables) unusedLMC(g *topology.Graph) (lmc int) {
	const maxLMC = 7
	owners, hosts := g.IndexLIDs(), 0
	lmc = maxLMC
	for end, port := range g.EndPorts() {
		peer, _ := port.Peer()
		table := t.Routes[g.Nodes[peer.Node].GUID]
		if !g.Nodes[end.Node].IsHost() || port.LID == 0 || table == nil {
			continue
		}
		if port.LMC > 0 {
			return 0
		}
		lids := 1
		for lid := int(port.LID) + 1; lid < len(table.Ports) && lid <= mad.MaxUnicastLID && table.Ports[lid] == peer.Port; lid++ {
			if _, taken := owners.Owner(lid); taken {
				break
			}
			lids++
		}
		for 1<<lmc > lids || int(port.LID)%(1<<lmc) != 0 {
			lmc--
		}
		hosts++
	}
	if hosts == 0 {
		return 0
	}
	return lmc
}
