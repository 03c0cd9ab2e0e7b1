package sm

import (
	"context"
	"fmt"
	"sync"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pathqos"
	"isrsh/internal/manager/sa"
)

// administer hands the swept subnet to subnet administration, which the first sweep of a term starts.
func (s *sweep) administer(ctx context.Context) error {
	fabric := sa.SweepResult{Subnet: s.subnet, Tables: make(routing.Tables, len(s.subnet.Nodes)), Partitions: s.partitions(), DroppedSLs: s.droppedSLs()}
	fabric.MLIDs, fabric.Policy = s.memory.mlids, pathqos.InForce(s.subnet, s.config, s.Manager.names())
	defer func() { s.memory.noteMLIDs(s.admin.Load().PartitionMLIDs()) }()
	if s.routes.Plan != nil {
		fabric.Tables = s.routes.Plan.TablesFor(s.subnet.Graph)
	}
	if admin := s.admin.Load(); admin != nil {
		for _, port := range admin.Update(fabric) {
			s.term.rejoins.owe(port)
		}
		return nil
	}
	m := s.Manager
	m.admin.Store(sa.Start(ctx, sa.Options{
		Client: m.client, Manager: m.info, Regrouped: m.inbox.nudge, Refused: m.noteRefusedJoin,
		TrustedKey: func() uint64 { return settings.TrustedKey(m.inbox.config()) }, WrongKey: m.reportWrongSAKey,
	}, fabric))
	m.early.passTo(m.admin.Load())
	return nil
}

// earlyRequests are those of hosts whose ports the first sweep has made Active before subnet administration starts.
type earlyRequests struct {
	mu      sync.Mutex
	packets []mad.Packet
}

func (e *earlyRequests) keep(p *mad.Packet) {
	const maxEarly = 1 << 14 // beyond that a host asks again, as it does anyway
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.packets) < maxEarly {
		e.packets = append(e.packets, *p)
	}
}

func (e *earlyRequests) take() (packets []mad.Packet) {
	e.mu.Lock()
	defer e.mu.Unlock()
	packets, e.packets = e.packets, nil
	return packets
}

func (e *earlyRequests) passTo(admin *sa.Server) {
	if admin == nil {
		return
	}
	for _, p := range e.take() {
		admin.Receive(&p)
	}
}

// droppedSLs goes by the QoS tables that this manager writes. It reads no others.
func (s *sweep) droppedSLs() map[topology.End]uint16 {
	dropped := map[topology.End]uint16{}
	for end, tables := range s.qosTables {
		for sl, vl := range tables.SLToVL {
			if vl == mad.ManagementVL {
				dropped[end] |= 1 << sl
			}
		}
	}
	return dropped
}

// forwardTrap passes a trap on to the hosts that have subscribed to it.
func (m *Manager) forwardTrap(trap *mad.Packet) {
	if admin := m.admin.Load(); admin != nil && trap.Attr() == mad.AttrNotice {
		var notice mad.Notice
		trap.Load(&notice)
		admin.Forward(notice)
	}
}

func (m *Manager) reportWrongSAKey(port mad.GUID) {
	subnet := m.Snapshot().Subnet
	if subnet == nil {
		return
	}
	names := m.viewOf(subnet)
	if end, found := names.ResolveGUID(port); found {
		m.events.AddAbout(event.SAKeyViolation, event.Subject{Source: names.Formal().Port(end)}, names.Port(end)+" asked subnet administration with a wrong key", subnet.Graph.Nodes[end.Node].GUID)
	}
}

// stopAdministering forgets all that hosts have registered. They register again with the next master.
func (m *Manager) stopAdministering() {
	m.early.take()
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
	names := m.viewOf(subnet)
	for _, join := range refused {
		if end, found := names.ResolveGUID(join.port); found {
			// The group's rate is not to blame for a link that has trained badly.
			if shortfall := names.Shortfall(end); shortfall != "" {
				peer, _ := subnet.Graph.Port(end).Peer()
				join.reason += fmt.Sprintf("; mend its cable to %s, which %s", names.Port(peer), shortfall)
			}
			m.events.Add(event.JoinRefused, fmt.Sprintf("%s cannot join a multicast group: %s", names.Port(end), join.reason), subnet.Graph.Nodes[end.Node].GUID)
		}
	}
}
