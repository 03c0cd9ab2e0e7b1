package sm

import (
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// Forecast is what a sweep would do to a fabric.
type Forecast struct {
	// Graph is the fabric with the LIDs that it would have.
	Graph *topology.Graph
	// Routing has a nil Plan if the tables would stay for want of an engine.
	Routing Routing
	// The numbers of end ports whose LIDs, prefix or M_Key would change, of
	// ports whose link settings would, and of forwarding entries.
	LIDs, Prefixes, Keys, Links, Entries int
	// Resets counts the links in service that would be reset for new settings, and Kept those that keep settings other than ours.
	Resets, Kept int
	// Paused counts the LIDs whose traffic would stop while a repair is written. MayLoop tells
	// that routes computed from scratch could make a credit loop with the installed ones meanwhile.
	Paused  int
	MayLoop bool
	// InForce are the routes that the manager would then publish: those of Routing, or the stale ones that stay.
	InForce Routing
	// Problems are the faults of the routes that would stand.
	Problems []string
	// Lifetimes counts the switches whose packet lifetime would change.
	Lifetimes int
}

// Preview works out what a sweep under a configuration would do to a subnet
// whose switches hold the installed tables. It changes nothing.
func (m *Manager) Preview(subnet *discover.Subnet, installed routing.Tables, c config.Config) Forecast {
	wanted := *subnet
	wanted.Graph = subnet.Graph.Clone()
	m.address(&wanted, c)
	f := Forecast{Graph: wanted.Graph}
	request, now := requestFor(wanted.Graph, c, m.inbox.avoided()), m.Snapshot().Routing
	before := m.inbox.config()
	switch {
	case now.Plan == nil || now.isOutdated(&wanted, c):
		f.Routing = decide(request, c, nil)
	case now.stands(request, before, c):
		f.Routing = now
	default:
		f.Routing = decide(request, c, now.Plan)
	}
	f.Routing.Request = request
	if f.Routing.Plan != nil {
		f.Entries = routing.Differences(installed, f.Routing.Plan.TablesFor(wanted.Graph))
	}
	if plan := f.Routing.Plan; f.Entries > 0 && plan.Graph == wanted.Graph {
		f.Paused, f.MayLoop = f.Routing.transition(installed).Paused, !f.Routing.repairs && !plan.Overwrites(installed)
	}
	f.InForce = f.Routing
	if f.InForce.Paused = f.Paused; f.Routing.Plan == nil && now.Plan != nil {
		f.InForce.keep(now)
		m.address(&wanted, now.routedFor)
	}
	if f.Routing.Refusal != "" {
		f.Problems = []string{f.Routing.Refusal}
	} else if mismatch := f.Routing.mismatch(); mismatch != "" {
		f.Problems = []string{mismatch}
	}
	count := func(counter *int, differs bool) {
		if differs {
			*counter++
		}
	}
	for _, node := range subnet.Switches() {
		count(&f.Lifetimes, int(subnet.Nodes[node].Switch.LifeTime) != settings.SwitchLifetime.Get(c))
	}
	links := m.previewLinks(&wanted, c)
	f.Resets, f.Kept = len(links.resets()), len(links.kept())
	rules := newPortRules(links, c)
	for end := range managedPorts(wanted.Graph) {
		has, wants := subnet.Info(end), rules.wanted(end)
		count(&f.LIDs, has.LID != wants.LID || has.LMC != wants.LMC)
		count(&f.Prefixes, has.Prefix != wants.Prefix)
		count(&f.Keys, rules.changesKey(end))
		count(&f.Links, has.OperationalVLs != wants.OperationalVLs || has.HeadOfQueueLife != wants.HeadOfQueueLife || has.NeighborMTU != wants.NeighborMTU)
	}
	return f
}

func (m *Manager) previewLinks(subnet *discover.Subnet, c config.Config) linkRules {
	return newLinkRules(subnet, c, changeOfLanes(m.Snapshot().Subnet != nil, m.inbox.config(), c))
}
