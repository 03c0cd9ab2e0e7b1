package pull

import (
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
)

// entrances returns the pulled ports of the switches that stay. All traffic of the hosts that stay reaches the cables by these.
func (q *inquiry) entrances() map[int][]uint8 {
	ports := map[int][]uint8{}
	for end := range q.pulled {
		if q.stays[end.Node] && q.Graph.Nodes[end.Node].IsSwitch() {
			ports[end.Node] = append(ports[end.Node], end.Port)
		}
	}
	return ports
}

// mayBeHost is true also of a LID that no port in sight has.
func (q *inquiry) mayBeHost(lid int) bool {
	owner, found := q.LIDs.Owner(lid)
	return !found || q.Graph.Nodes[owner.Node].IsHost()
}

func (q *inquiry) readUnicast(ctx context.Context) (err error) {
	subnet := q.Fabric.Subnet
	var unread []int
	q.tables, err = subnet.SomeLinearTables(ctx, q.Client, subnet.Switches(), func(node int, _ error) { unread = append(unread, node) })
	if err != nil {
		return err
	}
	now, after := routing.Verify(q.Graph, q.tables), routing.Verify(q.after, q.tables)
	q.LoadNow, q.HostPairs = now.MaxLoad, now.Pairs-now.Unreachable-(after.Pairs-after.Unreachable)
	if q.HostPairs > 0 {
		add(&q.Reasons, "the routes of %s cross it", count(q.HostPairs, "host pair"))
	}
	// What cannot be seen matters only if a table may send it into the cables.
	if q.mayEnter() {
		if unread != nil {
			add(&q.Unchecked, "no forwarding table can be read of %s", naming.Abridged(q.Names(unread)))
		}
		if hidden := q.deadEnds(); hidden != nil {
			add(&q.Unchecked, "routes from and to what cannot be read behind %s, such as %s", count(len(hidden), "port"), q.Port(hidden[0]))
		}
	}
	if now.Unreachable > 0 && unread == nil {
		add(&q.Notes, "no route is known for %s as it is; utilities route verify says why", count(now.Unreachable, "host pair"))
	}
	return nil
}

func (q *inquiry) mayEnter() bool {
	for node, ports := range q.entrances() {
		if q.tables[node] == nil {
			return true
		}
		for lid, port := range q.tables[node] {
			if lid > 0 && slices.Contains(ports, port) && q.mayBeHost(lid) {
				return true
			}
		}
	}
	return false
}

func (q *inquiry) readMulticast(ctx context.Context) error {
	entrances := q.entrances()
	var unread []int
	trees, err := q.Fabric.Subnet.MulticastTrees(ctx, q.Client, func(node int) {
		if entrances[node] != nil {
			unread = append(unread, node)
		}
	})
	if unread != nil {
		add(&q.Unchecked, "no multicast table can be read of %s", naming.Abridged(q.Names(unread)))
	}
	for _, ports := range trees {
		if q.cutsTree(ports) {
			q.MulticastLIDs++
		}
	}
	if q.MulticastLIDs > 0 {
		add(&q.Reasons, "it is part of %s", count(q.MulticastLIDs, "multicast tree"))
	}
	return err
}

// cutsTree passes over a tree's one branch to switches without hosts: it leads nowhere, or to a switch's own port.
func (q *inquiry) cutsTree(ports []topology.End) bool {
	branches := map[topology.End]bool{}
	for _, end := range ports {
		switch peer, _ := q.Graph.Port(end).Peer(); {
		case !q.pulled[end]:
		case q.cutsOffHosts() || q.stays[end.Node] && q.stays[peer.Node]:
			return true
		case q.stays[end.Node]:
			branches[end] = true
		case q.stays[peer.Node]:
			branches[peer] = true
		}
	}
	return len(branches) > 1
}

func (q *inquiry) readAdaptive(ctx context.Context) error {
	entrances := q.entrances()
	for _, node := range slices.Sorted(maps.Keys(entrances)) {
		if !chassis.CanAdapt(&q.Graph.Nodes[node]) || !q.linksSwitches() {
			continue
		}
		if q.Live {
			const unseen = "the groups of adaptive routing cannot be read on real switches"
			if q.manages() {
				add(&q.Notes, "%s; this manager sets none, but an earlier one may have left some", unseen)
			} else {
				add(&q.Unchecked, "%s; if the master has it on, they may use these cables", unseen)
			}
			return nil
		}
		groups, err := diag.ReadGroups(ctx, q.Client, q.Fabric, node)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			add(&q.Unchecked, "the adaptive groups of %s cannot be read: %v", q.Name(node), err)
		}
		for _, group := range groups {
			if slices.ContainsFunc(entrances[node], group.Has) {
				q.AdaptiveGroups++
			}
		}
	}
	if q.AdaptiveGroups > 0 {
		add(&q.Reasons, "it is part of %s", count(q.AdaptiveGroups, "adaptive group"))
	}
	return nil
}
