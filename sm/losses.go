package sm

import (
	"maps"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// loss is a link or a switch that has left the subnet. While a cable to it is up, it is not down
// but silent or barred, and has that alarm alone. It can go from one to the other and back.
type loss struct {
	kind    event.Kind
	about   event.Subject
	message string
	nodes   []mad.GUID
	// sockets are the ports that led to it.
	sockets []socket
	raised  bool
}

// reportLoss returns the reporter for what the fabric before has and this one lacks.
func (s *sweep) reportLoss(before *topology.Graph) reporter {
	deadEnds := s.deadEnds()
	return func(down event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
		if down == event.NodeDown && settings.IsDrainedSwitch(s.config, nodes[0]) {
			message += "; it was drained"
		}
		l := loss{kind: down, about: about, message: message, nodes: nodes, sockets: linkSockets(about.Key)}
		if down == event.NodeDown {
			node, _ := before.Find(nodes[0])
			for _, peer := range before.Nodes[node].Links() {
				l.sockets = append(l.sockets, socket{node: before.Nodes[peer.Node].GUID, port: peer.Port})
			}
		}
		s.judge(&l, deadEnds)
		if down == event.NodeDown && !l.raised {
			s.events.AddAbout(down, about, message, nodes...) // as for a host, the log tells who left
		}
		s.term.losses = append(s.term.losses, l)
	}
}

// deadEnds returns the ports whose link is up, although its far end is not in the subnet.
func (s *sweep) deadEnds() map[socket]topology.End {
	ends := map[socket]topology.End{}
	for _, end := range s.subnet.Silent {
		ends[socket{node: s.guid(end.Node), port: end.Port}] = end
	}
	for _, link := range s.subnet.Barred {
		ends[socket{node: s.guid(link.From.Node), port: link.From.Port}] = link.From
	}
	return ends
}

// followLosses keeps an alarm for each loss that is down, and forgets those that are back.
func (s *sweep) followLosses() {
	deadEnds := s.deadEnds()
	s.term.losses = slices.DeleteFunc(s.term.losses, s.isBack)
	for i := range s.term.losses {
		s.judge(&s.term.losses[i], deadEnds)
	}
}

func (s *sweep) judge(l *loss, deadEnds map[socket]topology.End) {
	at := slices.IndexFunc(l.sockets, func(at socket) bool { _, isUp := deadEnds[at]; return isUp })
	isDown := at < 0
	switch {
	case isDown && !l.raised:
		s.events.Raise(l.kind, l.about, l.message, l.nodes...)
	case !isDown && l.raised:
		if !s.events.Clear(l.kind, l.about.Key, s.upInVain(deadEnds[l.sockets[at]])) && l.kind == event.NodeDown {
			l.sockets = nil // someone has ended the alarm, so the switch is gone for good and this is another
			return
		}
	}
	l.raised = isDown
}

func (s *sweep) upInVain(end topology.End) string {
	return "the link at " + s.names().Port(end) + " is up, but its far end is not back in the subnet"
}

func (s *sweep) isBack(l loss) bool {
	if l.kind == event.NodeDown {
		_, found := s.subnet.Graph.Find(l.nodes[0])
		return found
	}
	return slices.ContainsFunc(l.sockets, func(at socket) bool { _, linked := s.linkedEnd(at); return linked })
}

// lostBehind returns the nodes that a port led to before it fell silent.
func (s *sweep) lostBehind(end topology.End) []mad.GUID {
	lost := map[mad.GUID]bool{}
	for _, l := range s.term.losses {
		if slices.Contains(l.sockets, socket{node: s.guid(end.Node), port: end.Port}) {
			for _, guid := range l.nodes {
				lost[guid] = true
			}
		}
	}
	delete(lost, s.guid(end.Node))
	return slices.Sorted(maps.Keys(lost))
}
