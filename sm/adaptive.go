package sm

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// adaptiveState is what has been written for adaptive routing.
type adaptiveState struct {
	// groups were made of plan.
	plan   *routing.Plan
	groups []routing.SwitchGroups
	// switches has those that were asked. One that cannot do it is nil.
	switches map[mad.GUID]*adaptiveSwitch
}

type adaptiveSwitch struct {
	routing.SwitchGroups
	mask uint16
}

// writeAdaptive gives the switches that can use them the groups of the routes in force. Unless
// adaptive routing is on or has been, it sends nothing: the attributes mean nothing to real hardware.
func (s *sweep) writeAdaptive(ctx context.Context) error {
	a, mask := &s.term.adaptive, settings.AdaptiveMask.Get(s.config)
	if s.adapted = s.adapted || mask != 0; !s.adapted {
		return nil
	}
	if mask == 0 || !s.writesTables() || s.tablesFailed {
		a.plan, a.groups, mask = nil, nil, 0
	} else if a.plan != s.routes.Plan {
		a.plan, a.groups = s.routes.Plan, s.routes.Plan.Groups()
	}
	if err := s.askAdaptive(ctx); err != nil {
		return err
	}
	var changed []int
	var writes []adaptiveWrite
	for _, node := range s.subnet.Switches() {
		has := a.switches[s.guid(node)]
		if has == nil {
			continue
		}
		wanted, before := adaptiveSwitch{has.SwitchGroups, 0}, len(writes)
		if a.groups != nil {
			wanted = adaptiveSwitch{a.groups[node], mask}
		}
		if writes = appendAdaptiveWrites(writes, node, has, &wanted); len(writes) > before || has.mask != wanted.mask {
			changed, *has = append(changed, node), wanted
		}
	}
	// A switch keeps to its forwarding table while its groups are half written.
	for _, step := range [][]adaptiveWrite{maskWrites(changed, 0), writes, maskWrites(changed, mask)} {
		if err := s.sendAdaptive(ctx, step); err != nil {
			clear(a.switches)
			return err
		}
	}
	return nil
}

// suspendAdaptive makes the switches keep to their tables while those change: new routes may close a credit loop with the old groups.
func (s *sweep) suspendAdaptive(ctx context.Context) error {
	a := &s.term.adaptive
	if a.plan == nil || a.plan == s.routes.Plan {
		return nil
	}
	var adapting []int
	for _, node := range s.subnet.Switches() {
		if has := a.switches[s.guid(node)]; has != nil && has.mask != 0 {
			adapting, has.mask = append(adapting, node), 0
		}
	}
	err := s.sendAdaptive(ctx, maskWrites(adapting, 0))
	if err != nil {
		clear(a.switches)
	}
	return err
}

// askAdaptive learns which switches can do it, and starts afresh with those that may have lost their tables.
func (s *sweep) askAdaptive(ctx context.Context) error {
	a := &s.term.adaptive
	if a.switches == nil || s.depth&Reconfigure != 0 {
		a.switches = map[mad.GUID]*adaptiveSwitch{}
	}
	unknown := slices.DeleteFunc(slices.Clone(s.subnet.Switches()), func(node int) bool {
		_, known := a.switches[s.guid(node)]
		return known && s.term.subnet != nil && !s.mayHaveRebooted(node) || !chassis.CanAdapt(&s.subnet.Graph.Nodes[node])
	})
	return s.client.Run(ctx, len(unknown), func(i int, request *mad.Packet) {
		request.SMP(s.subnet.NodeRoute(unknown[i]), mad.Get, mad.AttrAdaptiveInfo, 0)
	}, func(i int, reply *mad.Packet, err error) {
		var info mad.AdaptiveInfo
		if err == nil {
			reply.Load(&info)
		}
		switch guid := s.guid(unknown[i]); {
		case errors.Is(err, mad.ErrNoAnswer):
			delete(a.switches, guid)
		case info.Signature == mad.AdaptiveSignature:
			a.switches[guid] = &adaptiveSwitch{mask: info.SLMask}
		default:
			a.switches[guid] = nil
		}
	})
}

// adaptiveWrite is a block of groups or of the table by LID, or else a mask.
type adaptiveWrite struct {
	node  int
	attr  mad.Attr
	block int
	mask  uint16
}

func maskWrites(nodes []int, mask uint16) (writes []adaptiveWrite) {
	for _, node := range nodes {
		writes = append(writes, adaptiveWrite{node: node, attr: mad.AttrAdaptiveInfo, mask: mask})
	}
	return writes
}

func partOf[T any](all []T, block, size int) []T {
	return all[min(block*size, len(all)):min((block+1)*size, len(all))]
}

const groupsInBlock = len(mad.PortGroups{})

func appendAdaptiveWrites(writes []adaptiveWrite, node int, has, wanted *adaptiveSwitch) []adaptiveWrite {
	for block := 0; block*groupsInBlock < len(wanted.Sets); block++ {
		if !slices.Equal(partOf(has.Sets, block, groupsInBlock), partOf(wanted.Sets, block, groupsInBlock)) {
			writes = append(writes, adaptiveWrite{node: node, attr: mad.AttrAdaptiveGroups, block: block})
		}
	}
	for block := 0; block*mad.LinearBlockSize < max(len(has.ByLID), len(wanted.ByLID)); block++ {
		if !bytes.Equal(partOf(has.ByLID, block, mad.LinearBlockSize), partOf(wanted.ByLID, block, mad.LinearBlockSize)) {
			writes = append(writes, adaptiveWrite{node: node, attr: mad.AttrAdaptiveTable, block: block})
		}
	}
	return writes
}

// sendAdaptive forgets a switch that fails a write, so that it gets no more now and all at the next sweep.
func (s *sweep) sendAdaptive(ctx context.Context, writes []adaptiveWrite) error {
	a := &s.term.adaptive
	writes = slices.DeleteFunc(writes, func(w adaptiveWrite) bool { return a.switches[s.guid(w.node)] == nil })
	return s.client.Run(ctx, len(writes), func(i int, request *mad.Packet) {
		w := writes[i]
		request.SMP(s.subnet.NodeRoute(w.node), mad.Set, w.attr, uint32(w.block))
		switch w.attr {
		case mad.AttrAdaptiveInfo:
			request.Store(&mad.AdaptiveInfo{Signature: mad.AdaptiveSignature, SLMask: w.mask})
		case mad.AttrAdaptiveTable:
			copy(request.Data(), partOf(a.groups[w.node].ByLID, w.block, mad.LinearBlockSize))
		default:
			var groups mad.PortGroups
			for j, set := range partOf(a.groups[w.node].Sets, w.block, groupsInBlock) {
				groups[j] = set
			}
			request.Store(&groups)
		}
	}, func(i int, _ *mad.Packet, err error) {
		if node := writes[i].node; err != nil {
			delete(a.switches, s.guid(node))
			s.fail(topology.End{Node: node}, "adaptive routing", err)
		}
	})
}
