package routing

import (
	"errors"
	"slices"
)

func (n *network) isConnected() bool { return n.size() == 0 || !slices.Contains(n.distances(0), none) }

// routable returns the network without the links that can be avoided.
func routable(request Request) (*network, error) {
	n := newNetwork(request.Graph, request.Avoid)
	if n.isConnected() {
		return n, nil
	}
	if n = newNetwork(request.Graph, Avoidable(request.Graph, request.Avoid)); !n.isConnected() {
		return nil, errors.New("the switches are not all connected")
	}
	return n, nil
}

func (n *network) withAvoided(request Request) *network {
	if len(request.Avoid) == 0 {
		return n
	}
	return newNetwork(n.graph, nil)
}
