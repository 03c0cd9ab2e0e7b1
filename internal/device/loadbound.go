package device

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
)

// LoadBound returns the lower bound for tables that reach all hosts of a fabric with some load.
func (d *Device) LoadBound(g *topology.Graph, load int64) diag.LoadBound {
	bound := d.views.bounds.Of(g, d.avoidedIn(g))
	if bound.Load > load {
		// These tables are stale or someone else's, and use the drained links.
		bound = d.views.bounds.Of(g, nil)
	}
	if bound.Load == 0 {
		return diag.LoadBound{}
	}
	return diag.LoadBound{LowerBound: bound.Load, AvoidsDrained: bound.Avoids, MixedRates: bound.MixedRates}
}

// avoidedIn finds the links that our manager keeps its routes off. Loaded tables and another master's know of none.
func (d *Device) avoidedIn(g *topology.Graph) (avoided []topology.End) {
	snapshot := d.Manager.Snapshot()
	routes := snapshot.Routing
	if snapshot.State != mad.SMMaster || routes.Plan == nil || routes.Plan.Engine == "" {
		return nil
	}
	for _, end := range routes.Request.Avoid {
		if node, present := g.Find(routes.Request.Graph.Nodes[end.Node].GUID); present && int(end.Port) <= g.Nodes[node].PortCount() {
			avoided = append(avoided, topology.End{Node: node, Port: end.Port})
		}
	}
	return avoided
}
