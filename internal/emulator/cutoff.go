package emulator

import (
	"fmt"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/text/spelling"
)

// WhyCutOff says why a port of the emulator's directory is missing from a view.
// No datagram could tell: it looks at the hardware, as someone would who walks to the rack.
func (e *Emulator) WhyCutOff(f view.Fabric, names *naming.Directory, end topology.End) health.Finding {
	cause, remedy := e.inspect(f, names, end)
	return health.NodeAbsent.At(health.AtPort(names, end), "%s", cause).MendedBy(remedy)
}

func (e *Emulator) inspect(f view.Fabric, names *naming.Directory, end topology.End) (cause, remedy string) {
	faults, name := e.Hardware().Faults(), names.Name(end.Node)
	peer, cabled := names.Graph.Port(end).Peer()
	for _, node := range faults.Off {
		if node == end.Node || cabled && node == peer.Node {
			off := e.whyOff(names, node)
			return fmt.Sprintf("the port of %s is down: %s", name, off.Cause), off.Remedy
		}
	}
	for _, node := range faults.Mute {
		if node == end.Node || cabled && node == peer.Node {
			return names.Name(node) + " answers no management datagrams", "emulator node up " + spelling.Quote(names.Handle(node))
		}
	}
	for _, pulled := range faults.Unplugged {
		if cabled && (pulled == end || pulled == peer) {
			return fmt.Sprintf("the port of %s is down: the cable to %s is pulled", name, names.Port(peer)), "emulator link up " + names.Spell(peer)
		}
	}
	if !cabled {
		return name + " has no cable", "plug one in with emulator cable add"
	}
	if near, present := f.ResolveGUID(names.Graph.EndPort(peer).GUID); present && f.Subnet.Info(topology.End{Node: near.Node, Port: peer.Port}).Phys == mad.Disabled {
		return fmt.Sprintf("the port of %s is down: %s is disabled", name, names.Port(peer)), "utilities port-manage -e " + names.Spell(peer)
	}
	for _, node := range []int{end.Node, peer.Node} {
		if len(faults.Agents[node].Refused) > 0 {
			return names.Name(node) + " refuses some management datagrams, so " + name + " cannot be discovered", "emulator agent reset " + spelling.Quote(names.Handle(node))
		}
	}
	if near, present := f.ResolveGUID(names.Graph.EndPort(peer).GUID); present && f.Subnet.Info(topology.End{Node: near.Node, Port: peer.Port}).State > mad.Down {
		return fmt.Sprintf("the link of %s to %s is up, but it does not answer", name, names.Port(peer)), "see what keeps datagrams from it: emulator agent show"
	}
	if at, obstacle, found := e.obstacleOnTheWay(f, names, end.Node); found {
		return fmt.Sprintf("%s is cut off from this switch by the link from %s: %s", name, names.Link(at), obstacle.Cause), obstacle.Remedy
	}
	return fmt.Sprintf("%s cannot be reached: its link to %s is down, or that node is cut off from this switch", name, names.Port(peer)),
		"bring back the links that are down; events show lists them"
}

// obstacleOnTheWay returns the nearest link that alone keeps a node from the switches of a view.
func (e *Emulator) obstacleOnTheWay(f view.Fabric, names *naming.Directory, node int) (at topology.End, obstacle Obstacle, found bool) {
	g, obstacles := names.Graph, e.Obstacles(names)
	for queue, visited := []int{node}, map[int]bool{node: true}; len(queue) > 0; queue = queue[1:] {
		for _, peer := range g.Nodes[queue[0]].Links() {
			if visited[peer.Node] || !g.Nodes[peer.Node].IsSwitch() {
				continue
			}
			_, present := f.Graph.Find(g.Nodes[peer.Node].GUID)
			switch all := obstacles(peer); {
			case present && len(all) == 1:
				return peer, all[0], true
			case !present && all == nil:
				queue, visited[peer.Node] = append(queue, peer.Node), true
			}
		}
	}
	return at, obstacle, false
}
