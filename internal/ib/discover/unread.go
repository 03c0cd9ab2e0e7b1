package discover

import (
	"context"
	"errors"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// repeat asks once more what went unanswered, of the nodes that are still there. It returns what has failed for good.
func (p *pass) repeat(ctx context.Context, failed []Unread) (left []Unread, err error) {
	var signsOfLife, again []question
	for _, f := range failed {
		if errors.Is(f.Err, mad.ErrNoAnswer) && !slices.ContainsFunc(signsOfLife, func(q question) bool { return q.Node == f.Node }) {
			signsOfLife = append(signsOfLife, question{f.End, mad.AttrNodeInfo})
		}
	}
	gone, err := p.askOnce(ctx, signsOfLife)
	for _, f := range failed {
		switch {
		case slices.ContainsFunc(gone, func(g Unread) bool { return g.Node == f.Node }):
			p.faltered = append(p.faltered, p.subnet.Graph.Nodes[f.Node].GUID)
		case errors.Is(f.Err, mad.ErrNoAnswer):
			again = append(again, question{f.End, f.Attr})
		default:
			left = append(left, f)
		}
	}
	if err != nil {
		return nil, err
	}
	failed, err = p.askOnce(ctx, again)
	return append(left, failed...), err
}

// doWithout fills in for an attribute. A node that was never seen whole, and keeps back what it takes to manage it, counts as silent.
func (p *pass) doWithout(unread Unread) {
	s := p.subnet
	described := &s.Graph.Nodes[unread.Node]
	was, known := p.inKnown(unread.End)
	switch {
	case s.IsUnread(unread.End, unread.Attr):
		return
	case unread.Attr == mad.AttrPortInfo && described.EndPort(unread.Port) != unread.Port:
		*s.Info(unread.End) = mad.PortInfo{}
	case unread.Attr == mad.AttrNodeDescription:
		if known {
			described.Description = p.Known.Graph.Nodes[was.Node].Description
		}
	case !known || p.Known.Info(was).LID == 0:
		p.faltered = append(p.faltered, described.GUID)
		return
	case unread.Attr == mad.AttrSwitchInfo:
		s.Nodes[unread.Node].Switch, described.EnhancedPort0 = p.Known.Nodes[was.Node].Switch, p.Known.Graph.Nodes[was.Node].EnhancedPort0
	default:
		*s.Info(unread.End) = *p.Known.Info(was)
	}
	s.Unread = append(s.Unread, unread)
}

// inKnown finds a port in the scan before.
func (p *pass) inKnown(e topology.End) (topology.End, bool) {
	if p.Known == nil {
		return e, false
	}
	node, found := p.Known.Graph.Find(p.subnet.Graph.Nodes[e.Node].GUID)
	return topology.End{Node: node, Port: e.Port}, found && int(e.Port) < len(p.Known.Nodes[node].Ports)
}

func (p *pass) isUnreadPort(e topology.End) bool { return p.subnet.IsUnread(e, mad.AttrPortInfo) }

// fillUnreadPorts gives each unread port with a link what the far end knows of that.
func (p *pass) fillUnreadPorts() {
	s := p.subnet
	for _, unread := range s.Unread {
		peer, linked := s.Graph.Port(unread.End).Peer()
		if unread.Attr != mad.AttrPortInfo || !linked || p.isUnreadPort(peer) {
			continue
		}
		info, far := s.Info(unread.End), s.Info(peer)
		info.State, info.Phys, info.NeighborMTU, info.OperationalVLs = far.State, far.Phys, far.NeighborMTU, far.OperationalVLs
		info.MTUCap, info.VLCap = far.NeighborMTU, far.OperationalVLs
		info.WidthActive, info.SpeedActive, info.ExtActive, info.Ext2Active = far.WidthActive, far.SpeedActive, far.ExtActive, far.Ext2Active
	}
}

// exclude reports whether the pass met something new that the next must leave out: a link with an unread
// port that is not in service, which no manager can bring up, or for a manager a switch with an unknown M_Key.
func (p *pass) exclude() bool {
	s, before := p.subnet, len(p.shunned)+len(p.locked)
	for _, unread := range s.Unread {
		if unread.Attr == mad.AttrPortInfo && s.Graph.Port(unread.End).Linked() && s.Info(unread.End).State != mad.Active && unread.End != s.Self {
			p.shunned[socket{s.Graph.Nodes[unread.Node].GUID, unread.Port}] = true
		}
	}
	for _, node := range s.Switches() {
		if p.Acknowledge && node != s.Self.Node && !p.client.HoldsMKey(s.Nodes[node].Ports[0].MKey) {
			p.locked[s.Graph.Nodes[node].GUID] = s.Graph.Nodes[node].Description
		}
	}
	return len(p.shunned)+len(p.locked) > before
}

// bars notes a probe that found a switch to leave out.
func (p *pass) bars(pr *probe) bool {
	description, locked := p.locked[pr.found.GUID]
	if !locked && !p.Barred[pr.found.GUID] {
		return false
	}
	p.subnet.Barred = append(p.subnet.Barred, Barred{pr.found.GUID, description, pr.from, locked})
	return true
}

// revealKeys tries the client's other keys on the ports just asked that hide theirs. To read with a wrong key is no violation there.
func (p *pass) revealKeys(ctx context.Context, asked []question) error {
	s := p.subnet
	for _, key := range p.client.MKeys() {
		var hidden []topology.End
		for _, q := range asked {
			if key != 0 && q.attr == mad.AttrPortInfo && s.HidesMKey(q.End) && s.Route(q.End).MKey != key {
				hidden = append(hidden, q.End)
			}
		}
		if err := p.client.Run(ctx, len(hidden), func(i int, request *mad.Packet) {
			request.SMP(mad.Route{Path: s.Route(hidden[i]).Path, MKey: key}, mad.Get, mad.AttrPortInfo, uint32(hidden[i].Port))
		}, func(i int, reply *mad.Packet, err error) {
			if err == nil {
				reply.Load(s.Info(hidden[i]))
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
