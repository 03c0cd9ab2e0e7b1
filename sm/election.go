package sm

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// stateFunc is one state of the election (14.4.1). It returns the next.
type stateFunc func(ctx context.Context) stateFunc

// retryPause spaces attempts at a fabric that cannot be reached.
const retryPause = time.Second

// enter records a change of state, and why it came about.
func (m *Manager) enter(state mad.SMState, master mad.GUID, reason string) {
	if was := m.Snapshot(); was.State == state && was.Master == master {
		return
	}
	m.stopAdministering()
	if m.term.watching {
		m.changes.SteppedDown()
	}
	m.term, m.unseenPolls = term{}, 0
	m.publish(func(s *Snapshot) { *s = Snapshot{State: state, GUID: s.GUID, Master: master} })
	m.events.Add(event.ManagerState, fmt.Sprintf("the subnet manager is %v: %s", state, reason))
}

func (m *Manager) inactive(ctx context.Context) stateFunc {
	_ = m.client.Port().SetIsSM(false) // if the port is gone, so is the announcement
	reason := "it was disabled"
	if port, canBeLost := m.client.Port().(interface{ Err() error }); canBeLost && port.Err() != nil {
		reason = "its port to the fabric is lost"
	}
	m.enter(mad.SMNotActive, 0, reason)
	for ctx.Err() == nil && !m.orders.enabled {
		// Tables that were loaded meanwhile are kept for the first sweep.
		keep := m.orders.depth & (KeepTables | KeepKeys)
		if m.orders.depth&NewFabric != 0 {
			m.memory.forget()
			m.changes.Forget()
			keep = 0
		}
		m.ignoresSilent = m.ignoresSilent || m.orders.depth&IgnoreSilent != 0
		m.finish(nil)
		m.orders.depth = keep
		m.await(ctx, time.Time{})
	}
	return m.discovering("it was enabled")
}

// discovering looks for other managers without changing anything in the fabric.
func (m *Manager) discovering(reason string) stateFunc {
	return func(ctx context.Context) stateFunc {
		if !m.orders.enabled {
			return m.inactive
		}
		m.enter(mad.SMDiscovering, 0, reason)
		m.orders.command = 0
		subnet, rivals, silent, err := m.survey(ctx)
		if err == nil && len(subnet.Graph.Nodes) == 1 && m.isCutOff(ctx) {
			err = errors.New("this manager's link is down")
		}
		if err != nil {
			if ctx.Err() == nil {
				m.reportFailure("discovery failed: %v", err)
			}
			m.finish(err)
			m.await(ctx, time.Now().Add(retryPause))
			return m.discovering(reason)
		}
		if leader := m.leader(rivals); leader != nil {
			return m.standby(subnet, *leader, fmt.Sprintf("%v with priority %d is %v", leader.GUID, leader.Priority, leader.State))
		}
		if port, found := m.silentMaster(subnet, silent); found {
			guid := subnet.Graph.Port(port).GUID
			return m.standby(subnet, discover.Manager{SMInfo: mad.SMInfo{GUID: guid}, Port: port},
				fmt.Sprintf("%s is the ports' master, and does not answer", m.viewOf(subnet).Port(port)))
		}
		if lid, unseen := subnet.UnseenMaster(); unseen && len(m.overdue) == 0 && !m.ignoresSilent && m.unseenPolls < settings.PollingRetries.Get(m.orders.config) {
			m.unseenPolls++
			m.report([]health.Finding{health.ManagerSilent.At(health.WholeSubnet, "the ports' master at LID %d may be behind a link that does not answer; the election waits for it", lid)})
			m.finish(nil)
			m.await(ctx, time.Now().Add(time.Duration(settings.PollingInterval.Get(m.orders.config))*time.Second))
			return m.discovering(reason)
		}
		return m.master(subnet, "no other manager is master or outranks it")
	}
}

func (m *Manager) survey(ctx context.Context) (subnet *discover.Subnet, rivals []discover.Manager, silent []topology.End, err error) {
	var own mad.NodeInfo
	if err := m.client.Get(ctx, mad.Route{}, mad.AttrNodeInfo, 0, &own); err != nil {
		return nil, nil, nil, discover.LocalPortError(err)
	}
	m.publish(func(s *Snapshot) { s.GUID = own.PortGUID })
	if err := m.client.Port().SetIsSM(true); err != nil {
		return nil, nil, nil, err
	}
	if subnet, err = discover.Scan(ctx, m.client, discover.Options{}); err != nil {
		return nil, nil, nil, err
	}
	rivals, silent, err = subnet.AskManagers(ctx, m.client, m.info(), subnet.Claimants(own.PortGUID))
	return subnet, rivals, silent, err
}

// silentMaster returns the silent manager that ports take for their master, unless it has had its polls. It may only be busy.
func (m *Manager) silentMaster(subnet *discover.Subnet, silent []topology.End) (topology.End, bool) {
	for _, port := range silent {
		address := subnet.Graph.Port(port)
		for end := range subnet.Graph.EndPorts() {
			if address.LID != 0 && subnet.Info(end).SMLID == address.LID && !m.overdue[address.GUID] && !m.ignoresSilent {
				return port, true
			}
		}
	}
	return topology.End{}, false
}

