package changes

import (
	"maps"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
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
	// since is set for a cable that went with a switch at that time, and has not come back with it.
	since time.Time
}

// reportLoss returns the reporter for what the fabric before has and this one lacks.
func (c *comparison) reportLoss(before *topology.Graph) reporter {
	return func(down event.Kind, about event.Subject, message string, nodes ...mad.GUID) {
		if down == event.NodeDown && settings.IsDrainedSwitch(c.Config, nodes[0]) {
			message += "; it was drained"
		}
		l := loss{kind: down, about: about, message: message, nodes: nodes, sockets: linkSockets(about.Key)}
		if down == event.NodeDown {
			node, _ := before.Find(nodes[0])
			for _, peer := range before.Nodes[node].Links() {
				l.sockets = append(l.sockets, survey.At(before, peer))
			}
		}
		c.judge(&l)
		if down == event.NodeDown && !l.raised {
			c.tell(down, about, message, nodes...) // as for a host, the log tells who left
		}
		c.losses = append(c.losses, l)
	}
}

// followLosses keeps an alarm for each loss that is down, and forgets those that are back.
func (c *comparison) followLosses() {
	c.losses = slices.DeleteFunc(c.losses, c.isBack)
	for i := range c.losses {
		c.judge(&c.losses[i])
	}
}

func (c *comparison) judge(l *loss) {
	at := slices.IndexFunc(l.sockets, func(at socket) bool { _, isUp := c.deadEnds[at]; return isUp })
	isDown := at < 0
	switch {
	case isDown && !l.raised:
		events := c.events
		if !l.since.IsZero() {
			events = c.options.Events.Since(l.since)
		}
		events.Raise(l.kind, l.about, l.message, l.nodes...)
	case !isDown && l.raised:
		if !c.events.Clear(l.kind, l.about.Key, c.upInVain(c.deadEnds[l.sockets[at]])) && l.kind == event.NodeDown {
			l.sockets = nil // someone has ended the alarm, so the switch is gone for good and this is another
			return
		}
	}
	l.raised, l.since = isDown, time.Time{}
}

func (c *comparison) upInVain(end topology.End) string {
	return "the link at " + c.Names().Port(end) + " is up, but its far end is not back in the subnet"
}

func (c *comparison) isBack(l loss) bool {
	if l.kind == event.NodeDown {
		return has(c.now, l.nodes[0])
	}
	return slices.ContainsFunc(l.sockets, func(at socket) bool { _, linked := linkedEnd(c.now, at); return linked })
}

// lostBehind returns the nodes that a port led to before it fell silent.
func (t *Tracker) lostBehind(port socket) []mad.GUID {
	lost := map[mad.GUID]bool{}
	for _, l := range t.losses {
		if slices.Contains(l.sockets, port) {
			for _, guid := range l.nodes {
				lost[guid] = true
			}
		}
	}
	delete(lost, port.Node)
	return slices.Sorted(maps.Keys(lost))
}
