package sm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/changes"
)

// sweepAlarms are those that each sweep judges anew.
var sweepAlarms = health.Alarms{
	Kinds:    []event.Kind{event.SweepFailed, event.ConfigError, event.DuplicateGUID, event.UnknownDevice},
	Restated: true,
}

// complain adds a fault that lasts. It raises one event, however many sweeps find it.
func (s *sweep) complain(code health.Code, place health.Place, format string, args ...any) {
	s.findings = append(s.findings, code.At(place, format, args...))
}

func (s *sweep) atNode(node int) health.Place { return health.AtNode(s.names(), node) }

// atPort is keyed by the port, but like all the manager's alarms has a node as its source.
func (s *sweep) atPort(e topology.End) health.Place {
	place := s.atNode(e.Node)
	place.Key = health.AtPort(s.names(), e).Key
	return place
}

// atSeveral is the place of one finding that stands for many nodes, and names an example.
func (s *sweep) atSeveral(example int) health.Place {
	place := s.atNode(example)
	place.Key = health.WholeSubnet.Key
	return place
}

// findProblems adds what discovery saw amiss.
func (s *sweep) findProblems() {
	g := s.subnet.Graph
	s.reportBarred()
	s.reportUnread()
	for _, d := range s.subnet.Duplicates {
		s.complain(health.GUIDDuplicate, s.atPort(d.Second), "GUID %v answers both behind %s and behind %s; the second is left out",
			d.GUID, s.names().Port(d.First), s.names().Port(d.Second))
	}
	for node := range g.Nodes {
		if described := &g.Nodes[node]; chassis.IsUnknownDevice(described) && described.DeviceID != 0 {
			s.complain(health.DeviceUnknown, s.atNode(node), "%s has the unknown Voltaire device id 0x%04x and is taken for a plain switch",
				s.names().Name(node), described.DeviceID)
		}
	}
}

// report publishes the findings that stand, and lets the alarms follow them.
func (m *Manager) report(findings []health.Finding) {
	alarms, names := sweepAlarms, m.names()
	alarms.Renamed = m.term.findings != nil && !maps.Equal(names, m.term.names)
	if m.term.watching { // or else the scans keep these
		alarms.Kinds = slices.Concat(alarms.Kinds, changes.FaultAlarms.Kinds)
	}
	alarms.Follow(m.events, findings)
	m.term.findings, m.term.names = findings, names
	m.publish(func(s *Snapshot) { s.Problems = health.Causes(findings).Texts() })
}

// reportFailure adds to the findings that stand: a sweep that failed has not seen them go.
func (m *Manager) reportFailure(format string, args ...any) {
	failure := health.SweepFailed.At(health.WholeSubnet, format, args...)
	m.report(append(slices.DeleteFunc(slices.Clone(m.term.findings), failure.Same), failure))
}

// reportUnread names one attribute of each node that kept some back.
func (s *sweep) reportUnread() {
	reported := map[int]bool{}
	for _, unread := range s.subnet.Unread {
		if reported[unread.Node] {
			continue
		}
		reported[unread.Node] = true
		what := map[mad.Attr]string{mad.AttrNodeDescription: "its description", mad.AttrSwitchInfo: "its SwitchInfo"}[unread.Attr]
		what = cmp.Or(what, fmt.Sprintf("the PortInfo of port %d", unread.Port))
		s.complain(health.AttributeUnread, s.atNode(unread.Node), "%s does not give %s, which is left as it is: %v", s.names().Name(unread.Node), what, unread.Err)
	}
}
