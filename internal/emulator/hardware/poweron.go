package hardware

import (
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// What every emulated chip offers.
const (
	linearCap      = mad.MaxUnicastLID + 1
	multicastCap   = 1024
	eightVLs       = 4 // as VLCap encodes it
	arbitrationCap = 8
	guidCap        = 8
	switchOwnPKeys = 8
	// A port of an ISR holds 16 P_Keys; later hardware holds more.
	oldPKeyCap, newPKeyCap = 16, 128
)

func (f *Network) addNode(index int) {
	described := &f.wiring.Nodes[index]
	n := &node{index: index, kind: described.Type, ports: make([]port, len(described.Ports))}
	best := mad.SDR
	for number := range described.Ports {
		best = max(best, described.Ports[number].Speed)
	}
	for number := range n.ports {
		n.ports[number] = port{node: n, number: uint8(number), best: best}
	}
	f.nodes = append(f.nodes, n)
	f.powerOn(n)
}

// powerOn puts a node in the state it has after a reset.
func (f *Network) powerOn(n *node) {
	f.edits.Add(1)
	described := &f.wiring.Nodes[n.index]
	n.bootedAt, n.linear, n.multicast, n.adaptive = time.Now(), nil, nil, nil
	for number := range n.ports {
		p := &n.ports[number]
		before := p.settings()
		p.reset(&described.Ports[number])
		f.noteSettings(p, before)
	}
	if n.kind != mad.Switch {
		return
	}
	n.switchInfo = mad.SwitchInfo{
		LinearCap: linearCap, MulticastCap: multicastCap, EnforcementCap: n.linkPKeyCap(),
		EnforcesInbound: true, EnforcesOutbound: true, OptimizedSLToVL: 1, EnhancedPort0: described.EnhancedPort0,
	}
	own := &n.ports[0]
	own.info.Phys, own.info.State = mad.LinkUp, mad.Active
	if described.EnhancedPort0 {
		own.info.State = mad.Init
	}
	own.setSpeed(own.best)
}

func (n *node) isModern() bool { return n.ports[0].best >= mad.QDR }

func (n *node) linkPKeyCap() uint16 {
	if n.isModern() {
		return newPKeyCap
	}
	return oldPKeyCap
}

func (p *port) pkeyCap() int {
	if p.number == 0 {
		return switchOwnPKeys
	}
	return int(p.node.linkPKeyCap())
}

func (p *port) reset(cable *topology.Port) {
	widths := p.widths(cable)
	p.tables, p.counters, p.leaseEnds = nil, nil, time.Time{}
	p.info = mad.PortInfo{
		State: mad.Down, Phys: mad.Polling, DownDefault: mad.Polling,
		WidthSupported: widths, WidthEnabled: widths, WidthActive: mad.Width4X,
		MTUCap: mad.MTU2048, NeighborMTU: 1, VLCap: eightVLs, OperationalVLs: eightVLs,
		HighCap: arbitrationCap, LowCap: arbitrationCap,
	}
	if p.node.isModern() {
		p.info.MTUCap = mad.MTU4096
	}
	if p == p.endPort() {
		p.info.Prefix, p.info.GUIDCap, p.info.ResponseTime = mad.DefaultPrefix, guidCap, 16
		p.info.Capabilities = mad.CapTraps | mad.CapSLMapping | mad.CapSystemGUID | mad.CapVendorClass | mad.CapCapabilityNotice
		if p.node.kind != mad.Switch {
			p.info.Capabilities |= mad.CapClientReregister
		}
		if p.manager != nil {
			p.info.Capabilities |= mad.CapIsSM
		}
	}
	p.support(p.best)
	p.setSpeed(mad.SDR)
}

// support makes the port able, and allowed, to signal at every speed up to best.
func (p *port) support(best mad.Speed) {
	p.best = max(p.best, best)
	info, own := &p.info, &p.endPort().info
	for speed := mad.SDR; speed <= best; speed++ {
		base, ext, ext2 := speed.Bits()
		info.SpeedEnabled |= base &^ info.SpeedSupported
		info.ExtEnabled |= ext &^ info.ExtSupported
		info.Ext2Enabled |= ext2 &^ info.Ext2Supported
		info.SpeedSupported, info.ExtSupported, info.Ext2Supported = info.SpeedSupported|base, info.ExtSupported|ext, info.Ext2Supported|ext2
	}
	if best >= mad.FDR {
		own.Capabilities |= mad.CapExtendedSpeeds
	}
	if best >= mad.XDR {
		own.Capabilities |= mad.CapCapabilities2
		own.Capabilities2 |= mad.Cap2ExtendedSpeeds2
	}
}

func (p *port) setSpeed(speed mad.Speed) {
	p.speed = speed
	p.info.SpeedActive, p.info.ExtActive, p.info.Ext2Active = speed.Bits()
}

func (p *port) allows(speed mad.Speed) bool {
	base, ext, ext2 := speed.Bits()
	switch {
	case speed > p.best:
		return false
	case ext2 != 0:
		return p.info.Ext2Enabled&ext2 != 0
	case ext != 0:
		return p.info.ExtEnabled&ext != 0
	default:
		return p.info.SpeedEnabled&base != 0
	}
}
