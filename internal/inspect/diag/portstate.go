package diag

import (
	"context"
	"errors"
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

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

// SetPhys disables a port, or with Polling has it train anew.
func (f Fabric) SetPhys(ctx context.Context, client *mad.Client, e topology.End, phys mad.PhysState) error {
	var info mad.PortInfo
	route, modifier := f.Subnet.Route(e), f.Subnet.PortModifier(e)
	err := client.Get(ctx, route, mad.AttrPortInfo, modifier, &info)
	if err == nil {
		wish := info.Unchanged()
		wish.Phys = phys
		err = client.Set(ctx, route, mad.AttrPortInfo, modifier, &wish)
		if errors.Is(err, mad.ErrNoAnswer) && info.LocalPort == e.Port {
			return nil // the answer would have come over that very link
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Port(e), err)
	}
	return nil
}
