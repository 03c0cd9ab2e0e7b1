package changes

import (
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// reportLifelines reports each link that was the only way to switches that have left. Their alarms alone would
// blame them all, although one cable is the likelier cause.
func (c *comparison) reportLifelines(was *naming.Directory, alarm reporter) {
	g, visited := was.Graph, map[int]bool{}
	for first := range g.Nodes {
		if visited[first] || !g.Nodes[first].IsSwitch() || has(c.now, g.Nodes[first].GUID) {
			continue
		}
		visited[first] = true
		var ways []topology.End
		switches, hosts := []int{first}, 0
		for i := 0; i < len(switches); i++ {
			for _, peer := range g.Nodes[switches[i]].Links() {
				node := &g.Nodes[peer.Node]
				switch isPresent := has(c.now, node.GUID); {
				case isPresent && node.IsSwitch():
					ways = append(ways, peer)
				case isPresent || visited[peer.Node]:
				case node.IsSwitch():
					switches = append(switches, peer.Node)
				case node.IsHost():
					hosts++
				}
				visited[peer.Node] = true
			}
		}
		if len(ways) != 1 || len(switches) == 1 && settings.IsDrainedSwitch(c.Config, g.Nodes[first].GUID) {
			continue
		}
		near := ways[0]
		far, _ := g.Port(near).Peer()
		alarm(event.LinkDown, linkSubject(was, near, far), fmt.Sprintf("the link from %s is down; it was the only way to %s and %s",
			was.Link(near), spelling.Count(len(switches), "switch"), spelling.Count(hosts, "host")), g.Nodes[near.Node].GUID, g.Nodes[far.Node].GUID)
	}
}
