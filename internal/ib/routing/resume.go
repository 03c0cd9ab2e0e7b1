package routing

import (
	"bytes"
	"fmt"

	"isrsh/internal/ib/mad"
)

// Adopt makes a plan of tables found in the switches, for Repair to start from.
func Adopt(request Request, tables Tables) *Plan {
	plan := &Plan{Graph: request.Graph, Engine: request.Engine, Tables: tables, net: newNetwork(request.Graph, nil)}
	plan.home, plan.allLinks = newHome(plan.net, plan), func() *network { return plan.net }
	return plan
}

// Resume is Adopt for tables that an engine made, with their plan's Order and Cabling. The latter may be empty.
func Resume(request Request, tables Tables, order []mad.GUID, cabling string) *Plan {
	plan := Adopt(request, tables)
	plan.rank = make(map[mad.GUID]int32, len(order))
	for position, guid := range order {
		plan.rank[guid] = int32(position)
	}
	// Where the routes had their home is forgotten, so a link that they were kept off must count as new.
	plan.home.rank, plan.home.grown = plan.rank, true
	usable, _ := routable(request)
	recabled := usable == nil || cabling != "" && cabling != usable.cabling()
	for _, c := range plan.net.channels {
		if (recabled || usable.channelAt(c.from, c.port) == none) && bytes.IndexByte(tables[plan.net.nodes[c.from]], c.port) < 0 {
			plan.home.cables[plan.net.node(c.from).GUID][c.port] = 0
		}
	}
	if n := plan.net; n.size() > 0 {
		plan.Stages = newPattern(n, request.NonCompute).treeStages()
	}
	return plan
}

// Cabling is a digest of the links that the plan's routes could use.
func (p *Plan) Cabling() string { return p.net.cabling() }

func (n *network) cabling() string {
	sum := uint64(0)
	for _, c := range n.channels {
		sum += (uint64(n.node(c.from).GUID)<<8 | uint64(c.port)) * (uint64(n.node(c.to).GUID)<<1 | 1)
	}
	return fmt.Sprintf("%d %016x", len(n.channels), sum)
}
