package changes

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// comparison is the work on one look.
type comparison struct {
	*Tracker
	Look
	// now is the look's graph, with what it may have missed added after its own nodes.
	now *topology.Graph
	// namesNow names the nodes of now.
	namesNow func() *naming.Directory
	// unseen starts the span of what it finds, and is zero if that was seen to happen.
	unseen time.Time
	events event.Recorder
	// deadEnds has the ports whose link is up, although its far end is not in the subnet.
	deadEnds map[socket]topology.End
	// told has the latest event of each subject that an earlier run raised but may not have stored the fabric for.
	told map[event.Subject]event.Event
	// explained has the adapters' ports whose links need no event, as they moved or were replaced.
	explained map[socket]bool
}

func (t *Tracker) newComparison(look Look, from source) *comparison {
	var since time.Time
	if t.last.Graph != nil && (from != watchedSweep || t.interrupted || len(t.doubts) > 0) {
		since = t.since
	}
	look.Names = sync.OnceValue(look.Names)
	g := look.Subnet.Graph
	c := &comparison{Tracker: t, Look: look, now: g, unseen: since, events: t.options.Events.Since(since), deadEnds: map[socket]topology.End{}, explained: map[socket]bool{}}
	c.namesNow = sync.OnceValue(func() *naming.Directory {
		if c.now == g {
			return c.Names()
		}
		return c.directory(c.now, g.Nodes[c.Subnet.Self.Node].GUID)
	})
	for _, end := range look.Subnet.Silent {
		c.deadEnds[survey.At(g, end)] = end
	}
	for _, link := range look.Subnet.Barred {
		c.deadEnds[survey.At(g, link.From)] = link.From
	}
	if t.resumed {
		c.told = map[event.Subject]event.Event{}
		for _, e := range t.options.Events.Events() {
			if e.Category == event.LinkDown.Category && !e.Time.Before(t.last.Time.Truncate(time.Millisecond)) {
				c.told[e.Subject] = e
			}
		}
	}
	return c
}

// tell records an event that raises no alarm.
func (c *comparison) tell(kind event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
	if e, isTold := c.told[about]; !isTold || e.Kind != kind || e.What() != message {
		c.events.AddAbout(kind, about, message, nodes...)
	}
}

// reportChanges raises an event for each difference from the last look.
func (c *comparison) reportChanges() {
	if sameCabling(c.last.Graph, c.now) {
		return
	}
	was, now := c.directory(c.last.Graph, c.last.Self), c.namesNow()
	c.awaitCables(was)
	c.former.noteLosses(was, now.Graph)
	replacements := c.findReplacements(was.Graph, now)
	c.reportMoves(was.Graph, now)
	c.reportLifelines(was, c.reportLoss(was.Graph))
	c.reportMissing(was, now.Graph, "down", c.reportLoss(was.Graph), c.tell)
	c.reportMissing(now, was.Graph, "up", c.reportReturn, c.reportReturn)
	for _, r := range replacements {
		c.tell(event.NodeReplaced, r.about, r.message, r.nodes...)
	}
	c.reportRates(was.Graph, now)
	c.former.dropLinked(now.Graph)
	for guid := range c.firmwareAsked {
		if !has(now.Graph, guid) {
			delete(c.firmwareAsked, guid)
		}
	}
}

// sameCabling is quick, and false for two graphs that differ only in the order of their nodes.
func sameCabling(a, b *topology.Graph) bool {
	return slices.EqualFunc(a.Nodes, b.Nodes, func(x, y topology.Node) bool {
		return x.GUID == y.GUID && slices.EqualFunc(x.Ports, y.Ports, func(p, q topology.Port) bool {
			return p == q || !p.Linked() && !q.Linked()
		})
	})
}

// sameCable returns the port at which g has the cable that other has at an end, or nil.
func sameCable(g, other *topology.Graph, e topology.End) *topology.Port {
	end, present := survey.At(other, e).In(g)
	if !present {
		return nil
	}
	want, _ := other.Port(e).Peer()
	if got, linked := g.Port(end).Peer(); !linked || survey.At(g, got) != survey.At(other, want) {
		return nil
	}
	return g.Port(end)
}

// reportMissing reports the links and nodes of one fabric that the other
// lacks. A switch is one event, which counts its links and hosts.
// A host has no alarm beside that of its link.
func (c *comparison) reportMissing(names *naming.Directory, other *topology.Graph, word string, alarm, notice reporter) {
	g := names.Graph
	missing := func(index int) bool { return !has(other, g.Nodes[index].GUID) }
	missingSwitch := func(index int) bool { return g.Nodes[index].IsSwitch() && missing(index) }
	for a, b := range g.Cables() {
		if sameCable(other, g, a) == nil && !missingSwitch(a.Node) && !missingSwitch(b.Node) && !c.explained[survey.At(g, a)] && !c.explained[survey.At(g, b)] {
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
			alarm(event.NodeDown, about, fmt.Sprintf("switch %s is %s, and with it links: %d, hosts: %d", names.Name(index), word, links, len(cutOff)), concerned...)
		case alone:
			notice(event.NodeDown, about, fmt.Sprintf("%s is %s", names.Name(index), word), concerned...)
		}
	}
}

// reportRates tells of the cables that have trained anew, to another width or speed.
func (c *comparison) reportRates(was *topology.Graph, now *naming.Directory) {
	// FDR10 is told from QDR by one more datagram, whose loss leaves no trace.
	plain := func(speed mad.Speed) mad.Speed {
		if speed == mad.FDR10 {
			return mad.QDR
		}
		return speed
	}
	rate := func(p *topology.Port) string { return strings.ToUpper(p.Width.String()) + " " + p.Speed.String() }
	g := now.Graph
	for a, b := range g.Cables() {
		before, after := sameCable(was, g, a), g.Port(a)
		if before == nil || before.Width == after.Width && plain(before.Speed) == plain(after.Speed) {
			continue
		}
		// The two ends differ only if one could not be read, and a stored look has the rate of either.
		far := g.Port(b)
		if before.DataMbps() == 0 || after.DataMbps() == 0 || far.Width != after.Width || far.Speed != after.Speed {
			continue
		}
		verb := "sped up"
		if after.DataMbps() < before.DataMbps() {
			verb = "slowed"
		} else if after.DataMbps() == before.DataMbps() {
			verb = "changed"
		}
		c.tell(event.RateChanged, linkSubject(now, a, b), fmt.Sprintf("the link from %s %s from %s to %s", now.Link(a), verb, rate(before), rate(after)),
			g.Nodes[a.Node].GUID, g.Nodes[b.Node].GUID)
	}
}
