package sm

import (
	"context"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// linkRules works out the lanes and the MTU of each link. Both ends agree on those when the link comes
// up, so one that is in service keeps what it has, whoever set that, unless the user asks for a change.
type linkRules struct {
	subnet *discover.Subnet
	maxVLs uint8
	change laneChange
}

// laneChange says which links in service get other lanes.
type laneChange int

const (
	noLinks laneChange = iota
	linksOverTheLimit
	allLinks
)

func newLinkRules(subnet *discover.Subnet, c config.Config, change laneChange) linkRules {
	return linkRules{subnet, settings.VLCodes[settings.MaxVLs.Get(c)], change}
}

// changeOfLanes goes by the settings under which a master last swept. A new master changes none.
func changeOfLanes(swept bool, before, after config.Config) laneChange {
	if swept && !config.Same(before, after, settings.MaxVLs.Decl) {
		return allLinks
	}
	return noLinks
}

// best returns what a link would get if it came up now.
func (r linkRules) best(near, far *mad.PortInfo) (lanes uint8, mtu mad.MTU) {
	return min(near.VLCap, far.VLCap, r.maxVLs), min(near.MTUCap, far.MTUCap)
}

func (r linkRules) wanted(e, peer topology.End) (lanes uint8, mtu mad.MTU) {
	near, far := r.subnet.Info(e), r.subnet.Info(peer)
	lanes, mtu = r.best(near, far)
	if near.State != mad.Active || far.State != mad.Active {
		return lanes, mtu
	}
	if near.NeighborMTU == far.NeighborMTU && near.NeighborMTU != 0 {
		mtu = near.NeighborMTU
	}
	changes := r.change == allLinks || r.change == linksOverTheLimit && near.OperationalVLs > r.maxVLs
	unread := r.subnet.IsUnread(e, mad.AttrPortInfo) || r.subnet.IsUnread(peer, mad.AttrPortInfo)
	if near.OperationalVLs == far.OperationalVLs && near.OperationalVLs != 0 && (!changes || unread) {
		lanes = near.OperationalVLs
	}
	return lanes, mtu
}

// resets lists one end of each host's link that is in service and gets other lanes or another MTU. Like OpenSM we reset
// those, and not the links between switches, over which the sweep itself goes. The end is one that still answers afterwards.
func (r linkRules) resets() (ends []topology.End) {
	g := r.subnet.Graph
	for end, port := range g.EndPorts() {
		peer, linked := port.Peer()
		if !linked || r.subnet.Info(end).State != mad.Active || r.subnet.Info(peer).State != mad.Active || peer == r.subnet.Self {
			continue
		}
		lanes, mtu := r.wanted(end, peer)
		differs := func(info *mad.PortInfo) bool { return info.OperationalVLs != lanes || info.NeighborMTU != mtu }
		switch {
		case !differs(r.subnet.Info(end)) && !differs(r.subnet.Info(peer)):
		case end == r.subnet.Self:
			ends = append(ends, end)
		default:
			ends = append(ends, peer)
		}
	}
	return ends
}

// kept lists one end of each link in service that keeps other lanes or another MTU than it would come up with.
func (r linkRules) kept() (ends []topology.End) {
	for a, b := range r.subnet.Graph.Cables() {
		lanes, mtu := r.wanted(a, b)
		if bestLanes, bestMTU := r.best(r.subnet.Info(a), r.subnet.Info(b)); lanes != bestLanes || mtu != bestMTU {
			ends = append(ends, a)
		}
	}
	return ends
}

// planLinks notes the links to reset, before their new settings hide the difference. It sends nothing.
func (s *sweep) planLinks(context.Context) error {
	change := changeOfLanes(s.term.subnet != nil, s.term.config, s.config)
	if change == noLinks && s.depth&Reconfigure != 0 && s.orders.command != mad.SMHandover {
		change = linksOverTheLimit
	}
	s.links = newLinkRules(s.subnet, s.config, change)
	s.resets = s.links.resets()
	over := slices.DeleteFunc(s.links.kept(), func(e topology.End) bool { return s.subnet.Info(e).OperationalVLs <= s.links.maxVLs })
	if len(over) > 0 {
		s.complain(health.LanesKept, s.atSeveral(over[0].Node), "links in service that keep more lanes than mopvl allows: %d, such as that from %s; "+
			"sm-info sm-initiate-fabric-configuration set changes them, and resets those of hosts", len(over), s.names().Link(over[0]))
	}
	return nil
}

// resetLinks has links train anew, the manager's own last. The next round brings them up.
func (s *sweep) resetLinks(ctx context.Context) error {
	ends := slices.DeleteFunc(s.resets, func(e topology.End) bool {
		peer, _ := s.subnet.Graph.Port(e).Peer()
		return !s.mayWrite(e) || !s.mayWrite(peer)
	})
	own := slices.Contains(ends, s.subnet.Self)
	for _, end := range ends {
		peer, _ := s.subnet.Graph.Port(end).Peer()
		s.revisit = append(s.revisit, s.guid(end.Node), s.guid(peer.Node))
	}
	down := func(e topology.End) mad.PortInfo {
		info := s.subnet.Info(e).Unchanged()
		info.State = mad.Down
		return info
	}
	err := s.setPorts(ctx, slices.DeleteFunc(ends, func(e topology.End) bool { return e == s.subnet.Self }), down)
	if err != nil || !own {
		return err
	}
	return s.setPorts(ctx, []topology.End{s.subnet.Self}, down)
}
