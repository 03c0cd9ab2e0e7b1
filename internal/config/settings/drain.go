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
var Drained = config.NewTable(config.Decl{Key: "sm.drained", Spell: func(port, _ string) []string {
	return append([]string{"utilities", "port", "drain"}, strings.Fields(port)...)
}},
	socket, config.Toggle())

// DrainedIn returns the drained ports that a graph has.
func DrainedIn(g *topology.Graph, c config.Config) (ends []topology.End) {
	for port, drained := range Drained.All(c) {
		if end, present := port.In(g); present && drained {
			ends = append(ends, end)
		}
	}
	return ends
}
