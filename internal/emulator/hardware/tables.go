package hardware

import (
	"bytes"
	"slices"

	"isrsh/internal/ib/mad"
)

// portTables are the tables of one port. Most ports never have theirs written,
// so they share powerOnTables until then.
type portTables struct {
	pkeys []uint16
	// slToVL has one map for every input port, or just one while they all agree.
	slToVL    []mad.SLToVL
	low, high [arbitrationCap]mad.Weight
	aliases   mad.GUIDBlock
}

var powerOnTables = func() portTables {
	t := portTables{pkeys: []uint16{mad.DefaultPKey}, slToVL: make([]mad.SLToVL, 1)}
	for vl := range t.low {
		t.low[vl] = mad.Weight{VL: uint8(vl), Weight: 4}
		t.high[vl].VL = uint8(vl)
	}
	return t
}()

func (p *port) readTables() *portTables {
	if p.tables == nil {
		return &powerOnTables
	}
	return p.tables
}

func (p *port) writeTables() *portTables {
	if p.tables == nil {
		own := powerOnTables
		own.pkeys, own.slToVL = slices.Clone(own.pkeys), slices.Clone(own.slToVL)
		p.tables = &own
	}
	return p.tables
}

// tablePort is addressed for the tables, whose modifier an adapter ignores.
func tablePort(at *port, number uint32) *port {
	if at.node.kind != mad.Switch {
		return at
	}
	return addressed(at, number)
}

func pkeyTable(at *port, packet *mad.Packet) mad.Status {
	p, first := tablePort(at, packet.Modifier()>>16), int(packet.Modifier()&0xffff)*mad.PKeyBlockSize
	if p == nil || first >= p.pkeyCap() {
		return mad.StatusBadValue
	}
	var block mad.PKeyBlock
	if packet.Method() == mad.Set {
		packet.Load(&block)
		t, end := p.writeTables(), min(first+len(block), p.pkeyCap())
		t.pkeys = append(t.pkeys, make([]uint16, max(end-len(t.pkeys), 0))...)
		copy(t.pkeys[first:end], block[:])
		clear(block[:])
	}
	if pkeys := p.readTables().pkeys; first < len(pkeys) {
		copy(block[:], pkeys[first:])
	}
	packet.Store(&block)
	return 0
}

// The bits of a switch's SL-to-VL modifier that stand for every port.
const (
	allOutputPorts = 1 << 16
	allInputPorts  = 1 << 17
)

func slToVLTable(at *port, packet *mad.Packet) mad.Status {
	modifier := packet.Modifier()
	if at.node.kind != mad.Switch {
		modifier = allInputPorts
	}
	out, in := tablePort(at, modifier&0xff), int(modifier>>8&0xff)
	if out == nil || in >= len(at.node.ports) {
		return mad.StatusBadValue
	}
	var table mad.SLToVL
	if packet.Method() == mad.Set {
		packet.Load(&table)
		for number := range at.node.ports {
			if p := &at.node.ports[number]; p == out || modifier&allOutputPorts != 0 && number > 0 {
				p.setSLToVL(in, modifier&allInputPorts != 0, table)
			}
		}
	} else {
		table = out.slToVL(in)
	}
	packet.Store(&table)
	return 0
}

func (p *port) slToVL(in int) mad.SLToVL {
	maps := p.readTables().slToVL
	return maps[min(in, len(maps)-1)]
}

func (p *port) setSLToVL(in int, allInputs bool, table mad.SLToVL) {
	switch t := p.writeTables(); {
	case allInputs:
		t.slToVL = append(t.slToVL[:0], table)
	case len(t.slToVL) > 1:
		t.slToVL[in] = table
	case t.slToVL[0] != table:
		t.slToVL = slices.Repeat(t.slToVL, len(p.node.ports))
		t.slToVL[in] = table
	}
}

func arbitrationTable(at *port, packet *mad.Packet) mad.Status {
	p, which := tablePort(at, packet.Modifier()&0xffff), packet.Modifier()>>16
	if p == nil || which != mad.LowArbitration && which != mad.HighArbitration {
		return mad.StatusBadValue
	}
	pick := func(t *portTables) []mad.Weight {
		if which == mad.LowArbitration {
			return t.low[:]
		}
		return t.high[:]
	}
	var block mad.ArbitrationBlock
	if packet.Method() == mad.Set {
		packet.Load(&block)
		copy(pick(p.writeTables()), block[:])
		clear(block[:])
	}
	copy(block[:], pick(p.readTables()))
	clear(packet.Data())
	packet.Store(&block)
	return 0
}

func (f *Network) guidTable(p *port, packet *mad.Packet) mad.Status {
	if packet.Modifier() != 0 {
		return mad.StatusBadValue
	}
	if packet.Method() == mad.Set {
		packet.Load(&p.writeTables().aliases)
	}
	block := f.guids(p)
	packet.Store(&block)
	return 0
}

// guids returns an end port's own GUID and its aliases.
func (f *Network) guids(p *port) mad.GUIDBlock {
	block := p.readTables().aliases
	block[0] = f.wiring.Port(p.end()).GUID
	return block
}

// readdress turns a global route header from the sender's terms into the receiver's.
// It reports false if either port lacks its GID, and then the packet is dropped.
func (f *Network) readdress(from, to *port, packet *mad.Packet) bool {
	if packet.GID == (mad.GID{}) {
		return true
	}
	sources, destinations, wanted := f.guids(from), f.guids(to), mad.GID(packet.GID).GUID()
	index := slices.Index(destinations[:], wanted)
	if wanted == mad.AdministrationGUID && to.manager != nil {
		index = 0
	}
	if wanted == 0 || index < 0 || int(packet.LocalGID) >= len(sources) || sources[packet.LocalGID] == 0 {
		return false
	}
	packet.GID, packet.LocalGID = mad.NewGID(from.info.Prefix, sources[packet.LocalGID]), uint8(index)
	return true
}

var unrouted = bytes.Repeat([]byte{mad.NoRoute}, linearCap)

func (n *node) linearTable(packet *mad.Packet) mad.Status {
	if packet.Modifier() >= linearCap/mad.LinearBlockSize {
		return mad.StatusBadValue
	}
	first := int(packet.Modifier()) * mad.LinearBlockSize
	switch {
	case packet.Method() == mad.Set:
		if first >= len(n.linear) {
			// Room for all up to the top at once spares a full subnet's tables from being copied as they grow.
			size := (max(first, int(n.switchInfo.LinearTop))/mad.LinearBlockSize + 1) * mad.LinearBlockSize
			n.linear = append(n.linear, unrouted[len(n.linear):size]...)
		}
		copy(n.linear[first:], packet.Data())
	case first < len(n.linear):
		copy(packet.Data(), n.linear[first:])
	default:
		copy(packet.Data(), unrouted)
	}
	return 0
}

func (n *node) multicastTable(packet *mad.Packet) mad.Status {
	block, position := int(packet.Modifier()&0x1ff), int(packet.Modifier()>>28)
	if block >= multicastCap/mad.MulticastBlockSize || 16*position >= len(n.ports) {
		return mad.StatusBadValue
	}
	key := mad.MulticastModifier(block, position)
	masks := n.multicast[key]
	if packet.Method() == mad.Set {
		packet.Load(&masks)
		if n.multicast == nil {
			n.multicast = map[uint32]mad.MulticastBlock{}
		}
		n.multicast[key] = masks
	}
	packet.Store(&masks)
	return 0
}
