package pkeys

import (
	"fmt"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Usable returns the keys of the port's own table that its switch port lets through.
func (p *Port) Usable(subnet *discover.Subnet) []uint16 {
	if p.Facing.Size > 0 {
		if info := subnet.Info(p.Facing.End); info.EnforceInbound || info.EnforceOutbound {
			return p.Admitted()
		}
	}
	return Set(p.Own.Keys)
}

// Admitted is Usable for a switch port that is known to enforce its table.
func (p *Port) Admitted() []uint16 {
	return slices.DeleteFunc(Set(p.Own.Keys), func(entry uint16) bool {
		return !slices.Contains(p.Facing.Keys, entry) && !slices.Contains(p.Facing.Keys, entry|mad.FullMember)
	})
}

// Set returns a table's entries in order, without the empty ones.
func Set(table []uint16) []uint16 {
	set := slices.DeleteFunc(slices.Clone(table), func(entry uint16) bool { return entry == 0 })
	slices.Sort(set)
	return set
}

// Connects reports whether two ports share a partition in which at least one is a full member.
func Connects(a, b []uint16) bool {
	for _, x := range a {
		for _, y := range b {
			if (x^y)&^mad.FullMember == 0 && (x|y)&mad.FullMember != 0 {
				return true
			}
		}
	}
	return false
}

// Share reports whether two ports are in one partition, if only as limited members.
func Share(a, b []uint16) bool {
	return slices.ContainsFunc(a, func(x uint16) bool { return slices.Contains(b, x) || slices.Contains(b, x^mad.FullMember) })
}

// Class is the hosts that have the same keys now, and would have the same after a change.
type Class struct {
	Now, After []uint16
	Hosts      []topology.End
}

// Classes sorts hosts, so that pairs need be judged only between classes.
type Classes struct {
	List  []*Class
	index map[string]*Class
}

// Add enters a host with two results of Set.
func (c *Classes) Add(host topology.End, now, after []uint16) {
	signature := fmt.Sprint(now, after)
	if c.index == nil {
		c.index = map[string]*Class{}
	}
	if c.index[signature] == nil {
		c.index[signature] = &Class{Now: now, After: after}
		c.List = append(c.List, c.index[signature])
	}
	c.index[signature].Hosts = append(c.index[signature].Hosts, host)
}

// Relation holds between each of Hosts and each of Peers. Without Peers it holds among Hosts.
type Relation struct{ Hosts, Peers []topology.End }

// Pairs counts the unordered pairs of hosts for which a test holds, and describes them in at most so many relations.
func (c *Classes) Pairs(most int, holds func(a, b *Class) bool) (pairs int64, relations []Relation, more bool) {
	note := func(r Relation) {
		if more = len(relations) == most; !more {
			relations = append(relations, r)
		}
	}
	for i, a := range c.List {
		size := int64(len(a.Hosts))
		if size > 1 && holds(a, a) {
			pairs += size * (size - 1) / 2
			note(Relation{Hosts: a.Hosts})
		}
		var peers []topology.End
		for _, b := range c.List[i+1:] {
			if holds(a, b) {
				pairs, peers = pairs+size*int64(len(b.Hosts)), append(peers, b.Hosts...)
			}
		}
		if peers != nil {
			note(Relation{a.Hosts, peers})
		}
	}
	return pairs, relations, more
}
