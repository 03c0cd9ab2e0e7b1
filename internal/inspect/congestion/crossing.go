package congestion

import "slices"

// Crossing returns those senders of whose traffic to a port some would take a link. It adds no load.
func (l *Load) Crossing(link Port, senders []Port, to Port) (over []Port) {
	l.aim(to)
	at := int32(l.ends[link].Node)
	if l.lids[to] == 0 || l.nodes[at].table == nil || !l.reaches(at) || !slices.Contains(l.waysOf(at), link) {
		return nil
	}
	for _, from := range senders {
		if first := l.links[from].onto; first >= 0 {
			l.reaches(first)
		}
	}
	crosses := func(s int32) bool { return s >= 0 && l.stops[s].crosses }
	for _, s := range l.order {
		l.stops[s].crosses = s == at || slices.ContainsFunc(l.waysOf(s), func(out Port) bool { return crosses(l.links[out].onto) })
	}
	for _, from := range senders {
		if from != to && crosses(l.links[from].onto) {
			over = append(over, from)
		}
	}
	return over
}
