package capture

import (
	"bytes"
	"context"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// PortTable is one block of a port's P_Key, SL-to-VL or arbitration table, or its PortInfo.
type PortTable struct {
	Node mad.GUID
	Port uint8
	Attr mad.Attr
	// Block is the block's number, or of an SL-to-VL map the input port or everyInput.
	Block int
	// Data is as on the wire, without the zeros at its end.
	Data []byte
}

const everyInput = -1

func (t *PortTable) modifier(node *topology.Node) uint32 {
	const allInputPorts = 1 << 17
	port := uint32(t.Port)
	if !node.IsSwitch() && t.Attr != mad.AttrPortInfo {
		port = 0
	}
	switch {
	case t.Attr == mad.AttrPKeyTable:
		return port<<16 | uint32(t.Block)
	case t.Attr != mad.AttrSLToVL:
		return uint32(t.Block)<<16 | port
	case t.Block == everyInput:
		return allInputPorts | port
	default:
		return uint32(t.Block)<<8 | port
	}
}

// blocksOf lists what there is to read at a node's ports that are in use.
func blocksOf(subnet *discover.Subnet, index int) (blocks []PortTable) {
	node, known := &subnet.Graph.Nodes[index], &subnet.Nodes[index]
	inUse := []uint8{0}
	for port := range node.Links() {
		inUse = append(inUse, port)
	}
	for _, port := range inUse {
		add := func(attr mad.Attr, first, entries, perBlock int) {
			for block := 0; block*perBlock < entries; block++ {
				blocks = append(blocks, PortTable{Node: node.GUID, Port: port, Attr: attr, Block: first + block})
			}
		}
		switch info := &known.Ports[port]; {
		case port == 0 && !node.IsSwitch():
			continue
		case port == 0:
			add(mad.AttrPKeyTable, 0, int(known.PartitionCap), mad.PKeyBlockSize)
		default:
			keys := known.PartitionCap
			if node.IsSwitch() {
				keys = known.Switch.EnforcementCap
			}
			add(mad.AttrPKeyTable, 0, int(keys), mad.PKeyBlockSize)
			add(mad.AttrPortInfo, 0, 1, 1)
			add(mad.AttrVLArbitration, mad.LowArbitration, int(info.LowCap), mad.ArbitrationBlockSize)
			add(mad.AttrVLArbitration, mad.HighArbitration, int(info.HighCap), mad.ArbitrationBlockSize)
		}
		for _, input := range inUse {
			if node.IsSwitch() || input == 0 {
				add(mad.AttrSLToVL, int(input), 1, 1)
			}
		}
	}
	return blocks
}

// appendPortTables leaves out what a node does not answer: not all have all tables.
func appendPortTables(ctx context.Context, client *mad.Client, subnet *discover.Subnet, node int, tables []PortTable) ([]PortTable, error) {
	blocks := blocksOf(subnet, node)
	err := client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		request.SMP(subnet.Route(topology.End{Node: node, Port: blocks[i].Port}), mad.Get, blocks[i].Attr, blocks[i].modifier(&subnet.Graph.Nodes[node]))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			blocks[i].Data = append([]byte{}, bytes.TrimRight(contentOf(reply), "\x00")...)
		}
	})
	blocks = slices.DeleteFunc(blocks, func(b PortTable) bool {
		return b.Data == nil || len(b.Data) == 0 && b.Attr == mad.AttrPKeyTable && b.Block > 0
	})
	for len(blocks) > 0 {
		first, same := blocks[0], 1
		for ; same < len(blocks) && first.Attr == mad.AttrSLToVL && blocks[same].Attr == first.Attr && blocks[same].Port == first.Port; same++ {
			if !bytes.Equal(blocks[same].Data, first.Data) {
				break
			}
		}
		// The map of input port 0 comes first and stands for all; those that differ follow it.
		if first.Attr == mad.AttrSLToVL && first.Block == 0 {
			first.Block = everyInput
		} else {
			same = 1
		}
		tables, blocks = append(tables, first), blocks[same:]
	}
	return tables, err
}

// contentOf keeps of a PortInfo only what belongs to partitions and QoS, and so never the M_Key.
func contentOf(reply *mad.Packet) []byte {
	switch reply.Attr() {
	case mad.AttrPortInfo:
		var info, kept mad.PortInfo
		reply.Load(&info)
		copyPolicy(&kept, &info)
		clear(reply.Data())
		reply.Store(&kept)
		return reply.Data()[policyAt:]
	case mad.AttrSLToVL:
		return reply.Data()[:8]
	default:
		return reply.Data()
	}
}

// policyAt is the first byte of PortInfo that copyPolicy touches.
const policyAt = 38

func copyPolicy(to, from *mad.PortInfo) {
	to.HighLimit, to.EnforceInbound, to.EnforceOutbound = from.HighLimit, from.EnforceInbound, from.EnforceOutbound
}

// installPortTables passes over what the twin's ports have no room for. It takes
// two rounds, since a map for one input port must follow that for all.
func installPortTables(ctx context.Context, client *mad.Client, subnet *discover.Subnet, tables []PortTable) error {
	for _, last := range []bool{false, true} {
		var round []PortTable
		var ends []topology.End
		for _, t := range tables {
			node, found := subnet.Graph.Find(t.Node)
			if found && int(t.Port) < len(subnet.Nodes[node].Ports) && subnet.Nodes[node].Ports[t.Port].State != 0 && last == (t.Attr == mad.AttrSLToVL && t.Block != everyInput) {
				round, ends = append(round, t), append(ends, topology.End{Node: node, Port: t.Port})
			}
		}
		err := client.Run(ctx, len(round), func(i int, request *mad.Packet) {
			t := &round[i]
			request.SMP(subnet.Route(ends[i]), mad.Set, t.Attr, t.modifier(&subnet.Graph.Nodes[ends[i].Node]))
			if t.Attr != mad.AttrPortInfo {
				copy(request.Data(), t.Data)
				return
			}
			var kept mad.PortInfo
			copy(request.Data()[policyAt:], t.Data)
			request.Load(&kept)
			info := subnet.Info(ends[i]).Unchanged()
			copyPolicy(&info, &kept)
			request.Store(&info)
		}, func(int, *mad.Packet, error) {})
		if err != nil {
			return err
		}
	}
	return nil
}
