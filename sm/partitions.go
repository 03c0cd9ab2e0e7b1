package sm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"sync/atomic"

	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/manager/sa"
	"isrsh/partition"
)

// partitions puts the policy in the terms of subnet administration. Default
// comes last, so that a tenant's paths have the tenant's key and SL.
func (s *sweep) partitions() (list []sa.Partition) {
	ports, index := s.endPorts, make(map[mad.GUID]int32, len(s.endPorts))
	for i := range ports {
		index[mad.GUID(ports[i].GUID)] = int32(i)
	}
	crowded := s.crowded
	standings := map[partition.Membership]sa.Membership{partition.Limited: sa.Limited, partition.Full: sa.Full}
	for _, p := range slices.Concat(s.policy[1:], s.policy[:1]) {
		known := make(membershipCache, len(ports)/membershipsInWord+1)
		served := sa.Partition{PKey: uint16(p.Key) | mad.FullMember, SL: p.Flags.SL, Membership: func(port mad.GUID) sa.Membership {
			i, present := index[port]
			// A path or a group with a key that the port does not hold would carry nothing.
			if table, isCrowded := crowded[port]; !present || isCrowded && !pkeys.Share([]uint16{uint16(p.Key)}, table) {
				return sa.Outsider
			}
			return known.get(i, func() sa.Membership { return standings[p.Membership(ports[i].Port)] })
		}}
		served.MTU, served.Rate = pkeys.GroupCodes(p.Flags)
		broadcast := served.Broadcast()
		if p.IPoIB {
			served.Groups = inScopes(broadcast, p.Flags)
		}
		for _, mgid := range slices.SortedFunc(maps.Keys(p.Groups), func(a, b partition.MGID) int { return bytes.Compare(a[:], b[:]) }) {
			served.Groups = append(served.Groups, inScopes(groupLike(broadcast, mgid, p.Groups[mgid]), p.Groups[mgid])...)
		}
		list = append(list, served)
	}
	return list
}

// membershipCache has two bits for each port: 0 until it is asked about, and then its membership plus 1.
// Each path asks several times, and a partition's members may be patterns of names.
type membershipCache []atomic.Uint32

const membershipsInWord = 16

func (c membershipCache) get(port int32, find func() sa.Membership) sa.Membership {
	word, shift := &c[port/membershipsInWord], port%membershipsInWord*2
	if cached := word.Load() >> shift & 3; cached != 0 {
		return sa.Membership(cached - 1)
	}
	found := find()
	word.Or(uint32(found+1) << shift)
	return found
}

// groupLike returns a further group of a partition. An IP group takes after the broadcast group.
func groupLike(group mad.MemberRecord, mgid partition.MGID, f partition.Flags) mad.MemberRecord {
	const ipv4, ipv6 = 0x401b, 0x601b
	group.MGID = mad.GID(mgid)
	if signature := binary.BigEndian.Uint16(mgid[2:]); signature == ipv4 || signature == ipv6 {
		binary.BigEndian.PutUint16(group.MGID[4:], group.PKey)
	} else {
		mtu, rate := pkeys.GroupCodes(f)
		group.MTU, group.Rate, group.QKey = mad.Exact(mtu), mad.Exact(rate), 0
	}
	return group
}

// inScopes returns a group with its flags, once for each scope that they name, or else in that of its MGID.
func inScopes(group mad.MemberRecord, f partition.Flags) (groups []mad.MemberRecord) {
	group.SL, group.QKey, group.TClass, group.FlowLabel = f.SL, cmp.Or(f.QKey, group.QKey), f.TClass, f.FlowLabel
	scopes := cmp.Or(f.Scopes, 1<<(group.MGID[1]&0xf))
	for scope := range uint8(16) {
		if scopes&(1<<scope) != 0 {
			group.Scope, group.MGID[1] = scope, group.MGID[1]&0xf0|scope
			groups = append(groups, group)
		}
	}
	return groups
}
