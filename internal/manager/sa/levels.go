package sa

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
)

// noLevel is that of every path while there is no QoS policy.
var noLevel = &pathpolicy.Level{SL: pathpolicy.Unset, Life: pathpolicy.Unset}

// route is what the policy and the partitions give all paths between two ports.
type route struct {
	partition *Partition
	// The rules have a direction, so the way back may have another level.
	level, levelBack *pathpolicy.Level
}

// routeFor reports false if the two ports get no path.
func (p *pathQuery) routeFor(from, to topology.End) (route, bool) {
	r := route{level: noLevel, levelBack: noLevel}
	if p.Policy != nil {
		q := pathpolicy.Query{
			Service: p.asked.ServiceID, HasService: p.given.Has(mad.PathByServiceID),
			Class: uint16(p.asked.QoSClass), HasClass: p.given.Has(mad.PathByQoSClass),
			PKey: p.asked.PKey, HasPKey: p.given.Has(mad.PathByPKey),
		}
		r.level, r.levelBack = &p.Policy.Between(from, to, q).Level, &p.Policy.Between(to, from, q).Level
	}
	r.partition = p.partitionFor(p.guid(from), p.guid(to), r.level)
	return r, r.partition != nil
}

// serviceLevel reports false if the query asks for another SL than the level's.
func (p *pathQuery) serviceLevel(level *pathpolicy.Level, partition *Partition) (uint8, bool) {
	switch {
	case p.given.Has(mad.PathBySL):
		return p.asked.SL, level.SL == pathpolicy.Unset || level.SL == int(p.asked.SL)
	case level.SL != pathpolicy.Unset:
		return uint8(level.SL), true
	default:
		return partition.SL, true
	}
}

// termsUnder returns the best terms for a path of a level.
func (p *pathQuery) termsUnder(level *pathpolicy.Level, c capacity, isLoopback bool) (terms, bool) {
	if level.MTU != 0 {
		c.mtu = min(c.mtu, level.MTU)
	}
	if level.Rate != 0 {
		c.mbps = min(c.mbps, level.Rate.Mbps())
	}
	switch {
	case isLoopback:
		return p.within(c, 0)
	case level.Life != pathpolicy.Unset:
		return p.within(c, uint8(level.Life))
	default:
		return p.within(c, p.packetLife())
	}
}

// allowsBack reports whether the same query would get a path the other way, which is OpenSM's test for a reversible one.
func (p *pathQuery) allowsBack(from, to topology.End, slid uint16, r route, c capacity) bool {
	partition := p.partitionFor(p.guid(from), p.guid(to), r.levelBack)
	if partition == nil {
		return false
	}
	sl, agreed := p.serviceLevel(r.levelBack, partition)
	_, returns := p.follow(to, from, slid, sl)
	_, met := p.termsUnder(r.levelBack, c, false)
	return agreed && returns && met
}
