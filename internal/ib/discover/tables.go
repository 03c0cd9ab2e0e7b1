package discover

import (
	"context"
	"fmt"

	"isrsh/internal/ib/mad"
)

// LinearTables reads the forwarding tables of the given switches, each up to
// its own top. The result is indexed by node, then by LID.
func (s *Subnet) LinearTables(ctx context.Context, client *mad.Client, switches []int) ([][]byte, error) {
	tables := make([][]byte, len(s.Nodes))
	for _, node := range switches {
		table, err := LinearTable(ctx, client, s.NodeRoute(node), int(s.Nodes[node].Switch.LinearTop))
		if err != nil {
			return nil, fmt.Errorf("switch %q: %w", s.Graph.Nodes[node].Description, err)
		}
		tables[node] = table
	}
	return tables, nil
}

// LinearTable reads one switch's forwarding table for the LIDs from 0 to top.
func LinearTable(ctx context.Context, client *mad.Client, route mad.Route, top int) ([]byte, error) {
	table := make([]byte, min(top, mad.MaxUnicastLID)+1)
	var failure error
	err := client.Run(ctx, (len(table)-1)/mad.LinearBlockSize+1, func(block int, request *mad.Packet) {
		request.SMP(route, mad.Get, mad.AttrLinearTable, uint32(block))
	}, func(block int, reply *mad.Packet, err error) {
		if err != nil {
			failure = fmt.Errorf("forwarding table block %d: %w", block, err)
			return
		}
		copy(table[block*mad.LinearBlockSize:], reply.Data())
	})
	if err != nil {
		return nil, err
	}
	return table, failure
}

// MulticastTable reads a switch's multicast table for the first lids multicast
// LIDs, and returns the ports of each.
func MulticastTable(ctx context.Context, client *mad.Client, route mad.Route, ports, lids int) ([][]uint8, error) {
	positions, blocks := ports/16+1, (lids+mad.MulticastBlockSize-1)/mad.MulticastBlockSize
	masks := make([]mad.MulticastBlock, blocks*positions)
	var failure error
	err := client.Run(ctx, len(masks), func(i int, request *mad.Packet) {
		request.SMP(route, mad.Get, mad.AttrMulticastTable, mad.MulticastModifier(i/positions, i%positions))
	}, func(i int, reply *mad.Packet, err error) {
		if err != nil {
			failure = fmt.Errorf("multicast table block %d: %w", i/positions, err)
			return
		}
		reply.Load(&masks[i])
	})
	if err != nil {
		return nil, err
	}
	table := make([][]uint8, lids)
	for lid := range table {
		for port := 0; port <= ports; port++ {
			if masks[lid/mad.MulticastBlockSize*positions+port/16][lid%mad.MulticastBlockSize]&(1<<(port%16)) != 0 {
				table[lid] = append(table[lid], uint8(port))
			}
		}
	}
	return table, failure
}
