package hardware

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// PortSettings is what an administrator has set at a port by datagram, and no subnet manager
// would set again. It lasts until the node is reset. The zero value is a port as it is powered on.
type PortSettings struct {
	Disabled bool
	// These have the widths and speeds that the port supports but may not train to, as bits of PortInfo's fields.
	WidthsOff                              mad.Width
	SpeedsOff, ExtSpeedsOff, Ext2SpeedsOff uint8
}

func (p *port) settings() PortSettings {
	if p.number == 0 {
		return PortSettings{}
	}
	info := &p.info
	return PortSettings{
		info.Phys == mad.Disabled, info.WidthSupported &^ info.WidthEnabled,
		info.SpeedSupported &^ info.SpeedEnabled, info.ExtSupported &^ info.ExtEnabled, info.Ext2Supported &^ info.Ext2Enabled,
	}
}

// PortSettings returns those of the ports that have any.
func (f *Network) PortSettings() map[topology.End]PortSettings {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := map[topology.End]PortSettings{}
	for _, n := range f.nodes {
		for i := range n.ports {
			if settings := n.ports[i].settings(); settings != (PortSettings{}) {
				all[n.ports[i].end()] = settings
			}
		}
	}
	return all
}

// RestorePort gives a port its settings, and retrains its link.
func (f *Network) RestorePort(e topology.End, settings PortSettings) error {
	return f.operate(func() error {
		if !f.isSocket(e) {
			return errNoSocket
		}
		p := f.port(e)
		info := &p.info
		info.WidthEnabled &^= settings.WidthsOff
		info.SpeedEnabled &^= settings.SpeedsOff
		info.ExtEnabled &^= settings.ExtSpeedsOff
		info.Ext2Enabled &^= settings.Ext2SpeedsOff
		if settings.Disabled {
			info.Phys = mad.Disabled
		}
		f.retrain(p)
		return nil
	})
}

// OnPortSettings has changed called whenever the result of PortSettings changes. It must not wait, nor use the network.
func (f *Network) OnPortSettings(changed func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.portSettingsChanged = changed
}

func (f *Network) noteSettings(p *port, before PortSettings) {
	if f.portSettingsChanged != nil && p.settings() != before {
		f.portSettingsChanged()
	}
}
