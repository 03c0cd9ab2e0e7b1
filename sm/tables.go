package sm

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// readTables learns the tables of the switches that hold some this master did
// not write, so that they can be kept or replaced in a safe order.
func (s *sweep) readTables(ctx context.Context) error {
	known := s.term.installed
	s.term.installed = map[mad.GUID][]byte{}
	var unknown []int
	for _, node := range s.subnet.Switches() {
		switch top, table := int(s.subnet.Nodes[node].Switch.LinearTop), known[s.guid(node)]; {
		case top == 0:
		case len(table) != top+1 || s.depth&(Reconfigure|KeepTables) != 0 || s.mayHaveRebooted(node) || s.namesAnotherMaster(topology.End{Node: node}):
			unknown = append(unknown, node)
		default:
			s.term.installed[s.guid(node)] = table
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	tables, err := s.subnet.SomeLinearTables(ctx, s.client, unknown, func(int, error) {}) // such a one is written whole
	if err != nil {
		return err
	}
	for _, node := range unknown {
		s.term.installed[s.guid(node)] = tables[node]
	}
	return nil
}

// mayHaveRebooted goes by a link that has just trained. The top of the table
// does not always tell: a sweep may have set it just after the reset.
func (s *sweep) mayHaveRebooted(node int) bool {
	for port := range s.subnet.Graph.Nodes[node].Links() {
		if s.subnet.Nodes[node].Ports[port].State == mad.Init {
			return true
		}
	}
	return false
}

func (s *sweep) installedTables() routing.Tables {
	tables := make(routing.Tables, len(s.subnet.Nodes))
	for _, node := range s.subnet.Switches() {
		tables[node] = s.term.installed[s.guid(node)]
	}
	return tables
}

// writesTables reports whether there are checked tables for the fabric as it is now.
func (s *sweep) writesTables() bool { return s.routes.Serves(s.subnet.Graph) }

// span is a run of blocks of one switch's table.
type span struct{ node, first, count int }

// writeDetours puts the tables before all else when links have only gone, since packets are being lost meanwhile.
func (s *sweep) writeDetours(ctx context.Context) error {
	before := s.term.subnet
	if before == nil || s.depth > Light || len(s.subnet.Nodes) != len(before.Nodes) || s.subnet.Graph.TopLID() != before.Graph.TopLID() ||
		s.subnet.Graph.Census().Links >= before.Graph.Census().Links || !s.followsOrders() {
		return nil
	}
	defer func() { s.detoured = true }()
	return s.writeTables(ctx)
}

// writeTables writes the blocks that differ.
func (s *sweep) writeTables(ctx context.Context) error {
	if s.detoured || !s.writesTables() {
		return nil
	}
	before, after := s.installedTables(), s.routes.Plan.Tables
	transition := s.routes.transition(before)
	blocks, err := s.writeStages(ctx, before, transition.Stages)
	if err != nil || s.tablesFailed {
		clear(s.term.installed)
		return err
	}
	for _, node := range s.subnet.Switches() {
		s.term.installed[s.guid(node)] = after[node]
	}
	if blocks > 0 || s.routes.Plan != s.term.routes.Plan {
		s.memory.noteTables(s.routes.Request, s.routes.Plan)
	}
	if blocks > 0 {
		s.noteWritten(before, blocks, transition)
	}
	return nil
}

// stageGap lets the packets that took one stage's routes leave the fabric. No datagram tells when they have.
const stageGap = 50 * time.Millisecond

func (s *sweep) writeStages(ctx context.Context, before routing.Tables, stages []routing.Tables) (blocks int, err error) {
	if err := s.suspendAdaptive(ctx); err != nil {
		return 0, err
	}
	for i, after := range stages {
		if i > 0 {
			select {
			case <-ctx.Done():
				return blocks, ctx.Err()
			case <-time.After(stageGap):
			}
		}
		written, err := s.writeStage(ctx, before, after)
		if blocks += written; err != nil || s.tablesFailed {
			return blocks, err
		}
		before = after
	}
	return blocks, nil
}

// writeStage writes in steps that leave no forwarding loop on the way.
func (s *sweep) writeStage(ctx context.Context, before, after routing.Tables) (blocks int, err error) {
	steps, last := s.routes.Plan.Steps(before, after)
	for step := 0; step <= int(last) && !s.tablesFailed; step++ {
		spans := s.blocksOfStep(before, steps, uint8(step))
		if step > 0 {
			s.noteOverwritten(spans)
		}
		written, err := s.writeBlocks(ctx, spans, func(node, first int, block []byte) {
			copy(block, after[node][first:])
			// An entry whose step is yet to come keeps its old port.
			for lid := first; steps[node] != nil && lid < min(first+len(block), len(after[node])); lid++ {
				if int(steps[node][lid]) > step {
					block[lid-first] = before.Port(node, lid)
				}
			}
		})
		if blocks += written; err != nil {
			return blocks, err
		}
	}
	return blocks, nil
}

func (s *sweep) noteWritten(before routing.Tables, blocks int, transition routing.Transition) {
	plan := s.routes.Plan
	s.routes.Written.Took, s.routes.Paused = time.Since(s.began), transition.Paused
	s.routes.Written.Entries, s.routes.Written.Blocks = routing.Differences(before, plan.Tables), blocks
	if s.term.subnet != nil {
		s.rerouted = fmt.Sprintf("%s changed %d forwarding entries in %d blocks", plan.Engine, s.routes.Written.Entries, blocks)
		if len(transition.Stages) > 1 {
			s.rerouted += fmt.Sprintf(", in %d stages", len(transition.Stages))
		}
		if transition.Paused > 0 {
			s.rerouted += fmt.Sprintf("; traffic to %s paused meanwhile, to rule out a credit loop", spelling.Count(transition.Paused, "LID"))
		}
	}
}

// blocksOfStep lists what one step writes. Step 0 is all that lies beyond the old tables' ends.
func (s *sweep) blocksOfStep(before routing.Tables, steps [][]uint8, step uint8) []span {
	blocksIn := func(table []byte) int { return (len(table) + mad.LinearBlockSize - 1) / mad.LinearBlockSize }
	var spans []span
	for node, table := range s.routes.Plan.Tables {
		if step == 0 {
			if known := len(before[node]) / mad.LinearBlockSize; len(table) > len(before[node]) {
				spans = append(spans, span{node, known, blocksIn(table) - known})
			}
			continue
		}
		for block := range blocksIn(steps[node]) {
			first := block * mad.LinearBlockSize
			if bytes.IndexByte(steps[node][first:min(first+mad.LinearBlockSize, len(table))], step) >= 0 {
				spans = append(spans, span{node, block, 1})
			}
		}
	}
	return spans
}

func (s *sweep) writeBlocks(ctx context.Context, spans []span, fill func(node, firstLID int, block []byte)) (int, error) {
	var blocks discover.Blocks
	for _, run := range spans {
		blocks.Add(run.node, run.first, run.count)
	}
	return blocks.Len(), s.client.Run(ctx, blocks.Len(), func(i int, request *mad.Packet) {
		node, block := blocks.At(i)
		request.SMP(s.subnet.NodeRoute(node), mad.Set, mad.AttrLinearTable, uint32(block))
		copy(request.Data(), unroutedBlock)
		fill(node, block*mad.LinearBlockSize, request.Data())
	}, func(i int, _ *mad.Packet, err error) {
		if err != nil {
			node, _ := blocks.At(i)
			s.fail(topology.End{Node: node}, "forwarding table", err)
			s.tableFailures[node], s.tablesFailed = err, true
		}
	})
}

var unroutedBlock = slices.Repeat([]byte{mad.NoRoute}, mad.LinearBlockSize)

func (s *sweep) reportRerouting() {
	for _, change := range []string{s.detour, s.rerouted} {
		if change != "" {
			s.events.Add(event.Rerouted, change)
		}
	}
}
