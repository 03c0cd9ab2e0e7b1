package job

import (
	"bytes"
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
)

// ownRoutes reports routes that we computed, and that are not the real fabric's: a twin's, or those for a time whose tables are lost.
func (q *inquiry) ownRoutes() bool {
	if q.then != nil && q.then.ownRoutes {
		return true
	}
	plan := q.Sources.Manager.Routing.Plan
	return q.Sources.Twin != nil && !q.Sources.Twin.LoadedRoutes && plan != nil && (plan.Engine != "" || q.Sources.Twin.ModelledRoutes)
}

// readTables reads the blocks of the forwarding tables that hold the LIDs of the job, or else of all other hosts.
// A switch that fails to give one is entered in unread.
func (q *inquiry) readTables(ctx context.Context, ofJob bool) error {
	if q.then != nil {
		return nil // recallTables has them all
	}
	if q.tables == nil && q.ownRoutes() {
		q.tables = q.Sources.Manager.Routing.Plan.TablesFor(q.Graph)
	}
	if read := q.checked.Tables(); read != nil && !q.ownRoutes() {
		q.tables = read
		for _, node := range q.Subnet.Switches() {
			if read[node] == nil {
				q.unread[int32(node)] = true
			}
		}
	}
	if q.ownRoutes() || q.checked.Tables() != nil {
		return nil
	}
	var blocks []int
	for end, port := range q.Graph.EndPorts() {
		if block := int(port.LID) / mad.LinearBlockSize; q.Graph.Nodes[end.Node].IsHost() && (q.hostOf[end.Node] != nil) == ofJob && !q.blocksRead[block] {
			blocks, q.blocksRead[block] = append(blocks, block), true
		}
	}
	switches := q.Subnet.Switches()
	if q.tables == nil {
		q.tables = make(routing.Tables, len(q.Graph.Nodes))
		for _, node := range switches {
			q.tables[node] = bytes.Repeat([]byte{mad.NoRoute}, min(int(q.Subnet.Nodes[node].Switch.LinearTop), mad.MaxUnicastLID)+1)
		}
	}
	type read struct{ node, block int32 }
	var reads []read
	slices.Sort(blocks)
	for _, node := range switches {
		for _, block := range blocks {
			if block*mad.LinearBlockSize < len(q.tables[node]) {
				reads = append(reads, read{int32(node), int32(block)})
			}
		}
	}
	return q.Sources.Client.Run(ctx, len(reads), func(i int, request *mad.Packet) {
		request.SMP(q.Subnet.NodeRoute(int(reads[i].node)), mad.Get, mad.AttrLinearTable, uint32(reads[i].block))
	}, func(i int, reply *mad.Packet, err error) {
		if r := reads[i]; err != nil {
			q.unread[r.node] = true
		} else {
			copy(q.tables[r.node][r.block*mad.LinearBlockSize:], reply.Data()[:mad.LinearBlockSize])
		}
	})
}
