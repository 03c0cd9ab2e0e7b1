package routing

import (
	"slices"
)

func (n *network) isConnected() bool { return n.size() == 0 || !slices.Contains(n.distances(0), none) }
