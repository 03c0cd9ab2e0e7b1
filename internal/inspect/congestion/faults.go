package congestion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

type faultKind uint8

const (
	noWay faultKind = iota + 1
	loops
	noLID
	noSwitch
)

// Fault is a place where flows to one port are lost.
type Fault struct {
	kind faultKind
	// Node is the index of the node at fault, or -1.
	Node int32
	to   Port
}

// maxFaults is how many are kept, to be spelt out.
const maxFaults = 10

// WithFaults adds those faults to a list that are new to it, until it has the first few.
func WithFaults(faults []Fault, more ...Fault) []Fault {
	for _, f := range more {
		if len(faults) < maxFaults && !slices.Contains(faults, f) {
			faults = append(faults, f)
		}
	}
	return faults
}

// Explain puts a fault into words, with its switch and LID.
func (n *Network) Explain(f Fault) string {
	lid := int(n.lids[f.to])
	target := fmt.Sprintf("LID %d (%s)", lid, n.Name(f.to))
	switch f.kind {
	case noLID:
		return n.Name(f.to) + " has no LID"
	case noSwitch:
		return fmt.Sprintf("%s is cabled to no switch, and so has no route to %s", n.names.Name(int(f.Node)), target)
	case loops:
		var names []string
		for _, at := range append(n.circle(f.Node, lid), f.Node) {
			names = append(names, n.names.Name(int(at)))
		}
		return fmt.Sprintf("forwarding loop for %s: %s", target, strings.Join(names, " -> "))
	}
	s, port := n.nodes[f.Node], n.entry(f.Node, lid)
	who, guid := "switch "+n.names.Name(int(f.Node)), n.names.Graph.Nodes[f.Node].GUID.String()
	if !strings.HasSuffix(who, guid) {
		who += " (" + guid + ")"
	}
	switch {
	case port == mad.NoRoute:
		return fmt.Sprintf("%s has no route to %s", who, target)
	case int32(port) > s.ports:
		return fmt.Sprintf("%s sends %s to port %d, but has only %d", who, target, port, s.ports)
	case port == 0:
		return fmt.Sprintf("%s takes %s for its own", who, target)
	case n.links[s.first+Port(port)].peer == Nobody:
		return fmt.Sprintf("%s sends %s to port %d, which has no link", who, target, port)
	default:
		return fmt.Sprintf("%s sends %s to port %d, which leads to %s", who, target, port, n.Name(n.links[s.first+Port(port)].peer))
	}
}

// CheckAll follows the route from every switch to every LID's port, whether traffic takes it or not.
// That covers all paths, since a host's is that of its switch.
func (n *Network) CheckAll(ctx context.Context) (routes, broken int, faults []Fault, err error) {
	var targets, path []Port
	for end := range n.names.Graph.EndPorts() {
		targets = append(targets, n.portAt(end))
	}
	for node := 0; node < len(n.nodes) && ctx.Err() == nil; node++ {
		if !n.names.Graph.Nodes[node].IsSwitch() {
			continue
		}
		for _, to := range targets {
			var fault Fault
			if path, fault = n.follow(Flow{n.portAt(topology.End{Node: node}), to}, path[:0]); fault.kind != 0 {
				broken, faults = broken+1, WithFaults(faults, fault)
			}
		}
		routes += len(targets)
	}
	return routes, broken, faults, ctx.Err()
}
