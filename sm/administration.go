package sm

import (
	"context"
	"fmt"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/manager/sa"
)

// administer hands the swept subnet to subnet administration, which the first sweep of a term starts.
func (s *sweep) administer(ctx context.Context) error {
	fabric := sa.SweepResult{Subnet: s.subnet, Tables: make(routing.Tables, len(s.subnet.Nodes)), Partitions: s.partitions()}
	if s.routes.Plan != nil {
		fabric.Tables = s.routes.Plan.TablesFor(s.subnet.Graph)
	}
	if admin := s.admin.Load(); admin != nil {
		admin.Update(fabric)
		return nil
	}
	m := s.Manager
	m.admin.Store(sa.Start(ctx, sa.Options{Client: m.client, Manager: m.info, Regrouped: m.inbox.nudge, Refused: m.noteRefusedJoin}, fabric))
	return nil
}

// stopAdministering forgets all that hosts have registered. They register again with the next master.
func (m *Manager) stopAdministering() {
	if admin := m.admin.Swap(nil); admin != nil {
		admin.Stop()
	}
}

// refusedJoin is a port that cannot be in a multicast group, and why.
type refusedJoin struct {
	port   mad.GUID
	reason string
}

// noteRefusedJoin leaves the event to the manager's goroutine, since the log may wait for the disk.
func (m *Manager) noteRefusedJoin(port mad.GUID, reason string) {
	m.inbox.post(func(o *orders) { o.refused = append(o.refused, refusedJoin{port, reason}) })
}

func (m *Manager) reportRefusedJoins() {
	refused, subnet := m.orders.refused, m.term.subnet
	if m.orders.refused = nil; refused == nil || subnet == nil {
		return
	}
	names := naming.New(subnet.Graph, subnet.Self.Node, m.names())
	for _, join := range refused {
		if end, found := names.ResolveGUID(join.port); found {
			m.events.Add(event.JoinRefused, fmt.Sprintf("%s cannot join a multicast group: %s", names.Port(end), join.reason), subnet.Graph.Nodes[end.Node].GUID)
		}
	}
}
