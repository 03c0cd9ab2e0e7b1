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
			queues[worst] = queue{worst, true, len(fulls) - 1, part}
		default:
			queues[out] = queue{out, false, 0, part}
		}
	}
	for _, out := range waiting {
		if q.waitPart(out) >= heldUp {
			follow(out, q.waitPart(out))
		}
	}
	if len(queues) == 0 && len(seen) > 0 {
		queues[waiting[0]] = queue{waiting[0], false, 0, q.waitPart(waiting[0])} // the waiting ports are in a circle
	}
	return q.explainQueues(ctx, slices.SortedFunc(maps.Values(queues), func(a, b queue) int {
		return cmp.Or(cmp.Compare(b.part, a.part), a.out.Node-b.out.Node, int(a.out.Port)-int(b.out.Port))
	}))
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

func (q *inquiry) explainQueues(ctx context.Context, queues []queue) error {
	if len(queues) > 0 {
		if err := q.readOthers(ctx); err != nil {
			return err
		}
	}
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
			why, remedy = "has no full link behind it at present", "look for bursts with counters watch sort PortXmitWait"
		case i >= maxHotLinks:
			why, remedy = "is full", "see who sends with counters show"
		default:
			why, remedy = q.whoFills(at.out)
		}
		if cause += ", which " + why; at.others > 0 {
			cause += fmt.Sprintf("; that switch has %s", spelling.Count(at.others, "other full link"))
		}
		f := q.find(health.Congested.At(health.AtLink(q.Directory, at.out), "%s", cause).MendedBy(remedy), 1-at.part)
		f.drop, f.gain = drop, fmt.Sprintf("up to %.0f%% of the time, which the job's ports now spend waiting", 100*at.part)
	}
	return nil
}

func (q *inquiry) isCrossed(e topology.End) bool {
	return q.hostOf[e.Node] != nil || q.hostOf[q.peer(e).Node] != nil || q.loads[allToAll].Mbps[q.network.At(e)] > 0
}

func (q *inquiry) whoFills(out topology.End) (why, remedy string) {
	switch senders, far := q.shareOut(out).senders, q.peer(out).Node; {
	case senders != nil:
		return fmt.Sprintf("is full; outside the job, %s can be sending over it", naming.Abridged(senders)), keepApart(senders)
	case q.Graph.Nodes[far].IsSwitch():
		return "is full of the job's own traffic", "place the job on fewer leaves, or let the switches route it adaptively"
	default:
		return "is full of the job's own traffic", fmt.Sprintf("several hosts send to %s at once: spread their traffic over more receivers", q.nameOf(far))
	}
}

func keepApart(senders []string) string {
	const lane, few = "give the job a lane of its own with config qos", 8
	if len(senders) > few {
		return lane + ", or place it away from the others"
	}
	return fmt.Sprintf("stop or move the traffic of %s, or %s", naming.Hostlist(senders), lane)
}

// checkIntruders finds the links that the job needs and others take, which makes none of its ports wait while it is idle.
// It counts only what the job's hosts cannot have sent.
func (q *inquiry) checkIntruders(ctx context.Context) error {
	const taken, maxExamined = 0.5, 64
	busy := slices.DeleteFunc(slices.Clone(q.crossed), func(out topology.End) bool {
		return q.sentMbps(out) < taken*q.mbps(out) || !q.Graph.Nodes[out.Node].IsSwitch()
	})
	if len(busy) == 0 || slices.ContainsFunc(q.faults, func(f fault) bool { return f.Code == health.Congested }) {
		return nil
	}
	if err := q.readOthers(ctx); err != nil {
		return err
	}
	own := q.hostPorts(func(end topology.End) bool { return !q.isOther(end.Node) && q.sends(end) > 0 })
	receivers := q.hostPorts(func(end topology.End) bool { return q.receives(end) > 0 })
	slices.SortStableFunc(busy, func(a, b topology.End) int {
		return cmp.Or(len(q.hostsAt(b))-len(q.hostsAt(a)), cmp.Compare(q.sentMbps(b)/q.mbps(b), q.sentMbps(a)/q.mbps(a)))
	})
	var causes []string
	for _, out := range busy[:min(len(busy), maxExamined)] {
		foreign := min(q.sentMbps(out), q.mbps(out))
		sources, _ := q.crossing(out, own, receivers)
		for _, port := range sources {
			foreign -= q.sends(port)
		}
		part := foreign / q.mbps(out)
		// Where the switches may choose other ways than the tables' the job could have sent it after all.
		if part < taken || q.doubt != "" && !q.ownRoutes() && own != nil {
			continue
		}
		senders := q.shareOut(out).senders
		cause := fmt.Sprintf("others' traffic takes %.0f%% of the link from %s, which the job needs; it can be from %s", 100*part, q.Link(out), naming.Abridged(senders))
		if key := naming.Hostlist(senders); senders != nil && !slices.Contains(causes, key) && len(causes) < maxHotLinks {
			causes = append(causes, key)
			f := q.find(health.Congested.At(health.AtLink(q.Directory, out), "%s", cause).MendedBy(keepApart(senders)), 1-part/2)
			f.drop, f.gain = q.hostsAt(out), fmt.Sprintf("up to %g of that link's %g Gb/s", gbps(foreign), gbps(q.mbps(out)))
		}
	}
	return nil
}
