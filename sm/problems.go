package sm

import (
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
)

// problem is a fault that lasts. It raises one event, however many sweeps find it.
type problem struct {
	kind  event.Kind
	text  string
	nodes []mad.GUID
	// source names the first of the nodes.
	source string
}

// problemKinds are the alarms that each sweep judges anew.
var problemKinds = []event.Kind{event.NarrowLink, event.SilentNode, event.SweepFailed, event.ConfigError, event.DuplicateGUID, event.UnknownDevice}

func (s *sweep) complain(kind event.Kind, node int, format string, args ...any) {
	s.problems = append(s.problems, problem{kind, fmt.Sprintf(format, args...), []mad.GUID{s.guid(node)}, s.names().Name(node)})
}

// findProblems adds what discovery saw amiss.
func (s *sweep) findProblems() {
	g := s.subnet.Graph
	if silent := s.subnet.Silent; len(silent) > 0 {
		// One hung switch is silent on all its links.
		const most = 4
		for _, end := range silent[:min(len(silent), most)] {
			s.complain(event.SilentNode, end.Node, "the link at %s is up, but its far end does not answer", s.names().Port(end))
		}
		if len(silent) > most {
			s.complain(event.SilentNode, silent[most].Node, "%d more links are up whose far end does not answer", len(silent)-most)
		}
	}
	for _, d := range s.subnet.Duplicates {
		s.complain(event.DuplicateGUID, d.Second.Node, "GUID %v answers both behind %s and behind %s; the second is left out",
			d.GUID, s.names().Port(d.First), s.names().Port(d.Second))
	}
	for a, b := range g.Cables() {
		if g.Port(a).Width == mad.Width1X {
			if s.guid(a.Node) > s.guid(b.Node) {
				a = b
			}
			s.complain(event.NarrowLink, a.Node, "the link from %s runs at 1X", s.names().Link(a))
		}
	}
	for node := range g.Nodes {
		if described := &g.Nodes[node]; chassis.IsUnknownDevice(described) && described.DeviceID != 0 {
			s.complain(event.UnknownDevice, node, "%s has the unknown Voltaire device id 0x%04x and is taken for a plain switch",
				s.names().Name(node), described.DeviceID)
		}
	}
}

// reportProblems publishes those that stand, and lets the alarms follow them.
func (m *Manager) reportProblems(problems []problem) {
	standing := map[string]bool{}
	var texts []string
	for _, p := range problems {
		if p.kind != (event.Kind{}) {
			m.events.Raise(p.kind, event.Subject{Key: p.text, Source: p.source}, p.text, p.nodes...)
		}
		standing[p.text], texts = true, append(texts, p.text)
	}
	for _, a := range m.events.Alarms() {
		if slices.Contains(problemKinds, a.Kind) && !standing[a.Key] {
			m.events.Clear(a.Kind, a.Key, "no longer so: "+a.Message)
		}
	}
	m.publish(func(s *Snapshot) { s.Problems = texts })
}

// reportFailure adds to the problems that stand: a sweep that failed has not seen them go.
func (m *Manager) reportFailure(text string) {
	var problems []problem
	for _, standing := range m.Snapshot().Problems {
		if standing != text && standing != m.term.failure {
			problems = append(problems, problem{text: standing})
		}
	}
	m.term.failure = text
	m.reportProblems(append(problems, problem{kind: event.SweepFailed, text: text}))
}
