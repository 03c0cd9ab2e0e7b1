package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
)

// LinearTables reads the forwarding tables of the given switches, each up to
// its own top. The result is indexed by node, then by LID.
func (s *Subnet) LinearTables(ctx context.Context, client *mad.Client, switches []int) ([][]byte, error) {
	var failure error
	tables, err := s.SomeLinearTables(ctx, client, switches, func(node int, err error) {
		failure = cmp.Or(failure, fmt.Errorf("switch %q: %w", s.Graph.Nodes[node].Description, err))
	})
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	return tables, nil
}

// SomeLinearTables is LinearTables that goes on without a table that cannot be read.
func (s *Subnet) SomeLinearTables(ctx context.Context, client *mad.Client, switches []int, failed func(node int, err error)) ([][]byte, error) {
	tables := make([][]byte, len(s.Nodes))
	var blocks Blocks
	for _, node := range switches {
		tables[node] = make([]byte, min(int(s.Nodes[node].Switch.LinearTop), mad.MaxUnicastLID)+1)
		blocks.Add(node, 0, (len(tables[node])-1)/mad.LinearBlockSize+1)
	}
	err := client.Run(ctx, blocks.Len(), func(i int, request *mad.Packet) {
		node, block := blocks.At(i)
		request.SMP(s.NodeRoute(node), mad.Get, mad.AttrLinearTable, uint32(block))
	}, func(i int, reply *mad.Packet, err error) {
		switch node, block := blocks.At(i); {
		case tables[node] == nil:
		case err != nil:
			tables[node] = nil
			failed(node, fmt.Errorf("forwarding table block %d: %w", block, err))
		default:
			copy(tables[node][block*mad.LinearBlockSize:], reply.Data())
		}
	})
	return tables, err
}

// Blocks numbers the blocks of many switches' tables through, for one Run. A full subnet has millions.
type Blocks struct {
	// ends has the number after each run's last.
	ends []int
	runs []struct{ node, offset int }
}

// Add appends a run of one switch's blocks.
func (b *Blocks) Add(node, first, count int) {
	b.runs = append(b.runs, struct{ node, offset int }{node, first - b.Len()})
	b.ends = append(b.ends, b.Len()+count)
}

// Len counts the blocks.
func (b *Blocks) Len() int {
	if len(b.ends) == 0 {
		return 0
	}
	return b.ends[len(b.ends)-1]
}

// At returns the i-th.
func (b *Blocks) At(i int) (node, block int) {
	run, _ := slices.BinarySearch(b.ends, i+1)
	return b.runs[run].node, i + b.runs[run].offset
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
