package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// host is one of the job's machines, with those of its ports that the job may use.
type host struct {
	name  string
	ports []topology.End
	// lacks counts the adapters that its like have and it has not.
	lacks int
}

// rail is one port of each host, in the order of the hosts. They talk to each other, and not to other rails.
type rail struct {
	ports []topology.End
	// mbps is what most of them could send if their links were sound.
	mbps float64
}

// nameOf is the name by which a node's machine is dropped from a job.
func (q *inquiry) nameOf(node int) string {
	if name := q.HostName(node); name != "" {
		return name
	}
	return q.Handle(node)
}

func (q *inquiry) findHosts() error {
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
			h.ports = q.portsOf(end.Node)
		}
	}
	return q.checkAbsent(selected.Absent)
}

// portsOf lists the cabled ports of the chosen adapters of a node's host.
func (q *inquiry) portsOf(node int) (ports []topology.End) {
	for _, adapter := range q.Adapters(node) {
		for port := range q.Graph.Nodes[adapter].Links() {
			if q.hostOf[adapter] != nil {
				ports = append(ports, topology.End{Node: adapter, Port: port})
			}
		}
	}
	return ports
}

// checkAbsent takes a list of which no name was ever heard of for a mistake, and not for a fault.
func (q *inquiry) checkAbsent(names []string) error {
	const maxAsked = 64
	var unknown []string
	for i, name := range names {
		var why *health.Finding
		if i < maxAsked {
			why = q.WhyAbsent(name)
		}
		if why == nil {
			unknown = append(unknown, name)
		} else if same := slices.IndexFunc(q.faults, func(f fault) bool { return haveOneCause(f.Finding, *why) }); same >= 0 {
			q.faults[same].drop = append(q.faults[same].drop, name)
		} else {
			q.find(*why, -0.5).drop = []string{name}
		}
	}
	q.Placement.Absent = naming.Hostlist(names)
	switch {
	case unknown == nil:
	case len(q.hosts)+len(q.faults) == 0:
		return q.Refuse(unknown)
	default:
		list := naming.Abridged(unknown)
		place := health.Place{Subject: event.Subject{Key: list, Source: list}}
		q.find(health.NodeAbsent.At(place, "no adapter in the fabric has the name of %s: %s", spelling.Count(len(unknown), "host"), list).
			MendedBy("check the spelling, that each is on and cabled, and that it has set its adapters' descriptions"), 0).drop = unknown
	}
	return nil
}

// haveOneCause reports hosts that are absent for one reason, which a cause gives after the host's own state and a colon.
func haveOneCause(a, b health.Finding) bool {
	reason := func(f health.Finding) string { return f.Cause[strings.Index(f.Cause, ": ")+1:] }
	return a.Remedy == b.Remedy && reason(a) == reason(b)
}

// findRails pairs the hosts' ports in their order, as NCCL does. That order misleads in a host that lacks some,
// so there a port joins the rail that its name or else its leaf has in the others.
func (q *inquiry) findRails() {
	type label struct {
		device string
		port   uint8
	}
	var sizes []int
	for _, h := range q.hosts {
		sizes = append(sizes, len(h.ports))
	}
	if sizes == nil {
		return
	}
	usual, byLabel, byLeaf := commonest(sizes), map[label][]int{}, map[int][]int{}
	for _, h := range q.hosts {
		for i := 0; len(h.ports) == usual && i < usual; i++ {
			own, leaf := label{q.Device(h.ports[i].Node), h.ports[i].Port}, q.peer(h.ports[i]).Node
			byLabel[own], byLeaf[leaf] = append(byLabel[own], i), append(byLeaf[leaf], i)
		}
	}
	q.rails, q.usualPorts = make([]rail, slices.Max(sizes)), usual
	for _, h := range q.hosts {
		taken := make([]bool, len(q.rails))
		var left []topology.End
		for i, port := range h.ports {
			if len(h.ports) != usual {
				votes := byLabel[label{q.Device(port.Node), port.Port}]
				if votes == nil {
					votes = byLeaf[q.peer(port).Node]
				}
				if i = commonest(votes); votes == nil || taken[i] {
					left = append(left, port)
					continue
				}
			}
			taken[i], q.rails[i].ports = true, append(q.rails[i].ports, port)
		}
		for _, port := range left {
			i := slices.Index(taken, false)
			taken[i], q.rails[i].ports = true, append(q.rails[i].ports, port)
		}
	}
}

func (q *inquiry) rateRails() {
	for i, r := range q.rails {
		var rates []float64
		for _, port := range r.ports {
			rates = append(rates, q.soundMbps(port))
		}
		q.rails[i].mbps = commonest(rates)
	}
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
