// Package lids gives the end ports of a subnet their addresses. It sends no datagram.
package lids

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// lidSpace tracks the LIDs given out so far.
type lidSpace struct {
	taken []bool
	// reserved marks those that absent ports are remembered to have.
	reserved []bool
}

// claim gives a port the LIDs from base on, if they are valid and free.
func (space *lidSpace) claim(port *topology.Port, base int) bool {
	end := base + port.LIDs()
	if base == 0 || base%port.LIDs() != 0 || end > len(space.taken) || slices.Contains(space.taken[base:end], true) {
		return false
	}
	for lid := base; lid < end; lid++ {
		space.taken[lid] = true
	}
	port.LID = uint16(base)
	return true
}

// Known has first LIDs by port GUID. Forced ones go before those that ports have, and the others after them, in this order.
type Known struct{ Forced, Reserved, Remembered map[mad.GUID]uint16 }

// Assign keeps each valid LID that a port has or is remembered to have
// had, and gives the lowest free ones to the rest. It returns the ports left without.
// Ports in ownLMC have that in place of lmc, or of a switch's zero.
func Assign(subnet *discover.Subnet, lmc int, ownLMC map[mad.GUID]uint8, known Known) []topology.End {
	g := subnet.Graph
	limit := mad.MaxUnicastLID + 1
	for _, node := range subnet.Switches() {
		limit = min(limit, max(int(subnet.Nodes[node].Switch.LinearCap), 1))
	}
	space := lidSpace{make([]bool, limit), make([]bool, limit)}
	var left []topology.End
	for end, port := range g.EndPorts() {
		if port.LID, port.LMC = 0, 0; !g.Nodes[end.Node].IsSwitch() {
			port.LMC = uint8(lmc)
		}
		if own, has := ownLMC[port.GUID]; has {
			port.LMC = own
		}
		left = append(left, end)
	}
	give := func(base func(topology.End) uint16) {
		left = slices.DeleteFunc(left, func(end topology.End) bool { return space.claim(g.Port(end), int(base(end))) })
	}
	if len(known.Forced) > 0 {
		slices.SortFunc(left, func(a, b topology.End) int { return compare(subnet, a, b) })
		give(func(end topology.End) uint16 { return known.Forced[g.Port(end).GUID] })
	}
	// A port that has had its LID all along goes before a newcomer that brings the same.
	give(func(end topology.End) uint16 {
		if has := subnet.Info(end).LID; has == known.Remembered[g.Port(end).GUID] || has == known.Reserved[g.Port(end).GUID] {
			return has
		}
		return 0
	})
	slices.SortFunc(left, func(a, b topology.End) int { return compare(subnet, a, b) })
	give(func(end topology.End) uint16 { return subnet.Info(end).LID })
	give(func(end topology.End) uint16 { return known.Reserved[g.Port(end).GUID] })
	give(func(end topology.End) uint16 { return known.Remembered[g.Port(end).GUID] })
	if len(left) == 0 {
		return nil
	}

	for _, lid := range slices.AppendSeq(slices.Collect(maps.Values(known.Remembered)), maps.Values(known.Reserved)) {
		if int(lid) < limit {
			space.reserved[lid] = true
		}
	}
	for _, spareReserved := range []bool{true, false} {
		next := map[int]int{} // the lowest base not yet tried, by the number of LIDs wanted
		give(func(end topology.End) uint16 {
			size := g.Port(end).LIDs()
			for next[size] += size; next[size]+size <= limit; next[size] += size {
				base := next[size]
				if !slices.Contains(space.taken[base:base+size], true) && (!spareReserved || !slices.Contains(space.reserved[base:base+size], true)) {
					return uint16(base)
				}
			}
			return 0
		})
	}
	return left
}

// compare puts the manager's own port first, then switches, then the rest, each by GUID.
func compare(subnet *discover.Subnet, a, b topology.End) int {
	class := func(end topology.End) int {
		switch {
		case end == subnet.Self:
			return 0
		case subnet.Graph.Nodes[end.Node].IsSwitch():
			return 1
		default:
			return 2
		}
	}
	return cmp.Or(class(a)-class(b), cmp.Compare(subnet.Graph.Port(a).GUID, subnet.Graph.Port(b).GUID))
}

// CheckRoom refuses an LMC for which a subnet has too many ports.
func CheckRoom(subnet *discover.Subnet, lmc int) error {
	needed, room := 1<<lmc, mad.MaxUnicastLID+1 // the LIDs round 0 are of no use to a host
	for end := range subnet.Graph.EndPorts() {
		if subnet.Graph.Nodes[end.Node].IsSwitch() {
			needed, room = needed+1, min(room, int(subnet.Nodes[end.Node].Switch.LinearCap))
		} else {
			needed += 1 << lmc
		}
	}
	if needed > room {
		return fmt.Errorf("LMC %d needs %d LIDs, and this subnet has room for %d", lmc, needed, room)
	}
	return nil
}
