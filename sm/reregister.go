package sm

import (
	"cmp"
	"context"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// rejoins is what a master is owed by hosts, and owes them.
type rejoins struct {
	// owed has the ports that are yet to be told to register again.
	owed map[mad.GUID]bool
	// awaited has those that were in multicast groups before they left, and are not yet in them again.
	awaited map[mad.GUID]*awaitedHost
	alarmed bool
}

type awaitedHost struct{ since, remindAt time.Time }

const (
	// Linux waits up to 16 s between its attempts to join.
	rejoinGrace = 30 * time.Second
	// A host that stays out is reminded after twice as long each time.
	firstReminder, lastReminder = 5 * time.Second, 5 * time.Minute
)

var rejoinAlarms = health.Alarms{Kinds: []event.Kind{event.NotRejoined}, Restated: true}

// noteReturns finds the hosts that have been up without this manager: under another, or beyond its sight. Their own
// links did not change, so nothing else tells them that subnet administration has forgotten them.
func (s *sweep) noteReturns(context.Context) error {
	before, own := s.term.subnet, s.subnet.Graph.Port(s.subnet.Self).LID
	for end, port := range s.subnet.Graph.EndPorts() {
		info := s.subnet.Info(end)
		if info.State != mad.Active || info.Capabilities&mad.CapClientReregister == 0 {
			continue
		}
		if before == nil || info.SMLID != own || !hasEndPort(before.Graph, s.guid(end.Node), end.Port) {
			s.term.rejoins.owe(port.GUID)
		}
	}
	return nil
}

func hasEndPort(g *topology.Graph, guid mad.GUID, port uint8) bool {
	node, found := g.Find(guid)
	return found && int(port) < len(g.Nodes[node].Ports) && g.Nodes[node].Ports[port].LID != 0
}

func (r *rejoins) owe(port mad.GUID) {
	if r.owed == nil {
		r.owed = map[mad.GUID]bool{}
	}
	r.owed[port] = true
}

// reregister sets ClientReregister. It comes last, when the hosts' joins can reach subnet administration and be served.
func (s *sweep) reregister(ctx context.Context) error {
	owed := s.term.rejoins.owed
	if len(owed) == 0 || s.tablesFailed || len(s.revisit) > 0 {
		return nil
	}
	var ports []topology.End
	for end, port := range s.subnet.Graph.EndPorts() {
		info := s.subnet.Info(end)
		if owed[port.GUID] && info.State == mad.Active && info.Capabilities&mad.CapClientReregister != 0 && s.mayWrite(end) {
			ports = append(ports, end)
		}
	}
	s.term.rejoins.owed = nil
	return s.client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		info := s.subnet.Info(ports[i]).Unchanged()
		info.ClientReregister = true
		request.SMP(s.subnet.Route(ports[i]), mad.Set, mad.AttrPortInfo, s.subnet.PortModifier(ports[i]))
		request.Store(&info)
	}, func(i int, _ *mad.Packet, err error) {
		if err != nil {
			s.term.rejoins.owe(s.subnet.Graph.Port(ports[i]).GUID)
			s.fail(ports[i], "ClientReregister", err)
		}
	})
}

// Unjoined returns the GUIDs of the ports that have returned to the fabric, but not yet to the multicast groups that they were in.
func (m *Manager) Unjoined() (ports []uint64) {
	if admin := m.admin.Load(); admin != nil {
		for _, port := range admin.Unjoined() {
			ports = append(ports, uint64(port))
		}
	}
	return ports
}

// followRejoins reminds the hosts that stay out of their groups, and raises the alarm for them. It returns when it is due again.
func (m *Manager) followRejoins() (due time.Time) {
	r, now := &m.term.rejoins, time.Now()
	ports, awaited := m.Unjoined(), map[mad.GUID]*awaitedHost{}
	if len(ports) == 0 && r.awaited != nil && !r.alarmed {
		clear(r.awaited)
		return due
	}
	var overdue []mad.GUID
	for _, number := range ports {
		port := mad.GUID(number)
		host := cmp.Or(r.awaited[port], &awaitedHost{now, now.Add(firstReminder)})
		awaited[port] = host
		waited := now.Sub(host.since)
		if !now.Before(host.remindAt) {
			host.remindAt = now.Add(min(waited, lastReminder))
			r.owe(port)
			due = now
		}
		due = earliest(due, host.remindAt)
		if waited >= rejoinGrace {
			overdue = append(overdue, port)
		} else {
			due = earliest(due, host.since.Add(rejoinGrace))
		}
	}
	r.awaited, r.alarmed = awaited, overdue != nil
	rejoinAlarms.Follow(m.events, m.notRejoined(overdue))
	return due
}

func (m *Manager) notRejoined(ports []mad.GUID) []health.Finding {
	if len(ports) == 0 {
		return nil
	}
	names := m.viewOf(m.term.subnet).Directory
	end, _ := names.ResolveGUID(ports[0])
	place := health.AtNode(names, end.Node)
	place.Key = health.WholeSubnet.Key
	return []health.Finding{health.NotRejoined.At(place, "hosts that have returned but not rejoined their multicast groups: %d, such as %s", len(ports), names.Port(end))}
}

// excuseOnDismissal takes an alarm that someone clears for the word that those hosts no longer run IPoIB.
func (m *Manager) excuseOnDismissal(e event.Event) {
	if admin := m.admin.Load(); admin != nil && e.Cleared == event.NotRejoined && e.User != "" {
		admin.Excuse()
		m.inbox.nudge()
	}
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
