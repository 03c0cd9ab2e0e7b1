package sa

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const (
	// A report is tried in rounds, each with the client's own retries, which may all fail at once.
	reportRounds = 3
	reportPause  = time.Second
)

// subscriber is a queue pair that wants reports. Each program on a host has its own.
type subscriber struct {
	qp    uint32
	wants []mad.InformInfo
	// last is the latest subscription. Reports go the way that it came.
	last    mad.Packet
	trusted bool
	// pending has a goroutine that works it off, while it is not empty.
	pending []*mad.Notice
}

func (s *Server) subscribe(r *request) (mad.Record, mad.Status) {
	var asked mad.InformInfo
	r.Load(&asked)
	guid := cmp.Or(r.function, r.requester())
	if r.portOf(guid) != r.requester() {
		return nil, mad.StatusInvalidGID
	}
	// A subscription is for the queue pair that it comes from. Only its end names one (13.4.8.3).
	wanted := asked
	wanted.Subscribe = true
	if asked.Subscribe || asked.QP == 0 {
		wanted.QP = r.SrcQP
	}
	others, to := slices.Clone(s.subscribers[guid]), &subscriber{qp: wanted.QP}
	if i := slices.IndexFunc(others, func(other *subscriber) bool { return other.qp == wanted.QP }); i >= 0 {
		to = others[i]
		others = slices.Delete(others, i, i+1)
	}
	index := slices.IndexFunc(to.wants, func(held mad.InformInfo) bool {
		held.ResponseTime = wanted.ResponseTime
		return held == wanted
	})
	switch {
	case !asked.Subscribe && index < 0, asked.Subscribe && asked.Generic && isSecurityTrap(asked.Trap) && !r.trusted:
		return nil, mad.StatusInvalidRequest
	case !asked.Subscribe:
		to.wants = slices.Delete(to.wants, index, index+1)
	case index >= 0:
	case len(to.wants) >= maxSubscriptionsOfOne:
		return nil, mad.StatusNoResources
	default:
		to.wants = append(to.wants, wanted)
	}
	if asked.Subscribe {
		to.last, to.trusted = r.Packet, r.trusted
	}
	if len(to.wants) > 0 {
		others = append(others, to)
	}
	// A program that dies leaves its subscriptions behind, so the oldest give way.
	s.subscribers[guid] = others[max(len(others)-maxSubscribersOfPort, 0):]
	return &asked, 0
}

// isSecurityTrap reports whether a trap tells of a wrong key, which it then holds.
func isSecurityTrap(trap uint16) bool {
	return trap >= mad.TrapBadMKey && trap <= mad.TrapBadPKeyAtSwitch
}

func (s *Server) listSubscriptions(_ context.Context, q *query) mad.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, guid := range slices.Sorted(maps.Keys(s.subscribers)) {
		if end, present := q.find(guid); !present || !q.sees(end) {
			continue
		}
		record := mad.InformRecord{Subscriber: mad.NewGID(q.own().Prefix, guid)}
		for _, to := range s.subscribers[guid] {
			for _, record.Info = range to.wants {
				if !q.trusted {
					record.Info.QP = 0
				}
				q.offer(&record)
				record.Serial++
			}
		}
	}
	return 0
}

// reportPorts forgets the subscribers that are gone, and tells the others of each port that came or went.
func (s *Server) reportPorts(before *view) {
	maps.DeleteFunc(s.subscribers, func(guid mad.GUID, all []*subscriber) bool {
		_, present := s.view.find(guid)
		return !present || len(all) == 0
	})
	if len(s.subscribers) > 0 {
		s.reportMissing(mad.TrapGIDOutOfService, before, s.view)
		s.reportMissing(mad.TrapGIDInService, s.view, before)
	}
}

// reportMissing reports the ports of one view that the other lacks.
func (s *Server) reportMissing(trap uint16, v, other *view) {
	for _, end := range v.ports {
		if _, found := other.byGUID[v.guid(end)]; !found {
			s.reportGID(trap, v, end, v.guid(end))
		}
	}
}

