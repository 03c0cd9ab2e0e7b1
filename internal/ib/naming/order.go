package naming

import (
	"cmp"
	"slices"
	"strings"

	"isrsh/internal/ib/topology"
)

// HostsByName lists the cabled ports of hosts in the order of their names, in which node9 comes before node10.
func (d *Directory) HostsByName() (hosts []topology.End) {
	for end := range d.Graph.EndPorts() {
		if d.Graph.Nodes[end.Node].IsHost() {
			hosts = append(hosts, end)
		}
	}
	slices.SortStableFunc(hosts, func(a, b topology.End) int {
		return cmp.Or(CompareNames(d.Description(a.Node), d.Description(b.Node)), cmp.Compare(d.Graph.Port(a).GUID, d.Graph.Port(b).GUID))
	})
	return hosts
}

// CompareNames orders names by their numbers, so that node2 comes before node10.
func CompareNames(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		if restA == a || restB == b {
			restA, restB = a[1:], b[1:]
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
		} else {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
				return order
			}
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}
