package changes

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// FaultAlarms follow every look, and so go on unchanged when the manager takes over or steps down.
var FaultAlarms = health.Alarms{Kinds: []event.Kind{event.NarrowLink, event.SilentNode}, Restated: true}

// reportFaults returns the links that are silent or run at 1X. A master raises their alarms with those of its other findings.
func (c *comparison) reportFaults(from source) []health.Finding {
	findings := append(c.silentLinks(from), c.narrowLinks()...)
	if from == scan {
		alarms := FaultAlarms
		alarms.Renamed = c.last.Graph != nil && !maps.Equal(c.last.Names, orNil(c.options.Names))
		alarms.Follow(c.options.Events, findings)
	}
	return findings
}

// faultAt is keyed by the port, but has a node as its source.
func faultAt(names *naming.Directory, e topology.End) health.Place {
	place := health.AtNode(names, e.Node)
	place.Key = health.AtPort(names, e).Key
	return place
}

// silentLinks leaves out those that only one scan has found so, since datagrams get lost.
func (c *comparison) silentLinks(from source) (findings []health.Finding) {
	g, earlier := c.Subnet.Graph, c.silent
	// An earlier run has left only its alarms to tell what was silent.
	wasAlarmed := earlier == nil && slices.ContainsFunc(c.options.Events.Alarms(), func(a event.Alarm) bool { return a.Kind == event.SilentNode })
	c.silent = map[socket]time.Time{}
	var silent []topology.End
	since := map[topology.End]time.Time{}
	for _, end := range c.Subnet.Silent {
		at := survey.At(g, end)
		began, isOld := earlier[at]
		if !isOld {
			began = c.unseen
		}
		_, isHidden := c.doubts[at]
		if from != scan || isOld || wasAlarmed && !isHidden {
			silent, since[end], began = append(silent, end), began, time.Time{}
		}
		c.silent[at] = began
	}
	slices.SortFunc(silent, func(a, b topology.End) int {
		return cmp.Or(cmp.Compare(g.Nodes[a.Node].GUID, g.Nodes[b.Node].GUID), cmp.Compare(a.Port, b.Port))
	})
	// One hung switch is silent on all its links.
	const most = 4
	for i, end := range silent[:min(len(silent), most+1)] {
		place := faultAt(c.Names(), end)
		var found health.Finding
		if i < most {
			place.Nodes = append(place.Nodes, c.lostBehind(survey.At(g, end))...)
			found = health.LinkSilent.At(place, "the link at %s is up, but its far end does not answer", c.Names().Port(end))
		} else {
			place.Key = health.WholeSubnet.Key
			found = health.LinkSilent.At(place, "%d more links are up whose far end does not answer", len(silent)-most)
		}
		found.Since = since[end]
		findings = append(findings, found)
	}
	return findings
}

func (c *comparison) narrowLinks() (findings []health.Finding) {
	g := c.now
	for a, b := range g.Cables() {
		if g.Port(a).Width != mad.Width1X {
			continue
		}
		if g.Nodes[a.Node].GUID > g.Nodes[b.Node].GUID {
			a = b
		}
		found := health.LinkNarrow.At(faultAt(c.namesNow(), a), "the link from %s runs at 1X", c.namesNow().Link(a))
		if !c.unseen.IsZero() {
			if before := sameCable(c.last.Graph, g, a); before == nil || before.Width != mad.Width1X {
				found.Since = c.unseen
			}
		}
		findings = append(findings, found)
	}
	return findings
}
