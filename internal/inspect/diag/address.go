package diag

import (
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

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
