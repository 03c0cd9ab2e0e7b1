package discover

import (
	"cmp"
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// question is one attribute to get from a node, or to set.
type question struct {
	topology.End
	attr mad.Attr
}

// read learns all about the nodes of one level but their links.
func (p *pass) read(ctx context.Context, level []arrival) error {
	var nodes, ports []question
	for _, a := range level {
		if a.trusted {
			ports = p.recall(a, ports)
			continue
		}
		if a.firstOfNode {
			nodes = append(nodes, question{a.End, mad.AttrNodeDescription})
		}
		nodes = append(nodes, question{a.End, mad.AttrPortInfo})
		if node := &p.subnet.Graph.Nodes[a.Node]; node.IsSwitch() {
			nodes = append(nodes, question{a.End, mad.AttrSwitchInfo})
			for number := 1; number < len(node.Ports); number++ {
				ports = append(ports, question{topology.End{Node: a.Node, Port: uint8(number)}, mad.AttrPortInfo})
			}
		}
	}
	if err := p.ask(ctx, nodes); err != nil {
		return err
	}
	if err := p.revealKeys(ctx, nodes); err != nil {
		return err
	}
	if err := p.acknowledge(ctx, nodes); err != nil {
		return err
	}
	return p.ask(ctx, ports)
}

// recall fills in a trusted arrival from the previous scan, and adds to
// questions the ports that must be read all the same.
func (p *pass) recall(a arrival, questions []question) []question {
	was, node := p.earlier[a.Node], &p.subnet.Nodes[a.Node]
	before, described := &p.Previous.Graph.Nodes[was], &p.subnet.Graph.Nodes[a.Node]
	described.Description, described.EnhancedPort0 = before.Description, before.EnhancedPort0
	if !before.IsSwitch() {
		node.Ports[a.Port] = p.Previous.Nodes[was].Ports[a.Port]
		return questions
	}
	node.Switch = p.Previous.Nodes[was].Switch
	copy(node.Ports, p.Previous.Nodes[was].Ports)
	for port, peer := range before.Links() {
		if p.Changed[p.Previous.Graph.Nodes[peer.Node].GUID] {
			questions = append(questions, question{topology.End{Node: a.Node, Port: port}, mad.AttrPortInfo})
		}
	}
	return questions
}

// ask puts the answers into the subnet. A question that fails costs only its own answer, unless the whole node has gone.
func (p *pass) ask(ctx context.Context, questions []question) error {
	failed, err := p.askOnce(ctx, questions)
	if err != nil || len(failed) == 0 {
		return err
	}
	if failed, err = p.repeat(ctx, failed); err != nil {
		return err
	}
	slices.SortFunc(failed, func(a, b Unread) int {
		return cmp.Or(a.Node-b.Node, cmp.Compare(a.Port, b.Port), cmp.Compare(a.Attr, b.Attr))
	})
	for _, unread := range failed {
		p.doWithout(unread)
	}
	return nil
}

func (p *pass) askOnce(ctx context.Context, questions []question) (failed []Unread, err error) {
	s := p.subnet
	var description mad.NodeDescription
	err = p.client.Run(ctx, len(questions), func(i int, request *mad.Packet) {
		q, modifier := questions[i], uint32(0)
		if q.attr == mad.AttrPortInfo || q.attr == mad.AttrMellanoxPort {
			modifier = uint32(q.Port)
		}
		request.SMP(s.Route(q.End), mad.Get, q.attr, modifier)
	}, func(i int, reply *mad.Packet, err error) {
		q := questions[i]
		described := &s.Graph.Nodes[q.Node]
		switch {
		case q.attr == mad.AttrMellanoxPort:
			p.noteFDR10(q.End, reply, err)
		case err != nil:
			failed = append(failed, Unread{q.End, q.attr, err})
		case q.attr == mad.AttrNodeDescription:
			reply.Load(&description)
			described.Description = string(description)
		case q.attr == mad.AttrSwitchInfo:
			reply.Load(&s.Nodes[q.Node].Switch)
			described.EnhancedPort0 = s.Nodes[q.Node].Switch.EnhancedPort0
		case q.attr == mad.AttrPortInfo:
			reply.Load(s.Info(q.End))
		}
	})
	return failed, err
}

// acknowledge clears PortStateChange on the switches among those just asked
// that have it set. A failure only costs another look at the next sweep.
func (p *pass) acknowledge(ctx context.Context, asked []question) error {
	s := p.subnet
	flagged := slices.DeleteFunc(asked, func(q question) bool {
		return !p.Acknowledge || q.attr != mad.AttrSwitchInfo || !s.Nodes[q.Node].Switch.PortStateChange ||
			!p.client.HoldsMKey(s.Info(q.End).MKey) || s.IsUnread(q.End, q.attr)
	})
	return p.client.Run(ctx, len(flagged), func(i int, request *mad.Packet) {
		request.SMP(s.Route(flagged[i].End), mad.Set, mad.AttrSwitchInfo, 0)
		request.Store(&s.Nodes[flagged[i].Node].Switch)
	}, func(i int, _ *mad.Packet, err error) {
		s.Nodes[flagged[i].Node].Switch.PortStateChange = err != nil
	})
}

// settleRates copies addresses, widths and speeds from PortInfo into the graph.
func (p *pass) settleRates(ctx context.Context) error {
	s := p.subnet
	var perhapsFDR10 []question
	for index := range s.Nodes {
		node := &s.Graph.Nodes[index]
		for number := range node.Ports {
			end := topology.End{Node: index, Port: uint8(number)}
			port, info := &node.Ports[number], s.Info(end)
			port.Width, port.Speed = info.WidthActive, info.Speed(s.EndInfo(end))
			if node.EndPort(end.Port) == end.Port {
				port.LID, port.LMC = info.LID, info.LMC
			}
			if port.Speed != mad.QDR || !port.Linked() || !node.IsSwitch() || !mayRunFDR10(node) {
				continue
			}
			if _, same := p.rememberedPeer(end); !same {
				perhapsFDR10 = append(perhapsFDR10, question{end, mad.AttrMellanoxPort})
			} else {
				port.Speed = p.Previous.Graph.Nodes[p.earlier[index]].Ports[number].Speed
			}
		}
	}
	err := p.ask(ctx, perhapsFDR10)
	for a, b := range s.Graph.Cables() {
		if near, far := s.Graph.Port(a), s.Graph.Port(b); near.Speed == mad.FDR10 || far.Speed == mad.FDR10 {
			near.Speed, far.Speed = mad.FDR10, mad.FDR10
		}
	}
	return err
}

// mayRunFDR10 leaves out the switches that are known to predate FDR10: some
// answer an attribute they do not know with silence, which costs a timeout.
func mayRunFDR10(node *topology.Node) bool {
	const infiniScaleIV = 0xbd36
	return node.DeviceID != infiniScaleIV && (node.VendorID == mad.VendorMellanox || node.VendorID == 0 || node.DeviceID >= 0xc738)
}

func (p *pass) noteFDR10(e topology.End, reply *mad.Packet, err error) {
	if err != nil {
		return
	}
	var info mad.MellanoxPort
	if reply.Load(&info); info.SpeedActive&1 != 0 {
		p.subnet.Graph.Port(e).Speed = mad.FDR10
	}
}
