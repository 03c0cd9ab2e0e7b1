package sm

import (
	"context"
	"fmt"
	"iter"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
	"isrsh/qos"
)

// Values that have no setting; they are OpenSM's defaults.
const (
	subnetTimeout  = 18
	stallCount     = 7
	errorThreshold = 8
)

// managedPorts yields every switch's own port and every cabled one.
func managedPorts(g *topology.Graph) iter.Seq[topology.End] {
	return func(yield func(topology.End) bool) {
		for index := range g.Nodes {
			node := &g.Nodes[index]
			for number := range node.Ports {
				if (node.Ports[number].Linked() || number == 0 && node.IsSwitch()) && !yield(topology.End{Node: index, Port: uint8(number)}) {
					return
				}
			}
		}
	}
}

// portRules works out the PortInfo that each port should have.
type portRules struct {
	subnet *discover.Subnet
	// keepsKeys leaves the enforcement of partitions as it is.
	keepsKeys           bool
	prefix, key         uint64
	headOfQueue, maxVLs uint8
	// qosTables lacks the ports that keep their high limit.
	qosTables map[topology.End]*qos.Tables
}

func newPortRules(subnet *discover.Subnet, c config.Config) portRules {
	return portRules{
		subnet: subnet, prefix: settings.SubnetPrefix.Get(c), key: settings.MKey.Get(c),
		headOfQueue: uint8(settings.HeadOfQueue.Get(c)), maxVLs: settings.VLCodes[settings.MaxVLs.Get(c)],
	}
}

// wanted leaves the state, and the protection bits of the M_Key, as they are.
func (r portRules) wanted(e topology.End) mad.PortInfo {
	g, info := r.subnet.Graph, *r.subnet.Info(e)
	node, port := &g.Nodes[e.Node], g.Port(e)
	if node.EndPort(e.Port) == e.Port {
		info.LID, info.LMC, info.SMLID = port.LID, port.LMC, g.Port(r.subnet.Self).LID
		info.Prefix, info.MKey, info.SubnetTimeout = r.prefix, r.key, subnetTimeout
	}
	if tables := r.qosTables[e]; tables != nil && len(tables.High) > 0 {
		info.HighLimit = tables.HighLimit
	}
	if peer, linked := port.Peer(); linked {
		far := r.subnet.Info(peer)
		info.NeighborMTU = min(info.MTUCap, far.MTUCap)
		info.OperationalVLs = min(info.VLCap, far.VLCap, r.maxVLs)
		info.LocalPhyErrors, info.OverrunErrors = errorThreshold, errorThreshold
		if node.IsSwitch() {
			info.HeadOfQueueLife, info.StallCount = r.headOfQueue, stallCount
			if !r.keepsKeys {
				info.EnforceInbound, info.EnforceOutbound = pkeys.Enforcement(r.subnet, e)
			}
		}
	}
	return info
}

func (r portRules) changesKey(e topology.End) bool {
	return r.subnet.Graph.Nodes[e.Node].EndPort(e.Port) == e.Port && r.subnet.Info(e).MKey != r.key
}

// differs compares only what matters: hardware may ignore the other fields, and would be written for ever.
func (r portRules) differs(e topology.End) bool {
	has, wants := r.subnet.Info(e), r.wanted(e)
	return has.LID != wants.LID || has.LMC != wants.LMC || has.SMLID != wants.SMLID || has.Prefix != wants.Prefix || r.changesKey(e) ||
		has.EnforceInbound != wants.EnforceInbound || has.EnforceOutbound != wants.EnforceOutbound ||
		has.HighLimit != wants.HighLimit ||
		has.NeighborMTU != wants.NeighborMTU || has.OperationalVLs != wants.OperationalVLs || has.HeadOfQueueLife != wants.HeadOfQueueLife
}

