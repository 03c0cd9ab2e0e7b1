package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// host is one of the job's machines, with those of its ports that the job may use.
type host struct {
	name  string
	ports []topology.End
	// lacks counts the adapters that its like have and it has not.
	lacks int
}

// nameOf is the name by which a node's machine is dropped from a job.
func (q *inquiry) nameOf(node int) string {
	if name := q.HostName(node); name != "" {
		return name
	}
	return q.Handle(node)
}

func (q *inquiry) findHosts(ctx context.Context) error {
	selected, err := q.Select(q.Question.Nodes)
	if err != nil {
		return err
	}
	byName := map[string]*host{}
	q.hostOf = map[int]*host{}
	for _, end := range selected.Ends {
		if !q.Graph.Nodes[end.Node].IsHost() {
			return fmt.Errorf("%s is no host: a job runs on hosts", q.Name(end.Node))
		}
		name := q.nameOf(end.Node)
		if byName[name] == nil {
			byName[name] = &host{name: name}
			q.hosts = append(q.hosts, byName[name])
		}
		q.hostOf[end.Node] = byName[name]
	}
	// Slurm numbers a job's hosts in the order of their names, however they were listed.
	slices.SortFunc(q.hosts, func(a, b *host) int { return naming.CompareNames(a.name, b.name) })
	for _, end := range selected.Ends {
		if h := q.hostOf[end.Node]; h.ports == nil {
			h.ports = q.portsOf(end.Node, func(adapter int) bool { return q.hostOf[adapter] != nil })
		}
	}
	if q.Swept {
		// A node that was silent may answer by now.
		if selected.Absent != nil && len(q.Subnet.Silent)+len(q.Subnet.Unread) > 0 {
			return ErrStale
		}
		if err := q.checkCurrent(ctx); err != nil {
			return err
		}
	}
	if q.then != nil {
		q.absent, q.Placement.Absent = selected.Absent, naming.Hostlist(selected.Absent)
		return nil
	}
	return q.checkAbsent(selected.Absent)
}

// portsOf lists the cabled ports of the chosen adapters of a node's host.
func (q *inquiry) portsOf(node int, chosen func(adapter int) bool) (ports []topology.End) {
	for _, adapter := range q.Adapters(node) {
		for port := range q.Graph.Nodes[adapter].Links() {
			if chosen(adapter) {
				ports = append(ports, topology.End{Node: adapter, Port: port})
			}
		}
	}
	return ports
}

// commonest returns the greatest of the values that occur most often, or zero.
func commonest[T cmp.Ordered](values []T) (best T) {
	counts := map[T]int{}
	for _, v := range values {
		counts[v]++
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		if counts[v] >= counts[best] {
			best = v
		}
	}
	return best
}

// hostsAt names the job's hosts at either end of a link.
func (q *inquiry) hostsAt(e topology.End) (names []string) {
	for _, node := range []int{e.Node, q.peer(e).Node} {
		if h := q.hostOf[node]; h != nil {
			names = append(names, h.name)
		}
	}
	return names
}
