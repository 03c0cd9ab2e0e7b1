package job

import (
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// findDrained lists both ends of the links that our manager's routes go round, at the switches that the job leaves.
func (q *inquiry) findDrained() {
	request := q.Sources.Manager.Routing.Request
	for _, avoided := range request.Avoid {
		end, present := survey.At(request.Graph, avoided).In(q.Graph)
		if !present || !q.Graph.Port(end).Linked() || slices.Contains(q.drained, end) || q.isCrossed(end) || q.isCrossed(q.peer(end)) {
			continue
		}
		if q.shape.Levels[end.Node] > q.shape.Levels[q.peer(end).Node] {
			end = q.peer(end)
		}
		if q.leavesBy(end.Node) {
			q.drained = append(q.drained, end, q.peer(end))
		}
	}
	q.Links.Drained = len(q.drained) / 2
}

// explainLimit completes a verdict with what holds a pattern back, which is no fault.
func (q *inquiry) explainLimit(p Pattern) {
	v, placed := &q.Verdict, q.Placement
	v.Cause += fmt.Sprintf("%s would get %s of the hosts' rate", p.Name, percent(p.Gbps, p.LineGbps))
	poorer, poorest := q.poorerHosts()
	drain := slices.IndexFunc(q.drained, func(end topology.End) bool { _, worst := q.strain(end.Node); return worst < 1 })
	switch {
	case poorer != nil && p.Gbps >= limited*gbps(poorest):
		v.Cause += fmt.Sprintf(": all wait for %s with fewer or slower links than the others: %s", spelling.Count(len(poorer), "host"), naming.Abridged(poorer))
		v.Remedy = "give the job hosts of one kind; if these are meant to be, see to their adapters and cables"
		q.suggestDrop(poorer)
	case drain >= 0:
		v.Cause, v.Remedy = v.Cause+": "+q.whyDrained(q.drained[drain]), q.undrain(q.drained[drain])
	case p.Gbps >= limited*p.BestGbps || len(p.HotLinks) == 0:
		v.Cause += ": the links between its switches are too few for more"
		if placed.Leaves.Fewest < placed.Leaves.Used || placed.Pods.Fewest < placed.Pods.Used {
			v.Remedy = "place the job on fewer leaves or pods; utilities topology export slurm tells Slurm where they are"
		}
	default:
		v.Cause += fmt.Sprintf(": its routes crowd the link from %s", p.HotLinks[0].Link)
		if v.Remedy = "try another routing engine, or let the switches route it adaptively"; q.Others.neighbours.size() > 0 {
			v.Remedy = "give the job whole leaves, " + v.Remedy
		}
		v.Gain = fmt.Sprintf("%s goes from %g to at most %g Gb/s a host", p.Name, p.Gbps, p.BestGbps)
	}
}

func (q *inquiry) whyDrained(end topology.End) string {
	cause := fmt.Sprintf("the link from %s is drained, and the others of that switch are overloaded", q.Link(end))
	if q.Links.Drained > 1 {
		cause += fmt.Sprintf("; %d of the job's links are drained", q.Links.Drained)
	}
	return cause
}

func (q *inquiry) undrain(end topology.End) string {
	for _, node := range settings.DrainedSwitchesIn(q.Graph, q.Sources.Config) {
		if node == end.Node || node == q.peer(end).Node {
			return "once the work on it is done: utilities switch undrain " + spelling.Quote(q.Handle(node))
		}
	}
	for _, drained := range settings.DrainedIn(q.Graph, q.Sources.Config) {
		if drained == end || drained == q.peer(end) {
			return "once the work on it is done: utilities port undrain " + q.Spell(drained)
		}
	}
	return "it is avoided as a bad link: mend that cable, then config sm bad-ports restore " + q.Spell(end)
}

// poorerHosts names those whose sound links together, or on one rail, are well below the others', and gives the lowest rate that follows.
func (q *inquiry) poorerHosts() (names []string, mbps float64) {
	line, _ := q.railMbps()
	parts := map[*host]float64{}
	for _, r := range q.rails {
		for _, port := range r.ports {
			if part := q.soundMbps(port) / r.mbps; part < limited {
				parts[q.hostOf[port.Node]] = part
			}
		}
	}
	mbps = line
	for _, h := range q.hosts {
		own := q.hostMbps(h)
		if part, slower := parts[h]; slower {
			own = min(own, part*line)
		}
		if own < limited*line {
			names, mbps = append(names, h.name), min(mbps, own)
		}
	}
	return names, mbps
}
