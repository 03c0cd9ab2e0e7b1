package job

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// checkCabling takes those departures from the fabric's pattern that touch the job.
func (q *inquiry) checkCabling(findings []health.Finding) {
	for _, found := range findings {
		if !isAmong(found, health.UplinksMissing, health.LinkMisplaced, health.AdapterMissing, health.RailMismatch) || found.Code.Severity == event.Info {
			continue
		}
		switch hosts := q.hostsOf(found); {
		case hosts != nil:
			q.findAtHosts(found, hosts)
		case isAmong(found, health.UplinksMissing, health.LinkMisplaced):
			f := fault{Finding: found, pace: atRisk}
			if q.weighUplinks(&f) {
				q.faults = append(q.faults, f)
			}
		}
	}
}

// weighUplinks rates a fault that takes uplinks from switches. It reports whether the job overloads those that are left.
func (q *inquiry) weighUplinks(f *fault) bool {
	together, worst := 1.0, 1.0
	for _, node := range q.nodesOf(f.Finding) {
		if q.passed[node] {
			all, one := q.strain(node)
			together, worst = min(together, all), min(worst, one)
		}
	}
	// Routes that must double up for want of a link halve the pace. What is worse than that is their own doing.
	const doubled = 0.5
	switch f.pace = max(worst, min(together, doubled)); {
	case together < 1:
		f.gain = "room on the uplinks, which together hold the job to " + percent(together, 1) + " of its hosts' rate"
	case worst < 1:
		f.gain = "a more even spread over the uplinks, some of which the job overloads"
	}
	return worst < 1
}

// strain is the pace to which a switch's uplinks together hold the job, and that of the worst one if the real routes are known.
func (q *inquiry) strain(node int) (together, worst float64) {
	together, worst = 1, 1
	for _, load := range q.loads {
		room, wanted := 0.0, 0.0
		for port, far := range q.Graph.Nodes[node].Links() {
			out := topology.End{Node: node, Port: port}
			if !q.Graph.Nodes[far.Node].IsSwitch() || q.shape.Levels[far.Node] < q.shape.Levels[node] || slices.Contains(q.drained, out) {
				continue
			}
			asked := max(load.Mbps[q.network.At(out)], load.Mbps[q.network.At(far)])
			if room, wanted = room+q.soundMbps(out), wanted+load.Mbps[q.network.At(out)]; asked > overload*q.soundMbps(out) && !q.ownRoutes() {
				worst = min(worst, q.soundMbps(out)/asked)
			}
		}
		if wanted > 1.01*room {
			together = min(together, room/wanted)
		}
	}
	return together, min(together, worst)
}

func (q *inquiry) findAtHosts(found health.Finding, hosts []*host) {
	// Traffic on the wrong rail takes a longer way, and slows the job only where it meets other.
	pace, names, due := 0.9, []string(nil), q.duePorts(found)
	for _, h := range hosts {
		if found.Code.Name == health.AdapterMissing.Name {
			if !q.hasAllAdapters(h) {
				continue
			}
			h.lacks = max(h.lacks, due-len(h.ports))
			pace = min(pace, h.part())
		}
		names = append(names, h.name)
	}
	if names != nil {
		q.find(found, pace).drop = names
	}
}

// duePorts is how many ports the hosts that lack adapters should have. The finding's impact is how many they lack together.
func (q *inquiry) duePorts(found health.Finding) int {
	ports, most := map[string]int{}, 0
	for _, node := range q.nodesOf(found) {
		if q.Graph.Nodes[node].IsHost() {
			ports[q.nameOf(node)] = len(q.portsOf(node, func(int) bool { return true }))
			most = max(most, ports[q.nameOf(node)])
		}
	}
	return most + found.Impact/max(len(ports), 1)
}

// hasAllAdapters reports that the job was given a whole host, and not some of its adapters.
func (q *inquiry) hasAllAdapters(h *host) bool {
	return len(h.ports) > 0 && !slices.ContainsFunc(q.Adapters(h.ports[0].Node), func(node int) bool {
		return !slices.ContainsFunc(h.ports, func(e topology.End) bool { return e.Node == node })
	})
}
