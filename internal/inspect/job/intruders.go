package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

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
		cause := fmt.Sprintf("others' traffic takes %.0f%% of the link from %s, which the job needs; it can be from %v", 100*part, q.Link(out), senders)
		if key := senders.words(naming.Hostlist); senders.size() > 0 && !slices.Contains(causes, key) && len(causes) < maxHotLinks {
			causes = append(causes, key)
			f := q.find(health.Congested.At(health.AtLink(q.Directory, out), "%s", cause).MendedBy(keepApart(senders)), 1-part/2)
			f.drop, f.gain = q.hostsAt(out), fmt.Sprintf("up to %g of that link's %g Gb/s", gbps(foreign), gbps(q.mbps(out)))
		}
	}
	return nil
}
