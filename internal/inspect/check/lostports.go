package check

import (
	"maps"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/text/spelling"
)

// unnamedLosses finds lost switches by the ports that led to them, unless alarms name as many leaves, or as many others.
func (e *evidence) unnamedLosses(s *shape.Shape, cabling []health.Finding, namedLeaves, namedOthers int) (findings []health.Finding) {
	levels, isTree := s.Levels, s.Kind == shape.FatTree
	if !isTree && s.Kind != shape.Dragonfly {
		levels = routing.Levels(e.Graph)
	}
	var leaves, others [][]topology.End
	seen := map[int]bool{}
	for _, node := range e.Subnet.Switches() {
		if levels[node] < 1 || seen[node] || e.lostPorts(node) == nil {
			continue
		}
		upper, lower := e.blockOf(node, levels)
		for _, u := range upper {
			seen[u] = true
		}
		// A leaf whose hosts are all off may pass for a core switch, but reaches only one pod.
		joinsPods := isTree && slices.ContainsFunc(lower, func(l int) bool { return s.Pods[l] != s.Pods[lower[0]] })
		if levels[node] == 1 {
			leaves = append(leaves, e.lostBelow(upper, lower)...)
		} else if joinsPods {
			others = append(others, e.lostBelow(upper, lower)...)
		}
	}
	report := func(lost [][]topology.End, named int, told bool) {
		for _, ends := range lost {
			if e.tell(ends...); told || len(lost) <= named {
				continue
			}
			place := e.atSeveral(health.AtPort(e.Directory, ends[0]).Key, nodesOf(ends))
			f := health.SwitchLost.At(place, "a switch seems to have left the fabric: %s have had a link, and have none now", e.listPorts(ends))
			if named > 0 {
				f.Cause += "; it may be among the " + spelling.Count(named, "switch") + " named here"
			}
			findings = append(findings, cured(f, len(ends), "see to the power of the switch to which those cables lead; if it is gone for good: zero-counters"))
		}
	}
	report(leaves, namedLeaves, false)
	report(others, namedOthers, slices.ContainsFunc(cabling, lacksASwitch))
	return findings
}

// blockOf returns the switches of a level that share those below them with one, and those below.
func (e *evidence) blockOf(node int, levels []int) (upper, lower []int) {
	top, seen := levels[node], map[int]bool{node: true}
	for queue := []int{node}; len(queue) > 0; queue = queue[1:] {
		at, across := queue[0], top
		if levels[at] == top {
			upper, across = append(upper, at), top-1
		} else {
			lower = append(lower, at)
		}
		for _, peer := range e.Graph.Nodes[at].Links() {
			if e.Graph.Nodes[peer.Node].IsSwitch() && levels[peer.Node] == across && !seen[peer.Node] {
				seen[peer.Node], queue = true, append(queue, peer.Node)
			}
		}
	}
	return distinct(upper), distinct(lower)
}

// lostBelow returns the ports of each lower switch that a block has lost. Such a one leaves a bundle of lost ports
// on nearly every upper switch, beyond those that the cables missing to the others account for.
func (e *evidence) lostBelow(upper, lower []int) (switches [][]topology.End) {
	cables := map[[2]int]int{}
	for _, l := range lower {
		for _, peer := range e.Graph.Nodes[l].Links() {
			if _, isUpper := slices.BinarySearch(upper, peer.Node); isUpper {
				cables[[2]int{peer.Node, l}]++
			}
		}
	}
	if len(cables) == 0 {
		return nil
	}
	bundle := slices.Sorted(maps.Values(cables))[len(cables)/2]
	lost, habit := make([][]topology.End, len(upper)), map[uint8]int{}
	for i, u := range upper {
		lost[i] = slices.DeleteFunc(e.lostPorts(u), func(end topology.End) bool { return e.hostsOn(u) > 0 && e.seemsToFaceAHost(end) })
		for _, end := range lost[i] {
			habit[end.Port]++
		}
	}
	spare := make([]int, len(upper))
	for i, u := range upper {
		spare[i] = len(lost[i])
		for _, l := range lower {
			spare[i] -= max(bundle-cables[[2]int{u, l}], 0)
		}
	}
	// A switch that has restarted, or cannot be read, shows no loss.
	count := max(slices.Sorted(slices.Values(spare))[len(upper)/4], 0) / bundle
	switches = make([][]topology.End, count)
	for i, ends := range lost {
		slices.SortStableFunc(ends, func(a, b topology.End) int { return habit[b.Port] - habit[a.Port] })
		ends = ends[:max(min(spare[i], count*bundle), 0)]
		slices.SortFunc(ends, compareEnds)
		for j, end := range ends {
			switches[j/bundle] = append(switches[j/bundle], end)
		}
	}
	// One port may be that of a cable that was moved.
	return slices.DeleteFunc(switches, func(ends []topology.End) bool { return len(ends) < 2 })
}
