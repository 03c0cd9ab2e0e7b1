package sm

import (
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// reporter takes an event by the kind that tells of a loss.
type reporter func(down event.Kind, about event.Subject, message string, nodes ...mad.GUID)

// linkSubject is the same from either end.
func linkSubject(names *naming.Directory, a, b topology.End) event.Subject {
	source, near, far := names.Formal().Link(a), uint64(names.Graph.Nodes[a.Node].GUID), uint64(names.Graph.Nodes[b.Node].GUID)
	if near > far || near == far && a.Port > b.Port {
		a, b, near, far = b, a, far, near
	}
	return event.Subject{Key: fmt.Sprintf(event.LinkKey, near, a.Port, far, b.Port), Source: source}
}

// reportReturn clears the alarm of a link or node, or if it has none, tells that it is up.
func (s *sweep) reportReturn(down event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
	up := event.NodeUp
	if down == event.LinkDown {
		up = event.LinkUp
	}
	wasSilent := func(l loss) bool { return !l.raised && l.about.Key == about.Key }
	if down == event.LinkDown && slices.ContainsFunc(s.term.losses, wasSilent) {
		return
	}
	if !s.events.Clear(down, about.Key, message) {
		s.events.AddAbout(up, about, message, nodes...)
	}
}

// clearOutages ends the alarms whose return no sweep has seen as such: it came
// while this manager was not master, with a whole switch, or by another cable.
func (s *sweep) clearOutages() {
	g, deadEnds := s.subnet.Graph, s.deadEnds()
	for _, a := range s.events.Alarms() {
		if a.Kind == event.NodeDown && len(a.Nodes) > 0 {
			if node, found := g.Find(a.Nodes[0]); found {
				s.events.Clear(a.Kind, a.Key, fmt.Sprintf("switch %s is up", s.names().Name(node)))
			}
		}
		if a.Kind != event.LinkDown {
			continue
		}
		for _, at := range linkSockets(a.Key) {
			if end, linked := s.linkedEnd(at); linked {
				s.events.Clear(a.Kind, a.Key, fmt.Sprintf("the link from %s is up", s.names().Link(end)))
			} else if end, isUp := deadEnds[at]; isUp {
				s.events.Clear(a.Kind, a.Key, s.upInVain(end))
			}
		}
	}
}

// linkSockets returns the two ends of a link by its key, or nil for another key.
func linkSockets(key string) []socket {
	var a, b socket
	if _, err := fmt.Sscanf(key, event.LinkKey, &a.node, &a.port, &b.node, &b.port); err != nil {
		return nil
	}
	return []socket{a, b}
}

func (s *sweep) linkedEnd(at socket) (end topology.End, linked bool) {
	g := s.subnet.Graph
	node, found := g.Find(at.node)
	end = topology.End{Node: node, Port: at.port}
	return end, found && int(end.Port) <= g.Nodes[node].PortCount() && g.Port(end).Linked()
}
