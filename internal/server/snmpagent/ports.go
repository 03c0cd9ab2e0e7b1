package snmpagent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// scanLife is how long a scan serves while the manager has no view to give.
const scanLife = 15 * time.Second

// port is one port of this switch's chips.
type port struct {
	index                  uint32
	node                   mad.GUID
	number                 uint8
	name, description, far string
	front                  bool
	info                   mad.PortInfo
	mbps                   int
}

type portCache struct {
	of      view.Fabric
	scanned time.Time
	ports   []port
}

var ports = &table[port]{fetch: fetchPorts, index: func(p *port) uint32 { return p.index }}

func fetchPorts(v *lookup) []port {
	cache := &v.ports
	scans := v.device.Manager.Snapshot().Subnet == nil
	if scans && time.Since(cache.scanned) < scanLife {
		return cache.ports
	}
	f, err := v.device.View(v.ctx)
	if scans {
		cache.scanned = time.Now()
	}
	if err == nil && f != cache.of {
		cache.of, cache.ports = f, listPorts(f)
	}
	return cache.ports
}

func listPorts(f view.Fabric) (list []port) {
	chips := []int{f.Home}
	if place, placed := f.Layout.Place(f.Home); placed {
		chips = place.Chassis.Chips
	}
	for _, chip := range chips {
		for number := 1; number <= f.Graph.Nodes[chip].PortCount(); number++ {
			list = append(list, describePort(f, topology.End{Node: chip, Port: uint8(number)}))
		}
	}
	slices.SortFunc(list, func(a, b port) int { return cmp.Compare(a.index, b.index) })
	return list
}

func describePort(f view.Fabric, end topology.End) port {
	p := port{
		index: uint32(end.Port), node: f.Graph.Nodes[end.Node].GUID, number: end.Port,
		name: fmt.Sprintf("P%d", end.Port), description: f.Formal().Port(end), front: true, info: *f.Subnet.Info(end),
	}
	// An index follows from the port's place, so that it outlasts a pulled board.
	if place, placed := f.Layout.Place(end.Node); placed {
		p.index += uint32(place.Slot*1000 + place.Chip*100)
		if place.Role == chassis.Spine {
			p.index += 20000
		}
		p.front = f.Layout.FrontPort(end) != 0
		p.name = cmp.Or(f.Panel(end), fmt.Sprintf("%.1s%d/C%d/%d", place.Role, place.Slot, place.Chip, end.Port))
	}
	if peer, linked := f.Graph.Port(end).Peer(); linked {
		p.far, p.mbps = f.Port(peer), f.Graph.Port(end).DataMbps()
	}
	return p
}
