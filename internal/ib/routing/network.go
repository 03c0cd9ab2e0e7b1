package routing

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// none stands for no switch and no channel.
const none = -1

// network is the graph cut down to what routing needs: switches numbered in
// the order of their GUIDs, so that nothing depends on the order of discovery,
// and channels, which are the two directions of each link between switches.
type network struct {
	graph    *topology.Graph
	layout   *chassis.Layout
	nodes    []int   // switch to node index
	switchOf []int32 // node index to switch

	// The channels out of switch s are those from first[s] up to first[s+1].
	first    []int32
	channels []channel
	// byPort says where a switch's port leads. Row s starts at s*portSpan, and ends in a port that no switch has.
	byPort   []way
	portSpan int

	// targets lists, for each switch, its own port and the end ports cabled to it.
	targets [][]target
	// hosts counts each switch's host ports, and bearers lists the switches with any.
	hosts   []int32
	bearers []int32
	topLID  int
	places  []place // by LID
	// twins has, for each switch that has the same neighbours as others, the first of them; else none.
	twins func() []int32
}

type way struct{ channel, to int32 }

type channel struct {
	from, to, reverse int32
	mbps              int32
	port              uint8
}

// target is an end port with its LIDs, and the port of its switch that leads to it.
type target struct {
	lid, lids int
	port      uint8
	host      bool
}

// newNetwork leaves out the links that have an end in avoid.
func newNetwork(g *topology.Graph, avoid []topology.End) *network {
	n := &network{graph: g, layout: chassis.Recognize(g), topLID: g.TopLID()}
	n.switchOf = slices.Repeat([]int32{none}, len(g.Nodes))
	for index := range g.Nodes {
		if g.Nodes[index].IsSwitch() {
			n.nodes = append(n.nodes, index)
			n.portSpan = max(n.portSpan, len(g.Nodes[index].Ports)+1)
		}
	}
	slices.SortFunc(n.nodes, func(a, b int) int { return cmp.Compare(g.Nodes[a].GUID, g.Nodes[b].GUID) })
	for s, index := range n.nodes {
		n.switchOf[index] = int32(s)
	}
	n.byPort = slices.Repeat([]way{{none, none}}, n.size()*n.portSpan)
	n.channels = make([]channel, 0, n.size()*n.portSpan)
	n.targets, n.hosts = make([][]target, n.size()), make([]int32, n.size())
	for s := range int32(n.size()) {
		n.addSwitch(s, avoid)
	}
	n.first = append(n.first, int32(len(n.channels)))
	for i := range n.channels {
		c := &n.channels[i]
		peer, _ := n.node(c.from).Ports[c.port].Peer()
		c.reverse = n.channelAt(c.to, peer.Port)
	}
	n.places, n.twins = n.findPlaces(), sync.OnceValue(n.findTwins)
	return n
}

func (n *network) addSwitch(s int32, avoid []topology.End) {
	n.first = append(n.first, int32(len(n.channels)))
	n.addTarget(s, 0, &n.node(s).Ports[0], false)
	for port, peer := range n.node(s).Links() {
		near, to := topology.End{Node: n.nodes[s], Port: port}, n.switchOf[peer.Node]
		switch {
		case to == none:
			n.addTarget(s, port, n.graph.Port(peer), n.graph.Nodes[peer.Node].IsHost())
		case to != s && !slices.Contains(avoid, near) && !slices.Contains(avoid, peer):
			n.byPort[int(s)*n.portSpan+int(port)] = way{int32(len(n.channels)), to}
			n.channels = append(n.channels, channel{from: s, to: to, port: port, mbps: int32(max(n.graph.Port(near).DataMbps(), 1))})
		}
	}
	if n.hosts[s] > 0 {
		n.bearers = append(n.bearers, s)
	}
	// Hosts count in the order in which a person sees their ports.
	front := func(t target) int { return n.layout.FrontPort(topology.End{Node: n.nodes[s], Port: t.port}) }
	if _, inChassis := n.layout.Place(n.nodes[s]); inChassis {
		slices.SortStableFunc(n.targets[s], func(a, b target) int { return front(a) - front(b) })
	}
}

func (n *network) addTarget(s int32, port uint8, address *topology.Port, host bool) {
	if lid := int(address.LID); lid != 0 && lid <= mad.MaxUnicastLID {
		n.targets[s] = append(n.targets[s], target{lid, min(address.LIDs(), n.topLID+1-lid), port, host})
		if host {
			n.hosts[s]++
		}
	}
}

func (n *network) size() int { return len(n.nodes) }

func (n *network) node(s int32) *topology.Node { return &n.graph.Nodes[n.nodes[s]] }

func (n *network) out(s int32) []channel { return n.channels[n.first[s]:n.first[s+1]] }

func (n *network) wayOut(s int32, port uint8) way {
	return n.byPort[int(s)*n.portSpan+min(int(port), n.portSpan-1)]
}

func (n *network) channelAt(s int32, port uint8) int32 { return n.wayOut(s, port).channel }

func (n *network) end(c int32) topology.End {
	return topology.End{Node: n.nodes[n.channels[c].from], Port: n.channels[c].port}
}

// distances returns each switch's hops from the nearest source, or none.
func (n *network) distances(sources ...int32) []int32 {
	distance := slices.Repeat([]int32{none}, n.size())
	queue := append(make([]int32, 0, n.size()), sources...)
	for _, s := range sources {
		distance[s] = 0
	}
	for i := 0; i < len(queue); i++ {
		for _, c := range n.out(queue[i]) {
			if distance[c.to] == none {
				distance[c.to] = distance[queue[i]] + 1
				queue = append(queue, c.to)
			}
		}
	}
	return distance
}

// spread does count jobs on all cores. Each goroutine gets a worker of its
// own from newWorker, which is called for one at a time. Jobs are handed out
// in runs, so that cores seldom write to the same cache line of a table.
func spread(count int, newWorker func() func(job int)) {
	cores := runtime.GOMAXPROCS(0)
	run := max(count/(8*cores), 1)
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(cores, count) {
		work := newWorker()
		group.Go(func() {
			for end := int(next.Add(int64(run))); end-run < count; end = int(next.Add(int64(run))) {
				for job := end - run; job < min(end, count); job++ {
					work(job)
				}
			}
		})
	}
	group.Wait()
}
