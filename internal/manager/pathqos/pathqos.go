// Package pathqos is where the QoS policy meets a fabric: which ports its groups have, and so which rule a path gets.
package pathqos

import (
	"sync/atomic"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
)

// Policy is a policy on one subnet. Many goroutines may use it.
type Policy struct {
	*pathpolicy.Matcher
	subnet     *discover.Subnet
	partitions partition.Policy
	names      map[mad.GUID]string
	// places has each end port's once it is asked for. Those of a node start at its entry of first.
	places []atomic.Pointer[pathpolicy.Place]
	first  []int32
}

// InForce returns nil if there is no policy, or QoS is disabled. Names are those that users gave to nodes.
func InForce(subnet *discover.Subnet, c config.Config, names map[mad.GUID]string) *Policy {
	if !settings.QoSMode.Get(c) {
		return nil
	}
	return Configured(subnet, c, names)
}

// Configured is InForce as if QoS were enabled.
func Configured(subnet *discover.Subnet, c config.Config, names map[mad.GUID]string) *Policy {
	matcher := settings.PathPolicy(c).Matcher()
	if matcher == nil {
		return nil
	}
	first, count := make([]int32, len(subnet.Graph.Nodes)), 0
	for i := range first {
		first[i] = int32(count)
		if node := &subnet.Graph.Nodes[i]; node.IsSwitch() {
			count++
		} else {
			count += len(node.Ports)
		}
	}
	return &Policy{matcher, subnet, settings.Policy(c), names, make([]atomic.Pointer[pathpolicy.Place], count), first}
}

// Port returns an end port as the groups see it.
func (p *Policy) Port(end topology.End) *pathpolicy.Port {
	g := p.subnet.Graph
	node, member := &g.Nodes[end.Node], pkeys.Describe(g, end, p.names)
	member.Self = pkeys.IsSelf(p.subnet, end)
	port := &pathpolicy.Port{GUID: g.Port(end).GUID, Type: node.Type, Number: end.Port, Names: []string{node.Description}, Self: member.Self}
	if given := p.names[node.GUID]; given != "" {
		port.Names = append(port.Names, given)
	}
	for i := range p.partitions {
		if each := &p.partitions[i]; each.Membership(member) != partition.None {
			port.Partitions = append(port.Partitions, pathpolicy.Partition{Name: each.Name, PKey: uint16(each.Key)})
		}
	}
	return port
}

func (p *Policy) place(end topology.End) *pathpolicy.Place {
	if p.subnet.Graph.Nodes[end.Node].IsSwitch() {
		end.Port = 0
	}
	known := &p.places[int(p.first[end.Node])+int(end.Port)]
	if known.Load() == nil {
		known.Store(p.Place(p.Port(end)))
	}
	return known.Load()
}

// Between returns the rule for a query from one end port to another.
func (p *Policy) Between(from, to topology.End, q pathpolicy.Query) *pathpolicy.Match {
	return p.Match(p.place(from), p.place(to), q)
}

// Pair is two ports, and the rule between them.
type Pair struct {
	*pathpolicy.Match
	From, To topology.End
}

// Among returns a pair for each rule that a query gets between two of some ports, in the order of the rules.
func (p *Policy) Among(ends []topology.End, q pathpolicy.Query) (pairs []Pair) {
	places := make([]*pathpolicy.Place, len(ends))
	for i, end := range ends {
		places[i] = p.place(end)
	}
	found := p.Matcher.Among(places, q)
	for i := range p.Matches {
		if pair, holds := found[&p.Matches[i]]; holds {
			pairs = append(pairs, Pair{&p.Matches[i], ends[pair[0]], ends[pair[1]]})
		}
	}
	return pairs
}
