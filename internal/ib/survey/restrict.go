package survey

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Restrict drops what is about nodes and ports that a graph lacks, and returns how many entries that were.
func (s *Survey) Restrict(g *topology.Graph) (dropped int) {
	hasNode := func(guid mad.GUID) bool {
		_, found := g.Find(guid)
		return found
	}
	hasPort := func(p Port) bool {
		_, found := p.In(g)
		return found
	}
	return keep(&s.Firmware, hasNode) + keep(&s.Temperatures, hasNode) + keep(&s.PCIAddresses, hasNode) +
		keep(&s.Links, hasPort) + keep(&s.Subnets, hasPort) + keep(&s.Unrated, hasPort) + keep(&s.Counters, hasPort) + keep(&s.PKeys, hasPort) +
		keep(&s.Cables, hasPort) + keep(&s.BitErrors, hasPort) + keep(&s.Labels, hasPort)
}

func keep[K comparable, V any](m *map[K]V, wanted func(K) bool) (dropped int) {
	for key := range *m {
		if !wanted(key) {
			delete(*m, key)
			dropped++
		}
	}
	if len(*m) == 0 {
		*m = nil
	}
	return dropped
}
