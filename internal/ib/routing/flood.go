package routing

import (
	"maps"
	"slices"

	"isrsh/internal/ib/topology"
)

// MulticastFault is what is wrong with the tables of one multicast LID.
type MulticastFault struct {
	MLID uint16
	// Loop is a circle of output ports around which packets go for ever.
	Loop []topology.End
	// Without a loop, Missed is a member that gets nothing of what Sender sends.
	Sender, Missed topology.End
}

// VerifyMulticast floods each MLID from each member, by tables that list the
// switch ports set for it. The ports that the tables deliver to count as members,
// beside those of the groups. It returns the first fault of each MLID.
func VerifyMulticast(g *topology.Graph, tables map[uint16][]topology.End, groups []Group) []MulticastFault {
	members := map[uint16][]Member{}
	for _, group := range groups {
		members[group.MLID] = append(members[group.MLID], group.Members...)
	}
	for mlid, ports := range tables {
		all := slices.Clone(members[mlid])
		for _, port := range ports {
			if peer, linked := g.Port(port).Peer(); linked && !g.Nodes[peer.Node].IsSwitch() {
				all = append(all, Member{Port: peer})
			}
		}
		members[mlid] = all
	}
	if len(members) == 0 {
		return nil
	}
	n := newNetwork(g, nil)
	var faults []MulticastFault
	for _, mlid := range slices.Sorted(maps.Keys(members)) {
		f := newFlood(n, tables[mlid])
		if loop := f.findLoop(); loop != nil {
			faults = append(faults, MulticastFault{MLID: mlid, Loop: loop})
		} else if sender, missed, found := f.findMissed(members[mlid]); found {
			faults = append(faults, MulticastFault{MLID: mlid, Sender: sender, Missed: missed})
		}
	}
	return faults
}

// flood follows one MLID. A switch copies a packet to each port set, but the one it came by.
type flood struct {
	*network
	set map[topology.End]bool
	// onward has the channels set at each switch.
	onward [][]int32
}

func newFlood(n *network, ports []topology.End) flood {
	f := flood{n, map[topology.End]bool{}, make([][]int32, n.size())}
	for _, port := range ports {
		s := n.switchOf[port.Node]
		if f.set[port] = true; n.channelAt(s, port.Port) != none {
			f.onward[s] = append(f.onward[s], n.channelAt(s, port.Port))
		}
	}
	return f
}

func (f flood) findLoop() (loop []topology.End) {
	var path []int32
	entered, left := map[int32]bool{}, map[int32]bool{}
	var circles func(c int32) bool
	circles = func(c int32) bool {
		if entered[c] && !left[c] {
			for _, step := range path[slices.Index(path, c):] {
				loop = append(loop, f.end(step))
			}
		}
		if entered[c] {
			return !left[c]
		}
		entered[c], path = true, append(path, c)
		for _, next := range f.onward[f.channels[c].to] {
			if next != f.channels[c].reverse && circles(next) {
				return true
			}
		}
		left[c], path = true, path[:len(path)-1]
		return false
	}
	if slices.ContainsFunc(slices.Concat(f.onward...), circles) {
		return loop
	}
	return nil
}

func (f flood) findMissed(members []Member) (sender, missed topology.End, found bool) {
	// One sender and one receiver stand for all those of their switch.
	var senders, receivers []topology.End
	sends, receives := make([]bool, f.size()), make([]bool, f.size())
	for i, member := range members {
		s, port := f.attachment(member.Port)
		if s == none {
			continue
		}
		if !member.SendOnly && !f.set[port] {
			return members[(i+1)%len(members)].Port, member.Port, true
		}
		if !sends[s] {
			sends[s], senders = true, append(senders, member.Port)
		}
		if !member.SendOnly && !receives[s] {
			receives[s], receivers = true, append(receivers, member.Port)
		}
	}
	for _, sender := range senders {
		from, _ := f.attachment(sender)
		reached := f.reach(from)
		for _, receiver := range receivers {
			if to, _ := f.attachment(receiver); !reached[to] {
				return sender, receiver, true
			}
		}
	}
	return sender, missed, false
}

func (f flood) reach(from int32) []bool {
	reached := make([]bool, f.size())
	reached[from] = true
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		for _, c := range f.onward[queue[0]] {
			if to := f.channels[c].to; !reached[to] {
				reached[to], queue = true, append(queue, to)
			}
		}
	}
	return reached
}
