package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/congestion"
	"isrsh/internal/text/spelling"
)

// followRoutes lays the job's traffic on the installed tables.
func (q *inquiry) followRoutes(ctx context.Context) error {
	q.passed, q.unread, q.blocksRead = map[int]bool{}, map[int32]bool{}, map[int]bool{}
	if err := q.readTables(ctx, true); err != nil {
		return err
	}
	sl := uint8(max(q.Path.SL, 0))
	if q.Partition != nil && q.Partition.Lane != nil {
		sl = q.Partition.Lane.SL
	}
	q.network, q.groups = congestion.New(q.Directory, q.tables), q.Groups(sl)
	laid := make(chan []*congestion.Load, 1)
	go func() { laid <- q.lay(nil) }()
	q.place()
	// A job on most of the hosts passes nearly all switches, so that their counters need not wait for its routes.
	var err error
	if 2*q.Placement.Ports > len(q.Graph.Nodes) {
		q.counted, err = q.Counters(ctx, q.countedPorts(func(int) bool { return true }))
	}
	if q.loads = <-laid; err != nil {
		return err
	}
	for port, mbps := range q.loads[allToAll].Mbps {
		if end := q.network.End(congestion.Port(port)); mbps > 0 || q.hostOf[end.Node] != nil && q.Graph.Port(end).Linked() {
			q.crossed = append(q.crossed, end)
			if far := q.peer(end).Node; q.Graph.Nodes[far].IsSwitch() {
				q.passed[far] = true
			}
		}
	}
	q.findCables()
	if q.doubtRoutes(); q.then == nil {
		q.checkReach()
		q.findDrained()
	}
	return ctx.Err()
}

// lay returns the load of each pattern, without some hosts.
func (q *inquiry) lay(without map[string]bool) []*congestion.Load {
	loads := []*congestion.Load{allToAll: q.network.NewLoad(q.groups), ring: q.network.NewLoad(q.groups)}
	for _, r := range q.railsWithout(without) {
		ports := q.numbered(r.ports)
		loads[allToAll].AddAllToAll(ports, r.mbps)
		loads[ring].AddRing(ports, r.mbps)
	}
	return loads
}

func (q *inquiry) numbered(ends []topology.End) (ports []congestion.Port) {
	for _, end := range ends {
		ports = append(ports, q.network.At(end))
	}
	return ports
}

// checkReach also follows the routes between rails, which MPI takes. Ports that are not up have findings of their own.
func (q *inquiry) checkReach() {
	var ports []topology.End
	for _, h := range q.hosts {
		for _, port := range h.ports {
			if q.checkAddress(port) {
				ports = append(ports, port)
			}
		}
	}
	anyToAny := q.loads[allToAll]
	verified := q.ownRoutes() && q.Sources.Manager.Routing.Report != nil && q.Sources.Manager.Routing.Report.Unreachable == 0
	if len(q.rails) > 1 && !verified || anyToAny.Lost != nil {
		anyToAny = q.network.NewLoad(nil)
		anyToAny.AddAllToAll(q.numbered(ports), 1)
	}
	lost := slices.DeleteFunc(slices.Clone(anyToAny.Lost), func(l congestion.Loss) bool { return q.unread[l.Fault.Node] })
	if len(lost) < len(anyToAny.Lost) {
		q.skip("routes", fmt.Sprintf("the tables of %s cannot be read", spelling.Count(len(q.unread), "switch")))
	}
	if len(lost) == 0 {
		return
	}
	flows, targets := 0, []topology.End{}
	for _, loss := range lost {
		flows, targets = flows+loss.Flows, append(targets, q.network.End(loss.To))
	}
	q.find(health.Unreachable.At(health.AtPort(q.Directory, targets[0]), "%d of the %d pairs of the job's ports have no route: %s",
		flows, len(ports)*(len(ports)-1), q.network.Explain(lost[0].Fault)).MendedBy(q.Path.Switch.Reroute()), 0).drop = q.namesOf(targets)
}

func (q *inquiry) checkAddress(port topology.End) bool {
	if q.Graph.Port(port).LID == 0 && q.CheckRouted() == nil {
		q.find(health.NoLID.At(health.AtPort(q.Directory, port), "%s has no LID: no subnet manager has configured it", q.Port(port)).
			MendedBy(q.Path.Activate(port)), 0).drop = q.hostsAt(port)
	}
	return q.Graph.Port(port).LID != 0
}

// checkStates makes one finding of a fabric that has no manager.
func (q *inquiry) checkStates() {
	if q.CheckRouted() != nil && len(q.hosts) > 0 {
		q.faults = slices.DeleteFunc(q.faults, func(f fault) bool { return f.Code != health.NodeAbsent })
		q.find(health.NoLID.At(health.WholeSubnet, "no subnet manager has configured this fabric").MendedBy(q.Path.Switch.StartManager()), -1)
		return
	}
	for _, end := range q.cables {
		state := min(q.Subnet.Info(end).State, q.Subnet.Info(q.peer(end)).State)
		if state != mad.Active && q.Graph.EndPort(end).LID != 0 {
			q.find(health.LinkInactive.At(health.AtLink(q.Directory, end), "the link from %s is in state %v, and carries no data", q.Link(end), state).
				MendedBy(q.Path.Activate(end)), -1).drop = q.hostsAt(end)
		}
	}
}

const noRoutesInSource = "the source has no routes, so these are our own"

// doubtRoutes says where the real traffic may go other ways than those that were followed.
func (q *inquiry) doubtRoutes() {
	twin, adapts := q.Sources.Twin, false
	for node := range q.passed {
		adapts = adapts || chassis.CanAdapt(&q.Graph.Nodes[node])
	}
	switch {
	case len(q.passed) < 2 || len(q.hosts) < 2:
	case q.then != nil:
		q.doubtRoutesThen(adapts)
	case q.ownRoutes():
		q.doubt = noRoutesInSource
		q.skip("the real routes", q.doubt)
	case q.groups == nil && adapts && (twin != nil || !q.Path.Switch.Manages):
		q.doubt = "standard datagrams do not tell whether these switches route adaptively; if so, the rates are only estimates"
		q.skip("adaptive routing", q.doubt)
	}
}

// namesOf names the machines of some ports, each once.
func (q *inquiry) namesOf(ports []topology.End) (names []string) {
	for _, port := range ports {
		names = append(names, q.nameOf(port.Node))
	}
	slices.SortFunc(names, cmp.Compare)
	return slices.Compact(names)
}
