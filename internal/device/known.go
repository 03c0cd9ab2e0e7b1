package device

import (
	"maps"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Remembered returns a copy of a graph with what the history adds: nodes that are away, the GUIDs of ports that are down, and the
// descriptions of adapters whose hosts are booting. If the history cannot be read, the copy comes with the error.
func (d *Device) Remembered(present *topology.Graph) (*topology.Graph, error) {
	isTelling := func(description string) bool { return !naming.IsFactory(description) }
	known, err := d.History.KnownNodes(isTelling)
	g := present.Clone()
	for _, old := range known {
		node, found := g.Find(old.GUID)
		if !found {
			node = g.Add(old, old.PortCount())
		}
		g.Nodes[node].Recall(&old, isTelling)
	}
	return g, err
}

// LostAdapters returns the hosts, of those that some nodes make up whole, that lack an adapter which they had, and the latest alarm that says so.
func (d *Device) LostAdapters(names *naming.Directory, nodes []int) (hosts []string, latest event.Alarm) {
	named, asked := map[int]bool{}, map[string]bool{}
	for _, node := range nodes {
		named[node] = true
	}
	for _, node := range nodes {
		if names.Device(node) != "" && !slices.ContainsFunc(names.Adapters(node), func(other int) bool { return !named[other] }) {
			asked[names.HostName(node)] = true
		}
	}
	isAway := func(guid mad.GUID) bool {
		_, present := names.Graph.Find(guid)
		return !present
	}
	search := event.NewSearch(slices.Collect(maps.Keys(asked))...)
	for _, a := range d.Events.Alarms() {
		if a.IsLoss() && slices.ContainsFunc(a.Nodes, isAway) {
			if found := search.In(&a.Event); found != nil {
				hosts, latest = append(hosts, found...), a
			}
		}
	}
	return hosts, latest
}
