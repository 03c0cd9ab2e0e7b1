package sa

import (
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// maxReads is the most blocks that one query may have read from nodes.
const maxReads = 1 << 16

func blocksOf(entries, blockSize int) int { return (entries + blockSize - 1) / blockSize }

func (*Server) listLinearTables(_ context.Context, q *query) mad.Status {
	var asked mad.LFTRecord
	q.Load(&asked)
	for _, end := range q.addressedSwitches() {
		first, beyond := 0, blocksOf(len(q.Tables[end.Node]), mad.LinearBlockSize)
		if q.named.Has(mad.LFTByBlock) {
			first, beyond = int(asked.Block), min(int(asked.Block)+1, beyond)
		}
		for block := first; block < beyond && q.overflow == 0; block++ {
			record := mad.LFTRecord{LID: q.lid(end), Block: uint16(block)}
			for i := range record.Ports {
				record.Ports[i] = q.Tables.Port(end.Node, block*mad.LinearBlockSize+i)
			}
			q.offer(&record)
		}
	}
	return 0
}

// reading collects the blocks that a query needs from the nodes. The other
// tables are read when they are asked for, so that no sweep pays for them.
type reading struct {
	*query
	attr   mad.Attr
	blocks []block
}

type block struct {
	port     topology.End
	modifier uint32
	// record is nil once the node has refused the block.
	record []byte
}

// want notes a block, unless the head of its record already rules it out.
func (r *reading) want(port topology.End, modifier int, head mad.Record) {
	if len(r.blocks) > maxReads {
		return
	}
	record := make([]byte, r.kind.Size)
	if mad.Encode(record, head); r.matches(record[:mad.TableRecordHeader]) {
		r.blocks = append(r.blocks, block{port, uint32(modifier), record})
	}
}

// read leaves out the blocks that their nodes do not give.
func (s *Server) read(ctx context.Context, q *query, attr mad.Attr, ports []topology.End, want func(*reading, topology.End)) mad.Status {
	r := reading{query: q, attr: attr}
	return s.inTurn(ctx, func() error {
		for _, end := range ports {
			if want(&r, end); len(r.blocks) > maxReads {
				return mad.StatusNoResources
			}
		}
		err := s.Client.Run(ctx, len(r.blocks), func(i int, request *mad.Packet) {
			request.SMP(q.Subnet.Route(r.blocks[i].port), mad.Get, r.attr, r.blocks[i].modifier)
		}, func(i int, reply *mad.Packet, err error) {
			if err != nil {
				r.blocks[i].record = nil
				return
			}
			copy(r.blocks[i].record[mad.TableRecordHeader:], reply.Data())
		})
		for _, b := range slices.DeleteFunc(r.blocks, func(b block) bool { return b.record == nil }) {
			q.offerEncoded(b.record)
		}
		return err
	})
}

func (s *Server) inTurn(ctx context.Context, ask func() error) mad.Status {
	select {
	case s.hardwareTurn <- struct{}{}:
		defer func() { <-s.hardwareTurn }()
		if ask() == nil {
			return 0
		}
	case <-ctx.Done():
	}
	return mad.StatusNoResources
}

// listMulticastTables stops at the last block that has a group, unless one is named.
func (s *Server) listMulticastTables(ctx context.Context, q *query) mad.Status {
	s.mu.Lock()
	inUse := len(s.groups.trees)
	s.mu.Unlock()
	return s.read(ctx, q, mad.AttrMulticastTable, q.addressedSwitches(), func(r *reading, end topology.End) {
		entries := int(q.Subnet.Nodes[end.Node].Switch.MulticastCap)
		if !q.named.Has(mad.MFTByBlock) {
			entries = min(entries, inUse)
		}
		for block := range blocksOf(entries, mad.MulticastBlockSize) {
			for position := range blocksOf(len(q.graph.Nodes[end.Node].Ports), 16) {
				r.want(end, int(mad.MulticastModifier(block, position)), &mad.MFTRecord{LID: q.lid(end), Position: uint8(position), Block: uint32(block)})
			}
		}
	})
}

// listPKeyTables is for trusted requesters alone: a P_Key is all it takes to enter a partition.
func (s *Server) listPKeyTables(ctx context.Context, q *query) mad.Status {
	if !q.trusted {
		return mad.StatusDenied
	}
	return s.read(ctx, q, mad.AttrPKeyTable, q.addressed(), func(r *reading, end topology.End) {
		for _, port := range q.portsBehind(end) {
			keys, modifier := q.Subnet.Nodes[end.Node].PartitionCap, 0
			if port != end {
				keys, modifier = q.Subnet.Nodes[end.Node].Switch.EnforcementCap, int(port.Port)<<16
			}
			for block := range blocksOf(int(keys), mad.PKeyBlockSize) {
				r.want(port, modifier|block, &mad.PKeyRecord{LID: q.lid(end), Block: uint16(block), Port: port.Port})
			}
		}
	})
}

func (s *Server) listLaneMaps(ctx context.Context, q *query) mad.Status {
	return s.read(ctx, q, mad.AttrSLToVL, q.addressed(), func(r *reading, end topology.End) {
		if !q.graph.Nodes[end.Node].IsSwitch() {
			r.want(end, 0, &mad.SLToVLRecord{LID: q.lid(end), OutPort: end.Port})
			return
		}
		ports := q.portsBehind(end)
		for _, out := range ports {
			for _, in := range ports {
				r.want(out, int(in.Port)<<8|int(out.Port), &mad.SLToVLRecord{LID: q.lid(end), InPort: in.Port, OutPort: out.Port})
			}
		}
	})
}

func (s *Server) listArbitrationTables(ctx context.Context, q *query) mad.Status {
	return s.read(ctx, q, mad.AttrVLArbitration, q.addressed(), func(r *reading, end topology.End) {
		for _, port := range q.portsBehind(end) {
			info := q.Subnet.Info(port)
			for i, entries := range []uint8{info.LowCap, info.HighCap} {
				first := []int{mad.LowArbitration, mad.HighArbitration}[i]
				for block := first; block < first+min(blocksOf(int(entries), mad.ArbitrationBlockSize), 2); block++ {
					r.want(port, block<<16|int(port.Port), &mad.ArbitrationRecord{LID: q.lid(end), Port: port.Port, Block: uint8(block)})
				}
			}
		}
	})
}

func (s *Server) listGUIDTables(ctx context.Context, q *query) mad.Status {
	return s.read(ctx, q, mad.AttrGUIDInfo, q.addressed(), func(r *reading, end topology.End) {
		for block := range blocksOf(int(q.Subnet.Info(end).GUIDCap), mad.GUIDBlockSize) {
			r.want(end, block, &mad.GUIDInfoRecord{LID: q.lid(end), Block: uint8(block)})
		}
	})
}
