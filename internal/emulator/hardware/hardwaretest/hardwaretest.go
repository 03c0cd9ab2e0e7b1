// Package hardwaretest builds small fabrics for tests, and does things to them.
package hardwaretest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const sketchPorts = 12

// Sketch builds a fabric from cables such as "S-L1 L1-h1". A name in lower
// case is a two-port host. Each cable takes the lowest free port at both ends.
func Sketch(cables string) *topology.Graph {
	g := &topology.Graph{}
	socket := func(name string) topology.End {
		if Node(g, name) < 0 && name != strings.ToLower(name) {
			g.AddSwitch(name, sketchPorts)
		}
		return FreePort(g, Node(g, name))
	}
	for cable := range strings.FieldsSeq(cables) {
		from, to, _ := strings.Cut(cable, "-")
		if near := socket(from); Node(g, to) < 0 && to == strings.ToLower(to) {
			g.AddHost(to, len(g.Nodes), near, mad.QDR)
		} else {
			g.Connect(near, socket(to), mad.Width4X, mad.QDR)
		}
	}
	return g
}

// FatTree is topology.FatTree for sizes known to be valid.
func FatTree(radix, levels int) *topology.Graph {
	g, err := topology.FatTree(radix, levels)
	if err != nil {
		panic(err)
	}
	return g
}

// Node returns the index of the first node with a description, or -1.
func Node(g *topology.Graph, name string) int {
	return slices.IndexFunc(g.Nodes, func(n topology.Node) bool { return n.Description == name })
}

// Port returns a port of the node with a description.
func Port(g *topology.Graph, name string, port uint8) topology.End {
	return topology.End{Node: Node(g, name), Port: port}
}

// FreePort returns a node's lowest port without a cable, or its port 0 if there is none.
func FreePort(g *topology.Graph, node int) topology.End {
	free := slices.IndexFunc(g.Nodes[node].Ports[1:], func(p topology.Port) bool { return !p.Linked() })
	return topology.End{Node: node, Port: uint8(free + 1)}
}

// Attach opens an endpoint at the node with a description.
func Attach(tb testing.TB, f *hardware.Network, name string) *hardware.Endpoint {
	tb.Helper()
	g := f.Wiring()
	endpoint, err := f.Attach(g.Nodes[Node(g, name)].GUID)
	if err != nil {
		tb.Fatal(err)
	}
	return endpoint
}

// Disturb breaks, mends or recables something at random, and says what. It never switches the spared node off.
func Disturb(random *rand.Rand, f *hardware.Network, spared int) string {
	g, faults := f.Wiring(), f.Faults()
	var cabled, free []topology.End
	for a, b := range g.Cables() {
		cabled = append(cabled, a, b)
	}
	for node := range g.Nodes {
		if end := FreePort(g, node); end.Port != 0 && g.Nodes[node].IsSwitch() {
			free = append(free, end)
		}
	}
	cable, node := pick(random, cabled), random.IntN(len(g.Nodes))
	switch choice := random.IntN(12); {
	case choice < 3 && len(faults.Unplugged) > 0:
		cable = pick(random, faults.Unplugged)
		return fmt.Sprint("plug ", cable, f.SetPlugged(cable, true))
	case choice < 6 && len(faults.Off) > 0:
		node = pick(random, faults.Off)
		f.SetPower(node, true)
		return fmt.Sprint("power on ", node)
	case choice == 6 && len(free) > 0:
		to := pick(random, free)
		return fmt.Sprint("move ", cable, to, f.RemoveCable(cable), f.AddCable(cable, to))
	case choice == 7:
		return fmt.Sprint("bounce ", cable, f.SetPlugged(cable, false), f.SetPlugged(cable, true))
	case choice == 8:
		f.SetPower(node, false)
		f.SetPower(node, true)
		return fmt.Sprint("reboot ", node)
	case choice == 9 && node != spared:
		f.SetPower(node, false)
		return fmt.Sprint("power off ", node)
	default:
		return fmt.Sprint("unplug ", cable, f.SetPlugged(cable, false))
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
