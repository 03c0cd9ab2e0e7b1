package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// queue is where waiting starts.
type queue struct {
	// out is a full link, or a waiting one behind which none is seen. So many others of its switch are full too.
	out    topology.End
	isFull bool
	others int
	// part is the most that one of the job's ports waits before it.
	part float64
}

// findQueues follows back-pressure downstream from the waiting ports, which come with the worst first.
func (q *inquiry) findQueues(ctx context.Context, waiting []topology.End) error {
	if len(waiting) == 0 || q.waitPart(waiting[0]) < heldUp {
		return nil
	}
	// Back-pressure also comes from switches that the job does not pass.
	if err := q.readOthers(ctx); err != nil {
		return err
	}
	queues, seen := map[topology.End]queue{}, map[int]bool{}
	var follow func(out topology.End, part float64)
	follow = func(out topology.End, part float64) {
		next := q.peer(out).Node
		if seen[next] {
			return
		}
		seen[next] = true
		var fulls, held []topology.End
		for port := range q.Graph.Nodes[next].Links() {
			switch end := (topology.End{Node: next, Port: port}); {
			case !q.Graph.Nodes[next].IsSwitch():
			case q.sentMbps(end) >= full*q.mbps(end):
				fulls = append(fulls, end)
			case q.waitPart(end) >= heldUp:
				held = append(held, end)
			}
		}
		for _, end := range held {
			follow(end, part)
		}
		switch {
		case held != nil && !slices.ContainsFunc(fulls, q.isSlow):
		case fulls != nil:
			// Of several full links a slow one is likeliest to have the queue, and then one that flows can share.
			worst := slices.MinFunc(fulls, func(a, b topology.End) int { return q.innocence(a) - q.innocence(b) })
			at := queue{worst, true, len(fulls) - 1, part}
			if last, found := q.fullReceiver(worst); found {
				at = queue{last, true, 0, part}
			}
			at.part = max(part, queues[at.out].part)
			queues[at.out] = at
		default:
			queues[out] = queue{out, false, 0, part}
		}
	}
	for _, out := range waiting {
		if q.waitPart(out) >= heldUp {
			follow(out, q.waitPart(out))
		}
	}
	if len(queues) == 0 {
		queues[waiting[0]] = queue{waiting[0], false, 0, q.waitPart(waiting[0])} // the waiting ports are in a circle
	}
	q.explainQueues(slices.SortedFunc(maps.Values(queues), func(a, b queue) int {
		return cmp.Or(cmp.Compare(b.part, a.part), a.out.Node-b.out.Node, int(a.out.Port)-int(b.out.Port))
	}))
	return nil
}

func (q *inquiry) isSending(port topology.End) bool { return q.sends(port) >= busyPart*q.mbps(port) }

// fullReceiver returns the link to the host that takes most of a full link's traffic, if that is full too: no other way would help then.
func (q *inquiry) fullReceiver(out topology.End) (last topology.End, found bool) {
	if q.isSlow(out) || !q.Graph.Nodes[q.peer(out).Node].IsSwitch() {
		return last, false
	}
	_, targets := q.crossing(out, q.hostPorts(q.isSending), q.hostPorts(func(end topology.End) bool { return q.receives(end) >= busyPart*q.mbps(end) }))
	if targets == nil {
		return last, false
	}
	most, all := slices.MaxFunc(targets, func(a, b topology.End) int { return cmp.Compare(q.receives(a), q.receives(b)) }), 0.0
	for _, target := range targets {
		all += q.receives(target)
	}
	return q.peer(most), q.receives(most) >= full*q.mbps(most) && 2*(all-q.receives(most)) < q.mbps(out)
}

func (q *inquiry) innocence(e topology.End) int {
	switch {
	case q.isSlow(e):
		return 0
	case q.Graph.Nodes[q.peer(e).Node].IsSwitch():
		return 1
	default:
		return 2
	}
}

func (q *inquiry) explainQueues(queues []queue) {
	for i, at := range queues {
		if q.isSlow(at.out) && q.isCrossed(at.out) {
			continue // one cause, one finding
		}
		cause := fmt.Sprintf("the job's ports wait up to %.0f%% of the time behind the link from %s", 100*at.part, q.Link(at.out))
		why, remedy, drop := "", "", []string(nil)
		switch far := q.peer(at.out).Node; {
		case q.isSlow(at.out):
			why, remedy = "is slow, and full of others' traffic", q.whySlow(at.out).Remedy
		case !at.isFull && !q.Graph.Nodes[far].IsSwitch():
			why, drop = "its receiver does not drain", q.hostsAt(at.out)
			remedy = fmt.Sprintf("look at the PCIe link, memory and load of %s", q.nameOf(far))
		case !at.isFull:
			why, remedy = "has no full link behind it that the counters show", "look for bursts with counters watch sort PortXmitWait"
		case i >= maxHotLinks:
			why, remedy = "is full", "see who sends with counters show"
		default:
			why, remedy = q.whoFills(at.out)
		}
		if cause += ", which " + why; at.others > 0 {
			cause += fmt.Sprintf("; that switch has %s", spelling.Count(at.others, "other full link"))
		}
		f := q.find(health.Congested.At(health.AtLink(q.Directory, at.out), "%s", cause).MendedBy(remedy), 1-at.part)
		f.drop, f.gain = drop, fmt.Sprintf("up to %.0f%% of the time, which the job's ports spend waiting", 100*at.part)
	}
}

func (q *inquiry) isCrossed(e topology.End) bool {
	return q.hostOf[e.Node] != nil || q.hostOf[q.peer(e).Node] != nil || q.loads[allToAll].Mbps[q.network.At(e)] > 0
}

func (q *inquiry) whoFills(out topology.End) (why, remedy string) {
	outsiders, far := q.shareOut(out).senders, q.peer(out)
	var senders party
	if !q.Graph.Nodes[far.Node].IsSwitch() {
		// Whoever sends as much as that link carries does not share it.
		senders = q.partyOf(q.hostPorts(func(end topology.End) bool { return end != far && q.isSending(end) && q.sends(end) < full*q.mbps(out) }))
	}
	switch {
	case senders.size() > 1:
		remedy = fmt.Sprintf("spread the traffic to %s over more receivers, or slow its senders; no route or placement helps", q.nameOf(far.Node))
		if q.isOther(far.Node) {
			remedy += ", but a lane of its own (config qos) would shield the job"
		}
		return fmt.Sprintf("is full: an incast, in which %v can be sending to %s at once", senders, q.nameOf(far.Node)), remedy
	case outsiders.size() > 0:
		return fmt.Sprintf("is full; outside the job, %v can be sending over it", outsiders), keepApart(outsiders)
	case q.Graph.Nodes[far.Node].IsSwitch():
		return "is full of the job's own traffic", "place the job on fewer leaves, or let the switches route it adaptively"
	default:
		return "is full of the job's own traffic", fmt.Sprintf("spread the traffic to %s over more of its adapters, or over more receivers", q.nameOf(far.Node))
	}
}

func keepApart(senders party) string {
	const lane, few = "give the job a lane of its own with config qos", 8
	if senders.size() > few {
		return lane + ", or place it away from the others"
	}
	return fmt.Sprintf("stop or move the traffic of %s, or %s", senders.words(naming.Hostlist), lane)
}
