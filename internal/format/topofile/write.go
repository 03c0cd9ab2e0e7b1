package topofile

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// NetOptions shape what WriteNet prints.
type NetOptions struct {
	// Order lists the nodes to print; nil is all of them as they stand.
	Order []int
	// Name returns what to print for a node's description; nil is the description.
	Name func(node int) string
	// Grouped prints chassis by chassis with front ports, as ibnetdiscover -g does.
	Grouped bool
	// Suffix returns what to append to a port's line; nil is nothing.
	Suffix func(topology.End) string
}

// WriteNet writes g in ibnetdiscover's format, less its heading comment.
func WriteNet(w io.Writer, g *topology.Graph, options NetOptions) error {
	n := netWriter{Writer: bufio.NewWriter(w), NetOptions: options, graph: g}
	if n.Order == nil {
		for index := range g.Nodes {
			n.Order = append(n.Order, index)
		}
	}
	if n.Name == nil {
		n.Name = func(node int) string { return g.Nodes[node].Description }
	}
	rest := n.Order
	if n.Grouped {
		rest = n.writeGroups()
		fmt.Fprint(n, "\nNon-Chassis Nodes\n")
	}
	for _, kind := range []mad.NodeType{mad.Switch, mad.Adapter, mad.Router} {
		n.writeNodes(rest, n.ofType(kind))
	}
	return n.Flush()
}

type netWriter struct {
	*bufio.Writer
	NetOptions
	graph  *topology.Graph
	layout *chassis.Layout
	group  int // the chassis being written, or 0
}

type group struct {
	guid    mad.GUID
	members []int
}

// groups returns Voltaire's chassis, and then the nodes that share a system GUID.
func (n *netWriter) groups() (groups []group, loners []int) {
	for _, c := range n.layout.Chassis {
		groups = append(groups, group{c.GUID, c.Chips})
	}
	systems := map[mad.GUID][]int{}
	unplaced := slices.DeleteFunc(slices.Clone(n.Order), func(node int) bool {
		_, placed := n.layout.Place(node)
		return placed
	})
	for _, node := range unplaced {
		if described := &n.graph.Nodes[node]; described.Type != mad.Router && described.VendorID != mad.VendorVoltaire {
			systems[described.SystemGUID] = append(systems[described.SystemGUID], node)
		}
	}
	for _, node := range unplaced {
		system := n.graph.Nodes[node].SystemGUID
		switch members := systems[system]; {
		case system == 0 || len(members) == 1 || !slices.Contains(members, node):
			loners = append(loners, node)
		case members[0] == node:
			groups = append(groups, group{system, members})
		}
	}
	return groups, loners
}

// writeGroups writes every chassis and returns the nodes that are in none.
func (n *netWriter) writeGroups() []int {
	n.layout = chassis.Recognize(n.graph)
	groups, loners := n.groups()
	inRole := func(role chassis.Role) func(int) bool {
		return func(node int) bool {
			place, _ := n.layout.Place(node)
			return place.Role == role && n.graph.Nodes[node].IsSwitch()
		}
	}
	for i, g := range groups {
		n.group = i + 1
		fmt.Fprintf(n, "\nChassis %d (guid %#x)\n\n# Spine Nodes", n.group, uint64(g.guid))
		n.writeNodes(g.members, inRole(chassis.Spine))
		fmt.Fprint(n, "\n# Line Nodes")
		n.writeNodes(g.members, inRole(chassis.Line))
		fmt.Fprint(n, "\n# Chassis Switches")
		n.writeNodes(g.members, inRole(""))
		fmt.Fprint(n, "\n# Chassis CAs")
		n.writeNodes(g.members, n.ofType(mad.Adapter))
	}
	n.group = 0
	return loners
}

func (n *netWriter) ofType(kind mad.NodeType) func(int) bool {
	return func(node int) bool { return n.graph.Nodes[node].Type == kind }
}

