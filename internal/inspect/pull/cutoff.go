package pull

import (
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/drain"
)

func (q *inquiry) findCutOff() {
	var lost []topology.End
	aggregates := false
	served := make([]bool, len(q.Graph.Nodes))
	for end := range q.Graph.EndPorts() {
		switch node := &q.Graph.Nodes[end.Node]; {
		case !q.isCutOff(end):
			served[end.Node] = true
		case node.IsHost():
			lost = append(lost, end)
		case node.IsSwitch() && !slices.Contains(q.Nodes, end.Node):
			q.Switches = append(q.Switches, q.Name(end.Node))
		case !node.IsSwitch():
			aggregates = true
		}
	}
	if aggregates {
		add(&q.Notes, "an aggregation node goes with it; whether SHARP has a tree there cannot be read")
	}
	var whole, partly []int
	var adapters []string
	for _, end := range lost {
		switch {
		case served[end.Node]:
			partly, adapters = append(partly, end.Node), append(adapters, q.Port(end))
		case slices.ContainsFunc(q.Adapters(end.Node), func(node int) bool { return served[node] }):
			partly, adapters = append(partly, end.Node), append(adapters, q.Name(end.Node))
		default:
			whole = append(whole, end.Node)
		}
	}
	slices.SortFunc(q.Switches, naming.CompareNames)
	slices.SortFunc(adapters, naming.CompareNames)
	q.LostHosts, q.LostAdapters = append(q.LostHosts, drain.Machines(q.Directory, whole)...), append(q.LostAdapters, slices.Compact(adapters)...)
	q.Hostlist, q.weakened = naming.Hostlist(q.LostHosts), drain.Machines(q.Directory, partly)
	if whole != nil {
		add(&q.Reasons, "it cuts off %s", count(len(q.LostHosts), "host"))
	}
	if partly != nil {
		add(&q.Reasons, "it takes some of the links of %s", count(len(q.weakened), "host"))
	}
	sockets := q.sockets()
	for _, end := range q.deadEnds() {
		if slices.Contains(sockets, end) || !q.stays[end.Node] {
			add(&q.Unchecked, "the link at %s is up, but what is behind it could not be read", q.Port(end))
		}
	}
}

func (q *inquiry) cutsOffHosts() bool { return len(q.LostHosts)+len(q.weakened) > 0 }

// deadEnds returns the ports behind which there may be nodes that the graph lacks.
func (q *inquiry) deadEnds() (ends []topology.End) {
	subnet := q.Fabric.Subnet
	for _, node := range subnet.Switches() {
		for port := range q.Graph.Nodes[node].PortCount() {
			end := topology.End{Node: node, Port: uint8(port + 1)}
			if !q.Graph.Port(end).Linked() && (subnet.Info(end).State > mad.Down || subnet.IsUnread(end, mad.AttrPortInfo)) {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

func (q *inquiry) findManagers(ctx context.Context) error {
	subnet := q.Fabric.Subnet
	managers, silent, err := subnet.AskManagers(ctx, q.Client, mad.SMInfo{}, subnet.Claimants(0))
	if err != nil {
		return err
	}
	lose := func(role string, end topology.End) {
		if q.isCutOff(end) {
			add(&q.Managers, "%s on %s", role, q.Name(end.Node))
			add(&q.Reasons, "it cuts off %s on %s", role, q.Name(end.Node))
		}
	}
	if !q.manages() {
		q.NoCost = "no subnet manager is master, so nothing would repair the routes"
	}
	for _, m := range managers {
		if m.State != mad.SMMaster {
			lose("the standby manager", m.Port)
			continue
		}
		lose("the master manager", m.Port)
		if !q.manages() {
			q.NoCost = "the master is the manager on " + q.Name(m.Port.Node) + ", and how that would repair the routes cannot be known here"
		}
	}
	for _, end := range silent {
		lose("a manager that does not answer", end)
	}
	q.losesMaster = q.manages() && q.isCutOff(subnet.Self)
	if q.isCutOff(subnet.Self) && !slices.Contains(subnet.Claimants(0), subnet.Self) {
		add(&q.Notes, "this switch's own port, on %s, would lose sight of the fabric", q.Name(subnet.Self.Node))
	}
	if q.Twin {
		for _, m := range q.Fabric.Recorded.Managers {
			if end, present := q.ResolveGUID(m.PortGUID); present {
				lose("the cluster's own manager", end)
			}
		}
	}
	return nil
}
