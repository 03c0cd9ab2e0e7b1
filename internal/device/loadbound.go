package device

import (
	"slices"
	"weak"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
)

// knownBound is the last answer of LoadBound. Even telling that a fabric is the same as before costs more than all the rest of routing show.
type knownBound struct {
	graph   weak.Pointer[topology.Graph]
	load    int64
	avoided []topology.End
	bound   diag.LoadBound
}

// LoadBound returns the lower bound for tables that reach all hosts of a fabric with some load. The graph must not change afterwards.
func (d *Device) LoadBound(g *topology.Graph, load int64) diag.LoadBound {
	avoided, known := d.avoidedIn(g), d.views.lastBound.Load()
	if known == nil || known.graph.Value() != g || known.load != load || !slices.Equal(known.avoided, avoided) {
		known = &knownBound{weak.Make(g), load, avoided, d.findLoadBound(g, load, avoided)}
		d.views.lastBound.Store(known)
	}
	return known.bound
}

func (d *Device) findLoadBound(g *topology.Graph, load int64, avoided []topology.End) diag.LoadBound {
	bound := d.views.bounds.Of(g, avoided)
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
