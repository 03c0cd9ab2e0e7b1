package discover

import (
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// probe is a look through one port at whatever lies behind it.
type probe struct {
	from                 topology.End
	found                mad.NodeInfo
	answered, fromMemory bool
	admitted             uint64
}

// explore looks through the open ports of one level and returns the next.
func (p *pass) explore(ctx context.Context, level []arrival) ([]arrival, error) {
	probes := p.openPorts(level)
	var unknown []*probe
	for i := range probes {
		if !p.remember(&probes[i]) {
			unknown = append(unknown, &probes[i])
		}
	}
	if err := p.look(ctx, unknown); err != nil {
		return nil, err
	}
	if err := p.recheck(ctx, unknown); err != nil {
		return nil, err
	}
	// Answers are taken in the order of the ports, so that the result does not depend on timing.
	var next []arrival
	for i := range probes {
		if a, isNew := p.link(&probes[i]); isNew {
			next = append(next, a)
		}
	}
	return next, nil
}

func (p *pass) look(ctx context.Context, probes []*probe) error {
	var path mad.Path
	return p.client.Run(ctx, len(probes), func(i int, request *mad.Packet) {
		from := probes[i].from
		route := p.subnet.Route(from) // a neighbour's key is the likeliest
		path = append(append(path[:0], route.Path...), from.Port)
		request.SMP(mad.Route{Path: path, MKey: route.MKey}, mad.Get, mad.AttrNodeInfo, 0)
	}, func(i int, reply *mad.Packet, err error) {
		if pr := probes[i]; err == nil {
			reply.Load(&pr.found)
			pr.answered, pr.admitted = isSane(&pr.found) && pr.found.LocalPort > 0 && p.strikes[pr.found.GUID] < strikesToIgnore, reply.MKey()
		}
	})
}

// recheck reads again each port behind which nothing answered: a link that has gone down since
// it was read is no silent node. Where a node used to answer, it gets a second chance.
func (p *pass) recheck(ctx context.Context, probes []*probe) error {
	probes = slices.DeleteFunc(probes, func(pr *probe) bool { return pr.answered || p.isUnreadPort(pr.from) })
	questions := make([]question, len(probes))
	for i, pr := range probes {
		questions[i] = question{pr.from, mad.AttrPortInfo}
	}
	if err := p.ask(ctx, questions); err != nil || len(p.faltered) > 0 {
		return err
	}
	return p.look(ctx, slices.DeleteFunc(probes, func(pr *probe) bool {
		was, known := p.inKnown(pr.from)
		return !known || !p.Known.Graph.Port(was).Linked() || p.subnet.Info(pr.from).State <= mad.Down
	}))
}

func (p *pass) openPorts(level []arrival) []probe {
	s, room := p.subnet, 0
	for _, a := range level {
		room += s.Graph.Nodes[a.Node].PortCount()
	}
	probes := make([]probe, 0, room)
	for _, a := range level {
		node := &s.Graph.Nodes[a.Node]
		for number := 1; number < len(node.Ports); number++ {
			from := topology.End{Node: a.Node, Port: uint8(number)}
			switch {
			case !node.IsSwitch() && from != s.Self, node.Ports[number].Linked(), p.shunned[socket{node.GUID, from.Port}]:
			case s.Info(from).State <= mad.Down && !p.isUnreadPort(from):
			case len(s.Route(from).Path) == mad.MaxHops:
				s.Silent = append(s.Silent, from)
			default:
				probes = append(probes, probe{from: from})
			}
		}
	}
	return probes
}

// rememberedPeer returns, as an end in Previous, what a trusted switch's port
// led to, provided that is trusted too.
func (p *pass) rememberedPeer(from topology.End) (topology.End, bool) {
	if p.earlier[from.Node] < 0 {
		return topology.End{}, false
	}
	peer, linked := p.Previous.Graph.Nodes[p.earlier[from.Node]].Ports[from.Port].Peer()
	return peer, linked && !p.Changed[p.Previous.Graph.Nodes[peer.Node].GUID]
}

// remember answers a probe from the previous scan if it can.
func (p *pass) remember(pr *probe) bool {
	peer, known := p.rememberedPeer(pr.from)
	if !known {
		return false
	}
	node := &p.Previous.Graph.Nodes[peer.Node]
	pr.answered, pr.fromMemory, pr.admitted = true, true, p.Previous.Nodes[peer.Node].admitted
	pr.found = mad.NodeInfo{
		Type: node.Type, Ports: uint8(node.PortCount()), LocalPort: peer.Port,
		GUID: node.GUID, SystemGUID: node.SystemGUID, PortGUID: p.Previous.Graph.EndPort(peer).GUID,
		VendorID: node.VendorID, DeviceID: node.DeviceID, Revision: node.Revision,
		PartitionCap: p.Previous.Nodes[peer.Node].PartitionCap,
	}
	return true
}

// link enters what a probe found in the graph.
func (p *pass) link(pr *probe) (a arrival, isNew bool) {
	s := p.subnet
	switch state := s.Info(pr.from).State; {
	case !pr.answered && state <= mad.Down, pr.answered && p.shunned[socket{pr.found.GUID, pr.found.LocalPort}]:
		return arrival{}, false
	case !pr.answered:
		s.Silent = append(s.Silent, pr.from)
		return arrival{}, false
	case p.bars(pr):
		return arrival{}, false
	case p.contested[pr.found.GUID] && state != mad.Active:
		p.impostors = append(p.impostors, Duplicate{GUID: pr.found.GUID, Second: pr.from})
		return arrival{}, false
	}
	if first, clash := p.clashes(pr); clash {
		s.Duplicates = append(s.Duplicates, Duplicate{pr.found.GUID, first, pr.from})
		return arrival{}, false
	}
	index, known := s.Graph.Find(pr.found.GUID)
	if !known || pr.found.Type != mad.Switch {
		a, isNew = p.arrive(&pr.found, s.Route(pr.from).Path.Then(pr.from.Port), pr.fromMemory)
		index, _ = s.Graph.Find(pr.found.GUID)
		s.Nodes[index].admitted = pr.admitted
	}
	s.Graph.Connect(pr.from, topology.End{Node: index, Port: pr.found.LocalPort}, 0, 0)
	// A link that has just trained means news at its far end too, whose trap may be lost.
	if !pr.fromMemory && pr.found.Type == mad.Switch && p.earlier[index] >= 0 && s.Info(pr.from).State != mad.Active {
		p.doubted = append(p.doubted, pr.found.GUID)
	}
	return a, isNew
}

// clashes reports whether a probe found a known GUID where that node cannot
// be, and returns the port that leads to the known one.
func (p *pass) clashes(pr *probe) (first topology.End, clash bool) {
	g := p.subnet.Graph
	index, known := g.Find(pr.found.GUID)
	if near, linked := g.Port(pr.from).Peer(); linked && (!known || near != topology.End{Node: index, Port: pr.found.LocalPort}) {
		// Another node claimed to be this one, entered by this very port.
		pr.found.GUID = g.Nodes[pr.from.Node].GUID
		return near, true
	}
	if !known {
		return topology.End{}, false
	}
	node, far := &g.Nodes[index], topology.End{Node: index, Port: pr.found.LocalPort}
	first = wayInto(node, pr.from)
	if node.Type != pr.found.Type || node.PortCount() != int(pr.found.Ports) || far == pr.from {
		return first, true
	}
	if peer, linked := g.Port(far).Peer(); linked {
		return peer, peer != pr.from
	}
	return first, p.earlier[index] < 0 && p.subnet.Info(far).State == mad.Down
}
