package fabric

import (
	"fmt"
	"time"

	"isrsh/internal/mad"
)

// factoryFirmware is what an ISR 9024D reports in the one public transcript.
// A topology file does not say what its nodes run, so every node reports it.
var factoryFirmware = mad.Firmware{Major: 1}

// vendorAgent answers the part of Mellanox's vendor class that vendstat -N asks for.
func (f *Fabric) vendorAgent(n *node, packet *mad.Packet) mad.Status {
	if packet.Method() != mad.Get {
		return mad.StatusBadAttribute
	}
	clear(packet.Data())
	if packet.Attr() != mad.AttrGeneralInfo {
		return mad.StatusBadAttribute
	}
	described := &f.wiring.Nodes[n.index]
	info := mad.GeneralInfo{
		HardwareRevision: uint16(described.Revision), DeviceID: described.DeviceID,
		Uptime: uint32(time.Since(n.bootedAt).Seconds()), Firmware: factoryFirmware,
		Year: 0x2007, Month: 0x10, Day: 0x09,
	}
	copy(info.PSID[:], fmt.Sprintf("EMU_%04X", described.DeviceID))
	packet.Store(&info)
	return 0
}
