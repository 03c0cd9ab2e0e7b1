package hardware

import (
	"math"
	"time"

	"isrsh/internal/ib/mad"
)

// admits checks an SMP's M_Key against the end port's (14.2.4). After a violation the
// right key must come within the lease, or the port lets anyone read it, and so take over.
func (f *Network) admits(from, p *port, packet *mad.Packet) bool {
	const lockedForReading = 2
	info := &p.info
	if !p.leaseEnds.IsZero() && !time.Now().Before(p.leaseEnds) {
		info.ProtectBits, p.leaseEnds = 0, time.Time{}
	}
	switch {
	case info.MKey == 0 || info.MKey == packet.MKey():
		p.leaseEnds = time.Time{}
		return true
	case packet.Method() == mad.Get && info.ProtectBits < lockedForReading:
		return true
	}
	if info.MKeyViolations < math.MaxUint16 {
		info.MKeyViolations++
	}
	if info.MKeyLease > 0 && p.leaseEnds.IsZero() {
		p.leaseEnds = time.Now().Add(time.Duration(info.MKeyLease) * time.Second)
	}
	f.trap(p, mad.BadMKey(p.node.kind, info.LID, from.info.LID, packet))
	return false
}

// manage is the subnet management agent of the node entered at a port.
func (f *Network) manage(at *port, packet *mad.Packet) mad.Status {
	if packet.ClassVersion() != 1 {
		return mad.StatusBadVersion
	}
	attr := packet.Attr()
	switch attr {
	case mad.AttrNodeInfo, mad.AttrNodeDescription:
		return f.identity(at, packet)
	case mad.AttrPortInfo:
		return f.portInfo(at, packet)
	case mad.AttrMellanoxPort:
		return mellanoxPort(at, packet)
	case mad.AttrPKeyTable:
		defer f.notePKeys(at.endPort())
		return pkeyTable(at, packet)
	case mad.AttrSLToVL:
		return slToVLTable(at, packet)
	case mad.AttrVLArbitration:
		return arbitrationTable(at, packet)
	case mad.AttrGUIDInfo:
		return f.guidTable(at.endPort(), packet)
	}
	switch n := at.node; {
	case n.kind != mad.Switch:
		return mad.StatusBadAttribute
	case attr == mad.AttrSwitchInfo:
		return n.manageSwitchInfo(packet)
	case attr == mad.AttrLinearTable:
		return n.linearTable(packet)
	case attr >= mad.AttrAdaptiveInfo && attr <= mad.AttrAdaptiveTable:
		return f.manageAdaptive(n, packet)
	case attr == mad.AttrMulticastTable:
		return n.multicastTable(packet)
	default:
		return mad.StatusBadAttribute
	}
}

func (f *Network) identity(at *port, packet *mad.Packet) mad.Status {
	if packet.Method() == mad.Set {
		return mad.StatusBadAttribute
	}
	described := &f.wiring.Nodes[at.node.index]
	if packet.Attr() == mad.AttrNodeDescription {
		packet.Store((*mad.NodeDescription)(&described.Description))
		return 0
	}
	clear(packet.Data())
	packet.Store(&mad.NodeInfo{
		BaseVersion: 1, ClassVersion: 1, Type: described.Type, Ports: uint8(described.PortCount()),
		SystemGUID: described.SystemGUID, GUID: described.GUID, PortGUID: f.wiring.EndPort(at.end()).GUID,
		PartitionCap: uint16(at.endPort().pkeyCap()), DeviceID: described.DeviceID, Revision: described.Revision,
		LocalPort: at.number, VendorID: described.VendorID,
	})
	return 0
}

// addressed returns the port that a modifier names, or nil. On an adapter 0
// stands for the port that the request came in by.
func addressed(at *port, number uint32) *port {
	switch {
	case number == 0:
		return at.endPort()
	case int(number) < len(at.node.ports):
		return &at.node.ports[number]
	default:
		return nil
	}
}

func mellanoxPort(at *port, packet *mad.Packet) mad.Status {
	p := addressed(at, packet.Modifier())
	switch {
	case at.node.ports[0].best < mad.FDR10 && at.best < mad.FDR10:
		return mad.StatusBadAttribute
	case p == nil:
		return mad.StatusBadValue
	}
	var info mad.MellanoxPort
	if p.best == mad.FDR10 || p.speed == mad.FDR10 {
		info.SpeedSupported, info.SpeedEnabled = 1, 1
	}
	if p.speed == mad.FDR10 && p.info.State != mad.Down {
		info.SpeedActive = 1
	}
	packet.Store(&info)
	return 0
}

func (n *node) manageSwitchInfo(packet *mad.Packet) mad.Status {
	info := &n.switchInfo
	if packet.Method() == mad.Set {
		var wanted mad.SwitchInfo
		packet.Load(&wanted)
		if wanted.LinearTop >= info.LinearCap {
			return mad.StatusBadValue
		}
		info.LinearTop, info.MulticastTop, info.LifeTime = wanted.LinearTop, wanted.MulticastTop, wanted.LifeTime
		info.DefaultPort = wanted.DefaultPort
		info.DefaultMulticastPrimaryPort, info.DefaultMulticastOtherPort = wanted.DefaultMulticastPrimaryPort, wanted.DefaultMulticastOtherPort
		info.PortStateChange = info.PortStateChange && !wanted.PortStateChange
	}
	clear(packet.Data())
	packet.Store(info)
	return 0
}
