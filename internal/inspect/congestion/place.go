package congestion

import (
	"slices"

	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/traffic"
)

// placer lays the flows of one stage after another on the links.
type placer struct {
	*Network
	groups []routing.SwitchGroups
	// load counts strands, of which a whole flow has traffic.AllStrands.
	load    []int32
	path    []Port
	hops    []traffic.Hop
	choices []uint8
	// recent has the last route to each port. Neighbours take the same, and in a run of shifts they send to a port in turn.
	recent []route
}

// route is the links from a switch on, if they are few. It is empty until it is set.
type route struct {
	from, length int32
	links        [6]Port
}

func (s Study) newPlacer() *placer {
	return &placer{Network: s.Network, groups: s.Groups, load: make([]int32, len(s.Network.links)), recent: make([]route, len(s.Network.links))}
}

// place adds a flow to the load, unless it is lost.
func (p *placer) place(f Flow) (fault Fault) {
	at, recent := p.links[f.From].onto, &p.recent[f.To]
	if recent.from == at && recent.length > 0 {
		p.path = append(append(p.path[:0], f.From), recent.links[:recent.length]...)
	} else if p.path, fault = p.follow(f, p.path[:0]); fault.kind != 0 {
		return fault
	} else if at >= 0 && len(p.path) <= 1+len(recent.links) {
		recent.from, recent.length = at, int32(copy(recent.links[:], p.path[1:]))
	}
	if p.groups != nil && p.spread(f) {
		return fault
	}
	for _, out := range p.path {
		p.load[out] += traffic.AllStrands
	}
	return fault
}

// placed appends the links of the flow that was placed last, from its source on.
func (p *placer) placed(hops []traffic.Hop) []traffic.Hop {
	if len(p.hops) > 0 {
		return append(hops, p.hops...)
	}
	for _, out := range p.path {
		hops = append(hops, traffic.Hop{Link: int32(out), Strands: traffic.AllStrands})
	}
	return hops
}

// spread sends each strand of a flow by the least loaded ports. It takes all back, and reports false,
// if one does not arrive: groups may be older than the tables.
func (p *placer) spread(f Flow) bool {
	p.hops = p.hops[:0]
	lid := int(p.lids[f.To])
	for range traffic.AllStrands {
		out := p.path[0]
		for steps := 0; ; steps++ {
			p.take(out)
			if at := p.links[out].onto; at >= 0 && steps < len(p.nodes) {
				if out = p.choose(at, lid); out == f.To {
					break
				} else if out != Nobody {
					continue
				}
			} else if p.links[out].peer == f.To {
				break
			}
			for _, hop := range p.hops {
				p.load[hop.Link] -= int32(hop.Strands)
			}
			p.hops = p.hops[:0]
			return false
		}
	}
	return true
}

func (p *placer) take(out Port) {
	i := slices.IndexFunc(p.hops, func(h traffic.Hop) bool { return h.Link == int32(out) })
	if i < 0 {
		i, p.hops = len(p.hops), append(p.hops, traffic.Hop{Link: int32(out)})
	}
	if p.hops[i].Strands < traffic.AllStrands { // a strand in a loop comes by again
		p.hops[i].Strands++
		p.load[out]++
	}
}

// choose returns the port of a switch's group that a strand would fill least. Of equals it is the table's, or the next after it.
func (p *placer) choose(at int32, lid int) Port {
	s, entry, best := &p.nodes[at], p.entry(at, lid), Nobody
	p.choices = p.groups[at].Ports(lid, p.choices[:0])
	start, _ := slices.BinarySearch(p.choices, entry)
	for _, ports := range [2][]uint8{p.choices[start:], p.choices[:start]} {
		for _, port := range ports {
			out := s.first + Port(port)
			if int32(port) <= s.ports && p.links[out].onto >= 0 &&
				(best == Nobody || float64(p.load[out]+1)*p.mbps[best] < float64(p.load[best]+1)*p.mbps[out]) {
				best = out
			}
		}
	}
	if best == Nobody && int32(entry) <= s.ports {
		return s.first + Port(entry)
	}
	return best
}
