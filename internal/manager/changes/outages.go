package changes

import (
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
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
func (c *comparison) reportReturn(down event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
	up := event.NodeUp
	if down == event.LinkDown {
		up = event.LinkUp
	}
	wasSilent := func(l loss) bool { return !l.raised && l.about.Key == about.Key }
	if down == event.LinkDown && slices.ContainsFunc(c.losses, wasSilent) {
		return
	}
	if !c.events.Clear(down, about.Key, message) {
		c.tell(up, about, message, nodes...)
	}
}

// clearOutages ends the alarms whose return no comparison has seen as such: it came
// with a whole switch, by another cable, or with no earlier look to compare with.
func (c *comparison) clearOutages() {
	g := c.Subnet.Graph
	for _, a := range c.options.Events.Alarms() {
		if a.Kind == event.NodeDown && len(a.Nodes) > 0 {
			if node, found := g.Find(a.Nodes[0]); found {
				c.events.Clear(a.Kind, a.Key, fmt.Sprintf("switch %s is up", c.Names().Name(node)))
			}
		}
		if a.Kind != event.LinkDown {
			continue
		}
		ends := linkSockets(a.Key)
		for _, at := range ends {
			if end, linked := linkedEnd(g, at); linked {
				if peer, _ := g.Port(end).Peer(); slices.Contains(ends, survey.At(g, peer)) {
					c.events.Clear(a.Kind, a.Key, fmt.Sprintf("the link from %s is up", c.Names().Link(end)))
				} else {
					c.events.Resolve(a.Kind, a.Key, fmt.Sprintf("the link from %s has taken the place of that from %s", c.Names().Link(end), a.Source))
				}
			} else if end, isUp := c.deadEnds[at]; isUp && c.events.Clear(a.Kind, a.Key, c.upInVain(end)) {
				c.losses = append(c.losses, loss{kind: a.Kind, about: a.Subject, message: a.What(), nodes: a.Nodes, sockets: ends})
			}
		}
	}
}

// isBlind reports a look from an adapter that reaches nothing, which tells nothing of the other nodes.
func (c *comparison) isBlind() bool { return len(c.now.Nodes) == 1 && !c.now.Nodes[0].IsSwitch() }

// reportOwnLink keeps the one alarm that a blind look can.
func (c *comparison) reportOwnLink() {
	if c.last.Graph == nil {
		return
	}
	own := c.Subnet.Self
	end, wasLinked := linkedEnd(c.last.Graph, survey.At(c.now, own))
	if !wasLinked {
		return
	}
	was := c.directory(c.last.Graph, c.last.Self)
	peer, _ := was.Graph.Port(end).Peer()
	switch about, info := linkSubject(was, end, peer), c.Subnet.Info(own); {
	case info.State > mad.Down:
		c.events.Clear(event.LinkDown, about.Key, c.upInVain(own))
	case !info.Phys.IsTraining() || !c.resumed:
		c.events.Raise(event.LinkDown, about, fmt.Sprintf("the link from %s is down; it is this switch's own, so the fabric cannot be seen", was.Link(end)),
			was.Graph.Nodes[end.Node].GUID, was.Graph.Nodes[peer.Node].GUID)
	}
}

// linkSockets returns the two ends of a link by its key, or nil for another key.
func linkSockets(key string) []socket {
	var a, b socket
	if _, err := fmt.Sscanf(key, event.LinkKey, &a.Node, &a.Number, &b.Node, &b.Number); err != nil {
		return nil
	}
	return []socket{a, b}
}

func linkedEnd(g *topology.Graph, at socket) (end topology.End, linked bool) {
	end, present := at.In(g)
	return end, present && g.Port(end).Linked()
}
