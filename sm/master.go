package sm

import (
	"context"
	"fmt"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/discover"
	"isrsh/internal/event"
	"isrsh/internal/mad"
	"isrsh/internal/settings"
)

// term is what a master knows, from its election until it steps down.
type term struct {
	// subnet is nil until the first sweep. The config is the one it was brought in line with.
	subnet *discover.Subnet
	config config.Config
	routes Routing
	// routedFor is the configuration under which routes were last worked out.
	routedFor config.Config
	// installed has each switch's forwarding table as far as it is known for sure.
	installed map[mad.GUID][]byte
	// suspects are nodes to read again at the next sweep.
	suspects map[mad.GUID]bool
	// lastSeen has, for each adapter port that is gone, where it was cabled.
	lastSeen map[mad.GUID]socket
	problems map[string]bool
}

// rivalPause is how soon a master looks again at a manager that is still making up its mind.
const rivalPause = 200 * time.Millisecond

// master sweeps on traps, on request and on the interval. If found is not nil,
// it is the fabric as the election just saw it.
func (m *Manager) master(found *discover.Subnet, reason string) stateFunc {
	return func(ctx context.Context) stateFunc {
		m.enter(mad.SMMaster, 0, reason)
		m.overdue = nil
		var lastLight time.Time
		for ctx.Err() == nil {
			if m.orders.depth != 0 {
				lastLight = time.Now()
			}
			next, again := m.rule(ctx, found)
			if next != nil {
				return next
			}
			found = nil
			if interval := settings.SweepInterval.Get(m.orders.config); again.IsZero() && interval > 0 {
				again = lastLight.Add(time.Duration(interval) * time.Second)
			}
			if m.await(ctx, again) {
				m.orders.depth |= Light
			}
			if !m.orders.enabled {
				return m.inactive
			}
		}
		return nil
	}
}

// rule carries out the orders at hand. It returns the next state if the master
// steps down, or else the time at which it wants to look again, if any.
func (m *Manager) rule(ctx context.Context, found *discover.Subnet) (next stateFunc, again time.Time) {
	first := m.term.subnet == nil
	if m.orders.command == mad.SMHandover && !first {
		// Two subnets were joined, and the other master may have written anywhere.
		m.orders.depth |= Reconfigure
	}
	rivals, err := m.sweepUntilSettled(ctx, found)
	if ctx.Err() != nil {
		return nil, time.Time{}
	}
	if err != nil {
		m.reportProblems([]problem{{event.SweepFailed, fmt.Sprintf("the sweep failed: %v", err), nil}})
		m.orders.finish(fmt.Errorf("the sweep failed: %w", err))
		m.orders.depth = Rediscover
		return nil, time.Now().Add(retryPause)
	}
	m.acknowledgeHandover(ctx, rivals)
	for _, rival := range rivals {
		switch outranks := m.trusts(rival.SMInfo) && discover.Outranks(rival.SMInfo, m.info()); {
		case !outranks:
		case rival.State == mad.SMDiscovering:
			again = time.Now().Add(rivalPause)
		case rival.State != mad.SMNotActive && m.command(ctx, rival, mad.SMHandover) == nil:
			rival.State = mad.SMDiscovering // until a poll says otherwise
			return m.standby(m.term.subnet, rival, fmt.Sprintf("it handed over to %v with priority %d", rival.GUID, rival.Priority)), time.Time{}
		}
	}
	m.orders.finish(nil)
	if first && found != nil {
		// The election's scan could not clear PortStateChange, and a link may have changed since.
		return nil, time.Now()
	}
	return nil, again
}

func (m *Manager) command(ctx context.Context, to discover.Manager, command uint32) error {
	own := m.info()
	return m.client.Set(ctx, m.term.subnet.Route(to.Port), mad.AttrSMInfo, command, &own)
}

func (m *Manager) acknowledgeHandover(ctx context.Context, rivals []discover.Manager) {
	for _, rival := range rivals {
		if m.orders.command == mad.SMHandover && rival.GUID == m.orders.commander {
			_ = m.command(ctx, rival, mad.SMAcknowledge) // its polls tell it the same
		}
	}
	m.orders.command = 0
}
