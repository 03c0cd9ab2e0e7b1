package hardware

import (
	"cmp"

	"isrsh/internal/ib/mad"
)

func (f *Network) portInfo(at *port, packet *mad.Packet) mad.Status {
	p := addressed(at, packet.Modifier()&^mad.ExtendedSpeeds)
	if p == nil {
		return mad.StatusBadValue
	}
	var status mad.Status
	knowsKey := packet.MKey() == p.endPort().info.MKey
	if packet.Method() == mad.Set {
		var wanted mad.PortInfo
		packet.Load(&wanted)
		if packet.Modifier()&mad.ExtendedSpeeds == 0 {
			wanted.ExtEnabled, wanted.Ext2Enabled = 0, 0
		}
		if knowsKey = true; p.accepts(&wanted) {
			f.setPortInfo(p, &wanted)
		} else {
			status = mad.StatusBadValue
		}
	}
	shown := p.info
	shown.LocalPort = at.number
	if !knowsKey && shown.ProtectBits != 0 {
		shown.MKey = 0
	}
	clear(packet.Data())
	packet.Store(&shown)
	return status
}

// accepts checks a Set against the port's state machine and abilities (14.2.5.6).
func (p *port) accepts(wanted *mad.PortInfo) bool {
	info := &p.info
	switch wanted.State {
	case 0, mad.Down:
	case mad.Armed:
		if info.State != mad.Init && p.number != 0 {
			return false
		}
	case mad.Active:
		if info.State < mad.Armed || p.peer != nil && p.peer.info.State < mad.Armed {
			return false
		}
	default:
		return false
	}
	if p == p.endPort() && (wanted.LID > mad.MaxUnicastLID || wanted.SMLID > mad.MaxUnicastLID) {
		return false
	}
	return wanted.Phys <= mad.Disabled && wanted.DownDefault <= mad.Polling &&
		(wanted.WidthEnabled == 0 || wanted.WidthEnabled&info.WidthSupported != 0) &&
		(wanted.SpeedEnabled == 0 || wanted.SpeedEnabled&info.SpeedSupported != 0) &&
		wanted.NeighborMTU <= info.MTUCap && wanted.OperationalVLs <= info.VLCap
}

func (f *Network) setPortInfo(p *port, wanted *mad.PortInfo) {
	defer f.noteSettings(p, p.settings())
	info := &p.info
	if p.ipoib != nil && (wanted.ClientReregister || wanted.LID != info.LID || wanted.State == mad.Active && info.State != mad.Active) {
		defer f.rejoin(p)
	}
	if p == p.endPort() {
		info.MKey, info.MKeyLease, info.ProtectBits = wanted.MKey, wanted.MKeyLease, wanted.ProtectBits
		info.Prefix, info.LID, info.LMC = wanted.Prefix, wanted.LID, wanted.LMC
		info.SMLID, info.SMSL, info.SubnetTimeout = wanted.SMLID, wanted.SMSL, wanted.SubnetTimeout
		info.MKeyViolations, info.PKeyViolations, info.QKeyViolations = wanted.MKeyViolations, wanted.PKeyViolations, wanted.QKeyViolations
		info.InitReply = wanted.InitReply
	} else {
		info.EnforceInbound, info.EnforceOutbound = wanted.EnforceInbound, wanted.EnforceOutbound
		info.StallCount = wanted.StallCount
	}
	if p.node.kind != mad.Adapter {
		info.HeadOfQueueLife = wanted.HeadOfQueueLife
	}
	info.HighLimit, info.LocalPhyErrors, info.OverrunErrors = wanted.HighLimit, wanted.LocalPhyErrors, wanted.OverrunErrors
	info.NeighborMTU = cmp.Or(wanted.NeighborMTU, info.NeighborMTU)
	info.OperationalVLs = cmp.Or(wanted.OperationalVLs, info.OperationalVLs)
	info.DownDefault = cmp.Or(wanted.DownDefault, info.DownDefault)
	p.enableRates(wanted)

	switch {
	case p.number == 0:
		// A switch's own port has no link to lose, and no state unless it is enhanced.
		if wanted.State >= mad.Armed && p.node.switchInfo.EnhancedPort0 {
			info.State = wanted.State
		}
	case wanted.Phys == mad.Disabled:
		info.Phys = mad.Disabled
		f.retrain(p)
	case wanted.Phys != 0:
		info.Phys = mad.Polling
		f.retrain(p)
	case wanted.State == mad.Down:
		f.retrain(p)
	case wanted.State != 0:
		info.State = wanted.State
	}
}

// enableRates takes over the widths and speeds that the link may train to next time.
func (p *port) enableRates(wanted *mad.PortInfo) {
	const noExtendedSpeeds = 30
	info := &p.info
	info.WidthEnabled = cmp.Or(wanted.WidthEnabled&info.WidthSupported, info.WidthEnabled)
	info.SpeedEnabled = cmp.Or(wanted.SpeedEnabled&info.SpeedSupported, info.SpeedEnabled)
	if wanted.ExtEnabled == noExtendedSpeeds {
		info.ExtEnabled, info.Ext2Enabled = 0, 0
		return
	}
	info.ExtEnabled = cmp.Or(wanted.ExtEnabled&info.ExtSupported, info.ExtEnabled)
	info.Ext2Enabled = cmp.Or(wanted.Ext2Enabled&info.Ext2Supported, info.Ext2Enabled)
}
