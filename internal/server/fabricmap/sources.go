package fabricmap

import (
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/lostlinks"
	"isrsh/internal/manager/pm"
)

// Sources are what a map is made of.
type Sources struct {
	seen view.Fabric
	// known has all of seen, and the nodes and cables that are down.
	known  *naming.Directory
	config config.Config
	// badLinks are shown as drained.
	badLinks []settings.Socket
	counters *pm.Snapshot
	// away has the counters of the ports that have left.
	away   map[settings.Socket]pm.Port
	alarms []event.Alarm
	// obstacles is nil unless the fabric is emulated. It takes the ends of known.
	obstacles func(topology.End) []emulator.Obstacle
	// span is nil for the present.
	span *Span
}

// Now returns the sources of the present, given the fabric as it is seen.
func Now(d *device.Device, seen view.Fabric) Sources {
	s := Sources{seen: seen, known: seen.Directory, config: d.Config.Config(), badLinks: d.BadLinks(), counters: d.PM.Snapshot(), away: d.PM.Away(), alarms: d.Events.Alarms()}
	if d.Emulator != nil {
		s.known = d.Emulator.Directory(d.Names())
		s.obstacles = d.Emulator.Obstacles(s.known)
	}
	if lost := d.LostLinks.LackingIn(s.known); lost != nil {
		ever := sync.OnceValue(func() *topology.Graph {
			all, _, _ := d.History.EveryNode() // without it the nodes keep the names that their links remember
			return all.Graph
		})
		s.known = naming.New(withLinks(s.known.Graph, lost, ever), s.known.Home, d.Names()).WithLabels(seen.Recorded.Labels)
	}
	return s
}

// withLinks returns a copy of a graph with the links whose ports are free. It takes the nodes that those need from ever, which may give nil.
func withLinks(g *topology.Graph, links []lostlinks.Link, ever func() *topology.Graph) *topology.Graph {
	g = g.Clone()
	lastPort := map[mad.GUID]int{}
	for _, link := range links {
		for _, end := range link {
			lastPort[end.Node] = max(lastPort[end.Node], int(end.Port))
		}
	}
	isTaken := func(e lostlinks.End) bool {
		node, present := g.Find(e.Node)
		return present && (int(e.Port) > g.Nodes[node].PortCount() || g.Nodes[node].Ports[e.Port].Linked())
	}
	place := func(e lostlinks.End) topology.End {
		node, present := g.Find(e.Node)
		if !present {
			old := formerNode(e, ever())
			node = g.Add(old, max(old.PortCount(), lastPort[e.Node]))
			g.Nodes[node].Recall(&old, func(string) bool { return true })
		}
		return topology.End{Node: node, Port: e.Port}
	}
	for _, link := range links {
		if !isTaken(link[0]) && !isTaken(link[1]) {
			g.Connect(place(link[0]), place(link[1]), 0, 0)
		}
	}
	return g
}

func formerNode(e lostlinks.End, ever *topology.Graph) topology.Node {
	if ever != nil {
		if node, found := ever.Find(e.Node); found {
			return ever.Nodes[node]
		}
	}
	node := topology.Node{GUID: e.Node, Type: mad.Adapter, Description: e.Name, Ports: make([]topology.Port, 1)}
	if e.IsSwitch() {
		node.Type = mad.Switch
	}
	return node
}
