package sa

import (
	"context"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
)

// pathQuery is a query for path records, with the components that need more than a comparison.
type pathQuery struct {
	*query
	demands
	asked mad.PathRecord
	given mad.Components
	// perPair is the most records for one pair of ports, or 0 for all.
	perPair int
}

// pathEnd is a port, and the LIDs of it that a query allows.
type pathEnd struct {
	topology.End
	first, count int
	// guid is the port's own, or the alias by which the query names it.
	guid mad.GUID
}

func pathGIDs(r *request) (gids [2]mad.GID) {
	var asked mad.PathRecord
	r.Load(&asked)
	if r.named.Has(mad.PathBySGID) {
		gids[0] = asked.SGID
	}
	if r.named.Has(mad.PathByDGID) {
		gids[1] = asked.DGID
	}
	return gids
}

func (s *Server) listPaths(ctx context.Context, q *query) mad.Status {
	p := pathQuery{query: q, given: q.named}
	q.Load(&p.asked)
	p.demands = pathDemands(q.request, &p.asked)
	q.settle(mad.PathBySGID | mad.PathByDGID | mad.PathByReversible | mad.PathByPKey)
	if q.settle(mad.PathByPaths) {
		p.perPair = int(p.asked.Paths)
	}
	if q.Method() == mad.Get {
		if p.perPair = 1; p.given&(mad.PathBySGID|mad.PathBySLID) == 0 || p.given&(mad.PathByDGID|mad.PathByDLID) == 0 {
			return mad.StatusTooFewComponents
		}
	}
	var source, destination [1]pathEnd
	sources, status := p.appendEnds(source[:0], mad.PathBySGID, p.asked.SGID, mad.PathBySLID, p.asked.SLID)
	if status != 0 {
		return status
	}
	if p.given.Has(mad.PathByDGID) && p.asked.DGID.IsMulticast() {
		return s.listPathsToGroup(&p, sources)
	}
	destinations, status := p.appendEnds(destination[:0], mad.PathByDGID, p.asked.DGID, mad.PathByDLID, p.asked.DLID)
	if status != 0 {
		return status
	}
	q.settle(mad.PathByServiceID | mad.PathByFlowLabel | mad.PathByHopLimit | mad.PathByTClass | mad.PathByQoSClass | mad.PathBySL)
	// Judged before the work is done, which would be as great if nothing matched.
	if p.maxRecords(sources, destinations)*q.kind.Size > MaxReply {
		return mad.StatusNoResources
	}
	for _, from := range sources {
		for _, to := range destinations {
			p.offerPair(from, to)
		}
		if ctx.Err() != nil || q.overflow != 0 {
			return mad.StatusNoResources
		}
	}
	return 0
}

func (p *pathQuery) maxRecords(sources, destinations []pathEnd) int {
	lids := func(ends []pathEnd) (sum int) {
		for _, end := range ends {
			sum += end.count
		}
		return sum
	}
	most := lids(sources) * lids(destinations)
	if p.perPair > 0 {
		most = min(most, len(sources)*len(destinations)*p.perPair)
	}
	return most
}

// appendEnds finds one side's ports by index, or lists all if the query names none.
func (p *pathQuery) appendEnds(ends []pathEnd, byGID mad.Components, gid mad.GID, byLID mad.Components, lid uint16) ([]pathEnd, mad.Status) {
	var ports []topology.End
	if !p.given.Has(byGID) {
		ports = p.visible(p.given.Has(byLID), lid)
	} else if end, found := p.owner(gid); found && p.sees(end) {
		ports = []topology.End{end}
	} else {
		return nil, mad.StatusInvalidGID
	}
	for _, end := range ports {
		port := p.graph.Port(end)
		guid := port.GUID
		if p.given.Has(byGID) {
			guid = gid.GUID()
		}
		switch first := int(port.LID); {
		case !p.given.Has(byLID):
			ends = append(ends, pathEnd{end, first, port.LIDs(), guid})
		case int(lid) >= first && int(lid) < first+port.LIDs():
			ends = append(ends, pathEnd{end, int(lid), 1, guid})
		}
	}
	return ends, 0
}

// partitionFor returns the first partition that can carry the path, or nil. One with the SL asked for is preferred.
func (p *pathQuery) partitionFor(from, to mad.GUID, level *pathpolicy.Level) (first *Partition) {
	for i := range p.Partitions {
		partition := &p.Partitions[i]
		switch {
		case p.given.Has(mad.PathByPKey) && !partition.hasKey(p.asked.PKey) || !level.Allows(partition.PKey) || !partition.connects(from, to):
		case !p.trusted && p.requester() != from && partition.Membership(p.requester()) == Outsider:
		case !p.given.Has(mad.PathBySL) || partition.SL == p.asked.SL:
			return partition
		case first == nil:
			first = partition
		}
	}
	return first
}

