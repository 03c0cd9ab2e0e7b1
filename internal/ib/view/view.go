// Package view is the fabric as it was last seen: its graph, what its nodes
// said, and their names. Checks, the performance manager, SNMP, metrics and the
// map all read it. A view never changes, and sends no datagram.
package view

import (
	"errors"
	"fmt"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Fabric is a discovered subnet with names for its nodes.
type Fabric struct {
	Subnet *discover.Subnet
	*naming.Directory
	// Recorded is what a twin's source tells, or nil.
	Recorded *survey.Survey
}

// Of returns the view of a subnet. Names has those that users gave, by node GUID.
func Of(subnet *discover.Subnet, names map[mad.GUID]string) Fabric {
	return Fabric{Subnet: subnet, Directory: naming.New(subnet.Graph, subnet.Self.Node, names)}
}

// Renamed returns the same fabric under other names.
func (f Fabric) Renamed(names map[mad.GUID]string) Fabric {
	renamed := Of(f.Subnet, names)
	if renamed.Recorded = f.Recorded; f.Recorded != nil {
		renamed.Directory = renamed.WithLabels(f.Recorded.Labels)
	}
	return renamed
}

// errUnrouted reports a fabric in which nothing can be reached by LID.
var errUnrouted = errors.New("counters are read by LID, and no subnet manager has configured this fabric")

// CheckRouted returns errUnrouted unless the local port has been given its addresses.
func (f Fabric) CheckRouted() error {
	if own := f.Subnet.Info(f.Subnet.Self); own.LID == 0 || own.SMLID == 0 {
		return errUnrouted
	}
	return nil
}

// RouteTo addresses a port's node by LID, or by directed route while the fabric cannot forward to it.
func (f Fabric) RouteTo(e topology.End) mad.Route {
	lid := f.Graph.EndPort(e).LID
	if own := f.Subnet.Info(f.Subnet.Self); lid == 0 || own.SMLID == 0 {
		return f.Subnet.Route(e)
	}
	return mad.Route{LID: lid}
}

// Walk returns the end port at the end of a directed route such as "0,1,4".
func (f Fabric) Walk(route string) (topology.End, error) {
	path, err := mad.ParsePath(route)
	at := f.Subnet.Self
	for _, port := range path {
		out, err := f.CheckPort(at.Node, int(port))
		if err != nil {
			return at, err
		}
		peer, linked := f.Graph.Port(out).Peer()
		if !linked {
			return at, fmt.Errorf("the route %s leaves by %s, which has no link", route, f.Port(out))
		}
		at = topology.End{Node: peer.Node, Port: f.Graph.Nodes[peer.Node].EndPort(peer.Port)}
	}
	return at, err
}

// CutOff lists the nodes that this switch reaches only over a port's link.
func (f Fabric) CutOff(e topology.End) (lost []int) {
	reached := make([]bool, len(f.Graph.Nodes))
	reached[f.Subnet.Self.Node] = true
	for queue := []int{f.Subnet.Self.Node}; len(queue) > 0; queue = queue[1:] {
		node := &f.Graph.Nodes[queue[0]]
		for port, peer := range node.Links() {
			here := topology.End{Node: queue[0], Port: port}
			if (node.IsSwitch() || here == f.Subnet.Self) && here != e && peer != e && !reached[peer.Node] {
				reached[peer.Node], queue = true, append(queue, peer.Node)
			}
		}
	}
	for node := range reached {
		if !reached[node] {
			lost = append(lost, node)
		}
	}
	return lost
}
