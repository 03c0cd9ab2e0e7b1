package congestion

import (
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// Load is what traffic puts on each link if nothing holds it back. All flows to one port are followed
// together, so that all-to-all costs no more than a table's entries.
type Load struct {
	// Mbps is by the port that the link leaves.
	Mbps []float64
	// Lost has one loss for each port that some flows do not reach.
	Lost []Loss

	*Network
	groups []routing.SwitchGroups
	// The rest is about the port that traffic is being sent to.
	to    Port
	round int32
	stops []stop
	// order has the switches that reach it, each after those that it sends to.
	order   []int32
	ways    []Port
	choices []uint8
}

// Loss is flows to one port that do not arrive, and what becomes of the first.
type Loss struct {
	To    Port
	Flows int
	Fault Fault
}

// stop is a switch on the way. Its ways are Load.ways[first:end], and it has none if it does not reach the port.
type stop struct {
	round, first, end int32
	mbps              float64
	crosses           bool
}

// At returns the network's number for a port.
func (n *Network) At(end topology.End) Port { return n.portAt(end) }

// End is the inverse of At.
func (n *Network) End(p Port) topology.End { return n.ends[p] }

// NewLoad returns idle links. A switch with groups splits traffic among their ports by their rates.
func (n *Network) NewLoad(groups []routing.SwitchGroups) *Load {
	return &Load{Network: n, groups: groups, Mbps: make([]float64, len(n.links)), stops: make([]stop, len(n.nodes))}
}

// AddRing lets each port send so much to the next.
func (l *Load) AddRing(ports []Port, mbps float64) {
	for i := 0; i < len(ports) && len(ports) > 1; i++ {
		l.Mbps[ports[i]] += mbps
		l.send([]senders{{ports[i], 1}}, ports[(i+1)%len(ports)], mbps, false)
	}
}

// AddAllToAll lets each port send so much, in equal parts to all the others.
func (l *Load) AddAllToAll(ports []Port, mbps float64) {
	if len(ports) < 2 {
		return
	}
	var sources []senders
	bySwitch := map[int32]int{}
	for _, p := range ports {
		l.Mbps[p] += mbps
		if i, known := bySwitch[l.links[p].onto]; known && l.links[p].onto >= 0 {
			sources[i].count++
		} else {
			bySwitch[l.links[p].onto], sources = len(sources), append(sources, senders{p, 1})
		}
	}
	for _, to := range ports {
		l.send(sources, to, mbps/float64(len(ports)-1), true)
	}
}

// senders are so many ports on one switch.
type senders struct {
	first Port
	count int
}

// send adds a flow from each sender, from its switch on. With among, the receiver is one of them and is left out.
func (l *Load) send(sources []senders, to Port, mbps float64, among bool) {
	l.aim(to)
	loss := Loss{To: to}
	for _, s := range sources {
		at := l.links[s.first].onto
		if among && (s.first == to || at >= 0 && at == l.links[to].onto) {
			s.count--
		}
		switch {
		case s.count == 0 || at < 0 && l.links[s.first].peer == to:
		case at >= 0 && l.lids[to] != 0 && l.reaches(at):
			l.stops[at].mbps += mbps * float64(s.count)
		default:
			if loss.Flows == 0 {
				_, loss.Fault = l.follow(Flow{s.first, to}, nil)
			}
			loss.Flows += s.count
		}
	}
	if loss.Flows > 0 {
		l.Lost = append(l.Lost, loss)
	}
	for i := len(l.order) - 1; i >= 0; i-- {
		s, width := &l.stops[l.order[i]], 0.0
		for _, out := range l.waysOf(l.order[i]) {
			width += l.mbps[out]
		}
		for _, out := range l.waysOf(l.order[i]) {
			part := s.mbps * l.mbps[out] / width
			l.Mbps[out] += part
			if next := l.links[out].onto; next >= 0 {
				l.stops[next].mbps += part
			}
		}
	}
}

func (l *Load) aim(to Port) {
	l.to, l.round, l.order, l.ways = to, l.round+1, l.order[:0], l.ways[:0]
}

func (l *Load) waysOf(at int32) []Port { return l.ways[l.stops[at].first:l.stops[at].end] }

// reaches finds a switch's ways. One that is met again on its own way has none yet, which ends a loop.
func (l *Load) reaches(at int32) bool {
	s := &l.stops[at]
	if s.round == l.round {
		return s.end > s.first
	}
	*s = stop{round: l.round}
	lid, start := int(l.lids[l.to]), len(l.choices)
	if l.groups != nil {
		l.choices = l.groups[at].Ports(lid, l.choices)
	}
	kept := start
	for i, end := start, len(l.choices); i < end; i++ {
		if port := l.choices[i]; l.leadsOn(at, port) {
			l.choices[kept], kept = port, kept+1
		}
	}
	if l.choices = l.choices[:kept]; kept == start && l.leadsOn(at, l.entry(at, lid)) {
		l.choices = append(l.choices, l.entry(at, lid))
	}
	s.first = int32(len(l.ways))
	for _, port := range l.choices[start:] {
		l.ways = append(l.ways, l.nodes[at].first+Port(port))
	}
	if s.end, l.choices = int32(len(l.ways)), l.choices[:start]; s.end > s.first {
		l.order = append(l.order, at)
	}
	return s.end > s.first
}

func (l *Load) leadsOn(at int32, port uint8) bool {
	if int32(port) > l.nodes[at].ports {
		return false
	}
	link := l.links[l.nodes[at].first+Port(port)]
	return link.peer == l.to || link.onto >= 0 && l.reaches(link.onto)
}
