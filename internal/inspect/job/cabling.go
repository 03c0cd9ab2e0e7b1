package job

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// checkCabling takes those departures from the fabric's pattern that touch the job.
func (q *inquiry) checkCabling() {
	for _, found := range q.shape.Findings {
		if found.Code.Name == health.LinkSlow.Name || found.Code.Severity == event.Info {
			continue
		}
		var hosts []*host
		pace := 1.0
		for _, guid := range found.Nodes {
			node, present := q.Graph.Find(guid)
			if h := q.hostOf[node]; present && h != nil && !slices.Contains(hosts, h) {
				hosts = append(hosts, h)
			} else if present && q.passed[node] {
				pace = min(pace, q.strain(node))
			}
		}
		switch ofHosts := found.Code.Name == health.AdapterMissing.Name || found.Code.Name == health.RailMismatch.Name; {
		case hosts != nil:
			q.findAtHosts(found, hosts)
		case pace < 1 && !ofHosts:
			gain := "a more even spread over the uplinks of that switch, some of which the job overloads"
			if pace < uneven {
				gain = "room on the uplinks of that switch, which together hold the job to " + percent(pace, 1) + " of its hosts' rate"
			}
			q.find(found, pace).gain = gain
		}
	}
}

// uneven is the pace of a switch whose uplinks suffice, though some are overloaded: that is more the routes' doing.
const uneven = 0.98

// strain is the pace to which a switch's uplinks together hold the job.
func (q *inquiry) strain(node int) float64 {
	pace := 1.0
	for _, load := range q.loads {
		room, wanted := 0.0, 0.0
		for port, far := range q.Graph.Nodes[node].Links() {
			out := topology.End{Node: node, Port: port}
			if !q.Graph.Nodes[far.Node].IsSwitch() || q.shape.Levels[far.Node] < q.shape.Levels[node] {
				continue
			}
			asked := max(load.Mbps[q.network.At(out)], load.Mbps[q.network.At(far)])
			if room, wanted = room+q.soundMbps(out), wanted+load.Mbps[q.network.At(out)]; asked > overload*q.soundMbps(out) {
				pace = min(pace, uneven)
			}
		}
		if wanted > 1.01*room {
			pace = min(pace, room/wanted)
		}
	}
	return pace
}

func (q *inquiry) findAtHosts(found health.Finding, hosts []*host) {
	// Traffic on the wrong rail takes a longer way, and slows the job only where it meets other.
	pace, names := 0.9, []string(nil)
	for _, h := range hosts {
		if found.Code.Name == health.AdapterMissing.Name {
			if !q.hasAllAdapters(h) {
				continue
			}
			h.lacks = max(q.usualPorts-len(h.ports), 0)
			pace = min(pace, h.part())
		}
		names = append(names, h.name)
	}
	if names != nil {
		q.find(found, pace).drop = names
	}
}

// hasAllAdapters reports that the job was given a whole host, and not some of its adapters.
func (q *inquiry) hasAllAdapters(h *host) bool {
	return len(h.ports) > 0 && !slices.ContainsFunc(q.Adapters(h.ports[0].Node), func(node int) bool {
		return !slices.ContainsFunc(h.ports, func(e topology.End) bool { return e.Node == node })
	})
}