func (n *netWriter) writeNodes(nodes []int, wanted func(int) bool) {
	for _, node := range nodes {
		if wanted(node) {
			n.writeHeader(node)
			for port, peer := range n.graph.Nodes[node].Links() {
				n.writePort(topology.End{Node: node, Port: port}, peer)
			}
		}
	}
}

func (n *netWriter) writeHeader(index int) {
	node := &n.graph.Nodes[index]
	fmt.Fprintf(n, "\nvendid=0x%x\ndevid=0x%x\n", node.VendorID, node.DeviceID)
	if node.SystemGUID != 0 {
		fmt.Fprintf(n, "sysimgguid=0x%x", uint64(node.SystemGUID))
	}
	if n.group != 0 {
		fmt.Fprintf(n, "\t\t# Chassis %d", n.group)
	}
	if node.SystemGUID != 0 || n.group != 0 {
		fmt.Fprintln(n)
	}
	if !node.IsSwitch() {
		key, word := "ca", "Ca"
		if node.Type == mad.Router {
			key, word = "rt", "Rt"
		}
		fmt.Fprintf(n, "%sguid=0x%x\n%s\t%d %s\t\t# \"%s\"\n", key, uint64(node.GUID), word, node.PortCount(), nodeID(node), n.Name(index))
		return
	}
	own := &node.Ports[0]
	fmt.Fprintf(n, "switchguid=0x%x(%x)", uint64(node.GUID), uint64(own.GUID))
	if n.Grouped {
		fmt.Fprint(n, "\t# ")
		if place, placed := n.layout.Place(index); placed {
			fmt.Fprintf(n, "ISR%d %v", place.Chassis.Model.Number, place)
		}
	}
	fmt.Fprintf(n, "\nSwitch\t%d %s\t\t# %s\n", node.PortCount(), nodeID(node), SwitchSummary(node, n.Name(index)))
}

// SwitchSummary is how ibnetdiscover and ibswitches describe a switch.
func SwitchSummary(node *topology.Node, name string) string {
	port0 := "base"
	if node.EnhancedPort0 {
		port0 = "enhanced"
	}
	return fmt.Sprintf("\"%s\" %s port 0 lid %d lmc %d", name, port0, node.Ports[0].LID, node.Ports[0].LMC)
}

func nodeID(node *topology.Node) string {
	return fmt.Sprintf("\"%c-%016x\"", "?HSR"[node.Type&3], uint64(node.GUID))
}

func (n *netWriter) writePort(near, far topology.End) {
	node, peer, port := &n.graph.Nodes[near.Node], &n.graph.Nodes[far.Node], n.graph.Port(near)
	fmt.Fprintf(n, "[%d]%s", near.Port, n.frontPort(near))
	if !node.IsSwitch() {
		fmt.Fprintf(n, "(%x) ", uint64(port.GUID))
	}
	fmt.Fprintf(n, "\t%s[%d]%s", nodeID(peer), far.Port, n.frontPort(far))
	if !peer.IsSwitch() {
		if !node.IsSwitch() {
			fmt.Fprint(n, " ")
		}
		fmt.Fprintf(n, "(%x) ", uint64(n.graph.Port(far).GUID))
	}
	fmt.Fprint(n, "\t\t# ")
	if !node.IsSwitch() {
		fmt.Fprintf(n, "lid %d lmc %d ", port.LID, port.LMC)
	}
	fmt.Fprintf(n, "\"%s\" lid %d %v%v", n.Name(far.Node), n.graph.EndPort(far).LID, port.Width, port.Speed)
	if n.Suffix != nil {
		fmt.Fprint(n, n.Suffix(near))
	}
	fmt.Fprintln(n)
}

func (n *netWriter) frontPort(e topology.End) string {
	if !n.Grouped || n.layout.FrontPort(e) == 0 {
		return ""
	}
	return fmt.Sprintf("[ext %d]", n.layout.FrontPort(e))
}
