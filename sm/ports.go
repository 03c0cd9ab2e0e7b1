package sm

import (
	"cmp"
	"context"
	"errors"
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
	keepsKeys   bool
	prefix, key uint64
	// keepsMKey is set while the key cannot be stored. Protection and lease may be config.Unset.
	keepsMKey         bool
	protection, lease int
	headOfQueue       uint8
	links             linkRules
	// qosTables lacks the ports that keep their high limit.
	qosTables map[topology.End]*qos.Tables
}

func newPortRules(links linkRules, c config.Config) portRules {
	return portRules{
		subnet: links.subnet, links: links, prefix: settings.SubnetPrefix.Get(c), key: settings.MKey.Get(c),
		headOfQueue: uint8(settings.HeadOfQueue.Get(c)), protection: settings.MKeyProtection.Get(c), lease: settings.MKeyLease.Get(c),
	}
}

func (s *sweep) portRules() portRules {
	rules := newPortRules(s.links, s.config)
	rules.keepsKeys, rules.keepsMKey = s.term.keys.loaded, s.keyUnsaved
	return rules
}

// wanted leaves the state as it is.
func (r portRules) wanted(e topology.End) mad.PortInfo {
	g, info := r.subnet.Graph, *r.subnet.Info(e)
	node, port := &g.Nodes[e.Node], g.Port(e)
	if node.EndPort(e.Port) == e.Port {
		info.LID, info.LMC, info.SMLID = port.LID, port.LMC, g.Port(r.subnet.Self).LID
		info.Prefix, info.SubnetTimeout = r.prefix, subnetTimeout
		r.protect(&info)
	}
	if tables := r.qosTables[e]; tables != nil && len(tables.High) > 0 {
		info.HighLimit = tables.HighLimit
	}
	if peer, linked := port.Peer(); linked {
		info.OperationalVLs, info.NeighborMTU = r.links.wanted(e, peer)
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

func (r portRules) protect(info *mad.PortInfo) {
	if !r.keepsMKey {
		info.MKey = r.key
	}
	if r.protection != config.Unset {
		info.ProtectBits = uint8(r.protection)
	}
	if r.lease != config.Unset {
		info.MKeyLease = uint16(r.lease)
	}
}

// changesKey covers the M_Key, its protection level and its lease.
func (r portRules) changesKey(e topology.End) bool {
	if r.subnet.Graph.Nodes[e.Node].EndPort(e.Port) != e.Port {
		return false
	}
	has := r.subnet.Info(e)
	wants := *has
	r.protect(&wants)
	return wants != *has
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
	if err := s.ring.Store(); err != nil {
		s.keyUnsaved = true
		s.complain(health.MKeyUnsaved, health.WholeSubnet, "the ports keep their M_Keys until the new one can be stored: %v", err)
	}
	rules := s.portRules()
	rules.qosTables = s.qosTables
	var ports, rekeyed, locked []topology.End
	for end := range managedPorts(s.subnet.Graph) {
		switch {
		case s.isLocked(end):
			locked = append(locked, end)
		case !s.mayWrite(end) || !rules.differs(end) && !s.mayArm(end):
		case end.Port == 0 && rules.changesKey(end):
			rekeyed = append(rekeyed, end)
		default:
			ports = append(ports, end)
		}
	}
	if len(locked) > 0 {
		s.complain(health.MKeyUnknown, s.atSeveral(locked[0].Node), "host ports left alone: %d, such as %s, whose M_Key is not the m-key setting",
			len(locked), s.names().Port(locked[0]))
	}
	// A switch gets its key when nothing else is under way to it with the old one.
	for _, step := range [][]topology.End{ports, rekeyed} {
		if err := s.setPorts(ctx, step, func(e topology.End) mad.PortInfo {
			info := rules.wanted(e).Unchanged()
			if s.mayArm(e) {
				info.State = mad.Armed
			}
			return info
		}); err != nil {
			return err
		}
	}
	return nil
}

// mayWrite leaves alone a port whose PortInfo is not known for sure, since a Set writes all of it.
func (s *sweep) mayWrite(e topology.End) bool {
	return !s.isLocked(e) && !s.subnet.IsUnread(e, mad.AttrPortInfo)
}

// mayArm keeps a port in Init while it has no LID or the switches have no routes.
func (s *sweep) mayArm(e topology.End) bool {
	if e.Port == 0 && !s.subnet.Graph.Nodes[e.Node].EnhancedPort0 {
		return false
	}
	return s.subnet.Info(e).State == mad.Init && s.routes.Plan != nil && s.subnet.Graph.EndPort(e).LID != 0
}

// activatePorts takes hosts last, since each sends its joins as soon as its port is Active.
func (s *sweep) activatePorts(ctx context.Context) error {
	if s.tablesFailed {
		return nil
	}
	var inner, hosts []topology.End
	for end := range managedPorts(s.subnet.Graph) {
		peer, linked := s.subnet.Graph.Port(end).Peer()
		switch {
		case s.subnet.Info(end).State != mad.Armed || !s.mayWrite(end) || s.keysFailed[end] || linked && s.subnet.Info(peer).State < mad.Armed:
		case s.subnet.Graph.Nodes[end.Node].IsSwitch() || end == s.subnet.Self:
			inner = append(inner, end)
		default:
			hosts = append(hosts, end)
		}
	}
	rules := s.portRules()
	active := func(e topology.End) mad.PortInfo {
		info := rules.wanted(e).Unchanged()
		info.State = mad.Active
		return info
	}
	if err := s.setPorts(ctx, inner, active); err != nil {
		return err
	}
	return s.setPorts(ctx, hosts, active)
}

func (s *sweep) setPorts(ctx context.Context, ports []topology.End, wanted func(topology.End) mad.PortInfo) error {
	var info mad.PortInfo
	var refused []topology.End
	fail := func(e topology.End, err error) { s.fail(e, fmt.Sprintf("PortInfo of port %d", e.Port), err) }
	err := s.client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		info = wanted(ports[i])
		request.SMP(s.subnet.Route(ports[i]), mad.Set, mad.AttrPortInfo, s.subnet.PortModifier(ports[i]))
		request.Store(&info)
	}, func(i int, reply *mad.Packet, err error) {
		switch {
		case errors.Is(err, mad.StatusBadValue) && wanted(ports[i]).State > mad.Init:
			refused = append(refused, ports[i])
		case err != nil:
			fail(ports[i], err)
		default:
			s.loadPort(ports[i], reply, wanted)
		}
	})
	if err != nil {
		return err
	}
	// If the answer to a change of state is lost, the port refuses the repeat: it is in that state already.
	return s.client.Run(ctx, len(refused), func(i int, request *mad.Packet) {
		route := s.subnet.Route(refused[i])
		route.MKey = cmp.Or(wanted(refused[i]).MKey, route.MKey)
		request.SMP(route, mad.Get, mad.AttrPortInfo, s.subnet.PortModifier(refused[i]))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		if err != nil || info.State != wanted(refused[i]).State {
			fail(refused[i], mad.StatusBadValue)
			return
		}
		s.loadPort(refused[i], reply, wanted)
	})
}

// loadPort takes a port's answer for its state. From protection level 1 on, the answer may hide the very key that was just set.
func (s *sweep) loadPort(e topology.End, reply *mad.Packet, wanted func(topology.End) mad.PortInfo) {
	var info mad.PortInfo
	reply.Load(&info)
	if info.MKey == 0 && info.ProtectBits > 0 {
		info.MKey = wanted(e).MKey
	}
	*s.subnet.Info(e) = info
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
		if wanted(node) != s.subnet.Nodes[node].Switch && !s.subnet.IsUnread(topology.End{Node: node}, mad.AttrSwitchInfo) {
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
