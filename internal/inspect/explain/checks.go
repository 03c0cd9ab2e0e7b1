package explain

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
	"isrsh/partition"
)

// The checks.
const (
	portState  = "port state"
	route      = "route"
	membership = "partition"
	policy     = "QoS policy"
	lanes      = "lanes"
	linkErrors = "errors"
	mtu        = "MTU"
	multicast  = "multicast"
	bottleneck = "bottleneck"
)

func (q *inquiry) checkAddresses(ends ...topology.End) bool {
	for _, end := range ends {
		if q.Graph.Port(end).LID == 0 {
			q.find(portState, health.NoLID, end, q.Activate(end), "%s has no LID: no subnet manager has configured it", q.Port(end))
			return false
		}
	}
	return true
}

// pkeys reads a port's table, as far as it answers.
func (q *inquiry) pkeys(e topology.End) (table []uint16) {
	node := &q.Subnet.Nodes[e.Node]
	size, port := int(node.PartitionCap), uint32(0)
	if q.Graph.Nodes[e.Node].IsSwitch() && e.Port != 0 {
		size, port = int(node.Switch.EnforcementCap), uint32(e.Port)
	}
	for block := uint32(0); len(table) < size; block++ {
		var keys mad.PKeyBlock
		if q.SA.Client.Get(q.ctx, q.Subnet.Route(e), mad.AttrPKeyTable, port<<16|block, &keys) != nil {
			break
		}
		table = append(table, keys[:]...)
	}
	return table
}

// likeliestKey is the key with which two ports talk. If there is none, it is the
// one they were likeliest meant to: a tenant's, since opening Default undoes the isolation of all.
func likeliestKey(near, far []uint16) uint16 {
	chosen := mad.ChoosePKey(near, far)
	if mad.MayTalk(chosen, mad.KeyIn(far, chosen)) {
		return chosen
	}
	tenants := func(table []uint16) []uint16 {
		return slices.DeleteFunc(slices.Clone(table), func(key uint16) bool { return mad.SamePartition(key, mad.DefaultPKey) })
	}
	return cmp.Or(mad.ChoosePKey(tenants(near), far), mad.ChoosePKey(tenants(far), near), chosen)
}

func (q *inquiry) checkMembership(from, to topology.End) {
	near, far := q.pkeys(from), q.pkeys(to)
	wanted, others := cmp.Or(q.Question.PKey, likeliestKey(near, far), mad.DefaultPKey), ""
	if q.Question.PKey == 0 && !mad.SamePartition(wanted, mad.DefaultPKey) {
		others = "; no other partition lets them talk"
	}
	q.partition = wanted
	q.keys, q.Explanation.PKey = [2]uint16{mad.KeyIn(near, wanted), mad.KeyIn(far, wanted)}, fmt.Sprintf("0x%04x", wanted|mad.FullMember)
	switch name := q.Explanation.PKey; {
	case q.keys == [2]uint16{}:
		q.find(membership, health.NotMember, from, q.remedies.addMember(wanted, from, to), "neither is a member of partition %s", name)
	case q.keys[0] == 0:
		q.find(membership, health.NotMember, from, q.remedies.addMember(wanted, from), "%s is no member of partition %s%s", q.host(from), name, others)
	case q.keys[1] == 0:
		q.find(membership, health.NotMember, to, q.remedies.addMember(wanted, to), "%s is no member of partition %s%s", q.host(to), name, others)
	case !mad.MayTalk(q.keys[0], q.keys[1]):
		q.find(membership, health.NotMember, to, q.remedies.addMember(wanted, to), "both are limited members of partition %s, and those cannot talk to each other", name)
	case q.keys[0] == q.keys[1]:
		q.pass(membership, "both are full members of %s", name)
	default:
		q.pass(membership, "a full and a limited member of %s", name)
	}
}

// serviceLevel is the one that a host would be told.
func (q *inquiry) serviceLevel(from, to topology.End) uint8 {
	if q.Question.SL >= 0 {
		return uint8(q.Question.SL)
	}
	if records, _ := q.askForPath(from, to); len(records) > 0 { // without an answer, hosts use 0
		return records[0].SL
	}
	// A manager offers no path on an SL that the ports would drop, so the settings must tell which that is.
	if q.Policy != nil {
		if sl := q.Policy.Between(from, to, q.query()).Level.SL; sl != pathpolicy.Unset {
			return uint8(sl)
		}
	}
	if p := settings.Definitions(q.Switch.Config).Find(partition.Key(q.partition &^ mad.FullMember)); p != nil && q.Switch.Manages {
		return p.Flags.SL
	}
	return 0
}
