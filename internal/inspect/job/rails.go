package job

import (
	"cmp"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// rail is one port of each host, in the order of the hosts. They talk to each other, and not to other rails.
type rail struct {
	ports []topology.End
	// mbps is what most of them could send if their links were sound.
	mbps float64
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
	byLeaves := slices.Max(sizes) > 1 && !q.orderByBus() && q.orderByLeaves()
	labelOf := func(port topology.End) label {
		return label{cmp.Or(q.busOf(port), q.Device(port.Node)), port.Port}
	}
	for _, h := range q.hosts {
		for i := 0; len(h.ports) == usual && i < usual; i++ {
			own, leaf := labelOf(h.ports[i]), q.peer(h.ports[i]).Node
			byLabel[own], byLeaf[leaf] = append(byLabel[own], i), append(byLeaf[leaf], i)
		}
	}
	q.rails = make([]rail, slices.Max(sizes))
	for _, h := range q.hosts {
		taken := make([]bool, len(q.rails))
		var left []topology.End
		for i, port := range h.ports {
			if len(h.ports) != usual {
				votes, ofLeaf := byLabel[labelOf(port)], byLeaf[q.peer(port).Node]
				// A host that has lost an adapter may number the rest anew.
				if votes == nil || byLeaves && ofLeaf != nil && slices.Min(ofLeaf) == slices.Max(ofLeaf) {
					votes = ofLeaf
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
	q.rateRails()
}

// busOf returns the PCI address of a port's adapter, or "".
func (q *inquiry) busOf(port topology.End) string {
	if q.Sources.Twin == nil {
		return ""
	}
	return q.Sources.Twin.PCIAddresses[q.Graph.Nodes[port.Node].GUID]
}

// orderByBus sorts each host's ports by their PCI addresses, if all are known.
func (q *inquiry) orderByBus() bool {
	for _, h := range q.hosts {
		if slices.ContainsFunc(h.ports, func(port topology.End) bool { return q.busOf(port) == "" }) {
			return false
		}
	}
	for _, h := range q.hosts {
		slices.SortStableFunc(h.ports, func(a, b topology.End) int { return cmp.Compare(q.busOf(a), q.busOf(b)) })
	}
	return true
}

// orderByLeaves gives each port the place that most adapters on its leaf have in their hosts: names tell only in which order
// a driver found them. A host that the check finds miscabled keeps the order of its names. It reports whether the leaves are rails.
func (q *inquiry) orderByLeaves() (railed bool) {
	miscabled := map[*host]bool{}
	for _, found := range q.shape.Findings {
		if found.Code.Name == health.RailMismatch.Name {
			for _, h := range q.hostsOf(found) {
				miscabled[h] = true
			}
		}
	}
	type kind struct{ leaf, ports int }
	places := map[kind]int{}
	for _, h := range q.hosts {
		ordered := make([]topology.End, len(h.ports))
		for _, port := range h.ports {
			of := kind{q.peer(port).Node, len(h.ports)}
			if _, known := places[of]; !known {
				places[of] = q.usualPlace(of.leaf, of.ports)
			}
			if place := places[of]; place >= 0 {
				ordered[place] = port
			}
		}
		if len(ordered) > 1 && !miscabled[h] && !slices.Contains(ordered, topology.End{}) {
			h.ports, railed = ordered, true
		}
	}
	return railed
}

// usualPlace is the place that most of a leaf's adapters have in their hosts, of those hosts with so many ports, or -1.
func (q *inquiry) usualPlace(leaf, ports int) int {
	votes, voters := make([]int, ports), 0
	for _, peer := range q.Graph.Nodes[leaf].Links() {
		if !q.Graph.Nodes[peer.Node].IsHost() {
			continue
		}
		if own := q.portsOf(peer.Node, func(int) bool { return true }); len(own) == ports && slices.Contains(own, peer) {
			votes[slices.Index(own, peer)]++
			voters++
		}
	}
	return slices.IndexFunc(votes, func(count int) bool { return 2*count > voters })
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

// railsWithout returns the rails less some hosts.
func (q *inquiry) railsWithout(hosts map[string]bool) []rail {
	if hosts == nil {
		return q.rails
	}
	rails := slices.Clone(q.rails)
	for i, r := range rails {
		rails[i].ports = slices.DeleteFunc(slices.Clone(r.ports), func(e topology.End) bool { return hosts[q.hostOf[e.Node].name] })
	}
	return rails
}
