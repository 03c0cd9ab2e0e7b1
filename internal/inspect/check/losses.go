package check

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/text/spelling"
)

// withLosses adds the switches and links that have gone to the findings of cabling, and takes out what only follows from them.
func withLosses(e *evidence, s *shape.Shape, cabling []health.Finding) []health.Finding {
	named, bare := e.namedLosses()
	unnamed, links := e.unnamedLosses(s, cabling, len(named)-len(bare), len(bare)), e.lostLinks(cabling)
	absent := slices.DeleteFunc(slices.Clone(cabling), func(f health.Finding) bool { return !lacksASwitch(f) })
	// Of more gaps than lost switches, none can be told to be theirs.
	if len(absent) <= len(bare) {
		cabling = slices.DeleteFunc(slices.Clone(cabling), lacksASwitch)
		for _, f := range absent {
			e.tellCommonLosses(f.Nodes)
			for _, i := range bare {
				named[i].Nodes = slices.Concat(named[i].Nodes, f.Nodes)
			}
		}
	}
	return slices.Concat(cabling, named, unnamed, links)
}

// lacksASwitch reports the finding of a shape for switches that all lack one above them.
func lacksASwitch(f health.Finding) bool {
	return f.Code.Name == health.UplinksMissing.Name && strings.HasPrefix(f.Key, "above ")
}

func (e *evidence) has(guid mad.GUID) bool {
	_, present := e.Graph.Find(guid)
	return present
}

// namedLosses has the switches whose alarm stands, and the indices of those that had no hosts.
func (e *evidence) namedLosses() (findings []health.Finding, bare []int) {
	var replaced []health.Finding
	for _, a := range e.alarms {
		if a.Kind != event.NodeDown || len(a.Nodes) == 0 || e.has(a.Nodes[0]) {
			continue
		}
		hosts := slices.DeleteFunc(slices.Clone(a.Nodes[1:]), e.has)
		place := health.Place{Subject: event.Subject{Key: a.Key, Source: a.Source}, Nodes: append([]mad.GUID{a.Nodes[0]}, hosts...)}
		f := cured(health.SwitchLost.At(place, "the switch %s has left the fabric", a.Source), len(hosts),
			fmt.Sprintf("see to its power and its cables; if it is gone for good: alarm clear %d, and zero-counters", a.Sequence))
		switch {
		case len(hosts) > 0:
			f.Cause += ", and with it " + spelling.Count(len(hosts), "adapter")
		case len(a.Nodes) > 1:
			f.Cause += ", but its hosts are back"
			replaced = append(replaced, f.Rated(event.Info).MendedBy(fmt.Sprintf("if it was replaced: alarm clear %d", a.Sequence)))
			continue
		case e.manages && settings.IsDrainedSwitch(e.config, a.Nodes[0]):
			f.Cause += ", but it was drained first"
			f = f.Rated(event.Info).MendedBy(fmt.Sprintf("once it is back or replaced: utilities switch undrain %v; if replaced, also alarm clear %d", a.Nodes[0], a.Sequence))
			fallthrough
		default:
			bare = append(bare, len(findings))
		}
		findings = append(findings, f)
	}
	return append(findings, replaced...), bare
}

// tellCommonLosses takes the ports that most of some switches have lost alike for those of a switch above them.
func (e *evidence) tellCommonLosses(switches []mad.GUID) {
	byNumber := map[uint8][]topology.End{}
	for _, guid := range switches {
		node, _ := e.Graph.Find(guid)
		for _, end := range e.lostPorts(node) {
			byNumber[end.Port] = append(byNumber[end.Port], end)
		}
	}
	for _, ends := range byNumber {
		if 2*len(ends) > len(switches) {
			e.tell(ends...)
		}
	}
}

// lostPorts returns the ports of a switch that have had a link since their counters were cleared, and look for one now.
func (e *evidence) lostPorts(node int) (ends []topology.End) {
	for number := 1; number < len(e.Graph.Nodes[node].Ports); number++ {
		end := topology.End{Node: node, Port: uint8(number)}
		if !e.Graph.Port(end).Linked() && e.Subnet.Info(end).State == mad.Down && !e.isDisabled(end) && !e.link(end).Phys.IsTraining() &&
			e.known.Counters[survey.At(e.Graph, end)].Held[mad.LinkDowned] > 0 {
			ends = append(ends, end)
		}
	}
	return ends
}

// endsOf returns those ends of a link-down alarm's link that are still in the fabric.
func (e *evidence) endsOf(a event.Alarm) (ends []topology.End) {
	var near, far survey.Port
	if _, err := fmt.Sscanf(a.Key, event.LinkKey, &near.Node, &near.Number, &far.Node, &far.Number); err != nil || a.Kind != event.LinkDown {
		return nil
	}
	for _, port := range []survey.Port{near, far} {
		if end, present := port.In(e.Graph); present {
			ends = append(ends, end)
		}
	}
	return ends
}

// lostLinks has the links whose alarm stands. Hosts are switched off, and ports disabled, on purpose.
func (e *evidence) lostLinks(cabling []health.Finding) (findings []health.Finding) {
	for _, a := range e.alarms {
		ends := e.endsOf(a)
		if ends == nil || slices.ContainsFunc(ends, func(end topology.End) bool { return e.Subnet.Info(end).State > mad.Down }) {
			continue
		}
		between := len(ends) == 2 && e.Graph.Nodes[ends[0].Node].IsSwitch() && e.Graph.Nodes[ends[1].Node].IsSwitch()
		isGap := func(f health.Finding) bool {
			return f.Code == health.UplinksMissing && slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return slices.Contains(f.Nodes, guid) })
		}
		f := cured(health.LinkDown.At(health.Place{Subject: a.Subject, Nodes: a.Nodes}, "the link from %s is down", a.Source), 1,
			fmt.Sprintf("see to that cable, and to the power at its ends; if it is gone for good: alarm clear %d", a.Sequence))
		off := slices.IndexFunc(ends, e.isDisabled)
		if off >= 0 {
			f = f.MendedBy("if it should be in use, enable its port: " + e.enable(ends[off]))
			f.Cause += ", since " + e.Port(ends[off]) + " is disabled"
		}
		tookSwitch := slices.ContainsFunc(e.alarms, func(other event.Alarm) bool {
			return other.Kind == event.NodeDown && len(other.Nodes) > 0 && slices.Contains(a.Nodes, other.Nodes[0])
		})
		if !between && !tookSwitch || off >= 0 {
			f = f.Rated(event.Info)
		}
		if e.tell(ends...); !between || !slices.ContainsFunc(cabling, isGap) {
			findings = append(findings, f)
		}
	}
	return findings
}
