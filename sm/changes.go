package sm

import (
	"fmt"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// socket is a port by its node's GUID, which unlike an index holds from sweep to sweep.
type socket struct {
	node mad.GUID
	port uint8
	// words name the port for a person.
	words string
}

// viewOf names the nodes and ports of a subnet, for events.
func (m *Manager) viewOf(subnet *discover.Subnet) view.Fabric {
	f := view.Of(subnet, m.names())
	if m.labels != nil {
		f.Directory = f.WithLabels(m.labels())
	}
	return f
}

// reportSubnetUp raises its event the first time in a term that the switches have routes.
func (s *sweep) reportSubnetUp() {
	if s.term.up || s.routes.Plan == nil || s.tablesFailed {
		return
	}
	s.term.up = true
	census := s.subnet.Graph.Census()
	s.events.Add(event.SubnetUp, fmt.Sprintf("the subnet is up: switches %d, adapters %d, links %d",
		census.Switches, census.Adapters+census.Routers, census.Links))
}

// reportChanges raises an event for each difference from the fabric before.
func (s *sweep) reportChanges(before *discover.Subnet) {
	g := s.subnet.Graph
	if before == nil || sameRouting(routing.Request{Graph: before.Graph}, routing.Request{Graph: g}) {
		return
	}
	if s.term.lastSeen == nil {
		s.term.lastSeen = map[mad.GUID]socket{}
	}
	was, now := s.viewOf(before).Directory, s.names()
	moved := s.reportMoves(was, now)
	reportMissing(was, now.Graph, moved, "down", s.reportLoss(was.Graph), s.events.AddAbout)
	reportMissing(now, was.Graph, moved, "up", s.reportReturn, s.reportReturn)
}

// reportMoves reports the adapter ports that are now cabled elsewhere, and
// returns the GUIDs of those for which that is all there is to say.
func (s *sweep) reportMoves(was, now *naming.Directory) map[mad.GUID]bool {
	present := map[mad.GUID]bool{}
	for end, port := range was.Graph.EndPorts() {
		if peer, linked := port.Peer(); linked && !hasCable(now.Graph, was.Graph, end) {
			s.term.lastSeen[port.GUID] = socket{was.Graph.Nodes[peer.Node].GUID, peer.Port, was.Port(peer)}
			present[port.GUID] = true
		}
	}
	moved := map[mad.GUID]bool{}
	for end, port := range now.Graph.EndPorts() {
		last, wasAway := s.term.lastSeen[port.GUID]
		if !wasAway {
			continue
		}
		delete(s.term.lastSeen, port.GUID)
		if peer, _ := port.Peer(); last.node != s.guid(peer.Node) || last.port != peer.Port {
			moved[port.GUID] = present[port.GUID]
			s.events.AddAbout(event.PortMoved, event.Subject{Source: now.Formal().Port(end)}, fmt.Sprintf("%s moved from %s to %s and has LID %d", now.Port(end), last.words, now.Port(peer), port.LID),
				s.guid(end.Node), last.node, s.guid(peer.Node))
		}
	}
	return moved
}

// hasCable reports whether g has the cable that other has at an end.
func hasCable(g, other *topology.Graph, e topology.End) bool {
	node, found := g.Find(other.Nodes[e.Node].GUID)
	if !found || int(e.Port) >= len(g.Nodes[node].Ports) {
		return false
	}
	want, _ := other.Port(e).Peer()
	got, linked := g.Nodes[node].Ports[e.Port].Peer()
	return linked && got.Port == want.Port && g.Nodes[got.Node].GUID == other.Nodes[want.Node].GUID
}

// reportMissing reports the links and nodes of one fabric that the other
// lacks. A switch is one event, which counts its links and hosts.
// A host has no alarm beside that of its link.
func reportMissing(names *naming.Directory, other *topology.Graph, moved map[mad.GUID]bool, word string, alarm, notice reporter) {
	g := names.Graph
	missing := func(index int) bool {
		_, found := other.Find(g.Nodes[index].GUID)
		return !found
	}
	missingSwitch := func(index int) bool { return g.Nodes[index].IsSwitch() && missing(index) }
	for a, b := range g.Cables() {
		if !hasCable(other, g, a) && !missingSwitch(a.Node) && !missingSwitch(b.Node) && !moved[g.Port(a).GUID] && !moved[g.Port(b).GUID] {
			alarm(event.LinkDown, linkSubject(names, a, b), fmt.Sprintf("the link from %s is %s", names.Link(a), word), g.Nodes[a.Node].GUID, g.Nodes[b.Node].GUID)
		}
	}
	for index := range g.Nodes {
		if !missing(index) {
			continue
		}
		links, concerned, alone := 0, []mad.GUID{g.Nodes[index].GUID}, true
		var cutOff []string
		for _, peer := range g.Nodes[index].Links() {
			links, alone = links+1, alone && !missingSwitch(peer.Node)
			if missing(peer.Node) && !g.Nodes[peer.Node].IsSwitch() {
				concerned = append(concerned, g.Nodes[peer.Node].GUID)
				if g.Nodes[peer.Node].IsHost() {
					cutOff = append(cutOff, names.Description(peer.Node))
				}
			}
		}
		switch about := (event.Subject{Key: g.Nodes[index].GUID.String(), Source: names.Formal().Name(index)}); {
		case g.Nodes[index].IsSwitch():
			about.CutOff = strings.Join(cutOff, ", ")
			alarm(event.NodeDown, about, fmt.Sprintf("switch %s is %s, and with it links: %d, hosts: %d", names.Name(index), word, links, len(concerned)-1), concerned...)
		case alone:
			notice(event.NodeDown, about, fmt.Sprintf("%s is %s", names.Name(index), word), concerned...)
		}
	}
}
