package routing

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// roles tells the part of a fabric that runs jobs from the rest.
type roles struct {
	// aside marks the switches that are listed as non-compute, and listed the first LIDs of the hosts that are or that hang on those.
	aside, listed []bool
	// compute counts each switch's other hosts.
	compute []int32
}

// findRoles ignores a list that leaves no host to compute.
func findRoles(n *network, nonCompute []mad.GUID) roles {
	r := roles{make([]bool, n.size()), make([]bool, n.topLID+1), slices.Clone(n.hosts)}
	if len(nonCompute) == 0 {
		return r
	}
	nodes := make([]bool, len(n.graph.Nodes))
	for _, guid := range nonCompute {
		if node, found := n.graph.Find(guid); found {
			nodes[node] = true
		}
	}
	for s, node := range n.nodes {
		r.aside[s] = nodes[node]
		for _, t := range n.targets[s] {
			if peer, _ := n.graph.Port(topology.End{Node: node, Port: t.port}).Peer(); t.host && (r.aside[s] || nodes[peer.Node]) {
				r.listed[t.lid] = true
				r.compute[s]--
			}
		}
	}
	if slices.Max(r.compute) == 0 {
		return findRoles(n, nil)
	}
	return r
}

// asideLast moves the non-compute switches to the bottom of a ranking, so that no other route passes them.
func (p *pattern) asideLast(rank ranking) ranking {
	if !slices.Contains(p.aside, true) {
		return rank
	}
	depth := p.distances(slices.DeleteFunc(sortedSwitches(p.network, cmp.Compare), func(s int32) bool { return p.aside[s] })...)
	return rankingOf(sortedSwitches(p.network, func(a, b int32) int { return cmp.Or(cmp.Compare(depth[a], depth[b]), cmp.Compare(rank[a], rank[b])) }))
}

// outsideShare is the part of the compute hosts, one in so many, that may lie outside an engine's rule.
const outsideShare = 20

// followMostly routes within a ranking, but for non-compute hosts and a few others. An error words the ranking as rule.
func (p *pattern) followMostly(rank ranking, free freedom, rule string) (routes, error) {
	cut := p.cutOff(rank)
	if !slices.ContainsFunc(cut, func(others []int32) bool { return others != nil }) {
		return p.follow(rank, free), nil
	}
	outside, hosts, all := p.outsiders(cut), int32(0), int32(0)
	for s, count := range p.compute {
		if all += count; slices.Contains(outside, int32(s)) {
			hosts += count
		}
	}
	stranded := func(s int32) string {
		return fmt.Sprintf("no route that %s joins the hosts of %q to those of %q", rule, p.node(s).Description, p.node(cut[s][0]).Description)
	}
	if hosts*outsideShare > all {
		return routes{}, fmt.Errorf("%s; %d of the %d hosts lie outside that rule; %s", stranded(outside[0]), hosts, all, nonCompute("they serve"))
	}
	r := p.follow(rank, free)
	if !p.passThroughLeaf(&r, cut) && p.fillHoles(&r) != nil {
		first := int32(slices.IndexFunc(cut, func(others []int32) bool { return others != nil }))
		return routes{}, fmt.Errorf("%s, and no other way was found that is free of credit loops; choose %s", stranded(first), Balanced)
	}
	return r, nil
}

// passThroughLeaf fills the holes by sending the stranded toward a leaf that reaches everybody, until they meet a
// route that goes on. In a tree no route leads from a leaf over the top and back to it, so that closes no loop.
func (p *pattern) passThroughLeaf(r *routes, cut [][]int32) bool {
	const maxTries = 4
	leaves := slices.DeleteFunc(slices.Clone(p.bearers), func(s int32) bool { return cut[s] != nil })
	slices.SortStableFunc(leaves, func(a, b int32) int {
		return cmp.Or(cmp.Compare(p.level[a], p.level[b]), len(p.out(b))-len(p.out(a)), cmp.Compare(p.hosts[a], p.hosts[b]))
	})
	for _, leaf := range leaves[:min(len(leaves), maxTries)] {
		guides := slices.DeleteFunc(slices.Clone(p.targets[leaf]), func(t target) bool { return !t.host })
		d := newDraft(r.rows)
		for s, row := range r.rows {
			for lid, port := range row {
				if port == mad.NoRoute && p.places[lid].host {
					d.set(int32(s), lid, row[guides[lid%len(guides)].lid])
				}
			}
		}
		if counted := p.tally(d.rows); counted.report().Err() == nil {
			r.rows, r.counted = d.rows, counted
			return true
		}
	}
	return false
}

// nonCompute names the cure for nodes that spoil a tree.
func nonCompute(subject string) string {
	return fmt.Sprintf("if %s only storage or management, use config sm non-compute add, or else choose %s", subject, Balanced)
}

// cutOff lists, for each switch with hosts, the others to or from which a rule allows no route.
func (n *network) cutOff(r rule) [][]int32 {
	sources := make([][]int32, n.size())
	spread(len(n.bearers), func() func(int) {
		f := newFunnel(n, r)
		return func(i int) {
			f.aim(n.bearers[i])
			for _, s := range n.bearers {
				if f.strands(s) {
					sources[n.bearers[i]] = append(sources[n.bearers[i]], s)
				}
			}
		}
	})
	cut := make([][]int32, n.size())
	for to, list := range sources {
		for _, from := range list {
			cut[to], cut[from] = append(cut[to], from), append(cut[from], int32(to))
		}
	}
	for s := range cut {
		slices.Sort(cut[s])
		cut[s] = slices.Compact(cut[s])
	}
	return cut
}

// outsiders picks switches with few compute hosts without which no compute hosts are cut off from each other.
func (r *roles) outsiders(cut [][]int32) (outside []int32) {
	left, missed := slices.Clone(r.compute), make([]int64, len(cut))
	for s, others := range cut {
		for _, other := range others {
			missed[s] += int64(left[other])
		}
	}
	for {
		worst := int32(none)
		for s := range int32(len(cut)) {
			if left[s] > 0 && missed[s] > 0 && (worst == none || missed[s] > missed[worst]) {
				worst = s
			}
		}
		if worst == none {
			return outside
		}
		for _, other := range cut[worst] {
			missed[other] -= int64(left[worst])
		}
		outside, left[worst] = append(outside, worst), 0
	}
}

// Outside returns the node indexes of the switches whose hosts reach some others only by ways that the rule
// of UpDown or Rearrangeable does not have, although they are not among the non-compute nodes.
func (p *Plan) Outside(nonCompute []mad.GUID) (nodes []int) {
	rank := p.net.recallRanking(p.rank)
	if len(rank) == 0 || p.Engine != UpDown && p.Engine != Rearrangeable {
		return nil
	}
	r := findRoles(p.net, nonCompute)
	for _, s := range r.outsiders(p.net.cutOff(rank)) {
		nodes = append(nodes, p.net.nodes[s])
	}
	return nodes
}
