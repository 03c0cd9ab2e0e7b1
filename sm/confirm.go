package sm

import (
	"bytes"
	"context"
	"time"

	"isrsh/internal/ib/mad"
)

// tableBlock is one block of a switch's forwarding table.
type tableBlock struct {
	node  mad.GUID
	index int
}

// stragglerLife is how long a datagram may be under way.
const stragglerLife = 2 * time.Second

func (s *sweep) noteOverwritten(spans []span) {
	if s.term.overwritten == nil {
		s.term.overwritten = map[tableBlock]bool{}
	}
	for _, block := range spans {
		s.term.overwritten[tableBlock{s.guid(block.node), block.first}] = true
	}
	s.term.overwrittenAt = time.Now()
}

// confirmTables reads back the blocks that were overwritten, and suspects a
// switch in which a late copy of an earlier write has undone one.
func (m *Manager) confirmTables(ctx context.Context) error {
	t := &m.term
	if time.Since(t.overwrittenAt) < stragglerLife {
		return nil
	}
	var blocks []tableBlock
	for block := range t.overwritten {
		if _, present := t.subnet.Graph.Find(block.node); present {
			blocks = append(blocks, block)
		}
	}
	t.overwritten = nil
	return m.client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		node, _ := t.subnet.Graph.Find(blocks[i].node)
		request.SMP(t.subnet.NodeRoute(node), mad.Get, mad.AttrLinearTable, uint32(blocks[i].index))
	}, func(i int, reply *mad.Packet, err error) {
		table, first := t.installed[blocks[i].node], blocks[i].index*mad.LinearBlockSize
		if err != nil || !bytes.HasPrefix(reply.Data(), table[min(first, len(table)):min(first+mad.LinearBlockSize, len(table))]) {
			delete(t.installed, blocks[i].node)
			t.suspect(blocks[i].node)
		}
	})
}
