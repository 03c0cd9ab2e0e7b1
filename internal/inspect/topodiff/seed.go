package topodiff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Start says that a node of the plan is a certain one of those found.
type Start struct{ Planned, Found int }

func match(plan, found *topology.Graph, options Options) (*matching, error) {
	m := newMatching(plan, found)
	if s := options.Start; s != nil {
		if !m.alike(s.Planned, s.Found) {
			return nil, fmt.Errorf("the start node %q and the discovered %q cannot be the same: only one is a switch",
				plan.Nodes[s.Planned].Description, found.Nodes[s.Found].Description)
		}
		m.pair(s.Planned, s.Found)
		m.fixed[s.Planned] = true
	}
	identify := func(p, f int) {
		if isSwitch := plan.Nodes[p].IsSwitch(); m.free(p, f) && !builtIn(&plan.Nodes[p]) && (!isSwitch || !options.FromEdges) {
			m.pair(p, f)
			m.known[p], m.fixed[p] = true, !isSwitch
		}
	}
	// Some formats know an adapter only by the GUID of a port.
	for _, guids := range []func(*topology.Node) []mad.GUID{nodeGUID, portGUIDs} {
		join(plan, found, guids, identify)
	}
	for _, names := range []func(*topology.Node) []string{options.givenName, fullName, shortName} {
		join(plan, found, names, identify)
	}
	switch {
	case !m.empty():
		m.grow()
		return m, nil
	case options.FromEdges:
		return nil, errors.New("no host has the same GUID or name in both, so there is no edge to start from")
	default:
		return guess(plan, found), nil
	}
}

// join reports the pairs of nodes with a key that no other node of either graph has.
func join[K comparable](plan, found *topology.Graph, keys func(*topology.Node) []K, report func(p, f int)) {
	index := func(g *topology.Graph) map[K]int {
		owners := make(map[K]int, len(g.Nodes))
		for node := range g.Nodes {
			for _, key := range keys(&g.Nodes[node]) {
				if owner, taken := owners[key]; taken && owner != node {
					owners[key] = none
				} else {
					owners[key] = node
				}
			}
		}
		return owners
	}
	planned, seen := index(plan), index(found)
	for p := range plan.Nodes {
		for _, key := range keys(&plan.Nodes[p]) {
			if f, there := seen[key]; there && f != none && planned[key] == p {
				report(p, f)
			}
		}
	}
}

func nodeGUID(n *topology.Node) []mad.GUID {
	if topofile.Invented(n.GUID) {
		return nil
	}
	return []mad.GUID{n.GUID}
}

func portGUIDs(n *topology.Node) (guids []mad.GUID) {
	for i := range n.Ports {
		if port := &n.Ports[i]; port.GUID != 0 && (i == 0 || port.Linked()) && !topofile.Invented(n.GUID) {
			guids = append(guids, port.GUID)
		}
	}
	return guids
}

// canonical makes "node1 HCA-2" and IBDM's "node1/U2" the same, and both "node1 HCA-1" and "node1/U1" plain "node1".
func canonical(name string) string {
	return strings.TrimSuffix(strings.Replace(strings.ToLower(strings.TrimSpace(name)), " hca-", "/u", 1), "/u1")
}

// givenName lets a plan call a node what its users do.
func (o Options) givenName(n *topology.Node) []string {
	if given := o.Names[n.GUID]; given != "" {
		return []string{canonical(given)}
	}
	return fullName(n)
}

func fullName(n *topology.Node) []string {
	if name := canonical(n.Description); name != "" {
		return []string{name}
	}
	return nil
}

// shortName is a description's first word, or the name in a managed switch's "MF0;name:MSB7700/U1".
func shortName(n *topology.Node) []string {
	name := strings.ToLower(strings.TrimSpace(n.Description))
	if rest, managed := strings.CutPrefix(name, "mf0;"); managed {
		name, _, _ = strings.Cut(rest, ":")
	}
	if name, _, _ = strings.Cut(name, " "); name != "" {
		return []string{name}
	}
	return nil
}

// Named returns the nodes that a name fits best, be it spelt as IBDM does or as a description.
func Named(g *topology.Graph, name string) (nodes []int) {
	for _, keys := range []func(*topology.Node) []string{fullName, shortName} {
		for node := range g.Nodes {
			if slices.Contains(keys(&g.Nodes[node]), canonical(name)) {
				nodes = append(nodes, node)
			}
		}
		if nodes != nil {
			return nodes
		}
	}
	if end, err := naming.New(g, 0, nil).Resolve(name); err == nil && strings.Contains(name, "/") {
		return []int{end.Node}
	}
	return nil
}

// guess starts from switches that are wired alike, and keeps the start that explains the most cables.
func guess(plan, found *topology.Graph) *matching {
	const tries = 12
	best, most, all := newMatching(plan, found), none, 2*plan.Census().Links
	starts := lookalikes(plan, found)
	for _, s := range starts[:min(len(starts), tries)] {
		m, weight := newMatching(plan, found), 0
		m.pair(s.Planned, s.Found)
		m.grow()
		for p := range plan.Nodes {
			weight += m.support(p)
		}
		if weight > most {
			best, most = m, weight
		}
		if most == all {
			break
		}
	}
	return best
}

// lookalikes pairs a sample of the planned switches with the found ones most like them, the least ambiguous first.
func lookalikes(plan, found *topology.Graph) (starts []Start) {
	const sample = 64
	type likeness struct {
		Start
		score, ties int
	}
	var likes []likeness
	planned, seen := slices.Concat(plan.Subnets()...), slices.Concat(found.Subnets()...)
	for i := 0; i < len(planned); i += len(planned)/sample + 1 {
		var top []likeness
		for _, f := range seen {
			like := likeness{Start: Start{planned[i], f}}
			for port, far := range plan.Nodes[like.Planned].Links() {
				other, linked := peer(found, topology.End{Node: f, Port: port})
				if linked && other.Port == far.Port && plan.Nodes[far.Node].IsSwitch() == found.Nodes[other.Node].IsSwitch() {
					like.score++
				}
			}
			if len(top) == 0 || like.score > top[0].score {
				top = append(top[:0], like)
			} else if like.score == top[0].score {
				top = append(top, like)
			}
		}
		for _, like := range top[:min(len(top), sample)] {
			like.ties = len(top)
			likes = append(likes, like)
		}
	}
	slices.SortStableFunc(likes, func(a, b likeness) int { return cmp.Or(a.ties-b.ties, b.score-a.score) })
	for _, like := range likes {
		starts = append(starts, like.Start)
	}
	return starts
}
