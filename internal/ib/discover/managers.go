package discover

import (
	"cmp"
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Manager is a subnet manager that answered, and its port.
type Manager struct {
	mad.SMInfo
	Port topology.End
}

// Outranks reports whether a manager wins the election against another: by
// the higher priority, and then the lower GUID.
func Outranks(a, b mad.SMInfo) bool {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.GUID, b.GUID)) < 0
}

// Claimants returns the ports that announce a subnet manager, but for the one with a GUID.
func (s *Subnet) Claimants(except mad.GUID) (ports []topology.End) {
	for end, port := range s.Graph.EndPorts() {
		if s.Info(end).Capabilities&mad.CapIsSM != 0 && port.GUID != except {
			ports = append(ports, end)
		}
	}
	return ports
}

// Managers asks every port that announces a subnet manager, and returns those that answer, highest rank first.
func (s *Subnet) Managers(ctx context.Context, client *mad.Client, asker mad.SMInfo) ([]Manager, error) {
	managers, _, err := s.AskManagers(ctx, client, asker, s.Claimants(asker.GUID))
	return managers, err
}

// AskManagers is Managers for some ports. It also returns those that go on announcing a manager but do not answer as one.
func (s *Subnet) AskManagers(ctx context.Context, client *mad.Client, asker mad.SMInfo, ports []topology.End) (managers []Manager, silent []topology.End, err error) {
	var failed []topology.End
	err = client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.SMP(s.Route(ports[i]), mad.Get, mad.AttrSMInfo, 0)
		request.Store(&asker)
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			manager := Manager{Port: ports[i]}
			reply.Load(&manager.SMInfo)
			managers = append(managers, manager)
		} else {
			failed = append(failed, ports[i])
		}
	})
	slices.SortFunc(managers, func(a, b Manager) int {
		if Outranks(a.SMInfo, b.SMInfo) {
			return -1
		}
		return 1
	})
	if err != nil {
		return managers, nil, err
	}
	// The manager may have ended since the scan.
	var info mad.PortInfo
	err = client.Run(ctx, len(failed), func(i int, request *mad.Packet) {
		request.SMP(s.Route(failed[i]), mad.Get, mad.AttrPortInfo, uint32(failed[i].Port))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		if err != nil || info.Capabilities&mad.CapIsSM != 0 {
			silent = append(silent, failed[i])
		}
	})
	slices.SortFunc(silent, func(a, b topology.End) int { return cmp.Compare(s.Graph.Port(a).GUID, s.Graph.Port(b).GUID) })
	return managers, silent, err
}

// UnseenMaster returns a LID that ports take for their master's, if no port that answers has it and a silent link may hide one that does.
func (s *Subnet) UnseenMaster() (lid uint16, found bool) {
	if len(s.Silent) == 0 {
		return 0, false
	}
	owners := s.Graph.IndexLIDs()
	for end := range s.Graph.EndPorts() {
		lid = s.Info(end).SMLID
		if _, owned := owners.Owner(int(lid)); lid != 0 && lid < mad.FirstMulticastLID && !owned {
			return lid, true
		}
	}
	return 0, false
}
