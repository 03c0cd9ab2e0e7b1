package fabricmap

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/naming"
)

// groupsOf puts each switch with those of its level that belong with it: the like boards of a chassis, or else
// those that the level below joins. Leaves go by the level above.
func groupsOf(names *naming.Directory, levels []int) []string {
	g := names.Graph
	groups, top := make([]string, len(g.Nodes)), slices.Max(append([]int{0}, levels...))
	var loose []int
	for node := range g.Nodes {
		if place, placed := names.Layout.Place(node); placed {
			groups[node] = fmt.Sprintf("%v #%d %s boards", place.Chassis.Model, place.Chassis.Number, map[bool]string{true: "line", false: "fabric"}[place.Role == "Line"])
		} else if g.Nodes[node].IsSwitch() {
			loose = append(loose, node)
		}
	}
	slices.SortFunc(loose, func(a, b int) int { return naming.CompareNames(names.Name(a), names.Name(b)) })
	numbers := map[string]int{}
	for _, first := range loose {
		if groups[first] != "" {
			continue
		}
		level, beside := levels[first], levels[first]-1
		if level == 0 {
			beside = 1
		}
		noun := "Spines"
		if level == 0 {
			noun = "Leaves"
		} else if level == top && top > 1 {
			noun = "Core"
		}
		numbers[noun]++
		for queue, seen := []int{first}, map[int]bool{first: true}; len(queue) > 0; queue = queue[1:] {
			if levels[queue[0]] == level && groups[queue[0]] == "" {
				groups[queue[0]] = fmt.Sprintf("%s %d", noun, numbers[noun])
			}
			for _, peer := range g.Nodes[queue[0]].Links() {
				if at := peer.Node; !seen[at] && g.Nodes[at].IsSwitch() && (levels[at] == level || levels[at] == beside) {
					queue, seen[at] = append(queue, at), true
				}
			}
		}
	}
	return groups
}