// offerPair gives first the paths that share no LID, which are the most likely to share no link.
func (p *pathQuery) offerPair(from, to pathEnd) {
	route, found := p.routeFor(from.End, to.End)
	if !found {
		return
	}
	start, longer := len(p.records), max(from.count, to.count)
	for shift := range min(from.count, to.count) {
		for i := range longer {
			source, destination := i, (i+shift)%to.count
			if from.count < longer {
				source, destination = (i+shift)%from.count, i
			}
			p.offerPath(from, to, uint16(from.first+source), uint16(to.first+destination), route, uint8(shift))
			if p.perPair > 0 && len(p.records)-start >= p.perPair*p.kind.Size {
				return
			}
		}
	}
}

func (p *pathQuery) offerPath(from, to pathEnd, slid, dlid uint16, r route, preference uint8) {
	sl, agreed := p.serviceLevel(r.level, r.partition)
	narrowest, arrives := p.follow(from.End, to.End, dlid, sl)
	back, returns := p.follow(to.End, from.End, slid, sl)
	if returns {
		narrowest = narrowest.within(back)
	}
	if returns && r.levelBack != r.level {
		returns = p.allowsBack(from.End, to.End, slid, r, narrowest)
	}
	if !agreed || !arrives || !returns && p.given.Has(mad.PathByReversible) && p.asked.Reversible {
		return
	}
	if from.End == to.End && p.graph.Nodes[from.Node].IsSwitch() {
		narrowest.mbps = mad.Rate10.Mbps()
	}
	if t, met := p.termsUnder(r.level, narrowest, from.End == to.End); met {
		record := p.echo(from, slid)
		record.DGID, record.DLID, record.Reversible, record.Preference = mad.NewGID(p.own().Prefix, to.guid), dlid, returns, preference
		record.PKey, record.SL, record.MTU, record.Rate, record.Life = r.partition.PKey, sl, t.mtu, t.rate, t.life
		if p.given.Has(mad.PathByPKey) {
			record.PKey = p.asked.PKey
		}
		if !p.given.Has(mad.PathByHopLimit) && p.servesFunction(from, to) {
			record.HopLimit = functionHopLimit
		}
		p.offer(&record)
	}
}

// functionHopLimit makes Linux put a global route header on a path's packets. Old kernels do so only above 1.
const functionHopLimit = 2

// servesFunction reports whether an SR-IOV function asks for the path or is one of its ends. Only a GID tells it from its port.
func (p *pathQuery) servesFunction(from, to pathEnd) bool {
	return p.GID != [16]byte{} || from.guid != p.guid(from.End) || to.guid != p.guid(to.End)
}

// echo starts a record with its source, and with the fields that are the requester's to choose.
func (p *pathQuery) echo(from pathEnd, slid uint16) (record mad.PathRecord) {
	const serviceHighByte = 0xff << 56
	if p.given.Has(mad.PathByServiceID & 1) {
		record.ServiceID = p.asked.ServiceID & serviceHighByte
	}
	if p.given.Has(mad.PathByServiceID & 2) {
		record.ServiceID |= p.asked.ServiceID &^ serviceHighByte
	}
	if p.given.Has(mad.PathByFlowLabel) {
		record.FlowLabel = p.asked.FlowLabel
	}
	if p.given.Has(mad.PathByHopLimit) {
		record.HopLimit = p.asked.HopLimit
	}
	if p.given.Has(mad.PathByTClass) {
		record.TClass = p.asked.TClass
	}
	if p.given.Has(mad.PathByQoSClass) {
		record.QoSClass = p.asked.QoSClass
	}
	record.SGID, record.SLID = mad.NewGID(p.own().Prefix, from.guid), slid
	return record
}

func (s *Server) listPathsToGroup(p *pathQuery, sources []pathEnd) mad.Status {
	s.mu.Lock()
	found := s.groups.byMGID[p.asked.DGID]
	var group mad.MemberRecord
	if found != nil {
		group = found.MemberRecord
	}
	s.mu.Unlock()
	if found == nil || !p.seesPartition(group.PKey) {
		return mad.StatusInvalidGID
	}
	if !p.metBy(&group) || p.given.Has(mad.PathByPKey) && p.asked.PKey|mad.FullMember != group.PKey {
		return 0
	}
	for _, from := range sources {
		if p.partitionOf(p.guid(from.End), group.PKey) != nil {
			record := p.echo(from, uint16(from.first))
			record.DGID, record.DLID, record.PKey, record.SL = group.MGID, group.MLID, group.PKey, group.SL
			record.FlowLabel, record.HopLimit, record.TClass = group.FlowLabel, group.HopLimit, group.TClass
			record.MTU, record.Rate, record.Life = group.MTU, group.Rate, group.Life
			p.offer(&record)
		}
	}
	return 0
}
