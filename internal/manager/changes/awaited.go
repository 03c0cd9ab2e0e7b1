package changes

import (
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// await notes a cable that went with a switch. That switch's alarm stands for it, but only until the switch is back.
func (t *Tracker) await(names *naming.Directory, a, b topology.End, since time.Time) {
	g := names.Graph
	l := loss{
		kind: event.LinkDown, about: linkSubject(names, a, b), message: fmt.Sprintf("the link from %s is down", names.Link(a)), since: since,
		nodes: []mad.GUID{g.Nodes[a.Node].GUID, g.Nodes[b.Node].GUID}, sockets: []socket{survey.At(g, a), survey.At(g, b)},
	}
	cable := awaitedCable{loss: l}
	for _, end := range []topology.End{a, b} {
		if g.Nodes[end.Node].IsSwitch() {
			cable.switches = append(cable.switches, survey.At(g, end))
		}
	}
	t.awaited = append(t.awaited, cable)
}

type awaitedCable struct {
	loss
	// switches are those of its ends that are on one.
	switches []socket
}

func touchesMissingSwitch(was, now *topology.Graph, ends ...topology.End) bool {
	return slices.ContainsFunc(ends, func(e topology.End) bool { return was.Nodes[e.Node].IsSwitch() && !has(now, was.Nodes[e.Node].GUID) })
}

func (c *comparison) awaitCables(was *naming.Directory) {
	since := c.unseen
	if since.IsZero() {
		since = c.onClock(c.Began)
	}
	for a, b := range was.Graph.Cables() {
		if touchesMissingSwitch(was.Graph, c.now, a, b) {
			c.await(was, a, b, since)
		}
	}
}

// recallCables takes from the history where each free port led, and the cables of the switches that are still away.
func (t *Tracker) recallCables(ever *topology.Graph, cutOff map[socket]time.Time) {
	names, last := t.directory(ever, t.last.Self), t.last.Graph
	t.former.noteLosses(names, last)
	t.former.dropLinked(last)
	unseen := map[mad.GUID]time.Time{}
	for _, a := range t.options.Events.Alarms() {
		if a.Kind == event.NodeDown && len(a.Nodes) > 0 {
			unseen[a.Nodes[0]] = a.Since
		}
	}
	for a, b := range ever.Cables() {
		var since time.Time
		for _, at := range []socket{survey.At(ever, a), survey.At(ever, b)} {
			if left, isCut := cutOff[at]; isCut {
				if earlier := unseen[at.Node]; !earlier.IsZero() && earlier.Before(left) {
					left = earlier
				}
				if left.After(since) {
					since = left
				}
			}
		}
		if !since.IsZero() && touchesMissingSwitch(ever, last, a, b) {
			t.await(names, a, b, since)
		}
	}
}

// followAwaited makes a loss of each cable that has not come back with the switches at its ends.
func (c *comparison) followAwaited() {
	isHidden := func(at socket) bool {
		end, present := at.In(c.Subnet.Graph)
		return !present || c.Subnet.IsUnread(end, mad.AttrPortInfo)
	}
	c.awaited = slices.DeleteFunc(c.awaited, func(cable awaitedCable) bool {
		if c.isBack(cable.loss) {
			return true
		}
		if slices.ContainsFunc(cable.switches, isHidden) {
			return false
		}
		c.losses = append(c.losses, cable.loss)
		return true
	})
}
