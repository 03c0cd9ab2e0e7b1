package explain

import (
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// SlowLink is the finding about a slow link, and the rate at which the link would run if it were sound.
type SlowLink struct {
	health.Finding
	Width mad.Width
	Speed mad.Speed
}

// Mbps is what the sound link would carry.
func (s SlowLink) Mbps() int { return s.Width.Lanes() * s.Speed.DataMbps() }

// SlowLinks returns both ends of each link that is below what its ends support, or that a shape's findings call slow.
func SlowLinks(f view.Fabric, findings []health.Finding) map[topology.End]SlowLink {
	slow := map[topology.End]SlowLink{}
	for a, b := range f.Graph.Cables() {
		if shortfall := f.Shortfall(a); shortfall != "" {
			found := health.LinkSlow.At(health.AtLink(f.Directory, a), "the link from %s %s", f.Link(a), shortfall)
			slow[a] = soundLink(f, a, found.MendedBy("reseat or replace that cable"))
			slow[b] = slow[a]
		}
	}
	for _, found := range findings {
		if found.Code.Name != health.LinkSlow.Name {
			continue
		}
		for _, end := range linksOf(f, found) {
			if link := soundLink(f, end, found); link.Mbps() > f.Graph.Port(end).DataMbps() {
				peer, _ := f.Graph.Port(end).Peer()
				slow[end], slow[peer] = link, link
			}
		}
	}
	return slow
}

// linksOf returns the link of a finding, or if that is about several, the links between its nodes and those of its hosts.
func linksOf(f view.Fabric, found health.Finding) (ends []topology.End) {
	for _, guid := range found.Nodes {
		node, present := f.Graph.Find(guid)
		if !present {
			continue
		}
		for port, peer := range f.Graph.Nodes[node].Links() {
			end := topology.End{Node: node, Port: port}
			if f.Graph.Nodes[node].IsSwitch() && !slices.Contains(found.Nodes, f.Graph.Nodes[peer.Node].GUID) {
				continue
			}
			if health.AtLink(f.Directory, end).Key == found.Key {
				return []topology.End{end}
			}
			ends = append(ends, end)
		}
	}
	return ends
}

// soundLink takes what both ends support, if that is more. A dump does not tell that, so otherwise
// it takes the rate that most of the faster links of the same kind have.
func soundLink(f view.Fabric, end topology.End, found health.Finding) SlowLink {
	port := f.Graph.Port(end)
	peer, _ := port.Peer()
	best := SlowLink{Finding: found}
	if best.Width, best.Speed = f.Best(end, peer); best.Mbps() > port.DataMbps() {
		return best
	}
	type rate struct {
		width mad.Width
		speed mad.Speed
	}
	switches := func(a, b topology.End) bool {
		return f.Graph.Nodes[a.Node].IsSwitch() && f.Graph.Nodes[b.Node].IsSwitch()
	}
	counts, most := map[rate]int{}, 0
	count := func(a, b topology.End) {
		if other := f.Graph.Port(a); other.DataMbps() > port.DataMbps() && switches(a, b) == switches(end, peer) {
			r := rate{other.Width, other.Speed}
			if counts[r]++; counts[r] > most {
				best.Width, best.Speed, most = r.width, r.speed, counts[r]
			}
		}
	}
	for _, node := range []int{end.Node, peer.Node} {
		for number, far := range f.Graph.Nodes[node].Links() {
			if f.Graph.Nodes[far.Node].IsSwitch() || f.Graph.Nodes[far.Node].IsHost() {
				count(topology.End{Node: node, Port: number}, far)
			}
		}
	}
	if most == 0 {
		for a, b := range f.Graph.Cables() {
			count(a, b)
		}
	}
	if most == 0 && port.Width == mad.Width1X {
		best.Width, best.Speed = mad.Width4X, port.Speed
	}
	return best
}
