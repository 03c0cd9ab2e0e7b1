package hardware

import (
	"strings"
	"time"

	"isrsh/internal/ib/mad"
)

// attrClassPortInfo is the attribute by which every class but subnet management tells what it can do.
const attrClassPortInfo mad.Attr = 0x01

func classPortInfo(packet *mad.Packet, capabilities uint16) mad.Status {
	const responseTime = 16
	clear(packet.Data())
	copy(packet.Data(), []byte{1, 1, byte(capabilities >> 8), byte(capabilities), 0, 0, 0, responseTime})
	return 0
}

// pingAgent answers as "ibping -S" on the node would, with its host name.
func (f *Network) pingAgent(n *node, packet *mad.Packet) {
	host, _, _ := strings.Cut(strings.TrimSpace(f.wiring.Nodes[n.index].Description), " ")
	clear(packet.Data())
	copy(packet.Data(), host)
}

// vendorAgent answers the part of Mellanox's vendor class that vendstat -N asks for.
func (f *Network) vendorAgent(n *node, packet *mad.Packet) mad.Status {
	if packet.Method() != mad.Get {
		return mad.StatusBadAttribute
	}
	if packet.Attr() == attrClassPortInfo {
		return classPortInfo(packet, 0)
	}
	clear(packet.Data())
	if packet.Attr() != mad.AttrGeneralInfo {
		return mad.StatusBadAttribute
	}
	described := &f.wiring.Nodes[n.index]
	info := mad.GeneralInfo{
		HardwareRevision: uint16(described.Revision), DeviceID: described.DeviceID,
		Uptime: uint32(time.Since(n.bootedAt).Seconds()),
	}
	f.describeFirmware(n.index, &info)
	packet.Store(&info)
	return 0
}
