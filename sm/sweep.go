package sm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
	"isrsh/qos"
)

// maxRounds bounds how often a sweep starts over because a write failed or the fabric moved under it.
const maxRounds = 6

// sweep is one pass over the fabric that brings it in line with the settings.
type sweep struct {
	*Manager
	config config.Config
	depth  Depth
	began  time.Time

	// reporters are the switches that have told of a change by a trap or their flag, by their index in the last subnet.
	reporters []int
	// previous is what discovery may trust for all but the suspects.
	previous *discover.Subnet

	subnet *discover.Subnet
	rivals []discover.Manager
	routes Routing
	// directory is made when the first event needs it.
	directory *naming.Directory
	findings  []health.Finding
	// failed has the nodes that refused or missed a write, and why.
	failed       map[mad.GUID]error
	tablesFailed bool
	// tableFailures has the switches, by node, that are the cause of that.
	tableFailures map[int]error
	// revisit has the nodes that the next round must read although nothing failed.
	revisit    []mad.GUID
	links      linkRules
	resets     []topology.End
	keyUnsaved bool
	detoured   bool
	// policy and endPorts are set by writeKeys. A port in keysFailed must not become Active.
	policy     partition.Policy
	endPorts   []pkeys.Port
	keysFailed map[topology.End]bool
	// crowded has the tables, by port GUID, that lack some of their port's partitions.
	crowded map[mad.GUID][]uint16
	// rerouted describes the change of tables, if there was one, and detour that by routeRoundLosses.
	rerouted, detour string
	// qosTables has the ports whose QoS tables are the manager's to write.
	qosTables map[topology.End]*qos.Tables
}

// errOutranked ends a sweep that found another master before anything is written.
var errOutranked = errors.New("another master outranks this one")

func (m *Manager) newSweep(depth Depth, found *discover.Subnet) *sweep {
	return &sweep{
		Manager: m, config: m.orders.config, depth: depth, began: time.Now(), previous: m.term.subnet, subnet: found,
		failed: map[mad.GUID]error{}, tableFailures: map[int]error{},
	}
}

func (s *sweep) run(ctx context.Context) error {
	return s.runPhases(ctx,
		s.routeRoundLosses,
		s.discover,
		s.notePeers,
		s.meetRivals,
		s.checkOwnKey,
		s.assignLIDs,
		s.readTables,
		s.readMulticast,
		s.route,
		s.writeDetours,
		s.noteReturns,
		s.writeKeys,
		s.planLinks,
		s.planQoS,
		s.configurePorts,
		s.configureSwitches,
		s.writeTables,
		s.writeAdaptive,
		s.writeMulticast,
		s.writeQoS,
		s.activatePorts,
		s.resetLinks,
		s.administer,
		s.reregister,
	)
}

func (s *sweep) runPhases(ctx context.Context, phases ...func(context.Context) error) error {
	for _, phase := range phases {
		if err := phase(ctx); err != nil {
			return err
		}
		s.activity.Add(1)
	}
	return nil
}

// sweepUntilSettled sweeps until no node is left in doubt, and returns the other managers.
func (m *Manager) sweepUntilSettled(ctx context.Context, found *discover.Subnet) ([]discover.Manager, error) {
	depth, checked := m.orders.depth, m.orders.depth == 0
	reporters := m.suspectTrapped(&depth)
	m.reportRefusedJoins()
	if depth > 0 {
		m.retryBarred(ctx)
	}
	if m.term.subnet != nil && settings.SameOnFabric(m.term.config, m.orders.config) {
		m.term.config = m.orders.config
	}
	if depth <= Light {
		if err := m.followPartitions(ctx); err != nil {
			return nil, err
		}
	}
	for round := 1; ; round++ {
		if m.term.subnet != nil && depth <= Light && len(m.term.suspects)+len(m.term.rejoins.owed) == 0 && m.followsOrders() {
			// What traps named is mended first: the paths of this check may cross it.
			if !checked {
				depth |= m.checkOwnPort(ctx)
				var err error
				if reporters, err = m.checkSwitches(ctx); err != nil {
					return nil, err
				}
			}
			if len(m.term.suspects) == 0 {
				if err := m.followGroups(ctx); err != nil {
					return nil, err
				}
			}
			if checked = true; len(m.term.suspects) == 0 {
				rivals, err := m.askRivals(ctx, m.term.subnet, m.orders.depth)
				if err != nil || len(m.term.suspects) == 0 {
					return rivals, err
				}
			}
		}
		s := m.newSweep(depth, found)
		s.reporters = reporters
		switch err := s.run(ctx); {
		case errors.Is(err, errOutranked):
			m.term.subnet = s.subnet
			return s.rivals, nil
		case err != nil:
			return nil, err
		}
		if s.conclude(round >= maxRounds); round >= maxRounds {
			return s.rivals, nil
		}
		checked = checked || depth > Light || found != nil
		depth, found, reporters = 0, nil, nil
	}
}

// followsOrders reports whether the last sweep had the settings, the avoided links and the peers that there are now.
func (m *Manager) followsOrders() bool {
	return len(config.Diff(m.term.config, m.orders.config)) == 0 && slices.Equal(m.term.routes.avoided, m.orders.avoided) &&
		m.term.subnet != nil && slices.Equal(m.term.subnet.Peers, m.pair.Ports())
}

func (t *term) suspect(guid mad.GUID) {
	if t.suspects == nil {
		t.suspects = map[mad.GUID]bool{}
	}
	t.suspects[guid] = true
}

