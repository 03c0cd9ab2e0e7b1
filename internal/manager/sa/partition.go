package sa

import (
	"encoding/binary"

	"isrsh/internal/ib/mad"
)

// Partition is all that subnet administration knows of one.
type Partition struct {
	// PKey has the bit of full membership set.
	PKey uint16
	// SL is that of its paths and groups. MTU and Rate are what a new group gets if it asks for nothing else.
	SL   uint8
	MTU  mad.MTU
	Rate mad.Rate
	// Groups exist without any member, such as that of Broadcast.
	Groups []mad.MemberRecord
	// Membership is called from many goroutines, and must always give the same answer.
	Membership func(port mad.GUID) Membership
}

// Membership is a port's standing in a partition.
type Membership uint8

// Two limited members cannot talk to each other.
const (
	Outsider Membership = iota
	Limited
	Full
)

const (
	linkLocalScope = 2
	ipoibQKey      = 0x0b1b
)

// Broadcast returns the partition's IPoIB broadcast group (RFC 4391).
func (p *Partition) Broadcast() mad.MemberRecord {
	const ipv4Signature, everyone = 0x401b, 0xffffffff
	return mad.MemberRecord{
		MGID: p.groupGID(linkLocalScope, ipv4Signature, everyone), QKey: ipoibQKey, PKey: p.PKey,
		MTU: mad.Exact(p.MTU), Rate: mad.Exact(p.Rate), SL: p.SL, Scope: linkLocalScope,
	}
}

func (p *Partition) groupGID(scope uint8, signature uint16, id uint32) mad.GID {
	const transient = 0x10
	gid := mad.GID{0xff, transient | scope}
	binary.BigEndian.PutUint16(gid[2:], signature)
	binary.BigEndian.PutUint16(gid[4:], p.PKey)
	binary.BigEndian.PutUint32(gid[12:], id)
	return gid
}

func (p *Partition) connects(a, b mad.GUID) bool {
	first, second := p.Membership(a), p.Membership(b)
	return min(first, second) != Outsider && (max(first, second) == Full || a == b)
}

func (p *Partition) hasKey(pkey uint16) bool { return p.PKey == pkey|mad.FullMember }

// partitionOf returns the partition of a P_Key if the port belongs to it, or else nil.
func (f *SweepResult) partitionOf(port mad.GUID, pkey uint16) *Partition {
	for i := range f.Partitions {
		if p := &f.Partitions[i]; p.hasKey(pkey) && p.Membership(port) != Outsider {
			return p
		}
	}
	return nil
}

// connects reports whether two ports may know of each other.
func (f *SweepResult) connects(a, b mad.GUID) bool {
	if a == b {
		return true
	}
	for i := range f.Partitions {
		if f.Partitions[i].connects(a, b) {
			return true
		}
	}
	return false
}
