package job

import (
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// hostsOf lists the job's hosts that a finding names.
func (q *inquiry) hostsOf(found health.Finding) (hosts []*host) {
	seen := map[*host]bool{}
	for _, node := range q.nodesOf(found) {
		if h := q.hostOf[node]; h != nil && !seen[h] {
			hosts, seen[h] = append(hosts, h), true
		}
	}
	return hosts
}

func (q *inquiry) nodesOf(found health.Finding) (nodes []int) {
	for _, guid := range found.Nodes {
		if node, present := q.Graph.Find(guid); present {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// portOf returns the port that a finding about one port or link is keyed by.
func (q *inquiry) portOf(found health.Finding) (topology.End, bool) {
	for _, guid := range found.Nodes[:min(len(found.Nodes), 2)] {
		rest, keyed := strings.CutPrefix(found.Key, guid.String()+" ")
		rest, _, _ = strings.Cut(rest, " ")
		if port, err := strconv.ParseUint(rest, 10, 8); keyed && err == nil && port > 0 {
			return survey.Port{Node: guid, Number: uint8(port)}.In(q.Graph)
		}
	}
	return topology.End{}, false
}

// weigh says whether the job meets a finding, at what cost, and on which of its hosts.
func (q *inquiry) weigh(found health.Finding) (pace float64, hosts []string, meets bool) {
	for _, h := range q.hostsOf(found) {
		hosts = append(hosts, h.name)
	}
	pace, costs := paces[found.Code.Name]
	if !costs {
		pace = atRisk
	}
	switch end, atPort := q.portOf(found); {
	case isAmong(found, health.AdapterMissing):
		return 0, nil, false // the job was given the adapters that it has
	case isAmong(found, health.SwitchLost, health.LinkDown):
		return atRisk, nil, q.missesLost(found)
	case len(found.Nodes) == 0 && isAmong(found, health.LinkInactive):
		return pace, nil, true
	case hosts != nil:
		return pace, hosts, true
	case !atPort:
		return atRisk, nil, q.touches(found)
	case !q.Graph.Port(end).Linked():
		return atRisk, nil, q.missesUplinks(end.Node) && !q.checked.FacesAHost(end)
	case !q.isCrossed(end) && !q.isCrossed(q.peer(end)):
		return atRisk, nil, q.mayCross(end)
	case q.ownRoutes() && pace <= 0:
		return atRisk, nil, true // the real routes may go round it
	default:
		return pace, nil, true
	}
}

// missesLost reports a lost switch or link that the job could have used. Of a switch without hosts, nothing may tell where it was.
func (q *inquiry) missesLost(found health.Finding) bool {
	nodes := q.nodesOf(found)
	return slices.ContainsFunc(nodes, q.missesUplinks) || len(found.Nodes) == 1 && nodes == nil && q.Links.BetweenSwitches > 0
}

// touches reports whether the job meets a finding that names none of its hosts, and no single port.
func (q *inquiry) touches(found health.Finding) bool {
	nodes, isPassed := q.nodesOf(found), func(node int) bool { return q.passed[node] }
	switch {
	case len(found.Nodes) == 0:
		return !isAmong(found, health.AlarmStanding) || found.Code.Severity == event.Critical
	case isAmong(found, health.LinkSilent):
		return slices.ContainsFunc(nodes, q.missesUplinks)
	case isAmong(found, health.UplinksMissing, health.LinkSlow, health.Unreachable):
		return false // the job's own links and routes were followed
	case len(nodes) == 2 && !found.Collective:
		return isPassed(nodes[0]) && isPassed(nodes[1])
	default:
		return slices.ContainsFunc(nodes, isPassed)
	}
}

// missesUplinks reports a switch whose dead links are likely to be the job's loss. Above the leaves they may as well lead down.
func (q *inquiry) missesUplinks(node int) bool {
	_, worst := q.strain(node)
	return q.leavesBy(node) && (q.shape.Levels[node] == 0 || worst < 1)
}

// leavesBy reports a switch from which the job's traffic goes on to another that is not below it.
func (q *inquiry) leavesBy(node int) bool {
	for port, far := range q.Graph.Nodes[node].Links() {
		if q.passed[node] && q.Graph.Nodes[far.Node].IsSwitch() && q.shape.Levels[far.Node] >= q.shape.Levels[node] && q.isCrossed(topology.End{Node: node, Port: port}) {
			return true
		}
	}
	return false
}

// mayCross reports a link between switches that other routes than those followed could take: an uplink of a switch that the job leaves.
func (q *inquiry) mayCross(end topology.End) bool {
	near, far := end.Node, q.peer(end).Node
	if q.shape.Levels[near] > q.shape.Levels[far] {
		near, far = far, near
	}
	return q.doubt != "" && q.Graph.Nodes[near].IsSwitch() && q.Graph.Nodes[far].IsSwitch() &&
		(q.leavesBy(near) || q.shape.Levels[near] == q.shape.Levels[far] && q.leavesBy(far))
}
