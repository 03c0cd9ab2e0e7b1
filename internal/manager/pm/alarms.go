package pm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// finding is a fault that is to stand as an alarm.
type finding struct {
	kind event.Kind
	// at is the port, or for a fault of the whole link its first end.
	at, peer socket
	link     string
	// fault goes on from the link's name.
	fault string
}

// firstEnd picks the same end of a link from either side.
func firstEnd(a, b socket) (first, second socket) {
	if b.Node != 0 && compareSockets(b, a) < 0 {
		return b, a
	}
	return a, b
}

// judge makes alarms and bad links follow the tallies and the latest snapshot.
func (m *Manager) judge() {
	s := m.Snapshot()
	if s.Fabric.Subnet == nil && m.Enabled() {
		return // what stood before a restart stands until a poll says otherwise
	}
	findings := m.reachedThresholds(s)
	findings = append(findings, m.settleBadLinks(s, findings)...)
	if m.Enabled() {
		findings = append(findings, degradedLinks(s)...)
	}
	m.announce(findings)
}

func (m *Manager) reachedThresholds(s *Snapshot) (findings []finding) {
	rules, now := m.rules(), time.Now()
	for key, t := range m.tallies {
		threshold, inForce := rules[key.rule]
		sum, p := t.sumSince(now.Add(-threshold.Window())), s.Port(key.Node, key.Port)
		// A counter that has stopped cannot show that the fault is over.
		stopped := p != nil && p.Saturated.Has(key.Counter)
		t.Reached = inForce && (sum >= uint64(threshold.Count) || t.Reached && stopped)
		if !t.Reached {
			if !inForce || sum == 0 {
				delete(m.tallies, key)
			}
			continue
		}
		f := finding{event.Thresholds[key.Counter], key.socket, t.Peer, t.Link, ""}
		if key.Flapping {
			f.kind, f.fault = event.Flapping, fmt.Sprintf("is flapping: it went down %d times within %d s", sum, threshold.Seconds)
			f.at, f.peer = firstEnd(f.at, f.peer)
		} else {
			f.fault = fmt.Sprintf("counted %d %v within %d s at its first end; the threshold is %d", sum, key.Counter, threshold.Seconds, threshold.Count)
		}
		if stopped {
			f.fault += ", and the counter is saturated"
		}
		findings = append(findings, f)
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(compareSockets(a.at, b.at), cmp.Compare(a.kind.ID, b.kind.ID), cmp.Compare(a.link, b.link))
	})
	return findings
}

// degradedLinks leaves those at 1X to the subnet manager's alarm.
func degradedLinks(s *Snapshot) (findings []finding) {
	g := s.Fabric.Graph
	for a, b := range g.Cables() {
		if shortfall := s.Fabric.Shortfall(a); shortfall != "" && g.Port(a).Width != mad.Width1X {
			at, peer := firstEnd(socketOf(g, a), socketOf(g, b))
			findings = append(findings, finding{event.DegradedLink, at, peer, s.Fabric.Link(a), shortfall})
		}
	}
	return findings
}

// announce raises the alarms of the findings, and clears all others of the manager's kinds.
func (m *Manager) announce(findings []finding) {
	type alarm struct {
		kind int
		key  string
	}
	events, wanted := m.options.Events, map[alarm]bool{}
	for _, f := range findings {
		nodes := []mad.GUID{f.at.Node}
		if f.peer.Node != 0 {
			nodes = append(nodes, f.peer.Node)
		}
		wanted[alarm{f.kind.ID, f.at.String()}] = true
		events.Raise(f.kind, event.Subject{Key: f.at.String(), Source: f.link}, "the link from "+f.link+" "+f.fault, nodes...)
	}
	own := append(slices.Collect(maps.Values(event.Thresholds)), event.Flapping, event.DegradedLink, event.BadPort)
	for _, a := range events.Alarms() {
		if slices.Contains(own, a.Kind) && !wanted[alarm{a.ID, a.Key}] {
			events.Clear(a.Kind, a.Key, fmt.Sprintf("%s no longer stands for the link from %s", a.Name, a.Source))
		}
	}
}
