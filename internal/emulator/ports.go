package emulator

import (
	"cmp"
	"maps"
	"slices"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// portRecord is the stored form of what port-manage, or a tool like ibportstate, has set at a port.
type portRecord struct {
	socket
	Disabled      bool  `toml:"disabled,omitempty"`
	WidthsOff     uint8 `toml:"widths-off,omitzero"`
	SpeedsOff     uint8 `toml:"speeds-off,omitzero"`
	ExtSpeedsOff  uint8 `toml:"ext-speeds-off,omitzero"`
	Ext2SpeedsOff uint8 `toml:"ext2-speeds-off,omitzero"`
}

func (r *record) notePorts(g *topology.Graph, all map[topology.End]hardware.PortSettings) {
	for _, end := range slices.SortedFunc(maps.Keys(all), func(a, b topology.End) int { return cmp.Or(a.Node-b.Node, int(a.Port)-int(b.Port)) }) {
		s := all[end]
		r.Ports = append(r.Ports, portRecord{socket{g.Nodes[end.Node].GUID, end.Port}, s.Disabled, uint8(s.WidthsOff), s.SpeedsOff, s.ExtSpeedsOff, s.Ext2SpeedsOff})
	}
}

func (p portRecord) settings() hardware.PortSettings {
	return hardware.PortSettings{
		Disabled: p.Disabled, WidthsOff: mad.Width(p.WidthsOff), SpeedsOff: p.SpeedsOff, ExtSpeedsOff: p.ExtSpeedsOff, Ext2SpeedsOff: p.Ext2SpeedsOff,
	}
}

// notePortsChanged runs under the hardware's lock, so it leaves the storing to another goroutine.
func (e *Emulator) notePortsChanged() {
	if e.portsChanged.Swap(true) {
		return
	}
	go func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.keepChangedPorts()
	}()
}

func (e *Emulator) keepChangedPorts() {
	if e.portsChanged.Swap(false) {
		_ = e.keep(e.current.Load()) // the folder reports it
	}
}

// StorePorts returns once the ports' settings are stored, which happens by itself soon after any datagram changes them.
func (e *Emulator) StorePorts() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.portsChanged.Store(false)
	return e.keep(e.current.Load())
}
