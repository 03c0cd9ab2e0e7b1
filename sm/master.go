package sm

import (
	"context"
	"fmt"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
)

// term is what a master knows, from its election until it steps down.
type term struct {
	// subnet is nil until the first sweep. The config is the one it was brought in line with.
	subnet *discover.Subnet
	config config.Config
	routes Routing
	// installed has each switch's forwarding table as far as it is known for sure.
	installed map[mad.GUID][]byte
	// overwritten has the blocks that are yet to be read back, and overwrittenAt the time of the latest.
	overwritten   map[tableBlock]bool
	overwrittenAt time.Time
	multicast     multicast
	keys          keyTables
	qos           qosState
	adaptive      adaptiveState
	rejoins       rejoins
	locks         locks
	barred        barred
	// plainLaneMaps has the switches that offer the optimized Set of SL-to-VL maps, but failed one.
	plainLaneMaps map[mad.GUID]bool
	// silentRivals has the ports that announce a manager which does not answer.
	silentRivals map[mad.GUID]bool
	// suspects are nodes to read again at the next sweep.
	suspects map[mad.GUID]bool
	// findings are the faults that stand, in words that use names.
	findings []health.Finding
	names    map[mad.GUID]string
	// watching tells that a sweep has been concluded, and up that the subnet has been reported up.
	watching, up bool
}

// rivalPause is how soon a master looks again at a manager that is still making up its mind.
const rivalPause = 200 * time.Millisecond

// master sweeps on traps, on request and on the interval. If found is not nil,
// it is the fabric as the election just saw it.
func (m *Manager) master(found *discover.Subnet, reason string) stateFunc {
	return func(ctx context.Context) stateFunc {
		m.takeBequest()
		m.enter(mad.SMMaster, 0, reason)
		m.overdue, m.ignoresSilent = nil, false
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
			var chores time.Time
			if again.IsZero() && m.term.subnet != nil {
				chores = earliest(m.renewLeases(ctx), m.followRejoins())
			}
			if interval := settings.SweepInterval.Get(m.orders.config); again.IsZero() && interval > 0 {
				again = lastLight.Add(time.Duration(interval) * time.Second)
			}
			m.await(ctx, earliest(again, chores))
			if !again.IsZero() && !time.Now().Before(again) {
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
	if m.isCutOff(ctx) {
		return m.discovering("its link is down, so that its peer is to take over"), time.Time{}
	}
	first, began := m.term.subnet == nil, time.Now()
	if m.orders.command == mad.SMHandover && !first {
		// Two subnets were joined, and the other master may have written anywhere.
		m.orders.depth |= Reconfigure
	}
	rivals, err := m.sweepUntilSettled(ctx, found)
	if ctx.Err() != nil {
		return nil, time.Time{}
	}
	if err != nil {
		m.reportFailure("the sweep failed: %v", err)
		m.finish(fmt.Errorf("the sweep failed: %w", err))
		m.orders.depth = Rediscover
		return nil, time.Now().Add(retryPause)
	}
	if m.orders.depth != 0 && m.term.watching {
		m.changes.Unchanged(m.lookAt(m.term.subnet, began)) // unless it has been told of changes meanwhile
	}
	handedOver := m.acknowledgeHandover(ctx, rivals)
	for _, rival := range rivals {
		switch outranks := discover.Outranks(rival.SMInfo, m.info()); {
		case !m.trusts(rival.SMInfo):
		case !outranks && rival.State == mad.SMMaster && rival.GUID != handedOver:
			// Two subnets were joined, and this master's sweep may have wiped the signs of it.
			m.announce(ctx, m.term.subnet.Graph.Port(rival.Port).LID)
			again = time.Now().Add(retryPause)
		case !outranks:
		case rival.State == mad.SMDiscovering:
			again = time.Now().Add(rivalPause)
		case rival.State == mad.SMNotActive:
		case m.command(ctx, rival, mad.SMHandover) == nil || rival.State == mad.SMMaster:
			rival.State = mad.SMDiscovering // until a poll says otherwise
			return m.standby(m.term.subnet, rival, fmt.Sprintf("it handed over to %v with priority %d", rival.GUID, rival.Priority)), time.Time{}
		}
	}
	m.finish(nil)
	if first && found != nil {
		// The election's scan could not clear PortStateChange, and a link may have changed since.
		return nil, time.Now()
	}
	return nil, again
}

func (m *Manager) command(ctx context.Context, to discover.Manager, command uint32) error {
	own := m.info()
	if command == mad.SMAcknowledge {
		own.State = mad.SMStandby // the state in which the handover was received, and the only one that OpenSM expects
	}
	return m.client.Set(ctx, m.term.subnet.Route(to.Port), mad.AttrSMInfo, command, &own)
}

// acknowledgeHandover returns the manager that has just handed over, if any.
func (m *Manager) acknowledgeHandover(ctx context.Context, rivals []discover.Manager) (from mad.GUID) {
	for _, rival := range rivals {
		if m.orders.command == mad.SMHandover && rival.GUID == m.orders.commander {
			_ = m.command(ctx, rival, mad.SMAcknowledge) // its polls tell it the same
			from = rival.GUID
		}
	}
	m.orders.command = 0
	return from
}
