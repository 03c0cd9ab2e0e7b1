package shape

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// machine is a host with the cabled ports of its adapters, in the order of their labels.
type machine struct {
	name  string
	plugs []plug
}

// plug is one cable of a host.
type plug struct {
	label       string
	own, socket topology.End
}

// unit is hosts of one family that are cabled to the same leaves.
type unit struct {
	machines []machine
	// rails are the adapters that most of them have, each with the leaf that most have it on.
	rails []rail
}

type rail struct {
	label string
	leaf  int
}

// label returns what follows the host's name in an adapter's description, such as "mlx5_0".
func (f *fabric) label(node int) string {
	if !f.named[node] {
		return ""
	}
	_, label, _ := strings.Cut(strings.TrimSpace(f.Description(node)), " ")
	return strings.TrimSpace(label)
}

// machineOf fails for a host whose adapters cannot be told apart.
func (f *fabric) machineOf(host naming.Host) (machine, bool) {
	m := machine{name: host.Name}
	for _, node := range host.Nodes {
		ports := 0
		for port, peer := range f.Graph.Nodes[node].Links() {
			label := f.label(node)
			if ports++; ports > 1 {
				label = strings.TrimSpace(fmt.Sprintf("%s port %d", label, port))
			}
			if m.has(label) || !f.Graph.Nodes[peer.Node].IsSwitch() {
				return m, false
			}
			m.plugs = append(m.plugs, plug{label, topology.End{Node: node, Port: port}, peer})
		}
	}
	return m, len(m.plugs) > 0
}

func (m machine) has(label string) bool {
	return slices.ContainsFunc(m.plugs, func(p plug) bool { return p.label == label })
}

// port returns the number of the leaves' ports that the host is on, if most have the same.
func (m machine) port() (uint8, bool) {
	port, times := commonest(each(m.plugs, func(p plug) uint8 { return p.socket.Port }))
	return port, 2*times > len(m.plugs)
}

// families groups the hosts that should have the same adapters, and leaves out the families that have only one each.
func (f *fabric) families() [][]machine {
	const fewest, fewestUnrelated = 3, 8
	var machines []machine
	for _, host := range f.Hosts() {
		if m, told := f.machineOf(host); told {
			machines = append(machines, m)
		}
	}
	var families [][]machine
	var unrelated []machine
	for _, family := range groupBy(machines, func(m machine) int { return f.familyOf[m.plugs[0].own.Node] }) {
		switch {
		case len(family) >= fewest && slices.ContainsFunc(family, func(m machine) bool { return len(m.plugs) > 1 }):
			families = append(families, family)
		case len(family) < fewest:
			unrelated = append(unrelated, only(family, func(m machine) bool { return len(m.plugs) >= fewest })...)
		}
	}
	// Clouds give their GPU hosts names that have nothing in common.
	if len(unrelated) >= fewestUnrelated {
		families = append(families, unrelated)
	}
	return families
}

func (f *fabric) unitsOf(family []machine) (units []unit) {
	var leaves []int
	columns := map[int]int{}
	rows := each(family, func(m machine) []int {
		return distinct(each(m.plugs, func(p plug) int {
			if _, known := columns[p.socket.Node]; !known {
				columns[p.socket.Node], leaves = len(leaves), append(leaves, p.socket.Node)
			}
			return columns[p.socket.Node]
		}))
	})
	groups, _ := cluster(rows, len(leaves))
	groupOf := map[string]int{}
	for i, m := range family {
		groupOf[m.name] = groups[i]
	}
	for _, machines := range groupBy(family, func(m machine) int { return groupOf[m.name] }) {
		u := unit{machines: machines}
		for _, plugs := range groupBy(slices.Concat(each(machines, func(m machine) []plug { return m.plugs })...), func(p plug) string { return p.label }) {
			leaf, times := commonest(each(plugs, func(p plug) int { return p.socket.Node }))
			if 2*times > len(machines) {
				u.rails = append(u.rails, rail{plugs[0].label, leaf})
			}
		}
		slices.SortFunc(u.rails, func(a, b rail) int { return naming.CompareNames(a.label, b.label) })
		units = append(units, u)
	}
	return units
}

// leaves counts the leaves that the rails lead to.
func (u unit) leaves() int { return len(distinct(each(u.rails, func(r rail) int { return r.leaf }))) }

// homeOf returns the leaf of the adapters with a label, or none.
func (u unit) homeOf(label string) int {
	if i := slices.IndexFunc(u.rails, func(r rail) bool { return r.label == label }); i >= 0 {
		return u.rails[i].leaf
	}
	return none
}

// railsOf tells for each cable of a host the rail that it is meant for. It fails for a host of another
// build. Adapters are numbered as they are found, so a host whose numbers differ is taken by their order.
func (u unit) railsOf(m machine) (rails []int, told bool) {
	byLabel := each(m.plugs, func(p plug) int { return slices.IndexFunc(u.rails, func(r rail) bool { return r.label == p.label }) })
	byLeaf := each(m.plugs, func(p plug) int {
		return slices.IndexFunc(u.rails, func(r rail) bool { return r.leaf == p.socket.Node })
	})
	apart := u.leaves() == len(u.rails) && !slices.Contains(byLeaf, none) && len(distinct(byLeaf)) == len(byLeaf)
	switch {
	case apart && slices.IsSorted(byLeaf) && (2*len(byLeaf) > len(u.rails) || slices.Equal(byLeaf, byLabel)):
		return byLeaf, true
	case !slices.Contains(byLabel, none):
		return byLabel, true
	case apart && len(byLeaf) == len(u.rails):
		inOrder, displaced := slices.Sorted(slices.Values(byLeaf)), 0
		for i := range byLeaf {
			if byLeaf[i] != inOrder[i] {
				displaced++
			}
		}
		return inOrder, displaced == 2
	default:
		return nil, false
	}
}
