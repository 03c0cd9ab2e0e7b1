package sm

import (
	"context"
	"errors"
	"math"
	"time"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// locks is what a master has learnt of the ports that hide their M_Key.
type locks struct {
	// tested tells by port GUID whether a write with our keys was refused.
	tested map[mad.GUID]bool
	// renewAt is when the ports with a lease are next visited.
	renewAt time.Time
}

// isLocked reports a port whose M_Key is none of ours.
func (s *sweep) isLocked(e topology.End) bool {
	return !s.client.HoldsMKey(s.subnet.EndInfo(e).MKey) || s.subnet.HidesMKey(e) && s.term.locks.tested[s.subnet.Graph.EndPort(e).GUID]
}

// testLocks writes to each port that hides its key what it holds already, since only that tells a stranger's key from none.
func (s *sweep) testLocks(ctx context.Context) error {
	l := &s.term.locks
	if l.tested == nil || s.depth&Reconfigure != 0 {
		l.tested = map[mad.GUID]bool{}
	}
	var ports, silent []topology.End
	for end, port := range s.subnet.Graph.EndPorts() {
		if _, tested := l.tested[port.GUID]; !s.subnet.HidesMKey(end) {
			delete(l.tested, port.GUID)
		} else if !tested {
			ports = append(ports, end)
		}
	}
	err := s.client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.SMP(s.subnet.Route(ports[i]), mad.Set, mad.AttrPortInfo, s.subnet.PortModifier(ports[i]))
		request.Store(new(s.subnet.Info(ports[i]).Unchanged()))
	}, func(i int, _ *mad.Packet, err error) {
		if errors.Is(err, mad.ErrNoAnswer) {
			silent = append(silent, ports[i])
		} else {
			l.tested[s.subnet.Graph.Port(ports[i]).GUID] = false
		}
	})
	if err != nil {
		return err
	}
	return s.confirmLocks(ctx, silent)
}

// confirmLocks tells a refused write from a lost one: a port counts what it refuses. The others stay untested.
func (s *sweep) confirmLocks(ctx context.Context, ports []topology.End) error {
	var info mad.PortInfo
	return s.client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.SMP(s.subnet.Route(ports[i]), mad.Get, mad.AttrPortInfo, s.subnet.PortModifier(ports[i]))
	}, func(i int, reply *mad.Packet, err error) {
		if err != nil {
			return
		}
		if reply.Load(&info); info.MKeyViolations != s.subnet.Info(ports[i]).MKeyViolations || info.MKeyViolations == math.MaxUint16 {
			s.term.locks.tested[s.subnet.Graph.Port(ports[i]).GUID] = true
		}
	})
}

// renewLeases visits the ports whose protection would lapse after a violation. Its trap may be lost, so all are visited.
// It returns when that is due again.
func (m *Manager) renewLeases(ctx context.Context) time.Time {
	l, subnet := &m.term.locks, m.term.subnet
	if l.renewAt.IsZero() || time.Now().Before(l.renewAt) {
		return l.renewAt
	}
	ports, every := m.leased(subnet)
	var info mad.PortInfo
	l.renewAt = time.Time{}
	if len(ports) > 0 {
		l.renewAt = time.Now().Add(every)
	}
	_ = m.client.Run(ctx, len(ports), func(i int, request *mad.Packet) { // a port that fails fails the next sweep too
		request.SMP(subnet.Route(ports[i]), mad.Get, mad.AttrPortInfo, uint32(ports[i].Port))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		if err != nil || info.ProtectBits != subnet.Info(ports[i]).ProtectBits {
			m.term.suspect(subnet.Graph.Nodes[ports[i].Node].GUID)
			m.inbox.nudge()
		}
	})
	return l.renewAt
}

// leased returns the protected ports that have a lease, and a third of the shortest.
func (m *Manager) leased(subnet *discover.Subnet) (ports []topology.End, every time.Duration) {
	shortest := uint16(math.MaxUint16)
	for end := range subnet.Graph.EndPorts() {
		if info := subnet.Info(end); info.MKey != 0 && info.ProtectBits > 0 && info.MKeyLease > 0 && m.client.HoldsMKey(info.MKey) {
			ports, shortest = append(ports, end), min(shortest, info.MKeyLease)
		}
	}
	return ports, time.Duration(shortest) * time.Second / 3
}

func (s *sweep) planLeases() {
	if ports, every := s.leased(s.subnet); len(ports) > 0 {
		s.term.locks.renewAt = earliest(s.term.locks.renewAt, time.Now().Add(every))
	}
}
