package sa

import (
	"context"
	"maps"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

const (
	// A report is tried in rounds, each with the client's own retries, which may all fail at once.
	reportRounds = 3
	reportPause  = time.Second
)

// subscriber is a port that wants reports.
type subscriber struct {
	wants []mad.InformInfo
	// Reports go the way that its last subscription came.
	qp        uint32
	sl        uint8
	pkeyIndex uint16
	// pending has a goroutine that works it off, while it is not empty.
	pending []*mad.Notice
}

func (s *Server) subscribe(r *request) (mad.Record, mad.Status) {
	var asked mad.InformInfo
	r.Load(&asked)
	to := s.subscribers[r.requester()]
	if to == nil {
		to = &subscriber{}
	}
	wanted := asked
	wanted.Subscribe = true
	index := slices.IndexFunc(to.wants, func(held mad.InformInfo) bool {
		held.ResponseTime = wanted.ResponseTime
		return held == wanted
	})
	switch {
	case !asked.Subscribe && index < 0:
		return nil, mad.StatusInvalidRequest
	case !asked.Subscribe:
		to.wants = slices.Delete(to.wants, index, index+1)
		return &asked, 0
	case index >= 0:
	case len(to.wants) >= maxSubscriptionsOfOne:
		return nil, mad.StatusNoResources
	default:
		to.wants = append(to.wants, wanted)
	}
	to.qp, to.sl, to.pkeyIndex = r.SrcQP, r.SL, r.PKeyIndex
	s.subscribers[r.requester()] = to
	return &asked, 0
}

func (s *Server) listSubscriptions(_ context.Context, q *query) mad.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, port := range slices.Sorted(maps.Keys(s.subscribers)) {
		end, present := q.byGUID[port]
		if !present || !q.sees(end) {
			continue
		}
		for serial, info := range s.subscribers[port].wants {
			if !q.trusted {
				info.QP = 0
			}
			q.offer(&mad.InformRecord{Subscriber: q.gid(end), Serial: uint16(serial), Info: info})
		}
	}
	return 0
}

// reportPorts forgets the subscribers that are gone, and tells the others of each port that came or went.
func (s *Server) reportPorts(before *view) {
	maps.DeleteFunc(s.subscribers, func(port mad.GUID, _ *subscriber) bool {
		_, present := s.view.byGUID[port]
		return !present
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
			s.report(trap, v.gid(end), v.lid(end), func(to mad.GUID) bool { return v.connects(to, v.guid(end)) })
		}
	}
}

func (s *Server) reportGroup(trap uint16, g *group) {
	s.report(trap, g.MGID, g.MLID, func(to mad.GUID) bool { return s.view.partitionOf(to, g.PKey) != nil })
}

func (s *Server) report(trap uint16, subject mad.GID, subjectLID uint16, mayKnow func(mad.GUID) bool) {
	self := s.view.Subnet.Self
	notice := mad.GIDChange(trap, subject, s.view.lid(self), s.view.gid(self))
	for port, to := range s.subscribers {
		wanted := slices.ContainsFunc(to.wants, func(want mad.InformInfo) bool { return covers(&want, &notice, subjectLID) })
		if !wanted || !mayKnow(port) || len(to.pending) >= maxPendingReports {
			continue
		}
		if to.pending = append(to.pending, &notice); len(to.pending) == 1 {
			s.spawn(func(ctx context.Context) { s.deliver(ctx, port, to) })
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
func (s *Server) deliver(ctx context.Context, port mad.GUID, to *subscriber) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(to.pending) > 0 && s.subscribers[port] == to && ctx.Err() == nil; to.pending = to.pending[1:] {
		var report mad.Packet
		report.Request(s.view.lid(s.view.byGUID[port]), mad.ClassAdministration, mad.Report, mad.AttrNotice, 0)
		report.DestQP, report.SL, report.PKeyIndex = to.qp, to.sl, to.pkeyIndex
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
