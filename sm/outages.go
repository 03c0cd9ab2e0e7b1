package sm

import (
	"fmt"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// reporter takes an event by the kind that tells of a loss.
type reporter func(down event.Kind, about event.Subject, message string, nodes ...mad.GUID)

const linkKey = "0x%016x/%d 0x%016x/%d"

// linkSubject is the same from either end.
func linkSubject(names *naming.Directory, a, b topology.End) event.Subject {
	source, near, far := names.Formal().Link(a), uint64(names.Graph.Nodes[a.Node].GUID), uint64(names.Graph.Nodes[b.Node].GUID)
	if near > far || near == far && a.Port > b.Port {
		a, b, near, far = b, a, far, near
	}
	return event.Subject{Key: fmt.Sprintf(linkKey, near, a.Port, far, b.Port), Source: source}
}

// reportReturn clears the alarm of a link or node, or if it has none, tells that it is up.
func (s *sweep) reportReturn(down event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
	up := event.NodeUp
	if down == event.LinkDown {
		up = event.LinkUp
	}
	if !s.events.Clear(down, about.Key, message) {
		s.events.AddAbout(up, about, message, nodes...)
	}
}

// clearOutages ends the alarms whose return no sweep has seen as such: it came
// while this manager was not master, with a whole switch, or by another cable.
func (s *sweep) clearOutages() {
	g := s.subnet.Graph
	for _, a := range s.events.Alarms() {
		var guids [2]mad.GUID
		var ports [2]uint8
		if a.Kind == event.NodeDown && len(a.Nodes) > 0 {
			if node, found := g.Find(a.Nodes[0]); found {
				s.events.Clear(a.Kind, a.Key, fmt.Sprintf("switch %s is up", s.names().Name(node)))
			}
		}
		if _, err := fmt.Sscanf(a.Key, linkKey, &guids[0], &ports[0], &guids[1], &ports[1]); a.Kind != event.LinkDown || err != nil {
			continue
		}
		for i, guid := range guids {
			node, found := g.Find(guid)
			if end := (topology.End{Node: node, Port: ports[i]}); found && int(end.Port) <= g.Nodes[node].PortCount() && g.Port(end).Linked() {
				s.events.Clear(a.Kind, a.Key, fmt.Sprintf("the link from %s is up", s.names().Link(end)))
			}
		}
	}
}
