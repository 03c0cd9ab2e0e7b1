package sm

import (
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/sa"
)

// multicastTable has the blocks of a switch's table that are not empty, by modifier.
type multicastTable map[uint32]mad.MulticastBlock

// multicast is what a master knows of the multicast tables.
type multicast struct {
	// installed lacks the switches whose tables are not known for sure.
	installed map[mad.GUID]multicastTable
	// doubted has all that one of the others may hold, if its table was ever known.
	doubted map[mad.GUID]multicastTable
	forest  *routing.Forest
	// version is that of the groups which the tables were made for.
	version uint64
}

// multicastBlock is one block to read or write.
type multicastBlock struct {
	node     int
	modifier uint32
	masks    mad.MulticastBlock
}

// multicastEntries returns how much of its table a switch forwards by, once its top is set.
func multicastEntries(subnet *discover.Subnet, node int) (entries int, hasTop bool) {
	const capMulticastTop = 1 << 30
	entries = min(int(subnet.Nodes[node].Switch.MulticastCap), mad.PermissiveLID-mad.FirstMulticastLID)
	if subnet.Info(topology.End{Node: node}).Capabilities&capMulticastTop == 0 {
		return entries, false
	}
	return min(entries, sa.MaxMLIDs), entries > 0
}

// readMulticast learns the entries that another master, or an earlier life of a switch, left behind.
func (s *sweep) readMulticast(ctx context.Context) error {
	known, tables := s.term.multicast.installed, map[mad.GUID]multicastTable{}
	var blocks []multicastBlock
	for _, node := range s.subnet.Switches() {
		table, isKnown := known[s.guid(node)]
		tables[s.guid(node)] = multicastTable{}
		switch entries, _ := multicastEntries(s.subnet, node); {
		case s.subnet.Nodes[node].Switch.LinearTop == 0: // no manager has been here since it was reset
		case !isKnown || s.depth&Reconfigure != 0 || s.namesAnotherMaster(topology.End{Node: node}):
			for first := 0; first < entries; first += mad.MulticastBlockSize {
				for port := 0; port < len(s.subnet.Nodes[node].Ports); port += 16 {
					blocks = append(blocks, multicastBlock{node: node, modifier: mad.MulticastModifier(first/mad.MulticastBlockSize, port/16)})
				}
			}
		case s.mayHaveRebooted(node):
			for _, modifier := range slices.Sorted(maps.Keys(table)) {
				blocks = append(blocks, multicastBlock{node: node, modifier: modifier})
			}
		default:
			tables[s.guid(node)] = table
		}
	}
	doubted := s.term.multicast.doubted
	s.term.multicast = multicast{installed: tables, doubted: map[mad.GUID]multicastTable{}}
	err := s.exchangeMulticast(ctx, mad.Get, blocks)
	for _, earlier := range []map[mad.GUID]multicastTable{doubted, known} {
		for guid, table := range earlier {
			if _, read := tables[guid]; !read {
				s.term.multicast.doubted[guid] = table
			}
		}
	}
	return err
}

// exchangeMulticast reads or writes blocks, and notes what the switches then hold.
func (s *sweep) exchangeMulticast(ctx context.Context, method mad.Method, blocks []multicastBlock) error {
	installed := s.term.multicast.installed
	err := s.client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		request.SMP(s.subnet.NodeRoute(blocks[i].node), method, mad.AttrMulticastTable, blocks[i].modifier)
		request.Store(&blocks[i].masks)
	}, func(i int, reply *mad.Packet, err error) {
		b := &blocks[i]
		if err != nil {
			s.fail(topology.End{Node: b.node}, "multicast table", err)
			delete(installed, s.guid(b.node))
			return
		}
		if method == mad.Get {
			reply.Load(&b.masks)
		}
		if table := installed[s.guid(b.node)]; b.masks == (mad.MulticastBlock{}) {
			delete(table, b.modifier)
		} else if table != nil {
			table[b.modifier] = b.masks
		}
	})
	if err != nil {
		clear(installed)
	}
	return err
}

