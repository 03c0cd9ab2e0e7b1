package routing

import (
	"fmt"

	"pgregory.net/rapid"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

var engines = []Engine{Balanced, Rearrangeable, UpDown, DeadlockFree}

// addressed gives every end port its LIDs.
func addressed(g *topology.Graph, lmc uint8) *topology.Graph {
	next := uint16(0)
	for end, port := range g.EndPorts() {
		next += 1 << lmc
		if port.LID = next; !g.Nodes[end.Node].IsSwitch() {
			port.LMC = lmc
		}
	}
	return g
}

func drawTree(t *rapid.T) *topology.Graph {
	size := rapid.SampledFrom([][2]int{{4, 2}, {6, 2}, {8, 2}, {4, 3}, {6, 3}, {}}).Draw(t, "radix and levels")
	if size == [2]int{} {
		return chassis.Model{Number: 9096}.Build()
	}
	return hardwaretest.FatTree(size[0], size[1])
}

// drawGraph makes a connected fabric with parallel cables, mixed speeds and switches without hosts.
func drawGraph(t *rapid.T) *topology.Graph {
	g := &topology.Graph{}
	join := func(a, b int) {
		if near, far := hardwaretest.FreePort(g, a), hardwaretest.FreePort(g, b); a != b {
			g.Connect(near, far, mad.Width4X, rapid.SampledFrom([]mad.Speed{mad.QDR, mad.SDR}).Draw(t, "speed"))
		}
	}
	switches := rapid.IntRange(1, 16).Draw(t, "switches")
	anySwitch := rapid.IntRange(0, switches-1)
	for s := range switches {
		if g.AddSwitch(fmt.Sprint("S", s), 80); s > 0 {
			join(s, s-1-rapid.IntRange(0, s-1).Draw(t, "parent"))
		}
	}
	for range rapid.IntRange(0, 24).Draw(t, "further cables") {
		join(anySwitch.Draw(t, "from"), anySwitch.Draw(t, "to"))
	}
	for host := range rapid.IntRange(0, 30).Draw(t, "hosts") {
		g.AddHost(fmt.Sprint("h", host), host, hardwaretest.FreePort(g, anySwitch.Draw(t, "at")), mad.QDR)
	}
	return g
}

func drawFabric(t *rapid.T) *topology.Graph {
	draw := drawTree
	if rapid.Bool().Draw(t, "irregular") {
		draw = drawGraph
	}
	return addressed(draw(t), rapid.Uint8Range(0, 2).Draw(t, "LMC"))
}

// drawDamage returns what can be reached from the first switch once some cables and nodes have failed.
func drawDamage(t *rapid.T, whole *topology.Graph) *topology.Graph {
	cut := whole.Clone()
	for range rapid.IntRange(0, 8).Draw(t, "failures") {
		node := rapid.IntRange(0, len(cut.Nodes)-1).Draw(t, "node")
		failed := rapid.IntRange(0, cut.Nodes[node].PortCount()).Draw(t, "port, or 0 for all")
		for port := range cut.Nodes[node].Links() {
			if failed == 0 || failed == int(port) {
				cut.Disconnect(topology.End{Node: node, Port: port})
			}
		}
	}
	return reachable(cut, 0)
}

// reachable copies a fabric as discovery from one switch would find it.
func reachable(whole *topology.Graph, from int) *topology.Graph {
	g := &topology.Graph{}
	var queue []int
	enter := func(was int) int {
		node := whole.Nodes[was]
		index, known := g.Find(node.GUID)
		if !known {
			index, queue = g.Add(node, node.PortCount()), append(queue, was)
			for number, port := range node.Ports {
				g.Nodes[index].Ports[number] = topology.Port{GUID: port.GUID, LID: port.LID, LMC: port.LMC}
			}
		}
		return index
	}
	enter(from)
	for index := 0; len(queue) > 0; index, queue = index+1, queue[1:] {
		for number, peer := range whole.Nodes[queue[0]].Links() {
			cable := whole.Port(peer)
			g.Connect(topology.End{Node: index, Port: number}, topology.End{Node: enter(peer.Node), Port: peer.Port}, cable.Width, cable.Speed)
		}
	}
	return g
}

func drawRequest(t *rapid.T, g *topology.Graph) Request {
	request := Request{Graph: g, Engine: rapid.SampledFrom(engines).Draw(t, "engine")}
	for range rapid.IntRange(0, 2).Draw(t, "spines") {
		request.Spines = append(request.Spines, rapid.SampledFrom(g.Nodes).Draw(t, "spine").GUID)
	}
	return request
}

// mayRefuse tells the requests that some fabrics cannot meet.
func mayRefuse(request Request) bool {
	return request.Engine == Rearrangeable || request.Engine == UpDown && len(request.Spines) > 0
}
