package sa

import (
	"context"
	"maps"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

// service is a registration. Its ID, port and partition identify it.
type service struct {
	mad.ServiceRecord
	since time.Time
}

// leaseLeft is in whole seconds, rounded up.
func (v *service) leaseLeft() uint32 {
	if v.Lease == mad.EndlessLease {
		return v.Lease
	}
	return uint32(max(int64(v.Lease)-int64(time.Since(v.since)/time.Second), 0))
}

// keepServices removes those of a port that have expired or are unwanted, and returns the rest.
func (s *Server) keepServices(port mad.GUID, wanted func(*service) bool) []service {
	s.serviceSum -= len(s.services[port])
	kept := slices.DeleteFunc(s.services[port], func(v service) bool { return v.leaseLeft() == 0 || !wanted(&v) })
	if s.services[port] = kept; len(kept) == 0 {
		delete(s.services, port)
	}
	s.serviceSum += len(kept)
	return kept
}

func anyService(*service) bool { return true }

func (s *Server) dropOrphanedServices() {
	for port := range s.services {
		end, present := s.view.find(port)
		s.keepServices(port, func(v *service) bool { return present && s.view.partitionOf(s.view.guid(end), v.PKey) != nil })
	}
}

func serviceGIDs(r *request) (gids [2]mad.GID) {
	if r.named.Has(mad.ServiceByGID) {
		var asked mad.ServiceRecord
		r.Load(&asked)
		gids[0] = asked.GID
	}
	return gids
}

// findService reads a Set or a Delete, and returns the registration that it means, if that exists.
func (s *Server) findService(r *request) (asked mad.ServiceRecord, existing *service, status mad.Status) {
	if !r.named.Has(mad.ServiceByID | mad.ServiceByGID) {
		return asked, nil, mad.StatusTooFewComponents
	}
	if r.Load(&asked); !r.named.Has(mad.ServiceByPKey) {
		asked.PKey = mad.DefaultPKey
	}
	if !r.named.Has(mad.ServiceByKey) {
		clear(asked.Key[:])
	}
	if _, status = r.actsFor(asked.GID); status != 0 {
		return asked, nil, status
	}
	services := s.keepServices(asked.GID.GUID(), anyService)
	switch i := slices.IndexFunc(services, func(v service) bool { return v.ID == asked.ID && (v.PKey^asked.PKey)&^mad.FullMember == 0 }); {
	case i < 0:
		return asked, nil, 0
	case services[i].Key != asked.Key && !r.trusted:
		return asked, nil, mad.StatusDenied
	default:
		return asked, &services[i], 0
	}
}

// register also renews a lease.
func (s *Server) register(r *request) (mad.Record, mad.Status) {
	if s.serviceSum >= maxServices {
		s.dropOrphanedServices()
	}
	asked, existing, status := s.findService(r)
	if !r.named.Has(mad.ServiceByLease) {
		asked.Lease = mad.EndlessLease
	}
	switch port := asked.GID.GUID(); {
	case status != 0:
		return nil, status
	case r.partitionOf(r.portOf(port), asked.PKey) == nil:
		return nil, mad.StatusInvalidRequest
	case existing != nil:
		*existing = service{asked, time.Now()}
	case s.serviceSum >= maxServices || len(s.services[port]) >= maxServicesOfPort:
		return nil, mad.StatusNoResources
	default:
		s.services[port] = append(s.services[port], service{asked, time.Now()})
		s.serviceSum++
	}
	return &asked, 0
}

func (s *Server) deregister(r *request) (mad.Record, mad.Status) {
	_, existing, status := s.findService(r)
	if status != 0 {
		return nil, status
	}
	if existing == nil {
		return nil, mad.StatusNoRecords
	}
	removed := existing.ServiceRecord
	s.keepServices(removed.GID.GUID(), func(v *service) bool { return v.ServiceRecord != removed })
	return &removed, 0
}

func (s *Server) listServices(_ context.Context, q *query) mad.Status {
	var asked mad.ServiceRecord
	q.Load(&asked)
	s.mu.Lock()
	defer s.mu.Unlock()
	ports := []mad.GUID{asked.GID.GUID()}
	if !q.named.Has(mad.ServiceByGID) {
		ports = slices.Sorted(maps.Keys(s.services))
	}
	for _, port := range ports {
		for _, v := range s.keepServices(port, anyService) {
			if v.Lease = v.leaseLeft(); !q.trusted {
				clear(v.Key[:])
			}
			if q.seesPartition(v.PKey) {
				q.offer(&v.ServiceRecord)
			}
		}
	}
	return 0
}