// writeMulticast first takes ports out and then puts ports in. So the tables
// always hold a part of the old trees or a part of the new, and never a loop.
func (s *sweep) writeMulticast(ctx context.Context) error {
	wanted := s.safeMulticast()
	var removals, additions []multicastBlock
	switches, installed := s.subnet.Switches(), s.term.multicast.installed
	for _, node := range switches {
		has, known := installed[s.guid(node)]
		if !known || len(has)+len(wanted[node]) == 0 {
			continue
		}
		modifiers := slices.AppendSeq(slices.Collect(maps.Keys(has)), maps.Keys(wanted[node]))
		slices.Sort(modifiers)
		for _, modifier := range slices.Compact(modifiers) {
			before, after := has[modifier], wanted[node][modifier]
			common := before
			for i := range common {
				common[i] &= after[i]
			}
			if common != before {
				removals = append(removals, multicastBlock{node, modifier, common})
			}
			if common != after {
				additions = append(additions, multicastBlock{node, modifier, after})
			}
		}
	}
	for _, blocks := range [][]multicastBlock{removals, additions} {
		if len(blocks) == 0 {
			continue
		}
		before := maps.Clone(installed)
		if err := s.exchangeMulticast(ctx, mad.Set, blocks); err != nil {
			return err
		}
		if len(installed) < len(before) {
			s.doubt(before, blocks)
			return s.writeMulticast(ctx)
		}
	}
	return nil
}

// wantedMulticast returns the tables for the groups as they are now, by node.
func (s *sweep) wantedMulticast() map[int]multicastTable {
	admin, state := s.admin.Load(), &s.term.multicast
	if admin == nil {
		return nil
	}
	state.version = admin.GroupsVersion()
	tables := map[int]multicastTable{}
	for _, group := range admin.Groups(s.subnet.Graph) {
		if state.forest == nil {
			state.forest = routing.NewForest(undrained(s.subnet.Graph, s.routes.Request.Avoid), rootsOf(s.routes))
		}
		entry := int(group.MLID - mad.FirstMulticastLID)
		for _, port := range state.forest.Tree(group) {
			if entries, _ := multicastEntries(s.subnet, port.Node); entry >= entries {
				continue
			}
			if tables[port.Node] == nil {
				tables[port.Node] = multicastTable{}
			}
			modifier := mad.MulticastModifier(entry/mad.MulticastBlockSize, int(port.Port/16))
			masks := tables[port.Node][modifier]
			masks[entry%mad.MulticastBlockSize] |= 1 << (port.Port % 16)
			tables[port.Node][modifier] = masks
		}
	}
	return tables
}

func undrained(g *topology.Graph, drained []topology.End) *topology.Graph {
	if len(drained) > 0 {
		links := routing.Avoidable(g, drained)
		g = g.Clone()
		for _, end := range links {
			if _, between := g.SwitchPeer(end); between {
				g.Disconnect(end)
			}
		}
	}
	return g
}

// rootsOf leaves out a switch whose links are all drained: a tree from there would turn at the switch that it hangs on.
func rootsOf(routes Routing) (roots []mad.GUID) {
	plan, g := routes.Plan, routes.Request.Graph
	if plan == nil {
		return nil
	}
	drained := map[topology.End]bool{}
	for _, end := range routes.Request.Avoid {
		if peer, between := g.SwitchPeer(end); between {
			drained[end], drained[peer] = true, true
		}
	}
	for _, root := range plan.Roots {
		guid := plan.Graph.Nodes[root].GUID
		node, present := g.Find(guid)
		if len(drained) == 0 || present && slices.ContainsFunc(g.SwitchLinks([]int{node}), func(end topology.End) bool { return !drained[end] }) {
			roots = append(roots, guid)
		}
	}
	return roots
}

// followGroups writes all the joins and leaves since the tables were last
// written, without a sweep. A switch that misses a write becomes a suspect.
func (m *Manager) followGroups(ctx context.Context) error {
	admin := m.admin.Load()
	if admin == nil || admin.GroupsVersion() == m.term.multicast.version {
		return nil
	}
	s := &sweep{Manager: m, subnet: m.term.subnet, routes: m.term.routes, failed: map[mad.GUID]error{}}
	err := s.writeMulticast(ctx)
	for guid := range s.failed {
		m.term.suspect(guid)
	}
	return err
}
