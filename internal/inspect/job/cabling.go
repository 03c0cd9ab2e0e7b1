package job

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// checkCabling takes those departures from the fabric's pattern that touch the job.
func (q *inquiry) checkCabling() {
	// strained has, for each switch, the pace to which its overloaded links to other switches hold the job.
	strained := map[int]float64{}
	for _, load := range q.loads {
		for _, out := range slices.Backward(q.overloaded(load)) {
			if far := q.peer(out).Node; q.hostsAt(out) == nil && !q.isSlow(out) {
				strained[out.Node] = q.paceOver(out)
				strained[far] = strained[out.Node]
			}
		}
	}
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
			} else if held, isStrained := strained[node]; present && isStrained {
				pace = min(pace, held)
			}
		}
		switch ofHosts := found.Code.Name == health.AdapterMissing.Name || found.Code.Name == health.RailMismatch.Name; {
		case hosts != nil:
			q.findAtHosts(found, hosts)
		case pace < 1 && !ofHosts:
			q.find(found, pace).gain = "relief for the overloaded links of that switch, which hold the job to " + percent(pace, 1) + " of its hosts' rate"
		}
	}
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
