package pm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// linkFault is a finding with what the choice of bad links needs to know of it.
type linkFault struct {
	health.Finding
	// at is the port, or for a fault of the whole link its first end.
	at, peer socket
	// predicate is the cause without the link's name.
	predicate string
}

func (s *Snapshot) linkFault(code health.Code, at, peer socket, link, predicate string) linkFault {
	place := health.Place{Subject: event.Subject{Key: at.String(), Source: link}, Nodes: []mad.GUID{at.Node}}
	if peer.Node != 0 {
		place.Nodes = append(place.Nodes, peer.Node)
	}
	// The link's words are stored, so that they outlast it. While it is there, the message can be shorter.
	for _, port := range []socket{at, peer} {
		if s.Fabric.Directory == nil {
			break
		}
		if end, present := port.In(s.Fabric.Graph); present && s.Fabric.Formal().Link(end) == place.Source {
			link = s.Fabric.Link(end)
		}
	}
	return linkFault{code.At(place, "the link from %s %s", link, predicate), at, peer, predicate}
}

// firstEnd picks the same end of a link from either side.
func firstEnd(a, b socket) (first, second socket) {
	if b.Node != 0 && b.Compare(a) < 0 {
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
		findings = append(findings, degradedLinks(s, m.options.Events)...)
	}
	m.announce(findings)
}

func (m *Manager) reachedThresholds(s *Snapshot) (findings []linkFault) {
	rules, now := m.rules(), time.Now()
	for key, t := range m.tallies {
		threshold, inForce := rules[key.rule]
		sum, p := t.since(now.Add(-threshold.Window())), s.Port(key.Node, key.Port)
		// A counter that has stopped cannot show that the fault is over.
		stopped := p != nil && p.Saturated.Has(key.Counter)
		t.Reached = inForce && (sum.Count >= uint64(threshold.Count) || sum.Saturated || t.Reached && stopped)
		if !t.Reached {
			if !inForce || sum.Count == 0 {
				delete(m.tallies, key)
			}
			continue
		}
		code, at, peer := health.Threshold(key.Counter), key.socket, t.Peer
		if key.Flapping {
			code = health.LinkFlapping
			at, peer = firstEnd(at, peer)
		}
		sum.Saturated = sum.Saturated || stopped
		fault := s.linkFault(code, at, peer, t.Link, key.predicate(sum, threshold))
		if sum.Unseen > 0 {
			fault.Since = m.options.Now().Add(sum.At.Sub(now) - sum.Unseen)
		}
		if t.outdated {
			m.options.Events.Clear(code.Alarm, fault.AlarmKey(), noLonger(code.Alarm, fault.Source))
			t.outdated = false
		}
		findings = append(findings, fault)
	}
	slices.SortFunc(findings, func(a, b linkFault) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.Code.Alarm.ID, b.Code.Alarm.ID), cmp.Compare(a.Source, b.Source))
	})
	return findings
}

// predicate says what a link did to reach a threshold.
func (r rule) predicate(sum step, threshold settings.Threshold) (text string) {
	within, limit := fmt.Sprintf(" within %d s", threshold.Seconds), fmt.Sprintf("; the threshold is %d", threshold.Count)
	if sum.Unseen > threshold.Window() {
		within, limit = "", limit+within
	}
	switch {
	case sum.Count == 0:
		return fmt.Sprintf("has %v saturated at %d at its first end, and counts no further%s", r.Counter, r.Counter.Max(), limit)
	case r.Flapping && sum.Count < uint64(threshold.Count):
		text = fmt.Sprintf("may be flapping: it went down %d times or more%s", sum.Count, within)
	case r.Flapping:
		text = fmt.Sprintf("is flapping: it went down %d times%s", sum.Count, within)
	default:
		text = fmt.Sprintf("counted %d %v%s at its first end%s", sum.Count, r.Counter, within, limit)
	}
	if sum.Saturated {
		text += ", and the counter is saturated"
	}
	return text
}

// degradedLinks leaves those at 1X to the subnet manager's alarm.
func degradedLinks(s *Snapshot, log *event.Log) (findings []linkFault) {
	if s.Fabric.HasModelledRates() {
		return nil
	}
	g, trained := s.Fabric.Graph, sync.OnceValue(func() trainings { return trainingsIn(log) })
	for a, b := range g.Cables() {
		if shortfall := s.Fabric.Shortfall(a); shortfall != "" && g.Port(a).Width != mad.Width1X {
			at, peer := firstEnd(socketOf(g, a), socketOf(g, b))
			fault := s.linkFault(health.LinkSlow, at, peer, s.Fabric.Formal().Link(a), shortfall)
			fault.Since = trained().unseenSince(at, peer)
			findings = append(findings, fault)
		}
	}
	return findings
}

// trainings has, by subject, the latest event that tells of a link's new rate, or of its alarm.
type trainings map[string]*event.Event

func trainingsIn(log *event.Log) trainings {
	latest, events := trainings{}, log.Events()
	for i := range events {
		if e := &events[i]; e.Kind == event.RateChanged || e.Kind == event.LinkUp || e.Kind == event.NodeUp || e.Kind == event.DegradedLink {
			latest[e.Key] = e
		}
	}
	return latest
}

// unseenSince returns the start of the span in which a link got its rate, if nobody saw that and no alarm has told of it.
func (t trainings) unseenSince(at, peer socket) time.Time {
	last := &event.Event{}
	for _, key := range []string{fmt.Sprintf(event.LinkKey, uint64(at.Node), at.Port, uint64(peer.Node), peer.Port), at.Node.String(), peer.Node.String(), at.String()} {
		if e := t[key]; e != nil && e.Sequence > last.Sequence {
			last = e
		}
	}
	if last.Kind == event.DegradedLink {
		return time.Time{}
	}
	return last.Since
}

var alarms = health.Alarms{
	Kinds:   append(slices.Collect(maps.Values(event.Thresholds)), event.Flapping, event.DegradedLink, event.BadPort),
	Cleared: func(a event.Alarm) string { return noLonger(a.Kind, a.Source) },
}

func noLonger(kind event.Kind, link string) string {
	return fmt.Sprintf("%s no longer stands for the link from %s", kind.Name, link)
}

// announce raises the alarms of the faults, and clears all others of the manager's kinds.
func (m *Manager) announce(faults []linkFault) {
	findings := make([]health.Finding, len(faults))
	for i := range faults {
		findings[i] = faults[i].Finding
	}
	alarms.Follow(m.options.Events, findings)
}
