package routing

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// Whichever ports the switches choose, and also after repairs, every packet arrives and none waits in a circle.
func TestGroupsMakeNoCreditLoop(t *testing.T) {
	testkit.LongComputation(t)
	rapid.Check(t, func(t *rapid.T) {
		repairs(t, func(_ Request, _, plan *Plan) {
			g, groups, waits := plan.Graph, plan.Groups(), map[[2]topology.End]bool{}
			for to, port := range g.EndPorts() {
				seen := map[topology.End]bool{}
				var leave func(out topology.End)
				leave = func(out topology.End) {
					in, linked := g.Port(out).Peer()
					if seen[out] || in == to {
						return
					}
					if seen[out] = true; !linked || !g.Nodes[in.Node].IsSwitch() {
						t.Fatalf("a packet for %v ends at %v", to, out)
					}
					lid := int(port.LID)
					for _, next := range slices.Concat(groups[in.Node].Ports(lid, nil), []uint8{plan.Tables.Port(in.Node, lid)}) {
						waits[[2]topology.End{out, {Node: in.Node, Port: next}}] = true
						leave(topology.End{Node: in.Node, Port: next})
					}
				}
				for from := range g.EndPorts() {
					if from != to && g.Nodes[from.Node].IsHost() && g.Nodes[to.Node].IsHost() && groups != nil {
						leave(from)
					}
				}
			}
			if circles(waits) {
				t.Fatal("the groups allow a credit loop")
			}
		})
	})
}