// leader returns the manager to stand by for: a master of any rank or key,
// since two must never write at once, or else one that will win the election.
func (m *Manager) leader(rivals []discover.Manager) *discover.Manager {
	for i := range rivals {
		if rivals[i].State == mad.SMMaster {
			return &rivals[i]
		}
	}
	for i, rival := range rivals {
		if rival.State != mad.SMNotActive && m.trusts(rival.SMInfo) && discover.Outranks(rival.SMInfo, m.info()) && !m.overdue[rival.GUID] {
			return &rivals[i]
		}
	}
	return nil
}

func (m *Manager) trusts(other mad.SMInfo) bool { return other.Key == m.info().Key }

// standby polls the leader, and stands for election again when that stays away.
func (m *Manager) standby(subnet *discover.Subnet, leader discover.Manager, reason string) stateFunc {
	return func(ctx context.Context) stateFunc {
		m.outranksLeader.Store(discover.Outranks(m.trueInfo(), leader.SMInfo))
		m.enter(mad.SMStandby, leader.GUID, reason)
		m.ignoresSilent = false
		m.leaveAlarmsToMaster()
		misses, lastPoll, reminders, checks := 0, time.Now(), uint(0), readiness{Manager: m, due: time.Now().Add(readinessPause)}
		polls := m.startPolling(ctx)
		defer polls.stop()
		for ctx.Err() == nil {
			m.finish(nil)
			// Each reminder costs the master a whole sweep, so one that will not hand over gets ever fewer.
			m.outranksLeader.Store(discover.Outranks(m.trueInfo(), leader.SMInfo))
			if leader.State != mad.SMMaster || !m.trusts(leader.SMInfo) || !m.outranksLeader.Load() || m.isHeldBack(m.Snapshot()) {
				reminders = 0
			} else if reminders++; bits.OnesCount(reminders) == 1 {
				m.announce(ctx, m.ownPort(ctx).SMLID)
			}
			interval := time.Duration(settings.PollingInterval.Get(m.orders.config)) * time.Second
			due := m.await(ctx, lastPoll.Add(interval))
			if next := m.obey(); next != nil {
				return next
			}
			if m.isCutOff(ctx) {
				return m.discovering("its link is down")
			}
			if !due {
				continue
			}
			lastPoll = time.Now()
			// The directed route may have broken since the election; a live master mends the one by LID.
			if polls.poll(subnet.Route(leader.Port), &leader, interval/3) || polls.poll(mad.Route{LID: m.ownPort(ctx).SMLID}, &leader, interval/3) {
				misses, m.overdue = 0, nil
				checks.run(ctx, subnet.Route(leader.Port))
			} else if misses++; misses >= settings.PollingRetries.Get(m.orders.config) {
				if m.overdue == nil {
					m.overdue = map[mad.GUID]bool{}
				}
				m.overdue[leader.GUID] = true
				return m.discovering(fmt.Sprintf("%v did not answer as master to %d polls", leader.GUID, misses))
			}
		}
		return nil
	}
}

// ownPort returns the PortInfo of the manager's port, or a zero one if that does not answer.
func (m *Manager) ownPort(ctx context.Context) (own mad.PortInfo) {
	_ = m.client.Get(ctx, mad.Route{}, mad.AttrPortInfo, 0, &own)
	return own
}

// announce sends a master of lower rank trap 144, upon which it finds this manager and hands over.
func (m *Manager) announce(ctx context.Context, masterLID uint16) {
	if masterLID == 0 {
		return
	}
	var trap mad.Packet
	own := m.ownPort(ctx)
	notice := mad.CapabilityChange(mad.Adapter, own.LID, own.Capabilities)
	trap.Request(masterLID, mad.ClassSubnet, mad.Trap, mad.AttrNotice, 0)
	trap.Store(&notice)
	_ = m.client.Port().Send(&trap) // it is sent again until it works
}

// obey returns the state that the orders call for, or nil to stay a standby.
func (m *Manager) obey() stateFunc {
	command, commander := m.orders.command, m.orders.commander
	m.orders.command = 0
	switch {
	case !m.orders.enabled:
		return m.inactive
	case command == mad.SMHandover:
		m.orders.command = mad.SMHandover // for the first sweep to acknowledge
		return m.master(nil, fmt.Sprintf("%v handed over", commander))
	case command == mad.SMDiscover:
		return m.discovering(fmt.Sprintf("%v told it to", commander))
	case command == mad.SMDisable:
		return m.suspended(commander)
	default:
		return nil
	}
}

// suspended is a standby that the master has disabled. It still answers, so that it can be called back.
func (m *Manager) suspended(by mad.GUID) stateFunc {
	return func(ctx context.Context) stateFunc {
		m.enter(mad.SMNotActive, by, fmt.Sprintf("%v disabled it", by))
		for ctx.Err() == nil && m.orders.enabled && m.orders.command != mad.SMGoStandby {
			m.finish(nil)
			m.await(ctx, time.Time{})
		}
		return m.discovering("it was called back")
	}
}
