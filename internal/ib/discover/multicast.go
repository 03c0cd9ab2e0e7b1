package discover

import (
	"context"
	"math/bits"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// MulticastTrees returns the switch ports that are set for each multicast LID, and calls failed for a
// switch that does not give its table. Managers hand out the lowest free LID, so switches
// that state no top are read only up to the first block that is empty in all of them.
func (s *Subnet) MulticastTrees(ctx context.Context, client *mad.Client, failed func(node int)) (map[uint16][]topology.End, error) {
	trees, unread := map[uint16][]topology.End{}, map[int]bool{}
	var masks mad.MulticastBlock
	for block, inUse := 0, true; ; block++ {
		var positions Blocks
		for _, node := range s.Switches() {
			if entries, exact := s.multicastEntries(node); block*mad.MulticastBlockSize < entries && (exact || inUse) && !unread[node] {
				positions.Add(node, 0, s.Graph.Nodes[node].PortCount()/16+1)
			}
		}
		inUse = false
		err := client.Run(ctx, positions.Len(), func(i int, request *mad.Packet) {
			node, position := positions.At(i)
			request.SMP(s.NodeRoute(node), mad.Get, mad.AttrMulticastTable, mad.MulticastModifier(block, position))
		}, func(i int, reply *mad.Packet, err error) {
			node, position := positions.At(i)
			if err != nil {
				if !unread[node] {
					failed(node)
				}
				unread[node] = true
				return
			}
			reply.Load(&masks)
			entries, _ := s.multicastEntries(node)
			for offset, mask := range masks {
				for entry := block*mad.MulticastBlockSize + offset; mask != 0 && entry < entries; mask &= mask - 1 {
					if mlid, port := uint16(mad.FirstMulticastLID+entry), 16*position+bits.TrailingZeros16(mask); port <= s.Graph.Nodes[node].PortCount() {
						trees[mlid], inUse = append(trees[mlid], topology.End{Node: node, Port: uint8(port)}), true
					}
				}
			}
		})
		if err != nil || positions.Len() == 0 {
			return trees, err
		}
	}
}

// multicastEntries returns how many entries of a switch's table can be in use, and whether its top says so.
func (s *Subnet) multicastEntries(node int) (entries int, exact bool) {
	info := &s.Nodes[node].Switch
	entries = min(int(info.MulticastCap), mad.PermissiveLID-mad.FirstMulticastLID)
	if top := int(info.MulticastTop); top >= mad.FirstMulticastLID-1 {
		return min(entries, top+1-mad.FirstMulticastLID), true
	}
	return entries, false
}
