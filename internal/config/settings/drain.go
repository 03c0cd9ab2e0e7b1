package settings

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Socket is a port by its node's GUID.
type Socket struct {
	Node mad.GUID
	Port uint8
}

// In returns the port in a graph, if that has it.
func (s Socket) In(g *topology.Graph) (topology.End, bool) {
	node, found := g.Find(s.Node)
	return topology.End{Node: node, Port: s.Port}, found && int(s.Port) <= g.Nodes[node].PortCount()
}

// Compare orders sockets by GUID and port.
func (s Socket) Compare(other Socket) int {
	if s.Node != other.Node {
		return cmp.Compare(s.Node, other.Node)
	}
	return cmp.Compare(s.Port, other.Port)
}

func (s Socket) String() string { return fmt.Sprintf("%v %d", s.Node, s.Port) }

var socket = config.Kind[Socket]{Format: Socket.String, Parse: func(text string) (Socket, error) {
	node, port, _ := strings.Cut(text, " ")
	guid, guidErr := mad.ParseGUID(node)
	number, err := strconv.ParseUint(port, 10, 8)
	if err != nil || number == 0 {
		err = fmt.Errorf("%q is no GUID and port number", text)
	}
	return Socket{guid, uint8(number)}, cmp.Or(guidErr, err)
}}

// Drained has one end of each link that is to carry no routes.
var Drained = config.NewTable(config.Decl{Key: "sm.drained", Scope: config.Fabric, Spell: func(port, _ string) []string {
	return append([]string{"utilities", "port", "drain"}, strings.Fields(port)...)
}},
	socket, config.Toggle())

// DrainKind tells whether a switch was drained in spite of its hosts, so that running-config can do so again.
type DrainKind string

// The kinds of drain.
const (
	PlainDrain  DrainKind = "enable"
	ForcedDrain DrainKind = "force"
)

// DrainedSwitches has those that no route between hosts is to cross, whatever their cables.
var DrainedSwitches = config.NewTable(config.Decl{Key: "sm.drained-switches", Scope: config.Fabric, Generation: 1, Spell: func(guid, kind string) []string {
	if DrainKind(kind) == ForcedDrain {
		return []string{"utilities", "switch", "drain", guid, kind}
	}
	return []string{"utilities", "switch", "drain", guid}
}},
	config.GUID(), config.OneOf(PlainDrain, ForcedDrain))

// IsDrainedSwitch reports whether a switch is drained as a whole.
func IsDrainedSwitch(c config.Config, guid mad.GUID) bool {
	_, drained := DrainedSwitches.Get(c, guid)
	return drained
}

// DrainedSwitchesIn returns those that a graph has.
func DrainedSwitchesIn(g *topology.Graph, c config.Config) (nodes []int) {
	for guid := range DrainedSwitches.All(c) {
		if node, present := g.Find(guid); present && g.Nodes[node].IsSwitch() {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// DrainedIn returns the drained ports that a graph has, and then the links of its drained switches. Routes keep the last
// of them that a switch needs to be managed. So that is no drained port, and if it can be helped leads to no drained switch.
func DrainedIn(g *topology.Graph, c config.Config) (ends []topology.End) {
	for port, drained := range Drained.All(c) {
		if end, present := port.In(g); present && drained {
			ends = append(ends, end)
		}
	}
	return append(ends, g.SwitchLinks(DrainedSwitchesIn(g, c))...)
}
