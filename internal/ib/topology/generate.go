package topology

import (
	"fmt"
	"strconv"

	"isrsh/internal/ib/mad"
)

// Generated nodes count up from these GUIDs. Hosts are four apart, since stock
// tools take a port's GUID to be its node's plus its number.
const (
	firstSwitchGUID = 0x0002c90300800000
	firstHostGUID   = 0x0002c90200200000
	hostGUIDStep    = 4
)

// Device ids of generated nodes.
const (
	quantumSwitch = 0xd2f0
	infiniHost    = 0x5a44
	infiniHostIII = 0x6282
	connectX6     = 0x101b
)

// AddSwitch adds a modern switch with a GUID of its own.
func (g *Graph) AddSwitch(description string, ports int) int {
	guid := g.freeGUID(firstSwitchGUID+mad.GUID(len(g.Nodes)), 1)
	index := g.Add(Node{
		Type: mad.Switch, GUID: guid, SystemGUID: guid, Description: description,
		VendorID: mad.VendorMellanox, DeviceID: quantumSwitch,
	}, ports)
	g.Nodes[index].Ports[0].GUID = guid
	return index
}

// AddHost adds the serial-th generated host, a two-port adapter of the
// generation that fits speed, and cables its first port to a free port.
func (g *Graph) AddHost(description string, serial int, to End, speed mad.Speed) int {
	device := uint16(connectX6)
	switch speed {
	case mad.SDR:
		device = infiniHost
	case mad.DDR:
		device = infiniHostIII
	}
	guid := g.freeGUID(firstHostGUID+mad.GUID(serial*hostGUIDStep), hostGUIDStep)
	index := g.Add(Node{
		Type: mad.Adapter, GUID: guid, SystemGUID: guid + 3, Description: description,
		VendorID: mad.VendorMellanox, DeviceID: device,
	}, 2)
	g.Nodes[index].Ports[1].GUID, g.Nodes[index].Ports[2].GUID = guid+1, guid+2
	g.Connect(to, End{index, 1}, mad.Width4X, speed)
	return index
}

func (g *Graph) freeGUID(guid, step mad.GUID) mad.GUID {
	for {
		if _, taken := g.Find(guid); !taken {
			return guid
		}
		guid += step
	}
}

// HostName describes the serial-th of total generated hosts, from "node001 HCA-1".
func HostName(serial, total int) string {
	return fmt.Sprintf("node%0*d HCA-1", max(3, len(strconv.Itoa(total))), serial+1)
}

// FatTree generates a full fat tree of two or three levels of radix-port HDR
// switches. Hosts take the low ports of the leaves.
func FatTree(radix, levels int) (*Graph, error) {
	if radix < 2 || radix > MaxPorts || radix%2 != 0 {
		return nil, fmt.Errorf("the radix of a fat tree is an even number from 2 to %d, not %d", MaxPorts, radix)
	}
	if levels != 2 && levels != 3 {
		return nil, fmt.Errorf("a fat tree has 2 or 3 levels, not %d", levels)
	}
	half := radix / 2
	pods, leavesPerPod, cores := 1, radix, 0
	if levels == 3 {
		pods, leavesPerPod, cores = radix, half, half*half
	}
	hosts := pods * leavesPerPod * half
	if lids := hosts + pods*(leavesPerPod+half) + cores; lids > mad.MaxUnicastLID {
		return nil, fmt.Errorf("a fat tree of radix %d and %d levels needs %d LIDs, and a subnet has %d", radix, levels, lids, mad.MaxUnicastLID)
	}

	g := &Graph{}
	var leaves, spines []int
	for pod := range pods {
		prefix := ""
		if levels == 3 {
			prefix = fmt.Sprintf("pod%02d-", pod+1)
		}
		for i := range leavesPerPod {
			leaves = append(leaves, g.AddSwitch(fmt.Sprintf("%sleaf%02d", prefix, i+1), radix))
		}
		for j := range half {
			spine := g.AddSwitch(fmt.Sprintf("%sspine%02d", prefix, j+1), radix)
			spines = append(spines, spine)
			for i, leaf := range leaves[pod*leavesPerPod:] {
				g.Connect(End{leaf, uint8(half + j + 1)}, End{spine, uint8(i + 1)}, mad.Width4X, mad.HDR)
			}
		}
	}
	for c := range cores {
		plane, place := c/half, c%half
		core := g.AddSwitch(fmt.Sprintf("core%02d-%02d", plane+1, place+1), radix)
		for pod := range pods {
			g.Connect(End{spines[pod*half+plane], uint8(half + place + 1)}, End{core, uint8(pod + 1)}, mad.Width4X, mad.HDR)
		}
	}
	for serial := range hosts {
		g.AddHost(HostName(serial, hosts), serial, End{leaves[serial/half], uint8(serial%half + 1)}, mad.HDR)
	}
	return g, nil
}
