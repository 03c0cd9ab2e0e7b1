package routing

import (
	"slices"

	"isrsh/internal/ib/topology"
)

func (n *network) isConnected() bool { return n.size() == 0 || !slices.Contains(n.distances(0), none) }

// Avoidable returns those of the links, the first first, that the fabric can do without and stay in one piece.
func Avoidable(g *topology.Graph, links []topology.End) (spared []topology.End) {
	if len(links) > 1 && newNetwork(g, links).isConnected() {
		return slices.Clone(links)
	}
	for _, link := range links {
		if more := append(slices.Clip(spared), link); newNetwork(g, more).isConnected() {
			spared = more
		}
	}
	return spared
}
