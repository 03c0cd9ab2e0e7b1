package discover

import (
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// FindLosses reads the ports of the switches that report a change, and follows up each link that is down. It returns
// the subnet without those links, and the nodes that are left at their ends. It sends nothing over a link
// before it has seen that one up, so it waits for no dead switch.
//
// The subnet is nil unless links between switches have gone and nothing else has changed. It is
// good for routing, and as Previous for a Scan of those nodes. Its PortInfo is s's own, and must not be changed.
func (s *Subnet) FindLosses(ctx context.Context, client *mad.Client, reporters []int) (left *Subnet, changed []mad.GUID, err error) {
	l := &lossSearch{Subnet: s, listed: map[topology.End]bool{}, up: map[topology.End]bool{}, down: make([][]uint8, len(s.Nodes))}
	l.want(s.Self)
	for _, node := range reporters {
		for port := range s.Nodes[node].Ports {
			l.want(topology.End{Node: node, Port: uint8(port)})
		}
	}
	for l.walk(); len(l.wanted) > 0 && !l.unsure; {
		if err := l.read(ctx, client, l.nextPorts()); err != nil {
			return nil, nil, err
		}
	}
	if l.unsure || !l.trunkLost {
		return nil, nil, nil
	}
	for _, node := range l.order {
		if l.down[node] != nil {
			changed = append(changed, s.Graph.Nodes[node].GUID)
		}
	}
	return l.remainder(), changed, nil
}

// lossSearch knows nodes by their indexes in the subnet before the losses.
type lossSearch struct {
	*Subnet
	// wanted has the ports that are yet to be read, and listed all that have ever been in it.
	wanted []topology.End
	listed map[topology.End]bool
	// up has the ports that were read and are as before.
	up map[topology.End]bool
	// down has each node's ports whose link has gone.
	down [][]uint8
	// trunkLost tells that one of those joined two switches, and unsure that it takes a Scan to tell what has happened.
	trunkLost, unsure bool

	// order has the nodes that are left as a Scan would find them, and via the port that leads to each.
	order []int
	via   []topology.End
}

// unreached is the via of a node that is cut off.
var unreached = topology.End{Node: -1}

func (l *lossSearch) want(e topology.End) {
	if !l.listed[e] && !l.IsUnread(e, mad.AttrPortInfo) {
		l.listed[e], l.wanted = true, append(l.wanted, e)
	}
}

func (l *lossSearch) isDown(e topology.End) bool { return slices.Contains(l.down[e.Node], e.Port) }

// leadsOn reports whether a directed route may leave by a port.
func (l *lossSearch) leadsOn(e topology.End) bool {
	return (l.Graph.Nodes[e.Node].IsSwitch() || e == l.Self) && !l.isDown(e)
}

// walk goes breadth first over the links that are not known to be down.
func (l *lossSearch) walk() {
	if l.via == nil {
		l.order, l.via = make([]int, 0, len(l.Nodes)), make([]topology.End, len(l.Nodes))
	}
	for node := range l.via {
		l.via[node] = unreached
	}
	l.order, l.via[l.Self.Node] = append(l.order[:0], l.Self.Node), l.Self
	for i := 0; i < len(l.order); i++ {
		for port, peer := range l.Graph.Nodes[l.order[i]].Links() {
			if from := (topology.End{Node: l.order[i], Port: port}); l.via[peer.Node] == unreached && l.leadsOn(from) {
				l.order, l.via[peer.Node] = append(l.order, peer.Node), from
			}
		}
	}
}

// nextPorts returns, for each wanted port, the first on the way there that has not been seen up, or else itself.
func (l *lossSearch) nextPorts() (ports []topology.End) {
	l.wanted = slices.DeleteFunc(l.wanted, func(e topology.End) bool { return l.via[e.Node] == unreached })
	taken := map[topology.End]bool{}
	for _, next := range l.wanted {
		for node := next.Node; node != l.Self.Node; node = l.via[node].Node {
			if !l.up[l.via[node]] {
				next = l.via[node]
			}
		}
		if !taken[next] {
			taken[next], ports = true, append(ports, next)
		}
	}
	return ports
}

func (l *lossSearch) pathTo(node int, path mad.Path) mad.Path {
	for ; node != l.Self.Node; node = l.via[node].Node {
		path = append(path, l.via[node].Port)
	}
	slices.Reverse(path)
	return path
}

func (l *lossSearch) read(ctx context.Context, client *mad.Client, ports []topology.End) error {
	for _, e := range ports {
		if l.IsUnread(e, mad.AttrPortInfo) || len(l.pathTo(e.Node, nil)) > mad.MaxHops {
			l.unsure = true
			return nil
		}
	}
	var info mad.PortInfo
	var lost []topology.End
	err := client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		route := mad.Route{Path: l.pathTo(ports[i].Node, nil), MKey: l.Route(ports[i]).MKey}
		request.SMP(route, mad.Get, mad.AttrPortInfo, uint32(ports[i].Port))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		switch {
		case err == nil && info.State == mad.Down && l.Graph.Port(ports[i]).Linked():
			lost = append(lost, ports[i])
		case err == nil && l.isAsBefore(ports[i], &info):
			l.up[ports[i]] = true
		default:
			l.unsure = true
		}
	})
	for _, e := range ports {
		l.listed[e] = true
	}
	l.wanted = slices.DeleteFunc(l.wanted, func(e topology.End) bool { return l.up[e] || slices.Contains(lost, e) })
	news := slices.DeleteFunc(lost, l.isDown)
	for _, e := range news {
		l.noteDown(e)
	}
	if len(news) > 0 {
		l.walk()
	}
	return err
}

// isAsBefore relies on this: a link that has trained anew is not Active until a manager has been there.
func (l *lossSearch) isAsBefore(e topology.End, now *mad.PortInfo) bool {
	was := l.Info(e)
	if now.State != was.State || l.Graph.Port(e).Linked() && now.State != mad.Active {
		return false
	}
	return l.Graph.Nodes[e.Node].EndPort(e.Port) != e.Port ||
		now.LID == was.LID && now.SMLID == was.SMLID && now.MKey == was.MKey && now.ProtectBits == was.ProtectBits
}

// noteDown also asks after the switch at the far end, which may be dead.
func (l *lossSearch) noteDown(e topology.End) {
	if l.isDown(e) {
		return
	}
	far, _ := l.Graph.Port(e).Peer()
	l.down[e.Node] = append(l.down[e.Node], e.Port)
	l.down[far.Node] = append(l.down[far.Node], far.Port)
	if !l.Graph.Nodes[far.Node].IsSwitch() {
		return
	}
	l.trunkLost = l.trunkLost || l.Graph.Nodes[e.Node].IsSwitch()
	l.want(far)
	// After a second link, all its neighbours are asked at once and not one by one.
	if len(l.down[far.Node]) == 2 {
		for _, peer := range l.Graph.Nodes[far.Node].Links() {
			if l.Graph.Nodes[peer.Node].IsSwitch() {
				l.want(peer)
			}
		}
	}
}