// reportGID tells of a port's own GUID or of an alias.
func (s *Server) reportGID(trap uint16, v *view, port topology.End, guid mad.GUID) {
	s.report(s.ownNotice(trap, mad.NewGID(v.own().Prefix, guid)), v.lid(port), func(to mad.GUID) bool { return v.connects(to, v.guid(port)) })
}

func (s *Server) reportGroup(trap uint16, g *group) {
	if len(s.subscribers) > 0 {
		s.report(s.ownNotice(trap, g.MGID), g.MLID, func(to mad.GUID) bool { return s.view.partitionOf(to, g.PKey) != nil })
	}
}

func (s *Server) ownNotice(trap uint16, subject mad.GID) mad.Notice {
	self := s.view.Subnet.Self
	return mad.GIDChange(trap, subject, s.view.lid(self), s.view.gid(self))
}

// Forward reports a node's generic trap to the subscribers that share a partition with it. It does not wait.
func (s *Server) Forward(notice mad.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.view
	issuer, known := v.byLID.Owner(int(notice.IssuerLID))
	// Traps 64 to 67 are the server's own to issue.
	if s.stopped || !known || !notice.Generic || notice.Trap >= mad.TrapGIDInService && notice.Trap <= mad.TrapGroupDeleted {
		return
	}
	notice.IssuerGID = v.gid(issuer)
	s.report(notice, notice.IssuerLID, func(to mad.GUID) bool { return v.connects(to, v.guid(issuer)) })
}

func (s *Server) report(notice mad.Notice, subjectLID uint16, mayKnow func(port mad.GUID) bool) {
	for guid, all := range s.subscribers {
		for _, to := range all {
			wanted := slices.ContainsFunc(to.wants, func(want mad.InformInfo) bool { return covers(&want, &notice, subjectLID) })
			if !wanted || !mayKnow(s.view.portOf(guid)) || isSecurityTrap(notice.Trap) && !to.trusted || len(to.pending) >= maxPendingReports {
				continue
			}
			if to.pending = append(to.pending, &notice); len(to.pending) == 1 {
				s.spawn(func(ctx context.Context) { s.deliver(ctx, guid, to) })
			}
		}
	}
}

// covers takes a subscription's address to mean either the issuer of a notice or its subject.
func covers(want *mad.InformInfo, n *mad.Notice, subjectLID uint16) bool {
	inRange := func(lid uint16) bool { return lid >= want.FirstLID && lid <= max(want.FirstLID, want.LastLID) }
	addressed := want.FirstLID == mad.InformAny || inRange(n.IssuerLID) || inRange(subjectLID)
	if want.GID != (mad.GID{}) {
		addressed = want.GID == n.IssuerGID || want.GID == n.Subject()
	}
	return addressed && want.Generic && (want.Type == mad.InformAny || want.Type == uint16(n.Type)) &&
		(want.Trap == mad.InformAny || want.Trap == n.Trap) && (want.Producer == mad.InformAnyProducer || want.Producer == n.Producer)
}

// deliver sends one subscriber's reports in order, so that a silent one delays no other.
func (s *Server) deliver(ctx context.Context, guid mad.GUID, to *subscriber) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(to.pending) > 0 && slices.Contains(s.subscribers[guid], to) && ctx.Err() == nil; to.pending = to.pending[1:] {
		port, _ := s.view.find(guid)
		var report mad.Packet
		report.Request(s.view.lid(port), mad.ClassAdministration, mad.Report, mad.AttrNotice, 0)
		report.DestQP, report.SL, report.PKeyIndex = to.qp, to.last.SL, to.last.PKeyIndex
		report.GID, report.LocalGID = to.last.GID, to.last.LocalGID
		report.FlowLabel, report.TrafficClass, report.HopLimit = to.last.FlowLabel, to.last.TrafficClass, to.last.HopLimit
		report.Store(to.pending[0])
		s.mu.Unlock()
		s.insist(ctx, &report)
		s.mu.Lock()
	}
}

func (s *Server) insist(ctx context.Context, report *mad.Packet) {
	for round := 1; ; round++ {
		if response, _ := s.Client.Query(ctx, report); response != nil || round == reportRounds {
			return
		}
		select {
		case <-time.After(reportPause):
		case <-ctx.Done():
			return
		}
	}
}