// configurePorts gives ports their addresses and link settings, and arms those that have just trained.
func (s *sweep) configurePorts(ctx context.Context) error {
	rules := newPortRules(s.subnet, s.config)
	rules.keepsKeys = s.term.keys.loaded
	rules.qosTables = s.qosTables
	// Hosts that were up under another manager must register with this one.
	reregisters := func(e topology.End) bool {
		info := s.subnet.Info(e)
		return s.term.subnet == nil && info.State == mad.Active && info.Capabilities&mad.CapClientReregister != 0
	}
	var ports, locked []topology.End
	for end := range managedPorts(s.subnet.Graph) {
		switch {
		case s.isLocked(end) && (end == s.subnet.Self || s.subnet.Graph.Nodes[end.Node].IsSwitch()):
			return fmt.Errorf("%s is protected by an M_Key other than the m-key setting; nothing was written", s.names().Name(end.Node))
		case s.isLocked(end):
			locked = append(locked, end)
		case rules.differs(end) || s.mayArm(end) || reregisters(end):
			ports = append(ports, end)
		}
	}
	if len(locked) > 0 {
		s.complain(health.MKeyUnknown, s.atSeveral(locked[0].Node), "host ports left alone: %d, such as %s, whose M_Key is not the m-key setting",
			len(locked), s.names().Port(locked[0]))
	}
	return s.setPorts(ctx, ports, func(e topology.End) mad.PortInfo {
		info := rules.wanted(e).Unchanged()
		if info.ClientReregister = reregisters(e); s.mayArm(e) {
			info.State = mad.Armed
		}
		return info
	})
}

func (s *sweep) isLocked(e topology.End) bool { return !s.client.HoldsMKey(s.subnet.EndInfo(e).MKey) }

// mayArm keeps a port in Init while it has no LID or the switches have no routes.
func (s *sweep) mayArm(e topology.End) bool {
	if e.Port == 0 && !s.subnet.Graph.Nodes[e.Node].EnhancedPort0 {
		return false
	}
	return s.subnet.Info(e).State == mad.Init && s.routes.Plan != nil && s.subnet.Graph.EndPort(e).LID != 0
}

func (s *sweep) activatePorts(ctx context.Context) error {
	if s.tablesFailed {
		return nil
	}
	var ports []topology.End
	for end := range managedPorts(s.subnet.Graph) {
		peer, linked := s.subnet.Graph.Port(end).Peer()
		if s.subnet.Info(end).State == mad.Armed && !s.isLocked(end) && !s.keysFailed[end] && (!linked || s.subnet.Info(peer).State >= mad.Armed) {
			ports = append(ports, end)
		}
	}
	rules := newPortRules(s.subnet, s.config)
	rules.keepsKeys = s.term.keys.loaded
	return s.setPorts(ctx, ports, func(e topology.End) mad.PortInfo {
		info := rules.wanted(e).Unchanged()
		info.State = mad.Active
		return info
	})
}

func (s *sweep) setPorts(ctx context.Context, ports []topology.End, wanted func(topology.End) mad.PortInfo) error {
	var info mad.PortInfo
	return s.client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		info = wanted(ports[i])
		request.SMP(s.subnet.Route(ports[i]), mad.Set, mad.AttrPortInfo, s.subnet.PortModifier(ports[i]))
		request.Store(&info)
	}, func(i int, reply *mad.Packet, err error) {
		if err != nil {
			s.fail(ports[i], fmt.Sprintf("PortInfo of port %d", ports[i].Port), err)
			return
		}
		reply.Load(s.subnet.Info(ports[i]))
	})
}

// configureSwitches sets each switch's lifetime and the tops of its tables.
func (s *sweep) configureSwitches(ctx context.Context) error {
	lifetime, writesTables := uint8(settings.SwitchLifetime.Get(s.config)), s.writesTables()
	wanted := func(node int) mad.SwitchInfo {
		info := s.subnet.Nodes[node].Switch
		if info.LifeTime = lifetime; writesTables {
			info.LinearTop = uint16(len(s.routes.Plan.Tables[node]) - 1)
		}
		if entries, hasTop := multicastEntries(s.subnet, node); hasTop {
			info.MulticastTop = uint16(mad.FirstMulticastLID + entries - 1)
		}
		return info
	}
	var switches []int
	for _, node := range s.subnet.Switches() {
		if wanted(node) != s.subnet.Nodes[node].Switch {
			switches = append(switches, node)
		}
	}
	return s.client.Run(ctx, len(switches), func(i int, request *mad.Packet) {
		info := wanted(switches[i])
		info.PortStateChange = false // setting it would clear news that has not been read
		request.SMP(s.subnet.NodeRoute(switches[i]), mad.Set, mad.AttrSwitchInfo, 0)
		request.Store(&info)
	}, func(i int, reply *mad.Packet, err error) {
		if err != nil {
			s.fail(topology.End{Node: switches[i]}, "SwitchInfo", err)
			return
		}
		reply.Load(&s.subnet.Nodes[switches[i]].Switch)
	})
}
