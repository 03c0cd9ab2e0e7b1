package hardware

import (
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// plug joins the ports at the ends of a cable that the wiring already has.
func (f *Network) plug(a, b topology.End) {
	near, far := f.port(a), f.port(b)
	near.peer, far.peer = far, near
	near.unplugged, far.unplugged = false, false
	f.fit(near)
	f.retrain(near)
}

// fit gives both ports of a cable the ability to run at its rate.
func (f *Network) fit(p *port) {
	cable := f.wiring.Port(p.end())
	for _, side := range [2]*port{p, p.peer} {
		side.info.WidthEnabled |= cable.Width &^ side.info.WidthSupported
		side.info.WidthSupported |= cable.Width
		side.support(cable.Speed)
	}
}

// retrain takes a port's link down and, if nothing prevents it, up again to
// Init at the best width and speed that the cable and both ends allow.
func (f *Network) retrain(p *port) {
	f.disturbFlows()
	f.drop(p)
	far := p.peer
	if far == nil {
		return
	}
	f.drop(far)
	if p.unplugged || p.node.off || far.node.off || p.info.Phys == mad.Disabled || far.info.Phys == mad.Disabled {
		return
	}
	width, speed := negotiate(p, far, f.wiring.Port(p.end()))
	if width == 0 || speed == 0 {
		return
	}
	for _, side := range [2]*port{p, far} {
		side.accrueNow()
		side.info.State, side.info.Phys, side.info.WidthActive = mad.Init, mad.LinkUp, width
		side.setSpeed(speed)
		f.noteChange(side.node)
	}
}

func negotiate(a, b *port, cable *topology.Port) (width mad.Width, speed mad.Speed) {
	for _, w := range slices.Backward(mad.Widths[:]) {
		if w.Lanes() <= cable.Width.Lanes() && a.info.WidthEnabled&b.info.WidthEnabled&w != 0 {
			width = w
			break
		}
	}
	for speed = cable.Speed; speed > 0 && (!a.allows(speed) || !b.allows(speed)); {
		speed--
	}
	return width, speed
}

func (f *Network) drop(p *port) {
	if p.info.State == mad.Down {
		return
	}
	p.accrueNow()
	p.info.State = mad.Down
	f.rejoin(p)
	p.count(mad.LinkDowned, 1)
	if p.info.Phys != mad.Disabled {
		p.info.Phys = mad.Polling
	}
	f.noteChange(p.node)
}

func (f *Network) noteChange(n *node) {
	if n.kind == mad.Switch && !n.owesTrap {
		n.switchInfo.PortStateChange, n.owesTrap = true, true
		f.changed = append(f.changed, n)
	}
}

// sendTraps sends trap 128 from each switch at which a link changed.
func (f *Network) sendTraps() {
	for _, n := range f.changed {
		n.owesTrap = false
		f.trap(&n.ports[0], mad.LinkChange(n.ports[0].info.LID))
	}
	f.changed = f.changed[:0]
}

// trap sends a notice to the port's manager, once and by the tables as they
// are, so it is lost if its route crosses the very link that failed.
func (f *Network) trap(from *port, notice mad.Notice) {
	if from.info.SMLID == 0 || from.node.off || from.node.mute {
		return
	}
	packet := newPacket()
	packet.Request(from.info.SMLID, mad.ClassSubnet, mad.Trap, mad.AttrNotice, 0)
	packet.SLID = from.info.LID
	packet.Store(&notice)
	if at := f.forward(from, packet); at != nil && at.endPort().manager != nil && !f.loses(from, at) {
		f.outbox = append(f.outbox, delivery{at.endPort().manager, packet})
	}
}