// suspectTrapped turns the LIDs of traps into nodes, and returns the switches among them. One that nobody has calls for a full look.
func (m *Manager) suspectTrapped(depth *Depth) (switches []int) {
	if m.term.subnet == nil || len(m.orders.trapped) == 0 {
		return nil
	}
	g := m.term.subnet.Graph
	owners := g.IndexLIDs()
	for lid := range m.orders.trapped {
		end, known := owners.Owner(int(lid))
		if !known {
			*depth |= Rediscover
			continue
		}
		m.term.suspect(g.Nodes[end.Node].GUID)
		if g.Nodes[end.Node].IsSwitch() {
			switches = append(switches, end.Node)
		}
	}
	slices.Sort(switches)
	return switches
}

// checkOwnPort notices what no switch tells: a change of a host's own link, and
// another master, which may have written anywhere and cleared the flags.
func (m *Manager) checkOwnPort(ctx context.Context) Depth {
	subnet := m.term.subnet
	was, now := subnet.Info(subnet.Self), m.ownPort(ctx)
	if now.State != was.State || now.SMLID != was.SMLID || now.State == mad.Init {
		m.term.suspect(subnet.Graph.Nodes[subnet.Self.Node].GUID)
	}
	if now.SMLID != was.SMLID {
		return Rediscover
	}
	return 0
}

// checkSwitches is the light sweep: it suspects each switch that flags a
// change or does not answer, and looks again at what was silent. It returns those with the flag.
func (m *Manager) checkSwitches(ctx context.Context) (flagged []int, err error) {
	subnet := m.term.subnet
	nodes := subnet.Graph.Nodes
	for _, end := range subnet.Silent {
		m.term.suspect(nodes[end.Node].GUID)
	}
	for _, unread := range subnet.Unread {
		m.term.suspect(nodes[unread.Node].GUID)
	}
	if len(m.term.silentRivals) > 0 {
		for _, end := range subnet.Claimants(m.info().GUID) {
			m.term.suspect(nodes[end.Node].GUID)
		}
	}
	m.activity.Add(1)
	if err := m.confirmTables(ctx); err != nil {
		return nil, err
	}
	switches := subnet.Switches()
	var info mad.SwitchInfo
	err = m.client.Run(ctx, len(switches), func(i int, request *mad.Packet) {
		request.SMP(subnet.NodeRoute(switches[i]), mad.Get, mad.AttrSwitchInfo, 0)
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		if err != nil || info.PortStateChange || info.LinearTop != subnet.Nodes[switches[i]].Switch.LinearTop {
			m.term.suspect(nodes[switches[i]].GUID)
		}
		if err == nil && info.PortStateChange {
			flagged = append(flagged, switches[i])
		}
	})
	return flagged, err
}

func (s *sweep) discover(ctx context.Context) (err error) {
	options := discover.Options{Acknowledge: true, Changed: maps.Clone(s.term.suspects), Known: s.term.subnet}
	if s.depth <= Light {
		options.Previous = s.previous
	}
	for {
		if s.subnet == nil {
			options.Barred = s.term.barred.guids()
			if s.subnet, err = discover.Scan(ctx, s.client, options); err != nil {
				return err
			}
		}
		// Behind an unknown key of our own node, no other is worth a test.
		if !s.client.HoldsMKey(s.subnet.Info(s.subnet.Self).MKey) {
			return nil
		}
		if err := s.testLocks(ctx); err != nil || s.isLocked(s.subnet.Self) || !s.barLocked() {
			return err
		}
		s.subnet = nil
	}
}

func (s *sweep) checkOwnKey(context.Context) error {
	if own := s.subnet.Self; s.isLocked(own) {
		return fmt.Errorf("%s is protected by an M_Key other than the m-key setting; nothing was written", s.names().Name(own.Node))
	}
	return nil
}

// conclude makes the sweep's result the manager's knowledge, and tells the world.
func (s *sweep) conclude(lastRound bool) {
	s.term.subnet, s.term.config, s.term.routes, s.term.suspects = s.subnet, s.config, s.routes, nil
	for _, guid := range s.revisit {
		s.term.suspect(guid)
	}
	s.barUnwritable()
	s.planLeases()
	for node := range s.subnet.Graph.Nodes {
		guid := s.subnet.Graph.Nodes[node].GUID
		if err := s.failed[guid]; err != nil {
			s.term.suspect(guid)
			failure := health.NodeUnconfigured.At(s.atNode(node), "%s could not be configured: %v", s.names().Name(node), err)
			if lastRound || slices.ContainsFunc(s.term.findings, failure.Same) {
				s.findings = append(s.findings, failure)
			}
		}
	}
	s.publish(func(snapshot *Snapshot) { snapshot.Subnet, snapshot.Routing = s.subnet, s.routes })
	s.reportChanges()
	s.findProblems()
	s.reportSubnetUp()
	s.reportRerouting()
	s.memory.save()
	s.report(s.findings)
}

func (s *sweep) names() *naming.Directory {
	if s.directory == nil {
		s.directory = s.viewOf(s.subnet).Directory
	}
	return s.directory
}

func (s *sweep) guid(node int) mad.GUID { return s.subnet.Graph.Nodes[node].GUID }

// fail notes a write that did not take, so that the node is read and written again.
func (s *sweep) fail(e topology.End, what string, err error) {
	s.failed[s.guid(e.Node)] = fmt.Errorf("%s: %w", what, err)
}
