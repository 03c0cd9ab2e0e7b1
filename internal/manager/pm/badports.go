package pm

import (
	"maps"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// What is done about a bad link.
const (
	routedRound = "routed round"
	lastLink    = "kept in use, since hosts would be cut off"
	notMaster   = "kept in use, since this switch is not the master"
	backInUse   = "back in use"
)

// BadPortEntry is one decision about a bad link.
type BadPortEntry struct {
	Time   time.Time `json:"time"`
	Link   string    `json:"link"`
	Action string    `json:"action"`
	Reason string    `json:"reason"`
}

// BadPortsLog returns the latest decisions, oldest first.
func (m *Manager) BadPortsLog() []BadPortEntry { return m.badLog.all() }

type badLink struct {
	Link   string `json:"link"`
	Action string `json:"action"`
}

// blamesTheCable tells the faults of a link itself from those of congestion, routes, keys and links further away.
func blamesTheCable(kind event.Kind) bool {
	return kind == event.Flapping || slices.ContainsFunc([]mad.Counter{
		mad.SymbolErrors, mad.LinkRecoveries, mad.LinkDowned, mad.RcvErrors, mad.LocalLinkIntegrityErrors, mad.ExcessiveBufferOverruns,
	}, func(c mad.Counter) bool { return event.Thresholds[c] == kind })
}

func isSwitchPort(g *topology.Graph, s socket) bool {
	end, present := s.In(g)
	return present && g.Nodes[end.Node].IsSwitch()
}

// suspects returns one finding for each bad link between switches. Those routed round already come first, and so stay.
func (m *Manager) suspects(s *Snapshot, findings []linkFault) []linkFault {
	var old, fresh []linkFault
	seen := map[socket]bool{}
	for _, f := range findings {
		f.at, f.peer = firstEnd(f.at, f.peer)
		if seen[f.at] || !blamesTheCable(f.Code.Alarm) || !isSwitchPort(s.Fabric.Graph, f.at) || !isSwitchPort(s.Fabric.Graph, f.peer) {
			continue
		}
		if seen[f.at] = true; m.bad[f.at].Action == routedRound {
			old = append(old, f)
		} else {
			fresh = append(fresh, f)
		}
	}
	return append(old, fresh...)
}

// settleBadLinks decides which links the routes avoid, logs what changes, and returns the alarms for it.
func (m *Manager) settleBadLinks(s *Snapshot, findings []linkFault) (faults []linkFault) {
	now, bad, release := m.options.Config(), map[socket]badLink{}, "no fault of the link stands any longer"
	findings = slices.Concat(findings, m.inheritedFaults(s))
	if !settings.BadPorts.Get(now) || !m.Enabled() {
		findings, release = nil, "bad-ports or the performance manager is disabled"
	}
	var avoided []topology.End
	var told []AvoidedLink
	for i, f := range m.suspects(s, findings) {
		g, action := s.Fabric.Graph, routedRound
		if i == 0 {
			avoided = settings.DrainedIn(g, now)
		}
		switch end, _ := f.at.In(g); {
		case !m.options.IsMaster() && !m.isInherited(f.at):
			action = notMaster
		case !slices.Contains(routing.Avoidable(g, append(slices.Clip(avoided), end)), end):
			action = lastLink
		default:
			avoided, told = append(avoided, end), append(told, AvoidedLink{f.at, f.peer, f.Source})
		}
		if bad[f.at] = (badLink{f.Source, action}); m.bad[f.at].Action != action {
			m.badLog.add(BadPortEntry{m.options.Now(), f.Source, action, "it " + f.predicate})
			m.options.Events.Clear(event.BadPort, f.at.String(), "the link from "+f.Source+" is no longer "+m.bad[f.at].Action)
		}
		faults = append(faults, s.linkFault(health.LinkBad, f.at, f.peer, f.Source, "is bad, and "+action))
	}
	for _, at := range slices.SortedFunc(maps.Keys(m.bad), socket.Compare) {
		if _, stays := bad[at]; !stays {
			m.badLog.add(BadPortEntry{m.options.Now(), m.bad[at].Link, backInUse, release})
		}
	}
	m.told.Store(&told)
	if !maps.Equal(bad, m.bad) {
		m.bad = bad
		m.options.Avoid(m.avoided())
		_ = m.store() // so that a crash does not put the link back in use; the folder makes up for a failure
	}
	return faults
}

// BadLinks returns one end of each link that routes go round.
func (m *Manager) BadLinks() []settings.Socket {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.avoided()
}

func (m *Manager) avoided() (ends []socket) {
	for at, link := range m.bad {
		if link.Action == routedRound {
			ends = append(ends, at)
		}
	}
	return ends
}

// Pardon forgets what the ends of a bad link have counted, which puts it back in use. It reports whether the link was bad.
func (m *Manager) Pardon(ends []settings.Socket) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.ContainsFunc(ends, func(at socket) bool { return m.bad[at] != badLink{} }) {
		return false
	}
	maps.DeleteFunc(m.tallies, func(key tallyKey, t *tally) bool {
		return slices.Contains(ends, key.socket) || slices.Contains(ends, t.Peer)
	})
	m.inherited = slices.DeleteFunc(m.inherited, func(link AvoidedLink) bool { return slices.Contains(ends, link.At) || slices.Contains(ends, link.Peer) })
	m.judge()
	return true
}
